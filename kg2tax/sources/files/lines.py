"""Turns N-Quads lines into columns of terms. Every syntax is validated here.

Most lines of a dump are already valid and in canonical form, and regular expressions can prove
that far faster than a parser. Every other line goes to pyoxigraph, which alone decides what is
valid and how it is spelt.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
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
_SHORTEST_USUAL_LINE = 40
_BLANK_OR_COMMENT = r"^[ \t]*(?:#[^\r]*)?\r?$"

_NODE = rf"(?:{PLAIN_IRI}|_:[A-Za-z0-9]+)"
_LITERAL = (
    r'"(?:[^"\\\x00-\x1F\x7F\uFFFE\uFFFF]|\\["\\nrtbf])*"'
    rf"(?:@[a-z]{{2,3}}(?:-[a-z]{{2}})?|\^\^{PLAIN_IRI})?"
)
_CANONICAL = {"s": _NODE, "p": PLAIN_IRI, "rest": rf"(?:{_NODE}|{_LITERAL})(?: {_NODE})? \."}
# Valid, but not canonical: a plain string needs no datatype, and RDF's own need a language.
_NEEDLESS_DATATYPES = [f'"^^{XSD["string"]}', f'"^^<{RDF.iri}']
# A literal or a triple term ends in a quote, a suffix or brackets; only a graph ends like this.
_GRAPH = r' [<_][^ "]*$'
_WHOLE_STATEMENT = re.compile(r"\s*(?:<[^<>]*>|_:\S+)\s+(<[^<>\s]+>)\s.*[\s>\"]\.\s*")
_IN_GRAPH = re.compile(rb"(.*)\s(<[^<>\s]*>|_:\S+)\s*\.\s*")


@dataclass(frozen=True)
class BadLine:
    number: int  # from 1, within its block
    text: str
    cause: str
    # Empty unless the line is one whole statement, whose loss harms only readers of this predicate.
    predicate: Term


@dataclass(frozen=True)
class Block:
    quads: pl.DataFrame  # columns s, p, o and g, which is empty for the default graph
    line_count: int = 0
    bad_lines: tuple[BadLine, ...] = ()
    # Hints that spare a pass over the rows. False is sure, and True is not.
    has_blanks: bool = True
    has_graphs: bool = True


def numbered_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank. Raises `LimitError` for an endless one."""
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
        return _parse_lines([], None, chunk.count(b"\n"), skip_invalid)
    lines = None
    if len(chunk) > _FEW_BYTES:
        # If it is not UTF-8, the parser finds the lines at fault.
        with suppress(pl.exceptions.ComputeError):
            lines = pl.read_lines(chunk).to_series()
    if lines is None:
        return _parse_lines(chunk.split(b"\n"), None, chunk.count(b"\n"), skip_invalid)
    line_count, places = len(lines), pl.int_range(len(lines), eager=True)
    if line_count * _SHORTEST_USUAL_LINE > len(chunk):
        says_more = ~lines.str.contains(_BLANK_OR_COMMENT)
        lines, places = lines.filter(says_more), places.filter(says_more)
    parts = _thirds(lines)
    # Terms repeat so much that each is worth matching only once.
    found = parts.select(pl.all().unique().implode()).select(_FINDINGS)
    odd = {column: found[column][0] for column in _CANONICAL if len(found[column][0])}
    has_blanks, has_graphs = found["has_blanks"][0], found["has_graphs"][0]
    if not odd:
        return Block(_quads(parts, has_graphs), line_count, (), has_blanks, has_graphs)
    doubtful = parts.select(
        pl.any_horizontal(
            pl.col(column).is_in(terms.implode(), nulls_equal=True) for column, terms in odd.items()
        )
    ).to_series()
    texts = lines.filter(doubtful).cast(pl.Binary).to_list()
    parsed = _parse_lines(texts, places.filter(doubtful), line_count, skip_invalid)
    plain = _quads(parts.filter(~doubtful), has_graphs)
    return replace(parsed, quads=pl.concat([plain, parsed.quads]))


def _findings() -> list[pl.Expr]:
    """Of the distinct values of each third: those that are not canonical, and the hints."""
    terms = {column: pl.col(column).explode() for column in _CANONICAL}
    plain = {name: terms[name].str.contains(f"^{form}$") for name, form in _CANONICAL.items()}
    plain["rest"] &= ~terms["rest"].str.contains_any(_NEEDLESS_DATATYPES)
    blanks = (terms[name].str.starts_with("_").any() for name in ("s", "rest"))
    graphs = terms["rest"].str.strip_suffix(" .").str.contains(_GRAPH).any()
    return [
        *(terms[name].filter(~plain[name].fill_null(False)).implode() for name in terms),
        pl.any_horizontal(blanks).alias("has_blanks"),
        graphs.alias("has_graphs"),
    ]


_FINDINGS = _findings()


def _thirds(lines: pl.Series) -> pl.DataFrame:
    return lines.str.splitn(" ", 3).struct.rename_fields(list(_CANONICAL)).struct.unnest()


def _quads(parts: pl.DataFrame, has_graphs: bool) -> pl.DataFrame:
    rest = pl.col("rest").str.head(-len(" ."))
    if not has_graphs:
        return parts.select("s", "p", o=rest, g=pl.lit(""))
    graph = pl.when(rest.str.contains(_GRAPH)).then(rest.str.split(" ").list.last())
    value = rest.str.strip_suffix(pl.col("g")).str.strip_suffix(" ")
    return parts.with_columns(g=graph.fill_null("")).select("s", "p", o=value, g="g")


def _parse_lines(
    lines: list[bytes], places: pl.Series | None, line_count: int, skip_invalid: bool
) -> Block:
    # DBpedia's dumps have many such literals, whose text is clear although their language is not.
    lines = [line.replace(f'"^^{RDF["langString"]}'.encode(), b'"') for line in lines]
    bad = []
    try:
        quads = list(pyoxigraph.parse(b"\n".join(lines), pyoxigraph.RdfFormat.N_QUADS))
    except SyntaxError:
        quads = []
        # One by one, since a fault can make the parser swallow the next line too.
        for index, line in enumerate(lines):
            try:
                quads += _parse_line(line)
            except SyntaxError as error:
                number = 1 + (index if places is None else places[index])
                text = line.decode(errors="replace")
                bad.append(BadLine(number, text, cause_of(error), _predicate_of(text)))
                if not (skip_invalid or bad[-1].predicate):
                    break
    canonical = pl.Series(list(map(str, quads)), dtype=pl.String) + " ."
    has_graphs = not all(isinstance(q.graph_name, pyoxigraph.DefaultGraph) for q in quads)
    return Block(_quads(_thirds(canonical), has_graphs), line_count, tuple(bad), True, True)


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
