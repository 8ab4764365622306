"""A result as triples, on its way to a file or a named graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX, RDFS


@dataclass(frozen=True)
class Document:
    """Distinct triples, in blocks with the columns `s`, `p` and `o`.

    Blocks are made on demand, so millions of memberships never stand in memory as text. The first
    holds the header, with its `FORMAT_VERSION`. A blank node is only ever a subject, and its
    triples are adjacent in one block.
    """

    header: Term
    blocks: Callable[[], Iterator[pl.DataFrame]]
    link: Term = RDFS["subPropertyOf"]  # the predicate of its axioms

    @property
    def size(self) -> int:
        """The number of triples, as the header states it."""
        return int(text_of(next(self.blocks()).filter(p=KG2TAX["tripleCount"])["o"].item()))
