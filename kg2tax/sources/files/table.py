"""Holds triples in memory at a few bytes each, by numbering their terms."""

from collections.abc import Collection

import polars as pl

from kg2tax.model import Term
from kg2tax.rdf.vocabulary import RESERVED_STARTS, TYPE

# Triples that nobody has asked for yet are kept up to this much text, to spare a second pass.
_SPARE_BYTES = 64 << 20


class TableBuilder:
    """Collects blocks of quads. `wanted` names the predicates to keep; None means all."""

    def __init__(self, wanted: Collection[Term] | None) -> None:
        self._wanted = None if wanted is None else list(wanted)
        nodes = pl.Categorical(pl.Categories.random())
        names = pl.Categorical(pl.Categories.random())
        # Subjects and objects share their numbers, so that one can be joined to the other.
        self._types = pl.Schema({"s": nodes, "p": names, "o": nodes, "g": names})
        self._kept = [self._types.to_frame()]
        self._spare: list[pl.DataFrame] = []
        self._spare_bytes = 0

    @property
    def complete(self) -> bool:
        """Whether the table holds every triple, and not just the wanted ones."""
        return self._spare_bytes <= _SPARE_BYTES

    def add(self, quads: pl.DataFrame) -> None:
        if self._wanted is not None:
            is_wanted = quads["p"].is_in(self._wanted)
            if not is_wanted.all():
                self._set_aside(quads, ~is_wanted)
                quads = quads.filter(is_wanted)
        self._kept.append(quads.cast(self._types))

    def _set_aside(self, quads: pl.DataFrame, unwanted: pl.Series) -> None:
        if self.complete:
            spare = quads.filter(unwanted)
            self._spare_bytes += int(spare.estimated_size())
            self._spare = [*self._spare, spare] if self.complete else []

    def table(self) -> pl.DataFrame:
        return pl.concat([*self._kept, *(spare.cast(self._types) for spare in self._spare)])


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


def tag_predicates(table: pl.DataFrame, selected: tuple[Term, ...]) -> list[Term]:
    return list(selected) or [TYPE, *open_predicates(table)]
