"""Writes files without losing any.

kg2tax replaces only an empty file, or one that it wrote and that nobody has changed since. It knows
its own by a checksum of their bytes, in their last line. A table has no room for one, so its
checksum stands in a hidden file beside it. A reader, or a crash, meets the old content or the new.

`kg2tax --help` reads the kinds of file here, so this module loads no numerical library.
"""

import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

from kg2tax.core.errors import OutputError, UsageError
from kg2tax.options import PathName

if TYPE_CHECKING:
    import polars as pl

# The extensions of one kind of output, each with the text that carries its checksum.
FileKind: TypeAlias = Mapping[str, str]

_HASH_COMMENT = "# kg2tax checksum: %s\n"
_MARKUP_COMMENT = "\n<!-- kg2tax checksum: %s -->\n"
# JSON has no comments, but JSON-LD ignores a key that is no IRI. This also closes the array.
_JSON_NODE = '{"kg2tax-checksum":"%s"}\n]\n'
_BESIDE = ""  # the checksum goes to a hidden file

RDF: FileKind = {
    ".owl": _MARKUP_COMMENT,
    ".rdf": _MARKUP_COMMENT,
    ".ttl": _HASH_COMMENT,
    ".nt": _HASH_COMMENT,
    ".jsonld": _JSON_NODE,
}
PAGE: FileKind = {".html": _MARKUP_COMMENT, ".htm": _MARKUP_COMMENT}
TABLE: FileKind = {".tsv": _BESIDE}
SHEET: FileKind = dict.fromkeys((".csv", ".tsv", ".xlsx"), _BESIDE)
RDF_OR_SHEET: FileKind = {**RDF, **SHEET}
PATCH: FileKind = {".ru": _HASH_COMMENT}

_CHUNK = 1 << 20
_TABLE_ROWS = 100_000


def check_output(
    path: PathName, kind: FileKind, *, inputs: Collection[Path] = (), force: bool = False
) -> None:
    """Raises unless such a file can go there with nothing lost. `force` never reaches an input."""
    path = Path(path)
    with writing(path):
        check_place(path)
        refuse_input(path, inputs)
    if path.suffix.lower() not in kind:
        endings = ("one of " if len(kind) > 1 else "") + ", ".join(kind)
        raise UsageError(f"The name {path.name} should end in {endings}.")
    if not (force or is_replaceable(path, kind)):
        raise OutputError(
            f"{path} exists, and kg2tax did not write it or it has been changed since.",
            "Choose another name, or replace it with `force=True`.",
            target=str(path),
        )


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    # An input may be a URL that is too long for a file's name. `Path.exists` would raise for it.
    if path.exists() and any(os.path.exists(each) and path.samefile(each) for each in inputs):  # noqa: PTH110
        cause = f"{path} is an input of this run."
        raise OutputError(cause, "Write the result to another file.", target=str(path))


def is_replaceable(path: Path, kind: FileKind) -> bool:
    """Whether the file is absent, empty or as kg2tax wrote it."""
    if path.suffix.lower() not in kind or not os.access(path, os.R_OK):
        return not os.path.lexists(path)
    if not (path.is_file() and path.stat().st_size):
        return True
    trailer = kind[path.suffix.lower()]
    checksum = hashlib.sha256()
    left = path.stat().st_size - (len(trailer % checksum.hexdigest()) if trailer else 0)
    with path.open("rb") as content:
        while left > 0 and (chunk := content.read(min(left, _CHUNK))):
            checksum.update(chunk)
            left -= len(chunk)
        if trailer:
            return content.read() == (trailer % checksum.hexdigest()).encode()
    beside = _checksum_file(path)
    return beside.is_file() and checksum.hexdigest().encode() == beside.read_bytes().strip()


def check_place(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise _cannot_write(path, f"there is no folder {path.parent}")
    if os.path.lexists(path) and not path.is_file():
        raise _cannot_write(path, "it exists and is not a regular file")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.R_OK | os.W_OK)):
        raise _cannot_write(path, "permission denied")


def write_file(
    path: Path, kind: FileKind, chunks: Iterable[bytes], inputs: Collection[Path], force: bool
) -> None:
    """Writes the chunks and their checksum, if `check_output` allows it."""
    checked = version_of(path)
    check_output(path, kind, inputs=inputs, force=force)

    def require_unchanged() -> None:
        if version_of(path) != checked:
            raise OutputError(
                f"{path} was changed while kg2tax wrote its replacement, and is left as it is.",
                "Choose another name, or run again with `force=True`.",
                target=str(path),
            )

    trailer, checksum = kind[path.suffix.lower()], hashlib.sha256()
    with writing(path):
        with replacing(path, require_unchanged) as output:
            for chunk in chunks:
                checksum.update(chunk)
                output.write(chunk)
            if trailer:
                output.write((trailer % checksum.hexdigest()).encode())
        if not trailer:
            with replacing(_checksum_file(path)) as output:
                output.write(f"{checksum.hexdigest()}\n".encode())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a fault of the file system into an `OutputError` that names the file."""
    try:
        yield
    except OSError as error:
        raise _cannot_write(path, error.strerror or str(error)) from error


def version_of(path: Path) -> tuple[int, ...]:
    """Differs after any write to the file. Empty if there is none."""
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return ()


@contextmanager
def replacing(path: Path, last_check: Callable[[], None] = lambda: None) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place in one step, unless the block or `last_check` raises."""
    target = path.resolve()
    draft = target.with_name(f".kg2tax-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as output:
            if target.exists():
                shutil.copymode(target, draft)
            yield output
            output.flush()
            os.fsync(output.fileno())
        last_check()
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def table_lines(table: "pl.DataFrame", separator: str = "\t") -> Iterator[bytes]:
    """With a header. Each row stays one line, and no cell is a spreadsheet's formula."""
    import polars as pl

    text = pl.col(pl.String).str.replace_all(r"[\p{Cc}\u2028\u2029]", " ")
    harmless = text.str.replace(r"^(\s*[=+@-])", "'$1").replace("", None)
    for start in range(0, max(len(table), 1), _TABLE_ROWS):
        rows = table.slice(start, _TABLE_ROWS).cast({pl.Categorical: pl.String})
        lines = io.BytesIO()
        rows.with_columns(harmless).write_csv(lines, separator=separator, include_header=not start)
        yield lines.getvalue()


def _checksum_file(table: Path) -> Path:
    return table.resolve().with_name(f".{table.resolve().name}.kg2tax")


def _cannot_write(path: Path, cause: str) -> OutputError:
    return OutputError(f"Cannot write {path}: {cause}.", target=str(path))
