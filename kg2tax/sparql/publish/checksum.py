"""Tells a graph that kg2tax published, and that nobody has touched since, from any other."""

import hashlib
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.vocabulary import KG2TAX, OWL, TYPE
from kg2tax.sparql.binding import Query
from kg2tax.sparql.decoding import packing
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import only, scanning, size_of

CHECKSUM = KG2TAX["checksum"]
# Without this, a download of the graph would not be OWL 2 DL.
DECLARATION = (CHECKSUM, TYPE, OWL["AnnotationProperty"])

# Stores rewrite literals, and Virtuoso hashes other alphabets in a way of its own. So only the
# checksum of triples of ASCII IRIs can be worked out here, which saves the store a slow scan.
IS_PLAIN = pl.all_horizontal(pl.col("s", "p", "o").str.contains(r"^<[!-;=-~]+$"))


@dataclass(frozen=True)
class GraphState:
    triples: int
    # What the graph's header says, if it has one.
    stated_triples: int | None = None
    stated_checksum: int | None = None

    @property
    def is_complete(self) -> bool:
        return self.stated_triples == self.triples


def state_of(reader: Reader, graph: Term) -> GraphState:
    triples = size_of(reader, graph)
    rows = reader.client.select(only(graph).bind("publish/header")) if triples else []
    try:
        (row,) = rows
        return GraphState(triples, int(row["size"]["value"]), int(row["checksum"]["value"]))
    except ValueError:
        return GraphState(triples)


def stored(reader: Reader, graph: Term) -> int:
    subject, value = (packing(variable, reader.dialect) for variable in "so")
    text = Query(f'(CONCAT({subject}, " ", STR(?p), " ", {value}) AS ?text)')
    query = only(graph).bind("publish/checksum", text=text)
    return reader.client.number(scanning(reader, query), "checksum")


def of_plain(triples: pl.DataFrame) -> int:
    """What `stored` would give for triples that pass `IS_PLAIN`."""
    bare = pl.col("s", "p", "o").str.strip_chars("<>")
    texts = triples.select(pl.concat_str(bare, separator=" ").cast(pl.Binary)).to_series()
    hashes = [hashlib.md5(text, usedforsecurity=False).hexdigest() for text in texts.to_list()]
    digits = "0" + pl.Series(hashes, dtype=pl.String).str.head(12).str.replace_all("[a-f]", "")
    return int(digits.cast(pl.Int64).sum())
