"""Tells whether a graph's subjects carry the ancestors of their tags, without any gold.

Where they do, most tags lie inside a larger one. Where they do not, few do. Keywords that
publishers paste in blocks lie inside each other too, but many others then hang loose.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.arrays import entry_blocks
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask, TagSets

# Fewer subjects than this show no habit, and can make a warning in an audit but not an error.
WELL_ATTESTED = 5
# No types are learnt from fewer typed subjects than this.
FEWEST_EXAMPLES = 10
NEARLY_ALL = 0.9
# The data bears an edge out when at least this share of the child's subjects has the parent.
BORNE_OUT = 0.5
# Any small tag lies inside a large one now and then. So a counts as inside b only if
# N(a,b) · log(lift) reaches the first number, where lift = N(a,b) · N / (N(a) · N(b)), and if both
# the lift and N(b) / N(a) reach the second.
_LEAST_LOCAL_MI, LEAST_RATIO = 4, 1.3
_MOSTLY = 0.7
# A graph states ancestors if this share of its tags lies wholly inside another, or that share
# mostly. A part of a graph that otherwise does not must show more.
_WHOLLY_NESTED, _MOSTLY_NESTED, _NESTED_PART = 0.45, 0.65, 0.5
_SMALL_GRAPH = 30
# Keywords are pasted if this share of the tags comes in blocks of three or more, and as many
# overlap a larger tag and lie inside none. Hierarchies show one or the other, but not both.
_PASTED = 0.1


@dataclass(frozen=True)
class Regime:
    ancestors_stated: float  # from 0 to 1, and at least a half for a graph that states them
    stated: Mask  # the tags whose subjects can be expected to carry their ancestors
    holds: Floats  # per tag: how many lie wholly inside it
    pasted: bool = False  # whether the tags are keywords that come in blocks


def regime_of(tag_sets: TagSets, cooccurrence: Counts) -> Regime:
    counts, size = tag_sets.counts, len(tag_sets.tags)
    share = counts / tag_sets.subject_count
    judged = (counts >= WELL_ATTESTED) & (share < NEARLY_ALL)
    wholly, mostly, overlapping = np.zeros((3, size), dtype=np.bool_)
    twins = np.zeros(size)
    holds, crossed, meeting = np.zeros(size), False, np.diff(cooccurrence.indptr) > 1
    for child, parent, shared in entry_blocks(cooccurrence, max(size, 1 << 18)):
        crossed = crossed or bool((shared < np.minimum(counts[child], counts[parent])).any())
        larger = np.maximum(counts[child], counts[parent])
        twins += np.bincount(child, shared >= NEARLY_ALL * larger, size)
        is_larger = judged[parent] & (counts[parent] >= counts[child])
        partly = (shared >= counts[child] / 10) & (shared < _MOSTLY * counts[child])
        overlapping[child[is_larger & partly]] = True
        near = np.flatnonzero(judged[child] & (shared >= _MOSTLY * counts[child]))
        child, parent, shared = child[near], parent[near], shared[near]
        inside = shared * np.log(shared / counts[child] / share[parent]) > _LEAST_LOCAL_MI
        inside &= (counts[parent] >= LEAST_RATIO * counts[child]) & (
            shared / counts[child] >= LEAST_RATIO * share[parent]
        )
        mostly[child[inside]] = True
        inside &= shared == counts[child]
        wholly[child[inside]] = True
        holds += np.bincount(parent[inside], minlength=size)

    # Twins have nearly the same subjects. A tag counts as its own, so three make a block of three.
    signs = (judged & (twins >= 3)).sum(), (judged & overlapping & ~mostly).sum()
    if min(signs) >= _PASTED * (judged.sum() + _SMALL_GRAPH):
        return Regime(0, np.zeros(size, dtype=np.bool_), holds, pasted=True)

    def lead(among: Mask, doubt: float) -> float:
        """How far nested / (tags + `doubt`) lies above its threshold."""
        whole, most = (nested.sum() / (among.sum() + doubt) for nested in (wholly, mostly))
        return float(max(whole - _WHOLLY_NESTED, most - _MOSTLY_NESTED))

    # Tags that meet and never cross show the habit even in a graph too small for statistics.
    is_tidy = 2 * meeting.sum() > size and (not crossed or _cross_in_children(counts, cooccurrence))
    degree = 1.0 if is_tidy else float(np.clip(0.5 + 4 * lead(judged, 0.5), 0, 1))
    if degree >= 0.5 or lead(judged & meeting, 3) >= 0:
        return Regime(degree, meeting, holds)
    # One part of the graph may state ancestors: the tags among whose partners many are nested.
    meets = cooccurrence.astype(np.bool_)
    nested, company = (np.asarray(meets @ tags.astype(np.int32)) for tags in (wholly, judged))
    return Regime(degree, nested / (company + 3) >= _NESTED_PART, holds)


def _cross_in_children(counts: Ints, cooccurrence: Counts) -> bool:
    """Whether this is a small graph in which tags overlap only in children that they share."""
    if len(counts) > _SMALL_GRAPH:
        return False
    shared = cooccurrence.toarray()
    inside = (shared == counts[:, np.newaxis]) & (shared > 1)
    nested = shared == np.minimum.outer(counts, counts)
    return bool((nested | (inside.T * counts @ inside >= shared)).all())
