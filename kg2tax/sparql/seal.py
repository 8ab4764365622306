"""Tells a graph that kg2tax published, and that nobody has touched since, from any other."""

import hashlib
from dataclasses import dataclass

import polars as pl

from kg2tax.model import Term
from kg2tax.rdf.terms import integer
from kg2tax.rdf.vocabulary import KG2TAX, OWL, TYPE
from kg2tax.sources.protocol import TRIPLE_COLUMNS
from kg2tax.sparql.binding import Query
from kg2tax.sparql.cells import packing
from kg2tax.sparql.scope import only
from kg2tax.sparql.tables import Reader

CHECKSUM = KG2TAX["checksum"]
TRIPLE_COUNT = KG2TAX["tripleCount"]
# Without this, a download of the graph would not be OWL 2 DL.
DECLARATION = (CHECKSUM, TYPE, OWL["AnnotationProperty"])

# Stores rewrite literals, and Virtuoso hashes other alphabets in a way of its own. So only the
# checksum of triples of ASCII IRIs can be worked out here, which saves the store a slow scan.
IS_PLAIN = pl.all_horizontal(pl.col("s", "p", "o").str.contains(r"^<[!-;=-~]+$"))


@dataclass(frozen=True)
class Seal:
    triples: int
    checksum: int


@dataclass(frozen=True)
class GraphState:
    triples: int
    seal: Seal | None

    @property
    def is_complete(self) -> bool:
        return self.seal is not None and self.seal.triples == self.triples


def state_of(reader: Reader, graph: Term) -> GraphState:
    triples = reader.count(only(graph).bind("triples"))
    rows = reader.client.select(only(graph).bind("seal")) if triples else []
    try:
        (row,) = rows
        return GraphState(triples, Seal(int(row["size"]["value"]), int(row["checksum"]["value"])))
    except ValueError:
        return GraphState(triples, None)


def stored_checksum(reader: Reader, graph: Term) -> int:
    text = Query(f'(CONCAT({packing("s")}, " ", STR(?p), " ", {packing("o")}) AS ?text)')
    return reader.client.numbers(only(graph).bind("checksum", text=text), "checksum")[0]


def plain_checksum(triples: pl.DataFrame) -> int:
    """What `stored_checksum` would give for triples that pass `IS_PLAIN`."""
    bare = pl.col("s", "p", "o").str.strip_chars("<>")
    texts = triples.select(pl.concat_str(bare, separator=" ").cast(pl.Binary)).to_series()
    hashes = [hashlib.md5(text, usedforsecurity=False).hexdigest() for text in texts.to_list()]
    digits = "0" + pl.Series(hashes, dtype=pl.String).str.head(12).str.replace_all("[a-f]", "")
    return int(digits.cast(pl.Int64).sum())


def frame_of(*triples: tuple[Term, Term, Term]) -> pl.DataFrame:
    return pl.DataFrame(triples, TRIPLE_COLUMNS, orient="row")


def checksum_triple(header: Term, checksum: int) -> pl.DataFrame:
    return frame_of((header, CHECKSUM, integer(checksum)))
