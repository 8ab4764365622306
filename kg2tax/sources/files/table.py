"""Holds triples in memory at a few bytes each, by numbering their terms."""

from collections.abc import Collection, Iterable

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints, Link, Term
from kg2tax.core.errors import LimitError
from kg2tax.rdf.terms import abbreviated, path_steps
from kg2tax.rdf.vocabulary import RESERVED_STARTS

# Triples that nobody has asked for yet are kept up to this much text, to spare a second pass.
_SPARE_BYTES = 64 << 20
_SHORT_PIECE = 1000
MOST_PATH_PAIRS = 50_000_000


class TableBuilder:
    """Collects blocks of quads. `wanted` names the predicates to keep; None means all."""

    def __init__(self, wanted: Collection[Term] | None) -> None:
        self._wanted = (
            None if wanted is None else pl.Series(list(wanted), dtype=pl.String).implode()
        )
        nodes = pl.Categorical(pl.Categories.random())
        names = pl.Categorical(pl.Categories.random())
        # Subjects and objects share their numbers, so that one can be joined to the other.
        self._types = pl.Schema({"s": nodes, "p": names, "o": nodes, "g": names})
        self._kept = [self._types.to_frame()]
        self._spare: list[pl.DataFrame] = []
        self._spare_bytes = 0
        # Whether the table holds every triple, and not just the wanted ones.
        self.complete = True

    def add(self, quads: pl.DataFrame) -> pl.DataFrame:
        """Returns the rows that are wanted. Several threads may add at once."""
        if self._wanted is not None:
            is_wanted = quads["p"].is_in(self._wanted)
            if not is_wanted.all():
                self._set_aside(quads, ~is_wanted)
                quads = quads.filter(is_wanted)
        self._kept.append(kept := quads.cast(self._types))
        return kept

    def _set_aside(self, quads: pl.DataFrame, unwanted: pl.Series) -> None:
        if self.complete:
            self._spare.append(spare := quads.filter(unwanted))
            self._spare_bytes += int(spare.estimated_size())
        if self._spare_bytes > _SPARE_BYTES:
            self.complete = False
            self._spare.clear()

    def table(self) -> pl.DataFrame:
        spare = self._spare if self.complete else []
        table = pl.concat([*self._kept, *(rows.cast(self._types) for rows in spare)])
        # Thousands of small files would leave every later step as many pieces.
        return table.rechunk() if len(self._kept) * _SHORT_PIECE > len(table) else table


def numbered(column: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct terms of a column, and which of them each row has. Needs no hashing."""
    codes = column.to_physical().to_numpy()
    used = np.zeros(int(codes.max(initial=0)) + 1, dtype=np.bool_)
    used[codes] = True
    distinct = pl.Series(np.flatnonzero(used), dtype=pl.UInt32).cat.to(column.dtype)
    return distinct, (np.cumsum(used, dtype=np.int32) - 1)[codes]


def text(*columns: str) -> pl.Expr:
    return pl.col(*columns).cast(pl.String)


def is_blank(column: str) -> pl.Expr:
    return text(column).str.starts_with("_:")


def is_iri(column: str) -> pl.Expr:
    return text(column).str.contains("^<[^<]")


def open_predicates(table: pl.DataFrame) -> list[Term]:
    """The predicates that are the data's own, sorted."""
    used = table["p"].unique().cast(pl.String).sort()
    return [predicate for predicate in used if not predicate.startswith(RESERVED_STARTS)]


def plain_predicates(predicates: Iterable[Term]) -> frozenset[Term]:
    """With each property path as the predicates of its steps."""
    return frozenset(
        plain
        for term in predicates
        for plain in [step.predicate for step in path_steps(term)] or [term]
    )


def matching(table: pl.DataFrame, predicates: Collection[Term]) -> pl.DataFrame:
    """The triples with these predicates, and one for each pair of nodes that a path joins."""
    is_wanted = table.select(pl.col("p").is_in(list(predicates)) & pl.col("s").is_not_null())
    found = [
        (table if is_wanted["p"].all() else table.filter(is_wanted["p"])).select("s", "p", "o")
    ]
    for path in filter(path_steps, predicates):
        found.append(_ends(table, path).select("s", p=pl.lit(path).cast(table["p"].dtype), o="o"))
    return pl.concat(found)


def _ends(table: pl.DataFrame, path: Term) -> pl.DataFrame:
    def pairs(step: Link) -> pl.DataFrame:
        start, end = "os" if step.incoming else "so"
        return table.filter(p=step.predicate).select(s=start, o=end).unique()

    first, *steps = map(pairs, path_steps(path))
    first = first.filter(~text("s").str.starts_with('"'))
    for step in steps:
        ways = step["s"].value_counts(name="ways").join(first, left_on="s", right_on="o")
        if ways["ways"].cast(pl.Int64).sum() > MOST_PATH_PAIRS:
            raise LimitError(
                f"The path {abbreviated(path)} joins over {MOST_PATH_PAIRS:,} pairs, the limit.",
                "Choose a path through nodes that fewer subjects share.",
                limit=MOST_PATH_PAIRS,
            )
        first = (
            first.join(step.rename({"s": "o", "o": "end"}), on="o").select("s", o="end").unique()
        )
    return first
