"""Triples as frames of terms, and a result as such frames on its way to a file or a graph."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.vocabulary import SUBPROPERTY_OF

TRIPLE_COLUMNS = {"s": pl.String, "p": pl.String, "o": pl.String}
# How the labels of a class expression's blank nodes start. Those of one differ only after an "n".
EXPRESSION_NODE = "_:class"
Triple = tuple[Term, Term, Term]


@dataclass(frozen=True)
class Document:
    """Distinct triples, in blocks with the columns `s`, `p` and `o`.

    Blocks are made on demand, so millions of memberships never stand in memory as text. The first
    holds the header, with its `FORMAT_VERSION`. The triples of a blank node are adjacent in one
    block, and so are all those of one class expression.
    """

    header: Term
    blocks: Callable[[], Iterator[pl.DataFrame]]
    size: int  # the number of its triples
    link: Term = SUBPROPERTY_OF  # the predicate of its axioms


def stated(triples: Sequence[Triple] = ()) -> pl.DataFrame:
    return pl.DataFrame(triples, TRIPLE_COLUMNS, orient="row")


def pieces(triples: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Slices of about this size, which keep a blank node or a class expression together.

    Its labels would name other nodes in the next request to a store.
    """
    blank = (pl.col(end).str.extract(f"^({EXPRESSION_NODE}[^n]+|_:.*)") for end in "so")
    groups, start = triples.select(pl.coalesce(blank)).to_series(), 0
    while start < len(triples):
        end = min(start + size, len(triples))
        while end < len(triples) and groups[end] and groups[end] == groups[end - 1]:
            end += 1
        yield triples[start:end]
        start = end


def as_ntriples(blocks: Iterable[pl.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    for block in blocks:
        block.write_csv(
            buffer, include_header=False, separator=" ", quote_style="never", line_terminator=" .\n"
        )
    return buffer.getvalue()
