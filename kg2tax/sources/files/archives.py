"""Goes through zip and tar archives, and refuses one that it cannot read whole."""

import io
import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO

from kg2tax.errors import InputError
from kg2tax.rdf.formats import is_hidden, is_read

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
