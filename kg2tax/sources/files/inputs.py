"""Finds the files that a user names, and opens them as plain bytes."""

import codecs
import glob
import io
import lzma
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from xopen import xopen

from kg2tax.errors import InputError

_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_URL_SECRETS = re.compile(r"(?:(?<=/)|^)[^/]*@|\?.*")


@dataclass(frozen=True)
class Input:
    """Bytes that can be read more than once."""

    name: str
    base: str  # what relative IRIs resolve against
    open_raw: Callable[[], BinaryIO]
    size: int | None = None
    path: Path | None = None
    syntax_hint: str = ""  # an extension, for an input whose name has none

    @property
    def extension(self) -> str:
        """The lower-case extension that names the syntax, under any that names a compression."""
        name = Path(self.name.lower())
        return self.syntax_hint or (Path(name.stem) if name.suffix in _COMPRESSED else name).suffix

    def is_packed(self) -> bool:
        with self.open_raw() as raw, self.open() as (stream, _):
            return stream.read(16) not in raw.read(32)

    @contextmanager
    def open(self) -> Iterator[tuple[BinaryIO, Callable[[], int]]]:
        """The content, unpacked and past any byte-order mark, and how far the file is read."""
        try:
            with self.open_raw() as raw, xopen(raw, "rb", threads=0) as unpacked:
                stream = cast(io.BufferedReader, unpacked)
                if stream.peek(3).startswith(codecs.BOM_UTF8):
                    stream.read(3)
                yield stream, raw.tell
        except (OSError, EOFError, lzma.LZMAError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {cause}.") from error


def file_inputs(names: Iterable[str | Path]) -> list[Input]:
    """One input for each distinct file. `-` is standard input, and patterns are expanded."""
    found: dict[object, Input] = {}
    for name in map(str, names):
        if name == "-":
            if name not in found:
                found[name] = _spooled("standard input", sys.stdin.buffer)
            continue
        for path in _paths(name):
            if path.is_file():
                place = path.resolve()
                opener = partial(_open_file, place)
                found[place] = Input(str(path), place.as_uri(), opener, path.stat().st_size, place)
            else:
                with path.open("rb") as pipe:
                    found[path] = _spooled(str(path), pipe)
    return list(found.values())


def without_secrets(name: str) -> str:
    """
    >>> without_secrets("s3://key:secret@bucket/dump.nt?signature=x")
    's3://bucket/dump.nt'
    """
    return _URL_SECRETS.sub("", name) if ":" in name else name


def _paths(name: str) -> list[Path]:
    path = Path(name).expanduser()
    matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
    if matches:
        return [Path(match) for match in matches if Path(match).is_file()]
    if path.is_dir():
        raise InputError(f"{name} is a folder. Name its files, for example {path / '*.ttl'}.")
    if not path.exists():
        hint = (
            " An endpoint's URL starts with http:// or https://, and other URLs need --scheduler."
        )
        # A URL with a mistyped scheme may still hold a password.
        shown = without_secrets(name)
        raise InputError(f"There is no file {shown}.{hint if ':' in name else ''}")
    return [path]


def _open_file(path: Path) -> BinaryIO:
    return path.open("rb")


def _spooled(name: str, pipe: BinaryIO) -> Input:
    """A pipe can be read once only, and some questions take a second pass."""
    with tempfile.NamedTemporaryFile(prefix="kg2tax-", delete=False) as spool:
        path = Path(spool.name)
        opener = partial(_open_file, path)
        weakref.finalize(opener, path.unlink, missing_ok=True)
        shutil.copyfileobj(pipe, spool)
    return Input(name, Path.cwd().as_uri() + "/", opener, path.stat().st_size)
