"""The limits of size and nesting, past which a parser would crash or fill the memory."""

import io
import re
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np

from kg2tax.core.errors import LimitError

MOST_LINE_BYTES = 64 << 20
# For JSON-LD and OWL, whose parsers take a document whole.
MOST_WHOLE_BYTES = 512 << 20
# The parsers recurse, and not far past this their stack overflows.
MOST_LEVELS = 500

_TRIPLE_TERM = b"<<("
# Between the openings of nested triple terms there stands neither a literal nor a closing.
_END_OF_OPENINGS = re.compile(rb'"|\)>>')
_COMMENT = re.compile(rb"#(?<=\s#).*")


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
    content = io.BytesIO()
    while chunk := stream.read(1 << 22):
        if content.write(chunk) and content.tell() > MOST_WHOLE_BYTES:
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


def triple_term_guard(name: str) -> Callable[[bytes], None]:
    """A check for each piece of a text in turn."""
    depth = 0

    def check(text: bytes) -> None:
        nonlocal depth
        # A search for one byte is many times faster than for three.
        if depth or (b"(" in text and _TRIPLE_TERM in text):
            pieces = _END_OF_OPENINGS.split(_COMMENT.sub(b"", text))
            runs = [piece.count(_TRIPLE_TERM) for piece in pieces]
            runs[0] += depth
            depth = runs[-1]
            if max(runs) > MOST_LEVELS:
                raise too_deep(name, "triple terms")

    return check


def guarded(pieces: Iterable[bytes], check: Callable[[bytes], None]) -> BinaryIO:
    """A stream of the pieces, each of which is checked before a parser sees it."""
    waiting, current = iter(pieces), io.BytesIO()

    class Guarded(io.RawIOBase):
        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            nonlocal current
            while (
                not (size := current.readinto(buffer))
                and (piece := next(waiting, None)) is not None
            ):
                check(piece)
                current = io.BytesIO(piece)
            return size

    return io.BufferedReader(Guarded(), 1 << 18)
