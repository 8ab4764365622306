"""Turtle, TriG and N3, as pyoxigraph reads them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import pyoxigraph

from kg2tax.rdf.formats import Syntax
from kg2tax.sources.files.documents import Document
from kg2tax.sources.files.limits import guarded, triple_term_guard
from kg2tax.sources.files.lines import quad_chunks

# TriG includes Turtle.
GRAMMARS = {Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG, Syntax.N3: pyoxigraph.RdfFormat.N3}


def turtle_chunks(document: Document) -> Iterator[bytes]:
    """Runs of N-Quads lines that are not validated yet."""
    # `check_lines` validates each distinct term once, where a strict parser does every time.
    parser = turtle_parser(document, lenient=True)
    for chunk in chain(quad_chunks(parser), [b""]):
        document.prefixes.update(parser.prefixes)
        yield from [chunk] if chunk else ()


def turtle_parser(document: Document, *, lenient: bool) -> pyoxigraph.QuadParser:
    pieces = iter(partial(document.stream.read, 1 << 18), b"")
    stream = guarded(pieces, triple_term_guard(document.name))
    grammar = GRAMMARS[document.syntax]
    return pyoxigraph.parse(stream, grammar, base_iri=document.base, lenient=lenient)
