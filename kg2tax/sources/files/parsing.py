"""Streams any input as blocks of quads."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

import pyoxigraph

from kg2tax.errors import InputError, LimitError
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.json_ld import json_ld_quads
from kg2tax.sources.files.lines import Block, check_chunks, line_chunks, quad_chunks
from kg2tax.sources.files.syntax import Syntax, detect_syntax

_SKIP_HINT = "--skip-invalid passes over such statements and counts them."


def read_blocks(
    source: Input,
    *,
    skip_invalid: bool = False,
    span: tuple[int, int] | None = None,
    on_position: Callable[[int], None] | None = None,
) -> Iterator[Block]:
    """Raises `InputError`, naming the place and the cause, unless all that it reads is valid.

    A `span` picks the lines that start after its first byte, up to and including its last.
    """
    syntax = detect_syntax(source)
    lines_before = 0
    with source.open() as (stream, position):
        start = _enter(stream, span[0]) if span else 0
        limit = span[1] - (start or min(stream.tell(), span[1])) if span else None
        try:
            chunks = (
                line_chunks(stream, limit)
                if syntax is Syntax.LINES
                else _as_lines(stream, syntax, source.base, skip_invalid)
            )
            for block in check_chunks(chunks):
                if block.bad_lines and not skip_invalid:
                    bad = block.bad_lines[0]
                    number = _lines_up_to(source, start) + lines_before + bad.number
                    place = f", line {number}" if syntax is Syntax.LINES else ""
                    raise InputError(
                        f"{source.name}{place}: {bad.cause}, in: {bad.text[:300].strip()}\n"
                        f"{_SKIP_HINT}"
                    )
                lines_before += block.line_count
                if on_position:
                    on_position(position())
                yield _asserted(block) if syntax is Syntax.N3 else block
        except SyntaxError as error:
            raise InputError(
                f"{source.name} is not valid {syntax.value}: {_cause(error)}"
            ) from error
        except MemoryError as error:
            if "buffer" not in str(error):
                raise
            raise LimitError(f"{source.name} has a term of over 16 MB, the limit.") from error


def _enter(stream: BinaryIO, start: int) -> int:
    if not start:
        return 0
    stream.seek(start)
    return start + len(stream.readline())


def _lines_up_to(source: Input, end: int) -> int:
    with source.open_raw() as raw:
        return sum(chunk.count(b"\n") for chunk in line_chunks(raw, end - 1))


def _cause(error: SyntaxError) -> str:
    if "remote contexts" in error.msg:
        return (
            "it names a remote @context, which kg2tax never fetches. Put the context in the file."
        )
    if "Excessive depth" in error.msg:
        return "it nests over 2,048 elements deep, which is the limit."
    hint = f"\n{_SKIP_HINT}" if "IRI code point" in error.msg else ""
    return f"{error.msg.removeprefix('Parser error at ')}.{hint}"


def _as_lines(stream: BinaryIO, syntax: Syntax, base: str, skip_invalid: bool) -> Iterator[bytes]:
    if syntax is Syntax.XML:
        from kg2tax.sources.files.xml import xml_lines

        return xml_lines(stream, base)
    if syntax is Syntax.JSON_LD:
        return quad_chunks(json_ld_quads(stream, base))
    # TriG includes Turtle.
    grammar = pyoxigraph.RdfFormat.N3 if syntax is Syntax.N3 else pyoxigraph.RdfFormat.TRIG
    return quad_chunks(pyoxigraph.parse(stream, grammar, base_iri=base, lenient=skip_invalid))


def _asserted(block: Block) -> Block:
    """What stands in an N3 formula is quoted, not stated."""
    return Block(block.quads.filter(g=""), block.line_count, block.bad_lines)
