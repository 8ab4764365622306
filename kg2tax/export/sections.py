"""Tables that stand for triples."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints, Term
from kg2tax.core.segments import blocks_of_work, spans
from kg2tax.rdf.vocabulary import XSD
from kg2tax.sources.protocol import TRIPLE_COLUMNS

# Larger blocks are slower, since their text no longer fits in the memory that the last one freed.
_BLOCK_TRIPLES = 20_000
_SPELT_SUBJECTS = 40_000


@dataclass(frozen=True)
class Section:
    """Each row of `table` describes one subject. A null object makes no triple."""

    table: pl.DataFrame
    subject: pl.Expr
    properties: list[tuple[Term, pl.Expr]]
    never_null: Collection[Term] = ()  # predicates whose objects need not be spelt to be counted

    def __len__(self) -> int:
        unsure = [value for predicate, value in self.properties if predicate not in self.never_null]
        present = pl.sum_horizontal(pl.lit(0), *(value.is_not_null() for value in unsure))
        return len(self.table) * (len(self.properties) - len(unsure)) + sum(
            rows.with_columns(triples=present).select(pl.sum("triples")).item()
            for rows in self.table.iter_slices(_SPELT_SUBJECTS)
        )

    def blocks(self) -> Iterator[pl.DataFrame]:
        predicates = pl.Series([predicate for predicate, _ in self.properties])
        values = {f"o{at}": value for at, (_, value) in enumerate(self.properties)}
        step = (_BLOCK_TRIPLES // len(values) + 1) * len(values)
        for rows in self.table.iter_slices(_SPELT_SUBJECTS):
            subjects, *objects = rows.with_columns(s=self.subject, **values).select("s", *values)
            row, column = np.indices((len(rows), len(values)), dtype=np.uint32).reshape(2, -1)
            triples = {
                "s": subjects.gather(row),
                "p": predicates.gather(column),
                "o": pl.concat(objects, rechunk=True).gather(column * len(rows) + row),
            }
            for block in pl.DataFrame(triples).iter_slices(step):
                yield block.drop_nulls("o") if block["o"].has_nulls() else block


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
        for rows in self.subjects.iter_slices(_SPELT_SUBJECTS):
            subjects, groups = rows.select("s"), rows["group"].to_numpy()
            for first, past in blocks_of_work(sizes[groups], _BLOCK_TRIPLES):
                group = groups[first:past]
                facts = said[by_group[spans(starts[group], sizes[group])]]
                yield subjects[np.repeat(np.arange(first, past), sizes[group])].hstack(facts)

    def _facts_of_group(self) -> Ints:
        groups = self.subjects["group"].to_numpy().max(initial=0) + 1
        return np.bincount(self.facts["group"].to_numpy(), minlength=groups)


def stated(triples: list[tuple[Term, Term, Term]]) -> pl.DataFrame:
    return pl.DataFrame(triples, TRIPLE_COLUMNS, orient="row")


def integer_literal(number: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit('"'), number, pl.lit(f'"^^{XSD["integer"]}'))


def decimal_literal(number: pl.Expr, places: int = 4) -> pl.Expr:
    """In canonical form. Fuseki's TDB2 can store "1.00", and then never delete it."""
    padded = number.round(places).cast(pl.Decimal(12, places)).cast(pl.String)
    digits = padded.str.strip_chars_end("0").str.replace(r"\.$", ".0")
    return pl.concat_str(pl.lit('"'), digits, pl.lit(f'"^^{XSD["decimal"]}'))


def word_literal(word: pl.Expr) -> pl.Expr:
    """For kg2tax's own words, which need no escaping."""
    return pl.concat_str(pl.lit('"'), word, pl.lit('"'))
