"""Adds a second or third parent where the first leaves something unexplained."""

import numpy as np

from kg2tax.dag import subtree_ranges, tree_levels
from kg2tax.model import TOP, TagSets
from kg2tax.scoring.counts.coverage import coverage_of, meetings_of
from kg2tax.scoring.counts.ordering import Ordering
from kg2tax.scoring.counts.shortlist import Pairs, joined
from kg2tax.taxonomy.cooccurrence import Cooccurrence

# A tag that is exactly where its two parents meet needs this much of the usual evidence.
_INTERSECTION_BAR = 0.25


def further_parents(
    tag_sets: TagSets, together: Cooccurrence, ordering: Ordering, tree: Pairs
) -> Pairs:
    """Edges to tags that hold all of a child's subjects, and that its first parent does not imply.

    The child must account for a share s of the tag's subjects that no other child accounts for.
    One subject may be anywhere, so with n subjects the test is s·(n - 1) ≥ 1.
    """
    size = len(tag_sets.tags)
    counts = np.append(tag_sets.counts, tag_sets.subject_count)
    parents = tree.parent_of(size)
    pairs = ordering.pairs
    pairs = pairs[(pairs.shared == counts[pairs.child]) & (pairs.shared > 1)]
    pairs = pairs[(counts[pairs.parent] > pairs.shared) & (parents[pairs.child] != TOP)]
    first, past = subtree_ranges(parents, tree_levels(parents))
    place = first[pairs.child]
    pairs = pairs[(place < first[pairs.parent]) | (place >= past[pairs.parent])]
    if not len(pairs):
        return pairs

    wanted = np.zeros(size, dtype=np.bool_)
    wanted[pairs.parent] = True
    both = joined(tree[wanted[tree.parent]], pairs)
    further = parents[both.child] != both.parent
    coverage = coverage_of(meetings_of(tag_sets, both), both, counts, 1.0 - further)
    evidence = (coverage.explained / coverage.unexplained)[further] * (pairs.shared - 1)
    plausible = evidence >= _INTERSECTION_BAR
    pairs, evidence = pairs[plausible], evidence[plausible]
    if not len(pairs):
        return pairs
    intersection = together.supports(parents[pairs.child], pairs.parent) == pairs.shared
    return pairs[(evidence >= 1) | (intersection & (pairs.shared > 2))]
