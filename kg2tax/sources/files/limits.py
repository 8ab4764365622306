"""The limits of size and nesting, past which a parser would crash or fill the memory."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from kg2tax.core.errors import LimitError

MOST_LINE_BYTES = 64 << 20
# For JSON-LD and OWL, whose parsers take a document whole.
MOST_WHOLE_BYTES = 512 << 20
# The parsers recurse, and not far past this their stack overflows.
MOST_LEVELS = 500

_TRIPLE_TERM = b"<<("
# Triple terms nest as in `<<( s p <<( s p o )>> )>>`, so the depth is the number of openings in a
# row. A closing ends that row, and so does a quote, since a literal can only be the last object.
_END_OF_OPENINGS = re.compile(rb'"|\)>>')
_COMMENT = re.compile(rb"#(?<=\s#).*")

_PIECE_BYTES = 1 << 18
# Megabytes of Turtle without one of these characters can only lie inside a literal.
_TURTLE_STRUCTURE = re.compile(rb"""["'<>:\\\n\r\x80-\xff]""")
_KEPT_OF_A_LITERAL = 4 << 20


def too_deep(name: str, what: str, limit: int = MOST_LEVELS) -> LimitError:
    return LimitError(f"{name} nests {what} over {limit:,} levels deep, the limit.", limit=limit)


def too_long(name: str, what: str, limit: int, advice: str = "") -> LimitError:
    cause = f"{name} has {what} of over {limit >> 20} MB, the limit."
    return LimitError(cause, advice, limit=limit)


def rest_of_line(stream: BinaryIO, name: str) -> bytes:
    line = stream.readline(MOST_LINE_BYTES + 1)
    if len(line) > MOST_LINE_BYTES:
        advice = "Check that it has one statement or record on each line."
        raise too_long(name, "a line", MOST_LINE_BYTES, advice)
    return line


def whole(stream: BinaryIO, name: str) -> bytes:
    """All that is left of a stream. It is read in pieces, to refuse a huge one in time."""
    content = io.BytesIO()
    while chunk := stream.read(1 << 22):
        content.write(chunk)
        if content.tell() > MOST_WHOLE_BYTES:
            raise too_long(name, "a size", MOST_WHOLE_BYTES, "Convert it to N-Triples or Turtle.")
    return content.getvalue()


def nesting(text: bytes, opening: bytes, closing: bytes) -> int:
    r"""How deep brackets nest outside quotes.

    >>> nesting(rb'[{"a": "\"[[[", "b": {}}]', b"[{", b"]}")
    3
    """
    others = bytes(set(range(256)) - set(b'"' + opening + closing))
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, others), dtype=np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    steps = np.where(np.isin(brackets, list(opening)), np.int8(1), np.int8(-1))
    return int(np.cumsum(steps, dtype=np.int32).max(initial=0))


def with_shallow_triple_terms(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The pieces of a text as they are. Raises `LimitError` where triple terms nest too deep."""
    depth = 0  # the openings in a row at the end of the last piece
    for piece in pieces:
        # A search for one byte is many times faster than for three.
        if depth or (b"(" in piece and _TRIPLE_TERM in piece):
            runs = _END_OF_OPENINGS.split(_COMMENT.sub(b"", piece))
            openings = [run.count(_TRIPLE_TERM) for run in runs]
            openings[0] += depth
            depth = openings[-1]
            if max(openings) > MOST_LEVELS:
                raise too_deep(name, "triple terms")
        yield piece


class GuardedTurtle:
    """A stream of Turtle that is checked piece by piece, before the parser sees it.

    The middle of a huge literal, such as a geometry or an embedded file, is left out. The parser
    could not hold it, and it is of no use as a tag or a label.
    """

    def __init__(self, stream: BinaryIO, name: str) -> None:
        pieces = iter(partial(stream.read, _PIECE_BYTES), b"")
        self._pieces = with_shallow_triple_terms(_without_huge_literals(pieces, name), name)
        self._piece = io.BytesIO()

    def read(self, size: int) -> bytes:
        if content := self._piece.read(size):
            return content
        self._piece = io.BytesIO(next(self._pieces, b""))
        return self._piece.read(size)


def _without_huge_literals(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    in_literal = 0  # the bytes since the last sign of structure
    for piece in pieces:
        in_literal = 0 if _TURTLE_STRUCTURE.search(piece) else in_literal + len(piece)
        if in_literal > MOST_LINE_BYTES:
            raise too_long(name, "a term", MOST_LINE_BYTES)
        if in_literal < _KEPT_OF_A_LITERAL:
            yield piece
