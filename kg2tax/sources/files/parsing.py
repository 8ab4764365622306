"""Streams any input as blocks of quads."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

import polars as pl
import pyoxigraph

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.core.threads import on_threads
from kg2tax.rdf.formats import SYNTAXES, Syntax
from kg2tax.sources.files.census import Census, Flaw, scoped
from kg2tax.sources.files.documents import Document, documents, syntax_by_content
from kg2tax.sources.files.inputs import Input, reading
from kg2tax.sources.files.json_ld import Contexts, json_ld_quads
from kg2tax.sources.files.limits import (
    MOST_LINE_BYTES,
    guarded,
    too_deep,
    too_long,
    triple_term_guard,
)
from kg2tax.sources.files.lines import Block, cause_of, check_lines, line_chunks, quad_chunks
from kg2tax.sources.files.xml import functional_lines

# MERGED: Turtle, TriG and N3, as pyoxigraph reads them.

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


_ONLY_LINES = re.compile(rb"(?:#.*\n)*(?:[<_]\S+ <.*\.\r?\n){3}")


@dataclass(frozen=True)
class Scan:
    """One pass over inputs, which its `census` keeps count of."""

    # The predicates whose invalid statements stop the pass, or None for all.
    used: Collection[Term] | None = None
    skip_invalid: bool = False
    contexts: Contexts = field(default_factory=dict)
    census: Census = field(default_factory=Census)
    # What to do with each block's quads. It runs on several threads.
    keep: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame.clone


def read_blocks(
    source: Input,
    scan: Scan | None = None,
    number: int = 0,
    *,
    span: tuple[int, int] | None = None,
    on_position: Callable[[int], None] | None = None,
) -> Iterator[Block]:
    """Raises `InputError`, naming the place and the cause, for a fault in what the scan uses.

    `number` keeps this input's blank nodes and graphs apart from those of others. A `span` picks
    the lines that start after its first byte, up to and including its last.
    """
    scan = scan or Scan()
    for member, document in enumerate(documents(source, scan.census.not_rdf)):
        start = _enter(document, span[0]) if span else 0
        limit = span[1] - (start or min(document.stream.tell(), span[1])) if span else None
        work = partial(_block, scan=scan, scope=f"{number}m{member}", syntax=document.syntax)
        lines_before = 0
        with _explained(document):
            chunks = _chunks(document, scan.contexts, limit)
            for block, census in on_threads(work, chunks, pl.thread_pool_size()):
                for bad in block.bad_lines:
                    flaw = Flaw(number, member, start, lines_before + bad.number, bad)
                    census.flaws.setdefault(bad.predicate, flaw)
                scan.census.merge(census)
                if not scan.skip_invalid and (vital := census.first_flaw(scan.used)):
                    raise flaw_error(vital, source)
                lines_before += block.line_count
                if on_position:
                    on_position(document.position())
                yield block
        scan.census.prefixes = document.prefixes | scan.census.prefixes


def declared_prefixes(
    sources: Iterable[Input], needed: Collection[str], contexts: Contexts
) -> dict[str, str]:
    """Those at the start of the inputs, and further on until the `needed` ones are found."""
    found: dict[str, str] = {}
    for source in sources:
        found = {**source.prefixes, **found}
        for document in documents(source):
            with _explained(document):
                for _ in () if document.syntax is Syntax.LINES else _chunks(document, contexts):
                    if {*found, *document.prefixes}.issuperset(needed):
                        break
            found = document.prefixes | found
            if found.keys() >= set(needed):
                return found
    return found


def flaw_error(flaw: Flaw, source: Input) -> InputError:
    """Finding the line takes another read, and so waits until it is asked for."""
    name, line, advice = source.name, None, ""
    for document in islice(documents(source), flaw.member, flaw.member + 1):
        if not flaw.bad.predicate and document.syntax is Syntax.LINES:
            advice = _misnamed(document.syntax, document.stream.peek())
        name, line = document.name, _line_of(flaw, document)
    place = f"{name}, line {line}" if line else name
    return InputError(
        f"{place}: {flaw.bad.cause}, in: {flaw.bad.text[:300].strip()}",
        advice or "To pass over such statements and count them, use `skip_invalid=True`.",
        source=name,
        line=line,
    )


def _line_of(flaw: Flaw, document: Document) -> int | None:
    if document.syntax is Syntax.LINES:
        last = flaw.start - 1 - document.stream.tell()
        before = line_chunks(document.stream, document.name, last)
        return flaw.line + sum(chunk.count(b"\n") for chunk in before)
    if document.syntax in GRAMMARS:
        strict = turtle_parser(document, lenient=False)
        while True:
            try:
                deque(strict, maxlen=0)
                break
            except SyntaxError as error:
                if cause_of(error) == flaw.bad.cause:
                    return error.lineno
    return None


def _block(chunk: bytes, scan: Scan, scope: str, syntax: Syntax) -> tuple[Block, Census]:
    block = check_lines(chunk, skip_invalid=scan.skip_invalid)
    if syntax is Syntax.N3:
        # What stands in a formula is quoted, not stated.
        block = replace(block, quads=block.quads.filter(g=""))
    quads, census = scoped(block, scope)
    return replace(block, quads=scan.keep(quads)), census


def _enter(document: Document, start: int) -> int:
    if not start:
        return 0
    document.stream.seek(start)
    return start + len(next(line_chunks(document.stream, document.name, 0), b""))


def _chunks(document: Document, contexts: Contexts, limit: int | None = None) -> Iterator[bytes]:
    """Runs of N-Quads lines that are not validated yet, or blocks that are."""
    check = triple_term_guard(document.name)
    for chunk in _in_syntax(document, contexts, limit):
        if isinstance(chunk, bytes):
            check(chunk)
        yield chunk


def _in_syntax(document: Document, contexts: Contexts, limit: int | None) -> Iterator[bytes]:
    if document.syntax is Syntax.LINES:
        yield from line_chunks(document.stream, document.name, limit)
    elif document.syntax is Syntax.XML:
        from kg2tax.sources.files.xml import xml_lines

        yield from xml_lines(document)
    elif document.syntax is Syntax.FUNCTIONAL:
        yield from functional_lines(document)
    elif document.syntax in GRAMMARS:
        yield from turtle_chunks(document)
    else:
        yield from quad_chunks(json_ld_quads(document, contexts))


@contextmanager
def _explained(document: Document) -> Iterator[None]:
    name, head = document.name, document.stream.peek()
    try:
        with reading(name):
            yield
    except SyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep(name, "elements", 2048) from error
        cause = error.msg.removeprefix("Parser error at ").rstrip(".")
        raise InputError(
            f"{name} is not valid {document.syntax.value}: {cause}.",
            _misnamed(document.syntax, head),
            source=name,
            line=error.lineno,
        ) from error
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise too_long(name, "a term", 16 << 20) from error


def _misnamed(syntax: Syntax, head: bytes) -> str:
    """Advice for a file whose content does not fit its extension."""
    seems = syntax_by_content(head)
    if syntax is Syntax.TURTLE and _ONLY_LINES.match(head):
        return "If it has one whole statement on each line, give it the extension .nt or .nq."
    # Turtle is what is left when nothing else fits, so it takes a sign of its own.
    if seems is Syntax.TURTLE and (syntax is Syntax.N3 or b"@prefix" not in head):
        return ""
    if seems is syntax:
        return ""
    extension = next(name for name, each in SYNTAXES.items() if each is seems)
    return f"It looks like {seems.value}. If so, give it the extension {extension}."
