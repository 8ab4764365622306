"""Finds the RDF files in an input, which may be a zip or tar archive, and tells their syntax.

An archive gives what the same folder would, unpacked. One that cannot be read whole is refused.
"""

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
from kg2tax.rdf.formats import Syntax, extension_of, is_hidden, is_read
from kg2tax.sources.files.inputs import Input, reading, unpacked
from kg2tax.sources.files.limits import too_deep

_TERM = r'(?:<[^<>\s]*:[^<>\s]*>|_:\S+|"(?:[^"\\]|\\.)*"\S*)'
# How each syntax starts. Turtle has no sure sign, and is what is left.
_STARTS = {
    r"<\?xml|<!|<[\w.-]+(:[\w.-]+)?\s": Syntax.XML,
    r"format-version: ": Syntax.OBO,
    r"\{.*\}\s*\n\{": Syntax.JSON_LD_LINES,
    r'\{\s*["}]|\[\s*\{|\[\s*\]\s*$': Syntax.JSON_LD,
    r"(?:#.*\n\s*)*(?:Prefix|Ontology)\s*\(": Syntax.FUNCTIONAL,
    rf"(?:.*\n)*?(?:{_TERM}[ \t]+){{3}}(?:<[^<>\s]*>|_:\S+)[ \t]*\.": Syntax.LINES,
}
_RECORDS_START = r"FN .*\s+VR |TY  - |PMID- |%0 |@[A-Za-z]+\{[^\s,]*,"
# These go by their start whatever their extension, as downloads and editors misname them.
_FOREIGN_STARTS = {
    r"(?i)<!doctype html|<html": formats.WEB_PAGE,
    r"Prefix: |Ontology: ": formats.MANCHESTER,
    _RECORDS_START: formats.RECORDS,
    r'\{\s*(?:"@context"\s*:\s*"[^"]*",\s*)?"graphs"\s*:': formats.OBO_GRAPH,
    r'[\w "-]+(?:[,;\t][\w "-]+)+\r?\n': formats.TABLE,
    r"version https://git-lfs": ("a Git LFS pointer", "Fetch the file with: git lfs pull"),
}
# Folders and archives hold JSON and XML of all sorts. Only those that match `_RDF` are read.
_GENERIC = (".json", ".jsonl", ".ndjson", ".xml")
_RDF = re.compile(rb'"@(?:context|id|graph)"|w3\.org/(?:1999/02/22-rdf|2002/07/owl)')
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_MARKS, _TAR_MARK_PLACE = (b"ustar\0", b"ustar  \0"), 257
_MOST_NESTED_ARCHIVES = 4
_LONGEST_CHAIN = 40  # of links, as in Linux
# A member's path, with its content or else with the path that it links to.
_Entry = tuple[str, IO[bytes] | str]


@dataclass(frozen=True)
class RdfFile:
    """A file, or a member of an archive. Its stream is open until the next is asked for."""

    name: str
    syntax: Syntax
    base: str  # what relative IRIs resolve against
    stream: io.BufferedReader
    position: Callable[[], int]  # how far its input is read
    is_member: bool  # of an archive, in which going back may mean starting again
    prefixes: dict[str, str] = field(default_factory=dict)  # filled in as it is read


def rdf_files(source: Input, skipped: list[str] | None = None) -> Iterator[RdfFile]:
    """The names of what is hidden or not RDF, in an archive or a folder, are added to `skipped`."""
    skipped = [] if skipped is None else skipped

    def within(name: str, path: str, stream: io.BufferedReader, depth: int) -> Iterator[RdfFile]:
        """`depth` is the number of archives around the stream."""
        head = stream.peek()
        if head.startswith(_ZIP_STARTS) or head.startswith(_TAR_MARKS, _TAR_MARK_PLACE):
            if depth == _MOST_NESTED_ARCHIVES:
                raise too_deep(name, "archives", _MOST_NESTED_ARCHIVES)
            for member, raw in _members(stream, name):
                if not is_read(member):
                    skipped.append(f"{name}/{member}")
                    continue
                with reading(f"{name}/{member}"), unpacked(raw) as content:
                    yield from within(f"{name}/{member}", member, content, depth + 1)
        elif (depth or source.folder) and extension_of(path) in _GENERIC and not _RDF.search(head):
            skipped.append(name)
        else:
            # A file has the same relative IRIs whether or not it is compressed.
            base = formats.RELATIVE_BASE + quote(os.fsencode(formats.without_compression(path)))
            yield RdfFile(name, _syntax_of(name, path, head), base, stream, position, depth > 0)

    if source.folder and not is_read(source.file_name):
        skipped.append(source.name)
    elif source.extension in formats.FOREIGN:
        raise _foreign(source.name, *formats.FOREIGN[source.extension])
    else:
        with source.open() as (stream, position):
            yield from within(source.name, source.file_name, stream, 0)


def is_sheet(source: Input) -> bool:
    """By its extension, or for a .txt file by separators near its start, where no RDF is."""
    if source.folder or source.extension not in (".txt", ".tab"):
        return not source.folder and source.extension in formats.SHEETS
    with source.open() as (stream, _):
        text = _text_of(stream.peek())
    is_other = re.match(r"[<@#{\[]|_:|(?i:prefix|base|ontology)[\s(:]|format-version", text)
    is_records = re.match(_RECORDS_START, text)
    return bool(re.search("[\t;,>]", text[:2000])) and not (is_other or is_records)


def syntax_by_content(head: bytes) -> Syntax:
    text = _text_of(head)
    found = (syntax for start, syntax in _STARTS.items() if re.match(start, text))
    return next(found, Syntax.TURTLE)


def _syntax_of(name: str, path: str, head: bytes) -> Syntax:
    """By the extension, or else by the content. Raises `InputError` for what is not RDF."""
    text = _text_of(head)
    for start, kind in _FOREIGN_STARTS.items():
        if re.match(start, text):
            raise _foreign(name, *kind)
    syntax = formats.SYNTAXES.get(extension_of(path)) or syntax_by_content(head)
    if head.startswith(_UTF16_MARKS) and syntax is not Syntax.XML:
        raise _foreign(name, "UTF-16, which RDF does not allow", "Save it as UTF-8.")
    if syntax is Syntax.JSON_LD and syntax_by_content(head) is Syntax.JSON_LD_LINES:
        return Syntax.JSON_LD_LINES
    return syntax


def _text_of(head: bytes) -> str:
    return head.decode("utf-16" if head.startswith(_UTF16_MARKS) else "utf-8", "replace").lstrip()


def _foreign(name: str, kind: str, advice: str) -> InputError:
    return InputError(f"{name} is {kind}.", advice, source=name)


def _members(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file's path and content.

    A link in an archive cannot be followed. That loses nothing if its target was read anyway, or
    if the link itself would have been skipped. Any other link raises `InputError` at the end.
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
        if target in files:
            is_covered = is_read(target) or not is_read(path)
        else:
            is_covered = target in folders and not is_hidden(target)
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
