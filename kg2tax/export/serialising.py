"""Writes triples in an RDF syntax."""

import io
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import IO, cast

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from kg2tax.errors import UsageError
from kg2tax.rdf.vocabulary import PREFIXES

SYNTAXES = {
    ".owl": RdfFormat.RDF_XML,
    ".rdf": RdfFormat.RDF_XML,
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".jsonld": RdfFormat.JSON_LD,
}
_PREFIXES = {
    name: PREFIXES[name] for name in ("kg2tax", "owl", "prov", "rdf", "rdfs", "skos", "xsd")
}
# XML cannot hold these characters in any spelling. An escaped backslash maps to itself, so that
# what follows it is not taken for an escape.
_NOT_IN_XML = {
    "\\\\": "\\\\",
    **dict.fromkeys(("\\b", "\\f", "\\uFFFE", "\\uFFFF"), "\ufffd"),
    **{f"\\u{code:04X}": "\ufffd" for code in range(32)},
}


def syntax_for(path: Path) -> RdfFormat:
    if path.suffix.lower() not in SYNTAXES:
        raise UsageError(f"The name {path.name} should end in one of {', '.join(SYNTAXES)}.")
    return SYNTAXES[path.suffix.lower()]


def write_triples(blocks: Iterable[pl.DataFrame], output: IO[bytes], syntax: RdfFormat) -> None:
    if syntax == RdfFormat.N_TRIPLES:
        for block in blocks:
            output.write(as_ntriples([block]))
        return
    if syntax == RdfFormat.RDF_XML:
        blocks = (block.with_columns(pl.col("o").str.replace_many(_NOT_IN_XML)) for block in blocks)
    triples = chain.from_iterable(
        pyoxigraph.parse(as_ntriples([block]), RdfFormat.N_TRIPLES, lenient=True)
        for block in blocks
    )
    prefixes = None if syntax == RdfFormat.JSON_LD else _PREFIXES
    if syntax == RdfFormat.RDF_XML:
        output = cast(IO[bytes], _KeepingReturns(output))
    pyoxigraph.serialize(triples, output, syntax, prefixes=prefixes)


class _KeepingReturns:
    """pyoxigraph leaves a carriage return bare, and XML parsers read that as a line feed."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output = output
        self.flush = output.flush

    def write(self, text: bytes) -> int:
        self._output.write(text.replace(b"\r", b"&#13;"))
        return len(text)


def as_ntriples(blocks: Iterable[pl.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    for block in blocks:
        block.write_csv(
            buffer, include_header=False, separator=" ", quote_style="never", line_terminator=" .\n"
        )
    return buffer.getvalue()
