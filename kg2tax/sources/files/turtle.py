"""Turtle, TriG and N3.

A long dump is mostly plain statements, which are read in bulk, several times faster than a parser
yields them. pyoxigraph takes over for good at the first chunk that holds anything else, such as a
list, a further directive or a fault. So it alone refuses a file, and says where.
"""

import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

import polars as pl
import pyoxigraph

from kg2tax.model import Term
from kg2tax.rdf.formats import Syntax
from kg2tax.sources.files.documents import Document
from kg2tax.sources.files.limits import guarded, triple_term_guard
from kg2tax.sources.files.lines import Block, quad_chunks
from kg2tax.sources.files.turtle_statements import Statements, statements_of
from kg2tax.sources.files.turtle_terms import Prologue, tokens_of
from kg2tax.threads import on_threads

# TriG includes Turtle.
GRAMMARS = {Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG, Syntax.N3: pyoxigraph.RdfFormat.N3}

_CHUNK_BYTES = 2 << 20
_DIRECTIVES = re.compile(
    rb"(?:\s*+(?:#[^\r\n]*+[\r\n]|@?(?i:prefix|base)\s[\w \t:.-]*+<[^<>\s]*+>(?:[ \t]*+\.)?))*+"
)
# The likeliest first, since a line of a long string may end in a full stop too.
_STATEMENT_ENDS = (b" .\n", b" .\r\n", b".\n", b".\r\n", b"}\n", b"}\r\n")


def turtle_chunks(document: Document) -> Iterator[Block | bytes]:
    """Blocks of valid quads, and runs of N-Quads lines that are not validated yet."""
    done = yield from _in_bulk(document)
    # `check_lines` validates each distinct term once, where a strict parser does every time.
    parser = turtle_parser(document, done, lenient=True)
    for chunk in chain(quad_chunks(parser), [b""]):
        document.prefixes.update(parser.prefixes)
        yield from [chunk] if chunk else ()


def turtle_parser(
    document: Document, start: Iterable[bytes] = (), *, lenient: bool
) -> pyoxigraph.QuadParser:
    """For `start`, and then what is left of the document."""
    pieces = chain(start, iter(partial(document.stream.read, 1 << 18), b""))
    stream = guarded(pieces, triple_term_guard(document.name))
    grammar = GRAMMARS[document.syntax]
    return pyoxigraph.parse(stream, grammar, base_iri=document.base, lenient=lenient)


def _in_bulk(document: Document) -> Generator[Block | bytes, None, Iterable[bytes]]:
    """Returns the text that puts a parser where this has stopped, on the same line."""
    head = document.stream.read(_CHUNK_BYTES)
    prologue = _prologue(head, document) if len(head) == _CHUNK_BYTES else None
    if not prologue:
        return [head]
    document.prefixes.update(prologue.prefixes)
    # The chunks that are in work, and last the text after them.
    unread = deque([head[len(prologue.text) :]])

    def chunks() -> Iterator[bytes]:
        while cut := _last_statement_end(text := unread[-1]):
            unread[-1] = text[:cut]
            unread.append(text[cut:] + document.stream.read(_CHUNK_BYTES))
            yield unread[-2]

    def read(chunk: bytes) -> tuple[Statements, int]:
        return statements_of(tokens_of(chunk, prologue)), chunk.count(b"\n")

    graph: Term | None = None  # the one that is open; the default graph has no name
    line_counts = []
    with suppress(SyntaxError):
        for statements, lines in on_threads(read, chunks(), pl.thread_pool_size()):
            braces = (b"}" if graph is None else b"{") + statements.braces
            if b"{{" in braces or b"}}" in braces:
                break
            yield from _blocks(statements, graph or "")
            if statements.braces:
                graph = statements.last_graph if braces.endswith(b"{") else None
            line_counts.append(lines)
            unread.popleft()
    opening = b"" if graph is None else f" {graph} {{".encode()
    return chain([prologue.text, opening], (b"\n" * lines for lines in line_counts), unread)


def _prologue(head: bytes, document: Document) -> Prologue | None:
    if document.syntax is Syntax.TURTLE and (found := _DIRECTIVES.match(head)):
        parser = pyoxigraph.parse(
            found[0], GRAMMARS[Syntax.TURTLE], base_iri=document.base, lenient=True
        )
        with suppress(SyntaxError):
            return None if list(parser) else Prologue(found[0], document.base, parser.prefixes)
    return None


def _last_statement_end(text: bytes) -> int:
    """Where one seems to end, or 0. The grammar refuses a chunk that is cut anywhere else."""
    return next((at + len(end) for end in _STATEMENT_ENDS if (at := text.rfind(end)) >= 0), 0)


def _blocks(statements: Statements, graph: Term) -> Iterator[Block | bytes]:
    quads, is_canonical = statements.quads, statements.is_canonical
    quads = quads.with_columns(
        g=pl.col("g").fill_null(graph) if statements.braces else pl.lit(graph)
    )
    if not is_canonical.all():
        line = pl.concat_str(pl.all(), separator=" ").str.strip_suffix(" ") + " .\n"
        yield quads.filter(~is_canonical).select(line.str.join("").cast(pl.Binary)).item()
        quads = quads.filter(is_canonical)
    yield Block(
        quads, has_blanks=statements.has_blanks, has_graphs=bool(graph or statements.braces)
    )
