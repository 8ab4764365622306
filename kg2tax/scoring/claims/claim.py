"""What a claim is, and how the known axioms test it."""

from typing import NamedTuple

import numpy as np

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import Basis, Floats, Ints
from kg2tax.scoring.adjustments import placed_by
from kg2tax.scoring.graph import Graph

# What is expected of a kind of claim counts as much as this many tests of it.
_PRIOR_TESTS = 4


class Claim(NamedTuple):
    basis: Basis
    child: Ints
    parent: Ints
    probability: Floats  # that each holds, going by this kind of claim alone


def tested(
    basis: Basis, edges: Ints, expected: float, graph: Graph, factor: Floats | float = 1
) -> Claim | None:
    """The claims hold as often as is `expected` of their kind, and as known axioms show."""
    if not len(edges):
        return None
    observed, size, (child, parent) = graph.observed, graph.size, edges.T
    above = ancestors(size, *np.vstack([observed.known, observed.accepted]).T)
    true = has_pairs(above, child, parent)
    false = np.isin(edges @ [size, 1], observed.rejected @ [size, 1])
    judged = true | false | np.isin(child, placed_by(observed.known))
    holds = (true.sum() + expected * _PRIOR_TESTS) / (judged.sum() + _PRIOR_TESTS)
    return Claim(basis, child, parent, np.full(len(edges), holds) * factor)
