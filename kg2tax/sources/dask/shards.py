"""Cuts dumps into shards that a worker can hold."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, cast

import fsspec

from kg2tax.errors import InputError, UsageError
from kg2tax.rdf.addresses import safe_address
from kg2tax.rdf.formats import Syntax
from kg2tax.sources.files.documents import documents
from kg2tax.sources.files.inputs import Input, file_inputs

# A worker holds about twice this much while it works on one shard or one bucket.
SHARD_BYTES = 128 << 20
# A generous guess at how far N-Triples unpack: too many buckets cost little, too few cost memory.
_UNPACKED_RATIO = 20


@dataclass(frozen=True)
class Shard:
    source: Input
    number: int  # of its input
    span: tuple[int, int] | None  # None for a compressed file, which can only be read whole


def remote_or_local_inputs(names: Sequence[str]) -> list[Input]:
    inputs = file_inputs(name for name in names if "://" not in name)
    if not all(source.file_name for source in inputs):
        raise UsageError("Workers cannot read a pipe.", "With `scheduler`, name files or URLs.")
    for url in dict.fromkeys(name for name in names if "://" in name):
        try:
            files = fsspec.open_files(url)
            sizes = [file.fs.size(file.path) for file in files]
        except (ImportError, ValueError) as error:
            raise InputError(f"Cannot read {safe_address(url)}: {error}") from None
        except OSError:
            sizes = []
        if not sizes:
            raise InputError(f"Found no file at {safe_address(url)}.")
        for file, size in zip(files, sizes, strict=True):
            opener, name = partial(_open_remote, file.fs, file.path), file.path.rpartition("/")[2]
            inputs.append(Input(safe_address(file.full_name), opener, size, file_name=name))
    return inputs


def _open_remote(filesystem: fsspec.AbstractFileSystem, path: str) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(filesystem.open(path, "rb")))


def plan(inputs: Sequence[Input]) -> tuple[list[Shard], int]:
    """The shards, and how many buckets keep each about as large as a shard."""
    shards, unpacked = [], 0
    for number, source in enumerate(inputs):
        first, size = next(documents(source), None), source.size
        if first and size and (first.syntax is not Syntax.LINES or first.name != source.name):
            raise UsageError(f"`scheduler` reads .nt and .nq files, and {source.name} is neither.")
        if not first or source.is_packed():
            shards.append(Shard(source, number, None))
            unpacked += size * _UNPACKED_RATIO if first else 0
        else:
            starts = range(0, max(size, 1), SHARD_BYTES)
            shards += [Shard(source, number, (start, start + SHARD_BYTES)) for start in starts]
            unpacked += size
    return shards, 2 + unpacked // SHARD_BYTES
