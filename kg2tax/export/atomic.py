"""Replaces files so that a reader, or a crash, meets the old content or the new."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kg2tax.errors import OutputError


def check_writable(path: Path, inputs: Collection[Path] = ()) -> None:
    """Raises `OutputError` for a place that cannot take a file, or that holds an input."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise OutputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise OutputError(f"Cannot write {path}: it exists and is not a regular file.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise OutputError(f"Cannot write {path}: permission denied.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise OutputError(f"{path} is an input of this run. Write the result to another file.")


@contextmanager
def replacing(path: Path, inputs: Collection[Path] = ()) -> Iterator[IO[bytes]]:
    check_writable(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".kg2tax-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as output:
            if target.exists():
                shutil.copymode(target, draft)
            yield output
            output.flush()
            os.fsync(output.fileno())
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
