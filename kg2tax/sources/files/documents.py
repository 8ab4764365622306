"""Finds the RDF documents in a file or an archive, and tells their syntax."""

import codecs
import io
import os
import posixpath
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import quote

from kg2tax.core.errors import InputError
from kg2tax.rdf import formats
from kg2tax.rdf.formats import (
    FOREIGN,
    RELATIVE_BASE,
    SYNTAXES,
    Syntax,
    extension_of,
    is_hidden,
    is_read,
)
from kg2tax.sources.files.inputs import Input, reading, unpacked
from kg2tax.sources.files.limits import too_deep

# MERGED: Goes through zip and tar archives, and refuses one that it cannot read whole.

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_LONGEST_CHAIN = 40  # of links, as in Linux
# A member's path, with its content or else with the path that it links to.
_Entry = tuple[str, IO[bytes] | str]


def is_archive(stream: io.BufferedReader) -> bool:
    head = stream.peek()
    return head.startswith(_ZIP_STARTS) or head.startswith((b"ustar\0", b"ustar  \0"), 257)


def members(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file's path and content.

    Links are not followed, so at the end each must turn out to add nothing to what was read.
    """
    files, links = set(), {}
    for path, content in (_zipped if stream.peek().startswith(_ZIP_STARTS) else _tarred)(stream):
        path = posixpath.normpath(path)
        if isinstance(content, str):
            links[path] = posixpath.normpath(content)
        else:
            files.add(path)
            yield path, content
    folders = {folder for path in files for folder in _folders_of(path)} if links else set()
    for path, target in links.items():
        for _ in range(_LONGEST_CHAIN):
            target = links.get(target, target)
        is_covered = (
            is_read(target) or not is_read(path)
            if target in files
            else target in folders and not is_hidden(target)
        )
        if not (is_covered or is_hidden(path)):
            raise InputError(
                f"{name}/{path} is a link to {target}, which cannot be read from the archive.",
                "Pack the files themselves, as tar does with -h --hard-dereference.",
                source=f"{name}/{path}",
            )


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _beside(link: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(link), target)


def _zipped(stream: io.BufferedReader) -> Iterator[_Entry]:
    with zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        # zipfile goes by the last table of contents, and passes over whatever stands before.
        if min((entry.header_offset for entry in entries), default=0):
            raise zipfile.BadZipFile("it is several zip archives joined together")
        for entry in entries:
            try:
                raw = archive.open(entry)
            except RuntimeError as error:  # a password, or an unknown compression
                raise zipfile.BadZipFile(f"{entry.filename}: {error}") from error
            with raw:
                if stat.S_ISLNK(entry.external_attr >> 16):
                    target = raw.read(4096).decode(errors="replace")
                    yield entry.filename, _beside(entry.filename, target)
                elif not entry.is_dir():
                    yield entry.filename, raw


def _tarred(stream: io.BufferedReader) -> Iterator[_Entry]:
    while True:
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            for info in archive:
                if info.issym():
                    yield info.name, _beside(info.name, info.linkname)
                elif info.islnk():
                    yield info.name, info.linkname
                elif info.isfile() and (content := archive.extractfile(info)):
                    yield info.name, content
        # tarfile takes an archive that is cut between two members for whole.
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("the archive is cut off")
        # After the padding may come another archive, joined on with cat.
        while (ahead := stream.peek()) and not ahead[0]:
            stream.read(len(ahead) - len(ahead.lstrip(b"\0")))
        if not ahead:
            return


_TERM = r'(?:<[^<>\s]*:[^<>\s]*>|_:\S+|"(?:[^"\\]|\\.)*"\S*)'
_STARTS = {
    r"<\?xml|<!|<[\w.-]+(:[\w.-]+)?\s": Syntax.XML,
    r"\{.*\}\s*\n\{": Syntax.JSON_LD_LINES,
    r'\{\s*["}]|\[\s*\{|\[\s*\]\s*$': Syntax.JSON_LD,
    r"(?:#.*\n\s*)*(?:Prefix|Ontology)\s*\(": Syntax.FUNCTIONAL,
    rf"(?:.*\n)*?(?:{_TERM}[ \t]+){{3}}(?:<[^<>\s]*>|_:\S+)[ \t]*\.": Syntax.LINES,
}
# These go by their start whatever their extension, as downloads and editors misname them.
_FOREIGN_STARTS = {
    r"(?i)<!doctype html|<html": formats.WEB_PAGE,
    r"Prefix: |Ontology: ": formats.MANCHESTER,
    r"format-version: ": formats.OBO,
    r'\{\s*(?:"@context"\s*:\s*"[^"]*",\s*)?"graphs"\s*:': formats.OBO_GRAPH,
    r'[\w "-]+(?:[,;\t][\w "-]+)+\r?\n': formats.TABLE,
    r"version https://git-lfs": ("a Git LFS pointer", "Fetch the file with: git lfs pull"),
}
# Folders and archives hold JSON and XML of all sorts. This shows in those that are RDF.
_RDF_MARK = re.compile(rb'"@(?:context|id|graph)"|w3\.org/(?:1999/02/22-rdf|2002/07/owl)')
_MOST_NESTED_ARCHIVES = 4
_GENERIC = (".json", ".jsonl", ".ndjson", ".xml")


@dataclass(frozen=True)
class Document:
    """An RDF file, or a member of an archive. Its stream is open until the next is asked for."""

    name: str
    syntax: Syntax
    base: str  # what relative IRIs resolve against
    stream: io.BufferedReader
    position: Callable[[], int]  # how far its input is read
    is_member: bool  # of an archive, in which going back may mean starting again
    prefixes: dict[str, str] = field(default_factory=dict)  # filled in as it is read


def documents(source: Input, skipped: list[str] | None = None) -> Iterator[Document]:
    """The names of what is hidden or not RDF, in an archive or a folder, are added to `skipped`."""
    skipped = [] if skipped is None else skipped
    extension = source.extension
    if source.folder and not is_read(source.file_name):
        skipped.append(source.name)
        return
    if extension in FOREIGN:
        raise _foreign(source.name, *FOREIGN[extension])
    with source.open() as (stream, position):
        if is_archive(stream):
            yield from _in_archive(source.name, stream, position, skipped, 1)
        elif source.folder and not _is_rdf(source.file_name, stream):
            skipped.append(source.name)
        else:
            yield _document(source.name, source.file_name, stream, position, False)


def _in_archive(
    archive: str,
    stream: io.BufferedReader,
    position: Callable[[], int],
    skipped: list[str],
    depth: int,
) -> Iterator[Document]:
    """Gives what the same folder would, unpacked."""
    if depth > _MOST_NESTED_ARCHIVES:
        raise too_deep(archive, "archives", _MOST_NESTED_ARCHIVES)
    for member, raw in members(stream, archive):
        name = f"{archive}/{member}"
        if not is_read(member):
            skipped.append(name)
            continue
        with reading(name), unpacked(raw) as content:
            if is_archive(content):
                yield from _in_archive(name, content, position, skipped, depth + 1)
            elif _is_rdf(member, content):
                yield _document(name, member, content, position, True)
            else:
                skipped.append(name)


def syntax_by_content(head: bytes) -> Syntax:
    text = _text_of(head)
    found = (syntax for start, syntax in _STARTS.items() if re.match(start, text))
    return next(found, Syntax.TURTLE)


def _is_rdf(name: str, stream: io.BufferedReader) -> bool:
    return extension_of(name) not in _GENERIC or bool(_RDF_MARK.search(stream.peek()))


def _document(
    name: str,
    file_name: str,
    stream: io.BufferedReader,
    position: Callable[[], int],
    is_member: bool,
) -> Document:
    head = stream.peek()
    text = _text_of(head)
    for start, kind in _FOREIGN_STARTS.items():
        if re.match(start, text):
            raise _foreign(name, *kind)
    syntax = SYNTAXES.get(extension_of(file_name)) or syntax_by_content(head)
    if syntax is Syntax.JSON_LD and syntax_by_content(head) is Syntax.JSON_LD_LINES:
        syntax = Syntax.JSON_LD_LINES
    if _is_utf16(head) and syntax is not Syntax.XML:
        raise _foreign(name, "UTF-16, which RDF does not allow", "Save it as UTF-8.")
    # A file is the same document whether or not it is compressed.
    stem = re.sub(f"(?i)(?:{'|'.join(map(re.escape, formats.COMPRESSIONS))})$", "", file_name)
    base = RELATIVE_BASE + quote(os.fsencode(stem))
    return Document(name, syntax, base, stream, position, is_member)


def _is_utf16(head: bytes) -> bool:
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _text_of(head: bytes) -> str:
    return head.decode("utf-16" if _is_utf16(head) else "utf-8", "replace").lstrip()


def _foreign(name: str, kind: str, advice: str) -> InputError:
    return InputError(f"{name} is {kind}.", advice, source=name)
