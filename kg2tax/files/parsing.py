"""Streams any input as blocks of quads."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import BinaryIO

import polars as pl
import pyoxigraph

from kg2tax.errors import InputError
from kg2tax.files.inputs import Input
from kg2tax.files.lines import BadLine, Block, check_lines, line_chunks, split_lines
from kg2tax.files.syntax import Syntax, detect_syntax

_BLOCK_QUADS = 20_000
_SKIP_HINT = "--skip-invalid passes over such statements and counts them."
_FORMATS = {
    Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG,
    Syntax.N3: pyoxigraph.RdfFormat.N3,
    Syntax.JSON_LD: pyoxigraph.RdfFormat.JSON_LD,
}


def read_blocks(
    source: Input, *, skip_invalid: bool, on_position: Callable[[int], None]
) -> Iterator[Block]:
    """Raises `InputError`, naming the place and the cause, unless all of the input is valid."""
    syntax = detect_syntax(source)
    lines_before = 0
    with source.open() as (stream, position):
        try:
            for block in _blocks(stream, syntax, source.base, skip_invalid):
                if block.bad_lines and not skip_invalid:
                    first = block.bad_lines[0]
                    line = f", line {lines_before + first.number}" if syntax is Syntax.LINES else ""
                    raise invalid_statement(source.name + line, first)
                lines_before += block.line_count
                on_position(position())
                yield block
        except SyntaxError as error:
            raise InputError(
                f"{source.name} is not valid {syntax.value}: {_cause(error)}"
            ) from error


def invalid_statement(place: str, line: BadLine) -> InputError:
    return InputError(f"{place}: {line.cause}, in: {line.text[:300].strip()}\n{_SKIP_HINT}")


def _cause(error: SyntaxError) -> str:
    if "remote contexts" in error.msg:
        return (
            "it names a remote @context, which kg2tax never fetches. Put the context in the file."
        )
    hint = f"\n{_SKIP_HINT}" if "IRI code point" in error.msg else ""
    return f"{error.msg.removeprefix('Parser error at ')}.{hint}"


def _blocks(stream: BinaryIO, syntax: Syntax, base: str, skip_invalid: bool) -> Iterator[Block]:
    if syntax is Syntax.LINES:
        return map(check_lines, line_chunks(stream))
    if syntax is Syntax.XML:
        from kg2tax.files.xml import xml_statements

        return _batched(xml_statements(stream, base), validated=False)
    # A strict JSON-LD parser drops statements with a bad IRI in silence, so those are checked here.
    lenient = skip_invalid or syntax is Syntax.JSON_LD
    quads = pyoxigraph.parse(stream, _FORMATS[syntax], base_iri=base, lenient=lenient)
    blocks = _batched(quads, validated=not lenient)
    return map(_asserted, blocks) if syntax is Syntax.N3 else blocks


def _batched(statements: Iterable[object], *, validated: bool) -> Iterator[Block]:
    lines = map(str, statements)
    while batch := list(islice(lines, _BLOCK_QUADS)):
        if validated:
            yield Block(split_lines(pl.Series(batch), graphs=True))
        else:
            yield check_lines((" .\n".join(batch) + " .").encode())


def _asserted(block: Block) -> Block:
    """What stands in an N3 formula is quoted, not stated."""
    return Block(block.quads.filter(g=""), block.line_count, block.bad_lines)
