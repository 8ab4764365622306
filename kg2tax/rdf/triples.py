"""Triples as frames of terms, and a result as such frames on its way to a file or a graph."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX, SUBPROPERTY_OF

TRIPLE_COLUMNS = {"s": pl.String, "p": pl.String, "o": pl.String}
Triple = tuple[Term, Term, Term]


@dataclass(frozen=True)
class Document:
    """Distinct triples, in blocks with the columns `s`, `p` and `o`.

    Blocks are made on demand, so millions of memberships never stand in memory as text. The first
    holds the header, with its `FORMAT_VERSION`. A blank node is only ever a subject, and its
    triples are adjacent in one block.
    """

    header: Term
    blocks: Callable[[], Iterator[pl.DataFrame]]
    link: Term = SUBPROPERTY_OF  # the predicate of its axioms

    @property
    def size(self) -> int:
        """The number of triples, as the header states it."""
        return int(text_of(next(self.blocks()).filter(p=KG2TAX["tripleCount"])["o"].item()))


def stated(triples: Sequence[Triple] = ()) -> pl.DataFrame:
    return pl.DataFrame(triples, TRIPLE_COLUMNS, orient="row")


def as_ntriples(blocks: Iterable[pl.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    for block in blocks:
        block.write_csv(
            buffer, include_header=False, separator=" ", quote_style="never", line_terminator=" .\n"
        )
    return buffer.getvalue()
