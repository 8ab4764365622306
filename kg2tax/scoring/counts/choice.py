"""Turns beliefs into one parent for each tag, or none."""

import numpy as np

from kg2tax.dag import subtree_ranges, tree_levels
from kg2tax.model import TOP, Floats, Ints
from kg2tax.scoring.counts.beliefs import Beliefs
from kg2tax.scoring.counts.shortlist import Pairs
from kg2tax.segments import best_of_runs

# The belief needed to name a direct parent, and to fall back on an ancestor instead.
_LIKELY_PARENT = 0.25
_SAFE_ANCESTOR = 0.9
# Equal beliefs must tie, whatever rounding errors they picked up. The tighter parent then wins.
_DECIMALS = 9


def choose_parents(beliefs: Beliefs, size: int) -> tuple[Pairs, Pairs]:
    """The edges of a tree, and those of them that names decided.

    A tag gets its likeliest parent. If that is a long shot it gets a safe ancestor, or nothing.
    """
    pairs, belief = beliefs.pairs, beliefs.belief.round(_DECIMALS)
    likeliest = pairs.parent[best_of_runs(pairs.child, belief)]
    likeliest[likeliest == size] = TOP
    places = np.flatnonzero((pairs.parent < size) & (likeliest[pairs.child] != TOP))
    entailed = _belief_below(pairs[places], belief[places], likeliest)
    places = places[(belief[places] >= _LIKELY_PARENT) | (entailed >= _SAFE_ANCESTOR)]
    chosen = places[best_of_runs(pairs.child[places], belief[places])]
    return pairs[chosen], pairs[chosen[beliefs.swayed_by_name[chosen]]]


def _belief_below(pairs: Pairs, belief: Floats, parents: Ints) -> Floats:
    """The belief that the child's parent is this candidate, or lies below it in the tree."""
    first, past = subtree_ranges(parents, tree_levels(parents))
    offset = pairs.child * (len(parents) + 1)
    keys = offset + first[pairs.parent]
    order = np.argsort(keys)
    totals = np.append(0, np.cumsum(belief[order]))
    ends = np.searchsorted(keys[order], offset + past[pairs.parent])
    return np.asarray(totals[ends] - totals[np.searchsorted(keys[order], keys)])
