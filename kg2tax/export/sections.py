"""Tables that stand for triples, which are spelt out only a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.core.arrays import blocks_of_work, spans
from kg2tax.core.datatypes import Ints, Term
from kg2tax.rdf.vocabulary import XSD

# Larger blocks are slower, since their text no longer fits in the memory that the last one freed.
_BLOCK_TRIPLES = 20_000
_SUBJECTS_AT_A_TIME = 40_000


@dataclass(frozen=True)
class Section:
    """Each row of `table` describes one subject.

    `subject` makes its term, and `properties` has each predicate with what makes its object. A null
    object makes no triple.
    """

    table: pl.DataFrame
    subject: pl.Expr
    properties: list[tuple[Term, pl.Expr]]

    def __len__(self) -> int:
        present = pl.sum_horizontal(value.is_not_null() for _, value in self.properties)
        parts = self.table.iter_slices(_SUBJECTS_AT_A_TIME)
        return sum(int(rows.with_columns(triples=present)["triples"].sum()) for rows in parts)

    def blocks(self) -> Iterator[pl.DataFrame]:
        predicates, objects = map(list, zip(*self.properties, strict=True))
        for rows in self.table.iter_slices(_BLOCK_TRIPLES // len(predicates) + 1):
            lists = rows.with_columns(s=self.subject, p=predicates, o=pl.concat_list(objects))
            yield lists.select("s", "p", "o").explode("p", "o").drop_nulls("o")


@dataclass(frozen=True)
class Members:
    """Subjects in groups. Each subject gets all the facts of its group."""

    subjects: pl.DataFrame  # `s` and `group`
    facts: pl.DataFrame  # `group`, `p` and `o`

    def __len__(self) -> int:
        return int(self._facts_of_group()[self.subjects["group"].to_numpy()].sum())

    def blocks(self) -> Iterator[pl.DataFrame]:
        said, sizes = self.facts.select("p", "o").rechunk(), self._facts_of_group()
        by_group = np.argsort(self.facts["group"].to_numpy(), kind="stable")
        starts = np.cumsum(sizes) - sizes
        for rows in self.subjects.iter_slices(_SUBJECTS_AT_A_TIME):
            subjects, groups = rows.select("s"), rows["group"].to_numpy()
            for first, past in blocks_of_work(sizes[groups], _BLOCK_TRIPLES):
                group = groups[first:past]
                facts = said[by_group[spans(starts[group], sizes[group])]]
                yield subjects[np.repeat(np.arange(first, past), sizes[group])].hstack(facts)

    def _facts_of_group(self) -> Ints:
        groups = self.subjects["group"].to_numpy().max(initial=0) + 1
        return np.bincount(self.facts["group"].to_numpy(), minlength=groups)


def integer_literal(number: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit('"'), number, pl.lit(f'"^^{XSD["integer"]}'))


def decimal_literal(number: pl.Expr, places: int = 4) -> pl.Expr:
    """In canonical form, such as "1.0". Fuseki's TDB2 can store "1.00", but never delete it."""
    padded = number.round(places).cast(pl.Decimal(12, places)).cast(pl.String)
    digits = padded.str.strip_chars_end("0").str.replace(r"\.$", ".0")
    return pl.concat_str(pl.lit('"'), digits, pl.lit(f'"^^{XSD["decimal"]}'))


def word_literal(word: pl.Expr) -> pl.Expr:
    """For kg2tax's own words, which need no escaping."""
    return pl.concat_str(pl.lit('"'), word, pl.lit('"'))
