"""Spells triples in an RDF syntax."""

import io
from collections.abc import Iterable, Iterator

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from kg2tax.rdf.vocabulary import PREFIXES

SYNTAXES = {
    ".owl": RdfFormat.RDF_XML,
    ".rdf": RdfFormat.RDF_XML,
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".jsonld": RdfFormat.JSON_LD,
}
DECLARED_PREFIXES = {
    name: PREFIXES[name] for name in ("kg2tax", "owl", "prov", "rdf", "rdfs", "skos", "xsd")
}
# XML cannot hold these characters in any spelling. An escaped backslash maps to itself, so that
# what follows it is not taken for an escape.
_NOT_IN_XML = {
    "\\\\": "\\\\",
    **dict.fromkeys(("\\b", "\\f", "\\uFFFE", "\\uFFFF"), "\ufffd"),
    **{f"\\u{code:04X}": "\ufffd" for code in range(32)},
}
_XML_END = b"\n</rdf:RDF>"


def serialised(blocks: Iterable[pl.DataFrame], syntax: RdfFormat) -> Iterator[bytes]:
    """A document, piece by piece. JSON-LD's array is left open for a last node."""
    if syntax == RdfFormat.JSON_LD:
        yield b"[\n"
    for number, block in enumerate(block for block in blocks if len(block)):
        if syntax == RdfFormat.N_TRIPLES:
            yield as_ntriples([block])
        elif syntax == RdfFormat.JSON_LD:
            # A line for each node, so that two exports can be compared.
            nodes = _converted(block, syntax, None)[1:-1]
            yield nodes.replace(b']},{"@id":', b']},\n{"@id":') + b",\n"
        elif syntax == RdfFormat.TURTLE:
            text = _converted(block, syntax, DECLARED_PREFIXES)
            yield text.split(b"\n", len(DECLARED_PREFIXES))[-1] if number else text
        else:
            block = block.with_columns(pl.col("o").str.replace_many(_NOT_IN_XML))
            text = _converted(block, syntax, DECLARED_PREFIXES).removesuffix(_XML_END)
            # pyoxigraph leaves a carriage return bare, and XML parsers read that as a line feed.
            yield text[text.index(b"\n\t") if number else 0 :].replace(b"\r", b"&#13;")
    if syntax == RdfFormat.RDF_XML:
        yield _XML_END


def as_ntriples(blocks: Iterable[pl.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    for block in blocks:
        block.write_csv(
            buffer, include_header=False, separator=" ", quote_style="never", line_terminator=" .\n"
        )
    return buffer.getvalue()


def _converted(block: pl.DataFrame, syntax: RdfFormat, prefixes: dict[str, str] | None) -> bytes:
    triples = pyoxigraph.parse(as_ntriples([block]), RdfFormat.N_TRIPLES, lenient=True)
    return pyoxigraph.serialize(triples, format=syntax, prefixes=prefixes) or b""
