"""Deals the triples of all shards into buckets by subject."""

import io
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl
from dask.delayed import delayed

from kg2tax.model import Term
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.dask.shards import SHARD_BYTES, Shard
from kg2tax.sources.files.parsing import Scan, read_blocks
from kg2tax.sources.files.table import TableBuilder

# Every shard gives every bucket a piece, and each piece is a task. Past this many buckets, two
# rounds cost less: n shards then make 2 n √n pieces rather than n².
MOST_IN_ONE_ROUND = 64

# What one task gives to one bucket: tables, as Parquet.
Piece = list[bytes]


@dataclass(frozen=True)
class Request:
    wanted: frozenset[Term] | None  # the predicates to keep; None means all
    # Whether a triple also goes to its object's bucket, as an incoming link.
    incoming: bool = False
    used: Collection[Term] | None = ()  # as in `Scan`


def dealing_tasks(
    shards: Sequence[Shard], request: Request, buckets: int, skip_invalid: bool
) -> tuple[list[Any], list[Any]]:
    """A task for each shard's census and `hash_probe`, and at least `buckets` that list pieces.

    They form one graph, so that Dask lets go of each shard as its pieces move on.
    """
    two_rounds = buckets > MOST_IN_ONE_ROUND
    ways = math.ceil(math.sqrt(buckets)) if two_rounds else buckets
    dealing = partial(deal, request=request, ways=ways, skip_invalid=skip_invalid)
    dealt = [delayed(dealing)(delayed(shard, traverse=False)) for shard in shards]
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


def deal(shard: Shard, request: Request, ways: int, skip_invalid: bool) -> list[object]:
    """A piece for each way, followed by the shard's census and `hash_probe`."""
    scan = Scan(request.used, skip_invalid)
    blocks = read_blocks(shard.source, scan, shard.number, span=shard.span)
    tables = (table for block in blocks for table in _requested(block.quads, request))
    return [*_pieces(tables, _owner_hash() % ways, ways), scan.census, hash_probe()]


def _deal_again(pieces: Sequence[Piece], ways: int) -> list[Piece]:
    return _pieces(_unpacked(pieces), _owner_hash() // ways % ways, ways)


def _requested(quads: pl.DataFrame, request: Request) -> Iterator[pl.DataFrame]:
    if request.wanted is not None:
        quads = quads.filter(pl.col("p").is_in(list(request.wanted)))
    yield quads
    if request.incoming:
        links = quads.filter(pl.col("p") != TYPE, ~pl.col("o").str.starts_with('"'))
        # With no subject, so that the copy can give nobody in that bucket a tag or a link.
        yield links.with_columns(s=pl.lit(None, pl.String))


def _owner_hash() -> pl.Expr:
    return pl.coalesce("s", "o").hash()


def hash_probe() -> int:
    """Equal on workers that deal alike. polars promises that only within one version."""
    return int(pl.Series(["<urn:kg2tax:a-term-of-ordinary-length>"]).hash()[0])


def _pieces(tables: Iterable[pl.DataFrame], way_of_row: pl.Expr, ways: int) -> list[Piece]:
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
    keep = pl.col("g").is_in(parts)
    if wanted is not None:
        keep &= pl.col("p").is_in(list(wanted))
    builder = TableBuilder(None)
    for table in _unpacked(pieces):
        builder.add(table.filter(keep))
    return builder.table()
