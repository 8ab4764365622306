"""Tags on exactly the same subjects: siblings, unless their names say otherwise."""

import numpy as np

from kg2tax.scoring.counts.ordering import Ordering
from kg2tax.scoring.counts.shortlist import Pairs
from kg2tax.segments import run_starts, spans

# The log odds from names below which an order is no more than a guess.
_LEAST_NAME_ODDS = 0.2


def unchained(edges: Pairs, ordering: Ordering) -> Pairs:
    """Where a tag stands under a coextensive one on a guess, give it that one's parents instead."""
    size = len(ordering.extension)
    guessed = (ordering.extension[edges.child] == ordering.extension[edges.parent]) & (
        ordering.breadth[edges.parent] - ordering.breadth[edges.child] < _LEAST_NAME_ODDS
    )
    model = np.arange(size)
    model[edges.child[guessed]] = edges.parent[guessed]
    while (model[model] != model).any():
        model = model[model]
    listed = np.bincount(edges.child, minlength=size)
    places = spans((np.cumsum(listed) - listed)[model], listed[model])
    return Pairs(
        np.repeat(np.arange(size), listed[model]), edges.parent[places], edges.shared[places]
    )


def coextensive_siblings(edges: Pairs, ordering: Ordering) -> tuple[tuple[int, ...], ...]:
    """The groups of coextensive tags that stand side by side under one parent."""
    size = len(ordering.extension)
    tags = np.flatnonzero(np.bincount(ordering.extension)[ordering.extension] > 1)
    keys = ordering.extension[tags] * (size + 1) + edges.parent_of(size)[tags]
    order = np.argsort(keys, kind="stable")
    members = tags[order].tolist()
    bounds = np.append(np.flatnonzero(run_starts(keys[order])), len(members))
    several = np.flatnonzero(np.diff(bounds) > 1).tolist()
    return tuple(sorted(tuple(members[bounds[run] : bounds[run + 1]]) for run in several))
