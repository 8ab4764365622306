"""Turtle, TriG and N3, as pyoxigraph reads them."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import pyoxigraph

from kg2tax.rdf.formats import Syntax
from kg2tax.sources.files.documents import Document
from kg2tax.sources.files.limits import MOST_LINE_BYTES, guarded, too_long, triple_term_guard
from kg2tax.sources.files.lines import quad_chunks

# TriG includes Turtle.
GRAMMARS = {Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG, Syntax.N3: pyoxigraph.RdfFormat.N3}
_STRUCTURE = re.compile(rb"""["'<>:\\\n\r\x80-\xff]""")
_LONGEST_RUN = 4 << 20


def turtle_chunks(document: Document) -> Iterator[bytes]:
    """Runs of N-Quads lines that are not validated yet."""
    # `check_lines` validates each distinct term once, where a strict parser does every time.
    parser = turtle_parser(document, lenient=True)
    for chunk in chain(quad_chunks(parser), [b""]):
        document.prefixes.update(parser.prefixes)
        yield from [chunk] if chunk else ()


def turtle_parser(document: Document, *, lenient: bool) -> pyoxigraph.QuadParser:
    pieces = iter(partial(document.stream.read, 1 << 18), b"")
    stream = guarded(_shortened(pieces, document.name), triple_term_guard(document.name))
    grammar = GRAMMARS[document.syntax]
    return pyoxigraph.parse(stream, grammar, base_iri=document.base, lenient=lenient)


def _shortened(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Without the middle of a geometry or an embedded file, which the parser could not hold.

    Megabytes without a quote, a colon, a bracket or a line's end can only lie inside a literal.
    """
    run = 0
    for piece in pieces:
        run = 0 if _STRUCTURE.search(piece) else run + len(piece)
        if run > MOST_LINE_BYTES:
            raise too_long(name, "a term", MOST_LINE_BYTES)
        if run < _LONGEST_RUN:
            yield piece
