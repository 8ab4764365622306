"""JSON-LD."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyoxigraph

# pyoxigraph's time grows with the square of the depth, and far past this its stack overflows.
MAX_NESTING = 500
_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def json_ld_quads(stream: BinaryIO, base: str) -> Iterator[pyoxigraph.Quad]:
    """Their IRIs are not validated yet."""
    text = stream.read()
    if _nesting(text) > MAX_NESTING:
        raise SyntaxError(f"it nests over {MAX_NESTING} levels deep, which is the limit")
    # A strict parser would drop each statement with a bad IRI, in silence.
    quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.JSON_LD, base_iri=base, lenient=True)
    # A key that the context does not define is a comment, not a bad IRI.
    return (quad for quad in quads if ":" in quad.predicate.value)


def _nesting(text: bytes) -> int:
    r"""
    >>> _nesting(rb'[{"a": "\"[[[", "b": {}}]')
    3
    """
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _ALL_BUT_STRUCTURE), dtype=np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    return int(np.cumsum(np.where(np.isin(brackets, list(b"[{")), 1, -1)).max(initial=0))
