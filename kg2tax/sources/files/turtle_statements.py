"""Makes quads of Turtle's tokens, for all the statements of a chunk at once."""

import re
import uuid
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg2tax.model import Ints, Mask, Term
from kg2tax.sources.files.turtle_terms import BLANK, IRI, LITERAL, Tokens

# A blank node with a list of properties in brackets, which may be a statement by itself.
_DESCRIBED = ord("n")
_TERMS = bytes([IRI, BLANK, LITERAL, _DESCRIBED, *b"a["])
# The grammar, over the kinds of the tokens. What stood in brackets comes after all the rest.
_OBJECTS = r'[<a][<_"n](?:,[<_"n])*+'
_PROPERTIES = rf"{_OBJECTS}(?:;++(?:{_OBJECTS})?+)*+"
_GRAMMAR = re.compile(
    rf"(?:(?:[<_n]{_PROPERTIES}|n)(?:\.|(?=\}}))|(?:[Gg]?[<_])?\{{|\}})*+"
    rf"(?:\[(?:{_PROPERTIES})?\])*+".encode()
)


@dataclass(frozen=True)
class Statements:
    """What a chunk says by itself. Only the chunks before it tell whether it starts in a graph."""

    quads: pl.DataFrame  # `g` is null before the first brace
    is_canonical: Mask  # for each quad
    has_blanks: bool
    braces: bytes
    last_graph: Term  # the one that the last brace opens, if that has a name


def statements_of(tokens: Tokens) -> Statements:
    """Raises `SyntaxError` unless the tokens are whole statements, and the braces of graphs."""
    kinds, terms, is_canonical = tokens.kinds[tokens.order], tokens.terms, tokens.is_canonical
    term = tokens.order.astype(np.int64)
    opens = np.flatnonzero(kinds == ord("["))
    if len(opens):
        term[opens] = np.arange(len(terms), len(terms) + len(opens))
        labels = f"_:{uuid.uuid4().hex}" + pl.Series(opens).cast(pl.String)
        terms = pl.concat([terms, labels])
        is_canonical = np.pad(is_canonical, (0, len(opens)), constant_values=True)
    place, kinds = _unnested(kinds, opens)
    if not _GRAMMAR.fullmatch(kinds.tobytes()):
        raise SyntaxError("not whole statements")

    term, before = term[place], np.append(np.uint8(ord(".")), kinds[:-1])
    is_term = _is_any(kinds, _TERMS)
    is_subject = is_term & _is_any(before, b".{}Gg]")
    is_predicate = is_term & ((before == ord(";")) | np.append(False, is_subject[:-1]))
    objects = np.flatnonzero(is_term & ~is_subject & ~is_predicate)
    s, p, o = (
        term[at] for at in (_last(is_subject)[objects], _last(is_predicate)[objects], objects)
    )

    braces = np.flatnonzero(_is_any(kinds, b"{}"))
    is_named = (kinds[braces] == ord("{")) & _is_any(before[braces], _TERMS)
    if not is_canonical[term[braces[is_named] - 1]].all():
        raise SyntaxError("a graph's name is in doubt")
    graphs = terms.gather(term[braces - 1]).scatter(np.flatnonzero(~is_named), "")
    graph = pl.lit(None, pl.String)
    if len(braces):
        passed = np.searchsorted(place[braces], place[objects])
        graph = pl.lit(pl.concat([pl.Series([None], dtype=pl.String), graphs]).gather(passed))
    quads = pl.DataFrame({"s": terms.gather(s), "p": terms.gather(p), "o": terms.gather(o)})
    return Statements(
        quads.with_columns(g=graph),
        is_canonical[s] & is_canonical[p] & is_canonical[o],
        bool(len(opens) or (tokens.kinds == BLANK).any()),
        kinds[braces].tobytes(),
        graphs[-1] if len(graphs) else "",
    )


def _unnested(kinds: NDArray[np.uint8], opens: Ints) -> tuple[Ints, NDArray[np.uint8]]:
    """Moves each pair of brackets to the end, and leaves its blank node behind.

    Returns the place that each token had, and the kinds in their new order.
    """
    if not len(opens):
        return np.arange(len(kinds)), kinds
    closes = kinds == ord("]")
    depth = np.cumsum((kinds == ord("[")).astype(np.int64) - closes)
    if depth[-1] or depth.min() < 0:
        raise SyntaxError("unpaired brackets")
    nodes = np.where(closes[opens + 1], BLANK, _DESCRIBED).astype(np.uint8)
    place = np.append(np.arange(len(kinds)), opens)
    order = np.argsort(np.append(depth + closes, depth[opens] - 1) * len(kinds) + place)
    return place[order], np.append(kinds, nodes)[order]


def _is_any(kinds: NDArray[np.uint8], wanted: bytes) -> Mask:
    return np.asarray(np.any([kinds == kind for kind in wanted], axis=0))


def _last(marked: Mask) -> Ints:
    """The place of the latest mark, at each place."""
    return np.maximum.accumulate(np.arange(len(marked)) * marked)
