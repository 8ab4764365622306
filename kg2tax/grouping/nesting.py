"""A readable tree over classes: the clearest groups of a full binary one, a few levels deep."""

import numpy as np

from kg2tax.model import TOP, Floats, Ints, Mask
from kg2tax.scoring.pairs import Sparse

MOST_LEVELS = 4
# What a group must be worth, per pair of classes in the whole tree.
_PRICE = 0.002
# How much more strongly a group must use some link than the other classes do.
_LEAST_CONTRAST = 0.1


def nest(distances: Floats, usage: Sparse) -> Ints:
    """The parent of each class and then of each group. Groups come before their subgroups.

    A group is worth the gap between its own merge and the next, for each pair inside it and each
    class outside, and less if it parts from only a few of those. The groups of greatest total
    worth that fit in `MOST_LEVELS` are kept.
    """
    # Imported here because it is slow to load, and most graphs need no grouping.
    from scipy.cluster.hierarchy import linkage

    count = len(distances)
    merges = linkage(distances[np.triu_indices(count, 1)], "average")
    halves, members = merges[:, :2].astype(np.int64), merges[:, 3]
    following = np.full(2 * count - 1, count - 2)
    following[halves] = np.arange(count - 1)[:, np.newaxis]
    gap, joining = (merges[following[count:]] - merges)[:, 2:].T
    worth = gap * members * (members - 1) * np.sqrt(joining * (count - members))
    worth = np.where(_has_own_link(halves, members, usage), worth, 0) - _PRICE * count**2

    # best[node, levels] is the greatest worth within a subtree that may use so many levels.
    best = np.zeros((2 * count - 1, MOST_LEVELS + 1))
    keep = np.zeros(best.shape, dtype=np.bool_)
    for node, pair in enumerate(halves, start=count):
        best[node] = best[pair].sum(axis=0)
        with_node = best[node, :-1] + worth[node - count]
        keep[node, 1:] = with_node > best[node, 1:]
        best[node, 1:] = np.maximum(with_node, best[node, 1:])

    above = np.full(len(best), TOP, dtype=np.int64)
    levels_left = np.full(len(best), MOST_LEVELS)
    groups: list[int] = []
    for node in reversed(range(count, len(best))):
        kept, pair = keep[node, levels_left[node]], halves[node - count]
        above[pair] = count + len(groups) if kept else above[node]
        levels_left[pair] = levels_left[node] - kept
        if kept:
            groups.append(node)
    return above[[*range(count), *groups]]


def _has_own_link(halves: Ints, members: Floats, usage: Sparse) -> Mask:
    """Whether both halves of each merge use some link that the other classes use less."""
    count = usage.shape[0]
    totals: Floats = np.asarray(usage.sum(axis=0))
    sums: dict[int, Floats] = {}
    found = np.zeros(len(halves), dtype=np.bool_)
    for merge, pair in enumerate(halves[:-1].tolist()):
        left, right = (
            sums.pop(half) if half in sums else usage[[half]].toarray()[0] for half in pair
        )
        inside = sums[count + merge] = left + right
        contrast = inside / members[merge] - (totals - inside) / (count - members[merge])
        found[merge] = ((contrast >= _LEAST_CONTRAST) & (left > 0) & (right > 0)).any()
    return found
