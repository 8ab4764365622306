"""Streams any input as blocks of quads.

Every syntax is first turned into N-Quads lines, by a lenient parser. `check_lines` then validates
each distinct term once, where a strict parser would do so each time that it occurs.
"""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
import pyoxigraph

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.core.threads import on_threads
from kg2tax.rdf.formats import SYNTAXES, Syntax
from kg2tax.sources.files import limits
from kg2tax.sources.files.documents import RdfFile, rdf_files, syntax_by_content
from kg2tax.sources.files.inputs import Input, reading
from kg2tax.sources.files.json_ld import Contexts, json_ld_quads
from kg2tax.sources.files.lines import Block, Flaw, cause_of, check_lines, line_chunks, quad_chunks
from kg2tax.sources.files.owl import functional_lines, mapped_to_rdf, xml_lines
from kg2tax.sources.files.table import Census, scoped

# TriG includes Turtle.
_GRAMMARS = {Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG, Syntax.N3: pyoxigraph.RdfFormat.N3}
# A start of three whole statements, each on a line of its own.
_ONLY_LINES = re.compile(rb"(?:#.*\n)*(?:[<_]\S+ <.*\.\r?\n){3}")
# The limits of libxml2 and of pyoxigraph, which their errors do not state.
_MOST_XML_LEVELS, _MOST_TERM_BYTES = 2048, 16 << 20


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
    # Told after each block how many bytes of its input are read.
    on_position: Callable[[int], None] = lambda position: None


def read_blocks(
    source: Input, scan: Scan | None = None, number: int = 0, span: tuple[int, int] | None = None
) -> Iterator[Block]:
    """Raises `InputError`, naming the place and the cause, for a fault in what the scan uses.

    `number` keeps this input's blank nodes and graphs apart from those of others. A `span` picks
    the lines that start after its first byte, up to and including its last. So the spans (0, 100)
    and (100, 200) share no line, and leave none out.
    """
    scan = scan or Scan()
    for member, file in enumerate(rdf_files(source, scan.census.not_rdf)):
        start, limit = _enter(file, *span) if span else (0, None)
        work = partial(_block, scan=scan, scope=f"{number}m{member}", syntax=file.syntax)
        lines_before = 0
        with _explained(file):
            chunks = _chunks(file, scan.contexts, limit)
            checked = limits.with_shallow_triple_terms(chunks, file.name)
            for block, census in on_threads(work, checked, pl.thread_pool_size()):
                for flaw in block.flaws:
                    line = lines_before + flaw.line
                    placed = replace(flaw, line=line, input=number, member=member, start=start)
                    census.flaws.setdefault(flaw.predicate, placed)
                scan.census.merge(census)
                if not scan.skip_invalid and (vital := census.first_flaw(scan.used)):
                    raise flaw_error(vital, source)
                lines_before += block.line_count
                scan.on_position(file.position())
                yield block
        scan.census.prefixes = file.prefixes | scan.census.prefixes


def declared_prefixes(
    sources: Iterable[Input], needed: Collection[str], contexts: Contexts
) -> dict[str, str]:
    """Those at the start of the inputs, and further on until the `needed` ones are found."""
    found: dict[str, str] = {}
    for source in sources:
        found = {**source.prefixes, **found}
        for file in rdf_files(source):
            with _explained(file):
                for _ in () if file.syntax is Syntax.LINES else _chunks(file, contexts):
                    if {*found, *file.prefixes}.issuperset(needed):
                        break
            found = file.prefixes | found
            if found.keys() >= set(needed):
                return found
    return found


def flaw_error(flaw: Flaw, source: Input) -> InputError:
    """Reads the file again to find the line, which is why that waits until a flaw is an error."""
    name, line, advice = source.name, None, ""
    for file in islice(rdf_files(source), flaw.member, flaw.member + 1):
        if not flaw.predicate and file.syntax is Syntax.LINES:
            advice = _misnamed(file.syntax, file.stream.peek())
        name, line = file.name, _line_of(flaw, file)
    place = f"{name}, line {line}" if line else name
    return InputError(
        f"{place}: {flaw.cause}, in: {flaw.text[:300].strip()}",
        advice or "To pass over such statements and count them, use `skip_invalid=True`.",
        source=name,
        line=line,
    )


def _line_of(flaw: Flaw, file: RdfFile) -> int | None:
    """The line in the user's file. That of the flaw counts N-Quads lines, from its `start`."""
    if file.syntax is Syntax.LINES:
        before = line_chunks(file.stream, file.name, flaw.start - 1 - file.stream.tell())
        return flaw.line + sum(chunk.count(b"\n") for chunk in before)
    if file.syntax not in _GRAMMARS:
        return None
    # A strict parser names the line, and goes on after each error.
    strict = _turtle_parser(file, lenient=False)
    while True:
        try:
            deque(strict, maxlen=0)
            return None
        except SyntaxError as error:
            if cause_of(error) == flaw.cause:
                return error.lineno


def _block(chunk: bytes, scan: Scan, scope: str, syntax: Syntax) -> tuple[Block, Census]:
    block = check_lines(chunk, skip_invalid=scan.skip_invalid)
    # In N3 the graphs are formulas, and what stands in one is quoted, not stated.
    quads, census = scoped(block.quads.filter(g="") if syntax is Syntax.N3 else block.quads, scope)
    census.invalid = len(block.flaws)
    return replace(block, quads=scan.keep(quads)), census


def _enter(file: RdfFile, first: int, last: int) -> tuple[int, int]:
    """Goes to the first line of a span. Gives its start, and the limit for `line_chunks`."""
    if not first:
        # The stream may stand past a byte-order mark.
        return 0, max(last - file.stream.tell(), 0)
    file.stream.seek(first)
    start = first + len(limits.rest_of_line(file.stream, file.name))
    return start, last - start


def _chunks(file: RdfFile, contexts: Contexts, limit: int | None = None) -> Iterator[bytes]:
    """Runs of N-Quads lines that are not validated yet."""
    if file.syntax is Syntax.LINES:
        yield from line_chunks(file.stream, file.name, limit)
    elif file.syntax is Syntax.XML:
        yield from xml_lines(file)
    elif file.syntax is Syntax.FUNCTIONAL:
        yield from functional_lines(file)
    elif file.syntax is Syntax.OBO:
        yield mapped_to_rdf(limits.whole(file.stream, file.name), "obo", file)
    elif file.syntax in _GRAMMARS:
        parser = _turtle_parser(file, lenient=True)
        for chunk in quad_chunks(parser):
            file.prefixes.update(parser.prefixes)
            yield chunk
        file.prefixes.update(parser.prefixes)
    else:
        yield from quad_chunks(json_ld_quads(file, contexts))


def _turtle_parser(file: RdfFile, *, lenient: bool) -> pyoxigraph.QuadParser:
    stream: Any = limits.GuardedTurtle(file.stream, file.name)
    return pyoxigraph.parse(stream, _GRAMMARS[file.syntax], base_iri=file.base, lenient=lenient)


@contextmanager
def _explained(file: RdfFile) -> Iterator[None]:
    """Turns a parser's errors into kg2tax's, which name the file."""
    name, head = file.name, file.stream.peek()
    try:
        with reading(name):
            yield
    except SyntaxError as error:
        if "Excessive depth" in error.msg:
            raise limits.too_deep(name, "elements", _MOST_XML_LEVELS) from error
        cause = error.msg.removeprefix("Parser error at ").rstrip(".")
        raise InputError(
            f"{name} is not valid {file.syntax.value}: {cause}.",
            _misnamed(file.syntax, head),
            source=name,
            line=error.lineno,
        ) from error
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise limits.too_long(name, "a term", _MOST_TERM_BYTES) from error


def _misnamed(syntax: Syntax, head: bytes) -> str:
    """Advice for a file whose content does not fit its extension."""
    seems = syntax_by_content(head)
    if syntax is Syntax.TURTLE and _ONLY_LINES.match(head):
        return "If it has one whole statement on each line, give it the extension .nt or .nq."
    # Turtle is what is left when nothing else fits, so it takes a sign of its own.
    is_unsure = seems is Syntax.TURTLE and (syntax is Syntax.N3 or b"@prefix" not in head)
    if is_unsure or seems is syntax:
        return ""
    extension = next(name for name, each in SYNTAXES.items() if each is seems)
    return f"It looks like {seems.value}. If so, give it the extension {extension}."
