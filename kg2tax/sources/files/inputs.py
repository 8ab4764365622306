"""Finds the files that a user names, and opens them as plain bytes."""

import codecs
import glob
import io
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from xopen import xopen

from kg2tax.core.errors import InputError, fault_in
from kg2tax.rdf.addresses import safe_address
from kg2tax.rdf.formats import SYNTAXES, extension_of, is_read

# How much of a stream `peek` shows.
HEAD_BYTES = 1 << 16
# xopen picks among these by platform, and each has an error class of its own.
_DECODERS = re.compile("isal|igzip|zlib|lzma|zstd|zipfile|tarfile")


@dataclass(frozen=True)
class Input:
    """Bytes that can be read more than once."""

    name: str
    open_raw: Callable[[], IO[Any]]
    size: int
    path: Path | None = None  # the file that must not be written over
    # Its name for relative IRIs and for the choice of syntax, without the user's folders.
    file_name: str = ""
    folder: str | None = None  # the folder that the user named, if it was found in one
    prefixes: Mapping[str, str] = field(default_factory=dict)  # those of a graph in memory

    @property
    def extension(self) -> str:
        return extension_of(self.file_name)

    def is_packed(self) -> bool:
        """Whether it is compressed. If not, its content is at its start, or just past a mark."""
        with self.open_raw() as raw, self.open() as (stream, _):
            return stream.read(16) not in raw.read(32)

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
        """The content, and how far the file is read."""
        with reading(self.name), self.open_raw() as raw, unpacked(raw) as stream:
            yield stream, raw.tell


class _Nameless(io.BufferedReader):
    """Makes xopen tell the compression by the content.

    It would go by the stream's name, and a plain member of `dump.tar.gz` bears that name too.
    """

    name = ""


@contextmanager
def unpacked(raw: IO[bytes]) -> Iterator[io.BufferedReader]:
    """Decompressed, and past any byte-order mark."""
    with xopen(_Nameless(cast(Any, raw)), "rb", threads=0) as content:
        stream = io.BufferedReader(cast(Any, content), HEAD_BYTES)
        if stream.peek().startswith(codecs.BOM_UTF8):
            stream.read(3)
        yield stream


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Names the file in any fault of the disk, the compression or the archive."""
    try:
        yield
    except Exception as error:
        if not (isinstance(error, OSError | EOFError) or _DECODERS.search(type(error).__module__)):
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}.", source=name) from error


def decoded(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault_in(name, line, "not UTF-8", "Save it as UTF-8.") from error


def text_in(path: Path) -> str:
    """The whole of a small file, such as a query or the decisions."""
    with reading(str(path)):
        return re.sub(r"\r\n?", "\n", decoded(path.read_bytes(), str(path)))


def file_inputs(names: Iterable[str | Path]) -> list[Input]:
    """One input for each distinct file. `-` is standard input; patterns and folders expand."""
    found: dict[object, Input] = {}
    namesakes: Counter[str] = Counter()
    for name in dict.fromkeys(map(str, names)):
        if name == "-":
            found[name] = _spooled("standard input", sys.stdin.buffer, _redirected_file())
            continue
        with reading(safe_address(name)):
            for path, folder in _paths(name):
                place = path.resolve()
                opener = partial(open, place, "rb")
                if folder and not is_read(path.name):
                    # Never opened, and only named as skipped.
                    found[str(path)] = Input(str(path), opener, 0, place, path.name, folder)
                elif not path.is_file():
                    with path.open("rb") as pipe:
                        found[path] = _spooled(str(path), pipe, None)
                elif place not in found:
                    # A second `a.ttl` is `2/a.ttl`, so that the two share no relative IRIs.
                    namesakes[path.name] += 1
                    file_name = f"{namesakes[path.name]}/{path.name}".removeprefix("1/")
                    size = path.stat().st_size
                    found[place] = Input(str(path), opener, size, place, file_name, folder)
    return list(found.values())


def _paths(name: str) -> Iterator[tuple[Path, str | None]]:
    """The files that a name stands for, each with the folder in which it was found, if any."""
    path = Path(name).expanduser()
    if path.is_dir():
        yield from ((file, name) for file in _files_under(path, set()))
    elif _reachable(path).exists():
        yield path, None
    elif matches := _matches(path):
        seen: set[Path] = set()
        for match in matches:
            if match.is_dir():
                yield from ((file, str(match)) for file in _files_under(match, seen))
            else:
                yield match, None
    else:
        # A URL with a mistyped scheme may still hold a password.
        shown = safe_address(name)
        hint = "An endpoint's URL starts with http:// or https://, and other URLs need `scheduler`."
        is_url = ":" in name or shown != name
        raise InputError(f"There is no file {shown}.", hint if is_url else "", source=shown)


def _matches(pattern: Path) -> list[Path]:
    """What a pattern matches, sorted.

    glob passes over a folder that it cannot enter, which would lose data in silence. So for
    `*/a.nt` each match of `*` is opened first.
    """

    def matching(start: Path) -> list[Path]:
        return sorted(map(Path, glob.glob(str(start), recursive=True)))  # noqa: PTH207

    for start in pattern.parents:
        for step in matching(start) if re.search(r"[*?\[]", start.name) else ():
            if _reachable(step).is_dir():
                with reading(str(step)):
                    os.scandir(step).close()
    return list(map(_reachable, matching(pattern)))


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files at any depth. Links are followed, and `seen` stops those that lead in a circle.

    A hidden folder or RDF file is given as it is, so that the warning can name it as skipped.
    """
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with reading(str(folder)):
        paths = sorted(folder.iterdir())
    for path in paths:
        if path.name.startswith("."):
            if path.is_dir() or (path.is_file() and extension_of(path.name) in SYNTAXES):
                yield path
        elif _reachable(path).is_dir():
            yield from _files_under(path, seen)
        else:
            yield path


def _reachable(path: Path) -> Path:
    """The same path. Raises `InputError` if it is a link that leads nowhere."""
    if os.path.islink(path) and not os.path.exists(path):  # noqa: PTH110, PTH114
        raise InputError(
            f"{path} is a link to {path.readlink()}, which does not exist.",
            "Restore what it points to, or remove the link.",
            source=str(path),
        )
    return path


def _redirected_file() -> Path | None:
    """The file of `< data.ttl`, which must not be written over either."""
    with suppress(OSError):
        path = Path(f"/dev/fd/{sys.stdin.fileno()}")
        return Path(os.path.realpath(path)) if path.is_file() else None
    return None


def _spooled(name: str, pipe: BinaryIO, origin: Path | None) -> Input:
    """A pipe can be read once only, and some questions take a second pass."""
    path = None
    try:
        with tempfile.NamedTemporaryFile(prefix="kg2tax-", delete=False) as spool:
            path = Path(spool.name)
            opener = partial(open, path, "rb")
            weakref.finalize(opener, path.unlink, missing_ok=True)
            shutil.copyfileobj(pipe, spool)
    except OSError as error:
        if path:
            path.unlink()
        raise InputError(
            f"Cannot keep {name} in a temporary file: {error.strerror}.",
            "Name the file itself, or set TMPDIR to a folder with more room.",
            source=name,
        ) from error
    return Input(name, opener, path.stat().st_size, origin)
