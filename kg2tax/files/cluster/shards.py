"""Cuts dumps into shards, and deals each shard's triples into buckets by subject."""

import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, cast

import fsspec
import polars as pl

from kg2tax.errors import InputError, UsageError
from kg2tax.files.graphs import Census, scoped
from kg2tax.files.inputs import Input, file_inputs, without_secrets
from kg2tax.files.parsing import read_blocks
from kg2tax.files.syntax import Syntax, detect_syntax
from kg2tax.files.table import TableBuilder
from kg2tax.model import Term
from kg2tax.vocabulary import TYPE

# A worker holds about twice this much while it works on one shard or one bucket.
SHARD_BYTES = 128 << 20
# A generous guess at how far N-Triples unpack: too many buckets cost little, too few cost memory.
_UNPACKED_RATIO = 20


@dataclass(frozen=True)
class Shard:
    source: Input
    number: int  # of its input
    span: tuple[int, int] | None  # None for a compressed file, which can only be read whole


@dataclass(frozen=True)
class Request:
    wanted: frozenset[Term] | None  # the predicates to keep; None means all
    # Whether a triple also goes to its object's bucket, as an incoming link.
    incoming: bool = False


def remote_or_local_inputs(names: Sequence[str]) -> list[Input]:
    inputs = file_inputs(name for name in names if "://" not in name)
    if any(source.path is None for source in inputs):
        raise UsageError("Workers cannot read a pipe. With --scheduler, name files or URLs.")
    for url in dict.fromkeys(name for name in names if "://" in name):
        try:
            files = fsspec.open_files(url)
            sizes = [file.fs.size(file.path) for file in files]
        except (ImportError, ValueError) as error:
            raise InputError(f"Cannot read {without_secrets(url)}: {error}") from None
        except OSError:
            sizes = []
        if not sizes:
            raise InputError(f"Found no file at {without_secrets(url)}.")
        for file, size in zip(files, sizes, strict=True):
            name = without_secrets(file.full_name)
            inputs.append(Input(name, "", partial(_open_remote, file.fs, file.path), size))
    return inputs


def _open_remote(filesystem: fsspec.AbstractFileSystem, path: str) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(filesystem.open(path, "rb")))


def plan(inputs: Sequence[Input]) -> tuple[list[Shard], int]:
    """The shards, and how many buckets keep each about as large as a shard."""
    shards, unpacked = [], 0
    for number, source in enumerate(inputs):
        if source.size and detect_syntax(source) is not Syntax.LINES:
            raise UsageError(f"--scheduler reads .nt and .nq files, and {source.name} is neither.")
        size = source.size or 0
        if source.is_packed():
            shards.append(Shard(source, number, None))
            unpacked += size * _UNPACKED_RATIO
        else:
            starts = range(0, max(size, 1), SHARD_BYTES)
            shards += [Shard(source, number, (start, start + SHARD_BYTES)) for start in starts]
            unpacked += size
    return shards, 2 + unpacked // SHARD_BYTES


def deal(shard: Shard, request: Request, buckets: int, skip_invalid: bool) -> list[object]:
    """A packed table for each bucket, followed by the shard's census and `hash_probe`."""
    census = Census()
    packed: list[list[bytes]] = [[] for _ in range(buckets)]
    waiting: list[pl.DataFrame] = []

    def flush() -> None:
        for (bucket,), part in pl.concat(waiting).group_by("bucket"):
            buffer = io.BytesIO()
            part.drop("bucket").write_parquet(buffer, compression_level=1, statistics=False)
            packed[bucket].append(buffer.getvalue())
        waiting.clear()

    for block in read_blocks(shard.source, skip_invalid=skip_invalid, span=shard.span):
        quads = scoped(block.quads, shard.number)
        census.add(quads, skipped=len(block.bad_lines))
        waiting += _routed(quads, request, buckets)
        if sum(part.estimated_size() for part in waiting) > SHARD_BYTES / 4:
            flush()
    if waiting:
        flush()
    return [*packed, census, hash_probe()]


def _routed(quads: pl.DataFrame, request: Request, buckets: int) -> Iterator[pl.DataFrame]:
    if request.wanted is not None:
        quads = quads.filter(pl.col("p").is_in(list(request.wanted)))
    yield quads.with_columns(bucket=pl.col("s").hash() % buckets)
    if request.incoming:
        links = quads.filter(pl.col("p") != TYPE, ~pl.col("o").str.starts_with('"'))
        # With no subject, so that the copy can give nobody in that bucket a tag or a link.
        yield links.with_columns(s=pl.lit(None, pl.String), bucket=pl.col("o").hash() % buckets)


def hash_probe() -> int:
    """Equal on workers that deal alike. polars promises that only within one version."""
    return int(pl.Series(["<urn:kg2tax:a-term-of-ordinary-length>"]).hash()[0])


def bucket_table(
    pieces: Sequence[Sequence[bytes]], parts: Sequence[str], wanted: Collection[Term] | None
) -> pl.DataFrame:
    """The triples in one bucket that belong to the chosen parts."""
    keep = pl.col("g").is_in(parts)
    if wanted is not None:
        keep &= pl.col("p").is_in(list(wanted))
    builder = TableBuilder(None)
    for of_shard in pieces:
        for piece in of_shard:
            builder.add(pl.read_parquet(piece).filter(keep))
    return builder.table().drop("g")
