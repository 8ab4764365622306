"""A folder of membership files, which workers fill and which is then swapped in."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec

from kg2tax.core.errors import OutputError
from kg2tax.rdf.addresses import safe_address

_PART_NAME = re.compile(r"memberships-\d{5,}\.nt")


def write_part(
    filesystem: fsspec.AbstractFileSystem, folder: str, number: int, lines: bytes
) -> None:
    filesystem.pipe_file(f"{folder}/memberships-{number:05}.nt", lines)


@contextmanager
def replacing_folder(url: str) -> Iterator[tuple[fsspec.AbstractFileSystem, str]]:
    """A fresh folder that takes the place of `url` once all went well."""
    shown = safe_address(url)
    try:
        filesystem, folder = fsspec.url_to_fs(url)
        folder = folder.rstrip("/")
        earlier = filesystem.ls(folder, detail=False) if filesystem.exists(folder) else None
        if not all(_PART_NAME.fullmatch(name.rpartition("/")[2]) for name in earlier or ()):
            raise OutputError(f"{shown} holds more than kg2tax's part files.", target=shown)
        draft = f"{folder}.kg2tax-{secrets.token_hex(6)}"
        filesystem.mkdir(draft)
        try:
            yield filesystem, draft
        except BaseException:
            filesystem.rm(draft, recursive=True)
            raise
        # The old folder is set aside first, so that one whole set of parts exists at all times.
        if earlier is not None:
            filesystem.mv(folder, f"{draft}.old", recursive=True)
        filesystem.mv(draft, folder, recursive=True)
        if earlier is not None:
            filesystem.rm(f"{draft}.old", recursive=True)
    except (OSError, ImportError) as error:
        raise OutputError(f"Cannot write to {shown}: {error}.", target=shown) from error
