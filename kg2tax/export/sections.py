"""Tables that stand for triples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg2tax.model import Term
from kg2tax.rdf.vocabulary import XSD
from kg2tax.sources.protocol import TRIPLE_COLUMNS

_BLOCK_SUBJECTS = 20_000


@dataclass(frozen=True)
class Section:
    """Each row of `table` describes one subject. A null object makes no triple.

    The first property should be the subject's OWL declaration: an RDF/XML writer turns a leading
    rdf:type into an element name, which not every class IRI can be.
    """

    table: pl.DataFrame
    subject: pl.Expr
    properties: list[tuple[Term, pl.Expr]]

    def __len__(self) -> int:
        present = pl.sum_horizontal(value.is_not_null() for _, value in self.properties)
        counts = self.table.lazy().with_columns(triples=present).select(pl.sum("triples"))
        return int(counts.collect().item())

    def blocks(self) -> Iterator[pl.DataFrame]:
        for rows in self.table.iter_slices(_BLOCK_SUBJECTS):
            by_subject = np.arange(len(rows) * len(self.properties)).reshape(-1, len(rows)).T
            yield pl.concat(self._by_property(rows), rechunk=True)[by_subject.ravel()].drop_nulls(
                "o"
            )

    def _by_property(self, rows: pl.DataFrame) -> list[pl.DataFrame]:
        return [
            rows.with_columns(s=self.subject, p=pl.lit(predicate), o=value).select("s", "p", "o")
            for predicate, value in self.properties
        ]


def stated(triples: list[tuple[Term, Term, Term]]) -> pl.DataFrame:
    return pl.DataFrame(triples, TRIPLE_COLUMNS, orient="row")


def integer_literal(number: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit('"'), number, pl.lit(f'"^^{XSD["integer"]}'))


def decimal_literal(number: pl.Expr) -> pl.Expr:
    digits = number.round(4).cast(pl.Decimal(12, 4)).cast(pl.String)
    return pl.concat_str(pl.lit('"'), digits, pl.lit(f'"^^{XSD["decimal"]}'))


def word_literal(word: pl.Expr) -> pl.Expr:
    """For kg2tax's own words, which need no escaping."""
    return pl.concat_str(pl.lit('"'), word, pl.lit('"'))
