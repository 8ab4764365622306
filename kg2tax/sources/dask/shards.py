"""Cuts dumps into shards that a worker can hold, and deals their triples into buckets.

The hash of a triple's subject picks its bucket.
"""

import io
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import fsspec
import polars as pl
from dask.delayed import delayed

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.addresses import safe_address
from kg2tax.rdf.formats import Syntax
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.files.documents import rdf_files
from kg2tax.sources.files.inputs import Input, file_inputs
from kg2tax.sources.files.parsing import Scan, read_blocks
from kg2tax.sources.files.table import Census, TableBuilder

# A worker holds about twice this much while it works on one shard or one bucket.
SHARD_BYTES = 128 << 20
# A generous guess at how far N-Triples unpack: too many buckets cost little, too few cost memory.
_UNPACKED_RATIO = 20
# Every shard gives every bucket a piece, and each piece is a task. Past this many buckets, two
# rounds cost less: n shards then make 2 n √n pieces rather than n².
MOST_IN_ONE_ROUND = 64

# What one task gives to one bucket: tables, as Parquet.
Piece = list[bytes]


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
            opener, name = partial(file.fs.open, file.path, "rb"), file.path.rpartition("/")[2]
            inputs.append(Input(safe_address(file.full_name), opener, size, file_name=name))
    return inputs


def plan(inputs: Sequence[Input]) -> tuple[list[Shard], int]:
    """The shards, and how many buckets keep each about as large as a shard."""
    shards, unpacked = [], 0
    for number, source in enumerate(inputs):
        first, size = next(rdf_files(source), None), source.size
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


def dealing_tasks(
    shards: Sequence[Shard], dealing: Callable[[Shard, int], list[object]], buckets: int
) -> tuple[list[Any], list[Any]]:
    """A task for each shard's census and `hash_probe`, and at least `buckets` that list pieces.

    `dealing` is `deal` with its keywords given. The tasks form one graph, so that Dask lets go of
    each shard as its pieces move on. In two rounds with k ways each, a triple with the hash h goes
    first to pile h mod k, and then to that pile's bucket (h div k) mod k.
    """
    two_rounds = buckets > MOST_IN_ONE_ROUND
    ways = math.ceil(math.sqrt(buckets)) if two_rounds else buckets
    dealt = [delayed(dealing)(delayed(shard, traverse=False), ways) for shard in shards]
    piles = _by_way(dealt, ways)
    if two_rounds:
        # A pile is as large as `ways` shards, so as many tasks share it.
        splits = [
            [delayed(_deal_again)(pile[start::ways], ways) for start in range(ways)]
            for pile in piles
        ]
        piles = [bucket for split in splits for bucket in _by_way(split, ways)]
    return [pieces[ways:] for pieces in dealt], [delayed(list)(pile) for pile in piles]


def _by_way(dealt: Sequence[Any], ways: int) -> list[list[Any]]:
    return [[pieces[way] for pieces in dealt] for way in range(ways)]


def deal(
    shard: Shard, ways: int, *, scan: Scan, wanted: Collection[Term] | None, incoming: bool
) -> list[object]:
    """A piece for each way, followed by the shard's census and `hash_probe`.

    With `incoming`, a triple also goes to its object's bucket, as an incoming link.
    """
    scan = replace(scan, census=Census())

    def tables() -> Iterator[pl.DataFrame]:
        for block in read_blocks(shard.source, scan, shard.number, shard.span):
            yield _with_predicates(block.quads, wanted)
            if incoming:
                links = block.quads.filter(pl.col("p") != TYPE, ~pl.col("o").str.starts_with('"'))
                # With no subject, so that the copy can give nobody in that bucket a tag or a link.
                yield links.with_columns(s=pl.lit(None, pl.String))

    return [*_pieces(tables(), _owner_hash() % ways, ways), scan.census, hash_probe()]


def _deal_again(pieces: Sequence[Piece], ways: int) -> list[Piece]:
    return _pieces(_unpacked(pieces), _owner_hash() // ways % ways, ways)


def _with_predicates(quads: pl.DataFrame, wanted: Collection[Term] | None) -> pl.DataFrame:
    return quads if wanted is None else quads.filter(pl.col("p").is_in(list(wanted)))


def _owner_hash() -> pl.Expr:
    return pl.coalesce("s", "o").hash()


def hash_probe() -> int:
    """Equal on workers that deal alike. polars promises that only within one version."""
    return int(pl.Series(["<urn:kg2tax:a-term-of-ordinary-length>"]).hash()[0])


def _pieces(tables: Iterable[pl.DataFrame], way_of_row: pl.Expr, ways: int) -> list[Piece]:
    """Tables wait until they fill a quarter of a shard, so that the Parquet files are not tiny."""
    pieces: list[Piece] = [[] for _ in range(ways)]
    waiting: list[pl.DataFrame] = []

    def pack() -> None:
        for (way,), part in pl.concat(waiting).group_by("way"):
            buffer = io.BytesIO()
            part.drop("way").write_parquet(buffer, compression_level=1, statistics=False)
            pieces[way].append(buffer.getvalue())
        waiting.clear()

    for table in tables:
        waiting.append(table.with_columns(way=way_of_row))
        if sum(part.estimated_size() for part in waiting) > SHARD_BYTES / 4:
            pack()
    if waiting:
        pack()
    return pieces


def _unpacked(pieces: Sequence[Piece]) -> Iterator[pl.DataFrame]:
    return (pl.read_parquet(packed) for piece in pieces for packed in piece)


def bucket_table(
    pieces: Sequence[Piece], parts: Sequence[str], wanted: Collection[Term] | None
) -> pl.DataFrame:
    """The triples in one bucket that belong to the chosen parts."""
    builder = TableBuilder(None)
    for table in _unpacked(pieces):
        builder.add(_with_predicates(table, wanted).filter(pl.col("g").is_in(parts)))
    return builder.table()
