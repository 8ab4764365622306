"""Turns N-Quads lines into columns of terms. Every syntax passes through here.

Most lines of a dump are already valid and in canonical form, and regular expressions can prove
that far faster than a parser. Every other line goes to pyoxigraph, which alone decides what is
valid and how it is spelt.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import polars as pl
import pyoxigraph

from kg2tax.errors import LimitError
from kg2tax.rdf.vocabulary import XSD

BLOCK_BYTES = 4 << 20
MOST_LINE_BYTES = 64 << 20
_BLOCK_QUADS = 30_000
_MOST_THREADS = 4

_IRI_PART = r"(?:[A-Za-z0-9\-._~!$&'()*+,;=:@/?\u00A0-\uD7FF]|%[0-9A-Fa-f]{2})*"
_IRI = (
    rf"<(?:[a-z]+://[A-Za-z0-9.\-]+(?::[0-9]+)?(?:/{_IRI_PART})?|urn:[a-z]{_IRI_PART})"
    rf"(?:#{_IRI_PART})?>"
)
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9]+)"
_LITERAL = (
    r'"(?:[^"\\\x00-\x1F\x7F\uFFFE\uFFFF]|\\["\\nrtbf])*"'
    rf"(?:@[a-z]{{2,3}}(?:-[a-z]{{2}})?|\^\^{_IRI})?"
)
_CANONICAL = {"s": _NODE, "p": _IRI, "rest": rf"(?:{_NODE}|{_LITERAL})(?: {_NODE})? \."}
# Valid, but not canonical: a plain string needs no datatype, and RDF's own need a language.
_NEEDLESS_DATATYPES = [f'"^^{XSD["string"]}', '"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#']


@dataclass(frozen=True)
class BadLine:
    number: int  # from 1, within its block
    text: str
    cause: str


@dataclass(frozen=True)
class Block:
    quads: pl.DataFrame  # columns s, p, o and g, which is empty for the default graph
    line_count: int = 0
    bad_lines: tuple[BadLine, ...] = ()


def bounded_lines(stream: BinaryIO, name: str) -> Iterator[bytes]:
    """Each line. Raises `LimitError` for an endless one, before it fills the memory."""
    while line := _rest_of_line(stream, name):
        yield line


def _rest_of_line(stream: BinaryIO, name: str) -> bytes:
    line = stream.readline(MOST_LINE_BYTES + 1)
    if len(line) > MOST_LINE_BYTES:
        raise LimitError(
            f"{name} has a line of over {MOST_LINE_BYTES >> 20} MB, the limit.",
            "Check that the file is whole, and has one statement or record on each line.",
            limit=MOST_LINE_BYTES,
        )
    return line


def line_chunks(stream: BinaryIO, limit: int | None = None) -> Iterator[bytes]:
    """Runs of whole lines, through the one that holds byte number `limit` if that is given."""
    while limit is None or limit >= 0:
        size = BLOCK_BYTES if limit is None else min(BLOCK_BYTES, limit)
        chunk = stream.read(size) + stream.readline()
        if not chunk:
            return
        yield chunk
        limit = None if limit is None else limit - len(chunk)


def quad_chunks(quads: Iterator[pyoxigraph.Quad]) -> Iterator[bytes]:
    """What another syntax's parser yields, as runs of whole lines."""
    syntax = pyoxigraph.RdfFormat.N_QUADS
    while chunk := pyoxigraph.serialize(islice(quads, _BLOCK_QUADS), format=syntax):
        yield chunk


def check_chunks(chunks: Iterable[bytes]) -> Iterator[Block]:
    """`check_lines` on each, a few at once: polars does its work outside the interpreter's lock."""
    threads = min(pl.thread_pool_size(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Block]] = deque()
        for chunk in chunks:
            running.append(pool.submit(check_lines, chunk))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def check_lines(chunk: bytes) -> Block:
    """The quads of lines that nobody has validated yet."""
    try:
        lines = pl.read_lines(chunk).to_series()
    except pl.exceptions.ComputeError:
        # Not UTF-8: the parser finds the lines at fault.
        return _parse_lines(chunk.split(b"\n"), None, chunk.count(b"\n"))
    parts = _thirds(lines)
    doubtful = pl.repeat(False, len(lines), eager=True)
    for column, pattern in _CANONICAL.items():
        # Terms repeat so much that each is worth matching only once.
        terms = parts[column].unique()
        plain = terms.str.contains(f"^{pattern}$") & ~terms.str.contains_any(_NEEDLESS_DATATYPES)
        others = terms.filter(~plain.fill_null(False))
        if len(others):
            doubtful |= parts[column].is_in(others.implode(), nulls_equal=True)
    parts = parts.with_columns(pl.col("rest").str.strip_suffix(" ."))
    if not doubtful.any():
        return Block(_quads(parts), len(lines))
    texts = lines.filter(doubtful).cast(pl.Binary).to_list()
    parsed = _parse_lines(texts, doubtful.arg_true(), len(lines))
    quads = pl.concat([_quads(parts.filter(~doubtful)), parsed.quads])
    return Block(quads, len(lines), parsed.bad_lines)


def _thirds(lines: pl.Series) -> pl.DataFrame:
    return lines.str.splitn(" ", 3).struct.rename_fields(list(_CANONICAL)).struct.unnest()


def _quads(parts: pl.DataFrame) -> pl.DataFrame:
    # A literal or a triple term ends in a quote, a suffix or brackets; only a graph ends like this.
    has_graph = parts["rest"].str.contains(r' [<_][^ "]*$')
    if not has_graph.any():
        return parts.select("s", "p", o="rest", g=pl.lit(""))
    graph = pl.when(has_graph).then(pl.col("rest").str.split(" ").list.last()).otherwise(pl.lit(""))
    value = pl.col("rest").str.strip_suffix(pl.col("g")).str.strip_suffix(" ")
    return parts.with_columns(g=graph).select("s", "p", o=value, g="g")


def _parse_lines(lines: list[bytes], places: pl.Series | None, line_count: int) -> Block:
    try:
        return Block(_canonical(b"\n".join(lines)), line_count)
    except SyntaxError:
        pass
    good, bad = [], []
    # One by one, since a fault can make the parser swallow the next line too.
    for index, line in enumerate(lines):
        try:
            list(pyoxigraph.parse(line, pyoxigraph.RdfFormat.N_QUADS))
            good.append(line)
        except SyntaxError as error:
            number = 1 + (index if places is None else places[index])
            cause = error.msg.partition(": ")[2] or error.msg
            bad.append(BadLine(number, line.decode(errors="replace"), cause))
    return Block(_canonical(b"\n".join(good)), line_count, tuple(bad))


def _canonical(text: bytes) -> pl.DataFrame:
    quads = map(str, pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_QUADS))
    return _quads(_thirds(pl.Series(list(quads), dtype=pl.String)))
