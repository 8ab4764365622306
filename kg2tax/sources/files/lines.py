"""Turns N-Quads lines into columns of terms. Every syntax is validated here.

Most lines of a dump are already valid and in canonical form, and regular expressions can prove
that far faster than a parser. Every other line goes to pyoxigraph, which alone decides what is
valid and how it is spelt.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from typing import BinaryIO

import polars as pl
import pyoxigraph

from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import PLAIN_IRI
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, RDF, XSD
from kg2tax.sources.files.limits import rest_of_line

BLOCK_BYTES = 4 << 20
_BLOCK_QUADS = 40_000
# On less text, the parser is done before the regular expressions are set up.
_FEW_BYTES = 20_000
# Lines that are shorter than this on average are mostly blank, or comments.
_SHORTEST_USUAL_LINE = 40
_BLANK_OR_COMMENT = r"^[ \t]*(?:#[^\r]*)?\r?$"

_NODE = rf"(?:{PLAIN_IRI}|_:[A-Za-z0-9]+)"
_LITERAL = (
    r'"(?:[^"\\\x00-\x1F\x7F\uFFFE\uFFFF]|\\["\\nrtbf])*"'
    rf"(?:@[a-z]{{2,3}}(?:-[a-z]{{2}})?|\^\^{PLAIN_IRI})?"
)
# A line is cut at its first two spaces. The rest is the object, any graph and the full stop.
_CANONICAL = {"s": _NODE, "p": PLAIN_IRI, "rest": rf"(?:{_NODE}|{_LITERAL})(?: {_NODE})? \."}
# Valid, but not canonical: a plain string needs no datatype, and RDF's own need a language.
_NEEDLESS_DATATYPES = [f'"^^{XSD["string"]}', f'"^^<{RDF.iri}']
# The name of a graph after the object. No object ends like this: after the last space of a literal
# comes a quote, and after that of a triple term comes `)>>`.
_GRAPH = r' [<_][^ "]*$'
_WHOLE_STATEMENT = re.compile(r"\s*(?:<[^<>]*>|_:\S+)\s+(<[^<>\s]+>)\s.*[\s>\"]\.\s*")
_IN_GRAPH = re.compile(rb"(.*)\s(<[^<>\s]*>|_:\S+)\s*\.\s*")


@dataclass(frozen=True)
class Flaw:
    """An invalid line. `check_lines` counts within its chunk, and its caller adds the place."""

    line: int  # from 1
    text: str
    cause: str
    # That of a whole statement with a bad term, whose loss harms only the readers of this
    # predicate. It is empty for a line that is cut off or no statement, which may concern anyone.
    predicate: Term
    input: int = 0  # the number of the input
    member: int = 0  # the number of the file within it, if it is an archive
    start: int = 0  # the byte from which `line` counts, which is not 0 in a shard of a file


@dataclass(frozen=True)
class Block:
    """What a chunk of lines holds."""

    quads: pl.DataFrame  # columns s, p, o and g, which is empty for the default graph
    line_count: int
    flaws: list[Flaw]


def numbered_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, counted from 1. Raises `LimitError` for an endless one."""
    number = 1
    for chunk in line_chunks(stream, name):
        counted = 0
        for line in re.finditer(rb"\S.*", chunk):
            number += chunk.count(b"\n", counted, line.start())
            counted = line.start()
            yield number, line[0]
        number += chunk.count(b"\n", counted)


def line_chunks(stream: BinaryIO, name: str, limit: int | None = None) -> Iterator[bytes]:
    """Runs of whole lines, through the one that holds byte number `limit` if that is given."""
    while limit is None or limit >= 0:
        size = BLOCK_BYTES if limit is None else min(BLOCK_BYTES, limit)
        chunk = stream.read(size) + rest_of_line(stream, name)
        if not chunk:
            return
        yield chunk
        limit = None if limit is None else limit - len(chunk)


def quad_chunks(quads: Iterator[pyoxigraph.Quad]) -> Iterator[bytes]:
    """What another syntax's parser yields, as runs of whole lines."""
    syntax = pyoxigraph.RdfFormat.N_QUADS
    while chunk := pyoxigraph.serialize(islice(quads, _BLOCK_QUADS), format=syntax):
        yield chunk


def check_lines(chunk: bytes, *, skip_invalid: bool = True) -> Block:
    """The quads of lines that nobody has validated yet.

    Without `skip_invalid` it stops at a line that is no statement at all, as the run then will.
    """
    if chunk.isspace():
        return Block(_quads(_thirds(pl.Series(dtype=pl.String))), chunk.count(b"\n"), [])
    lines = None
    if len(chunk) > _FEW_BYTES:
        # If it is not UTF-8, the parser finds the lines at fault.
        with suppress(pl.exceptions.ComputeError):
            lines = pl.read_lines(chunk).to_series()
    if lines is None:
        parsed, flaws = _parse_lines(chunk.split(b"\n"), count(1), skip_invalid)
        return Block(_quads(parsed), chunk.count(b"\n"), flaws)

    line_count, numbers = len(lines), pl.int_range(1, len(lines) + 1, eager=True)
    if line_count * _SHORTEST_USUAL_LINE > len(chunk):
        has_content = ~lines.str.contains(_BLANK_OR_COMMENT)
        lines, numbers = lines.filter(has_content), numbers.filter(has_content)
    thirds = _thirds(lines)
    is_doubtful = _doubtful(thirds)
    if not is_doubtful.any():
        return Block(_quads(thirds), line_count, [])
    texts = lines.filter(is_doubtful).cast(pl.Binary).to_list()
    parsed, flaws = _parse_lines(texts, numbers.filter(is_doubtful), skip_invalid)
    return Block(_quads(pl.concat([thirds.filter(~is_doubtful), parsed])), line_count, flaws)


def _thirds(lines: pl.Series) -> pl.DataFrame:
    return lines.str.splitn(" ", 3).struct.rename_fields(list(_CANONICAL)).struct.unnest()


def _doubtful(thirds: pl.DataFrame) -> pl.Series:
    """Which lines the regular expressions cannot prove valid and canonical."""
    is_doubtful = thirds["rest"].is_null()
    for column, form in _CANONICAL.items():
        # Terms repeat so much that each is worth matching only once.
        terms = thirds[column].unique()
        is_odd = ~terms.str.contains(f"^{form}$")
        if column == "rest":
            is_odd |= terms.str.contains_any(_NEEDLESS_DATATYPES)
        if is_odd.any():
            is_doubtful |= thirds[column].is_in(terms.filter(is_odd).implode())
    return is_doubtful


def _quads(thirds: pl.DataFrame) -> pl.DataFrame:
    """Parts the rest of each canonical line into its object and its graph."""
    rest = pl.col("rest").str.head(-len(" ."))
    # Only a rest with a space can have a graph, and a space is far quicker to look for.
    with_space = rest.filter(rest.str.contains(" ", literal=True))
    if not thirds.select(with_space.str.contains(_GRAPH).any()).item():
        return thirds.select("s", "p", o=rest, g=pl.lit(""))
    parted = thirds.with_columns(g=rest.str.extract(_GRAPH, 0).fill_null(""))  # with its space
    return parted.select("s", "p", o=rest.str.strip_suffix(pl.col("g")), g=pl.col("g").str.slice(1))


def _parse_lines(
    lines: list[bytes], numbers: Iterable[int], skip_invalid: bool
) -> tuple[pl.DataFrame, list[Flaw]]:
    """The `_thirds` of the valid lines in canonical form, and the flaws of the others."""
    # DBpedia's dumps have many such literals, whose text is clear although their language is not.
    lines = [line.replace(f'"^^{RDF["langString"]}'.encode(), b'"') for line in lines]
    flaws = []
    try:
        quads = list(pyoxigraph.parse(b"\n".join(lines), pyoxigraph.RdfFormat.N_QUADS))
    except SyntaxError:
        quads = []
        # One by one, since a fault can make the parser swallow the next line too.
        for number, line in zip(numbers, lines, strict=False):
            try:
                quads += _parse_line(line)
            except SyntaxError as error:
                text = line.decode(errors="replace")
                flaws.append(Flaw(number, text, cause_of(error), _predicate_of(text)))
                if not (skip_invalid or flaws[-1].predicate):
                    break
    return _thirds(pl.Series([f"{quad} ." for quad in quads], dtype=pl.String)), flaws


def _parse_line(line: bytes) -> list[pyoxigraph.Quad]:
    try:
        return list(pyoxigraph.parse(line, pyoxigraph.RdfFormat.N_QUADS))
    except SyntaxError:
        if not re.search(rb"<<\s*[<_]", line):
            raise
    # RDF 1.2 keeps the quoted triples of RDF-star in Turtle and TriG alone.
    with suppress(SyntaxError):
        if quad := _IN_GRAPH.fullmatch(line):
            return list(pyoxigraph.parse(quad.expand(rb"\2 { \1 }"), pyoxigraph.RdfFormat.TRIG))
    return list(pyoxigraph.parse(line, pyoxigraph.RdfFormat.TRIG))


def cause_of(error: SyntaxError) -> str:
    """A parser's message without its place."""
    return error.msg.partition(": ")[2] or error.msg


def _predicate_of(text: str) -> Term:
    statement = _WHOLE_STATEMENT.fullmatch(text)
    # A label that is not UTF-8 shows that the whole file was saved in another encoding.
    if not statement or (statement[1] in LABEL_PREDICATES and "\ufffd" in text):
        return ""
    return statement[1]
