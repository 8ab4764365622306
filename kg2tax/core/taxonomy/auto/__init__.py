"""The default method, which has nothing to tune."""

from collections.abc import Sequence

import numpy as np

from kg2tax.core.taxonomy.hierarchy import taxonomy_of
from kg2tax.core.taxonomy.segments import best_of_runs, row_of_entries
from kg2tax.model import Basis, Counts, TagSets, Taxonomy

__all__ = ["holds_little_hierarchy", "induce_auto"]


def induce_auto(
    tag_sets: TagSets, together: Counts, names: Sequence[str], *, strict_tree: bool = False
) -> Taxonomy:
    """Put each tag under the smallest larger tag that covers nearly all of its subjects."""
    counts = tag_sets.counts
    child, parent = row_of_entries(together), together.indices.astype(np.int64)
    covered = (together.data >= 0.9 * counts[child]) & (counts[parent] > counts[child])
    child, parent, support = child[covered], parent[covered], together.data[covered]
    best = best_of_runs(child, -counts[parent], -parent)
    basis = np.full(len(best), Basis.COUNTS)
    return taxonomy_of(len(counts), child[best], parent[best], support[best], basis)


def holds_little_hierarchy(tag_sets: TagSets, together: Counts, taxonomy: Taxonomy) -> bool:
    """Whether tags do share subjects, yet the frequent ones seldom lie inside another."""
    frequent = tag_sets.counts >= 10
    if not frequent.any() or together.nnz == taxonomy.size:
        return False
    return bool(frequent[np.unique(taxonomy.child)].sum() < 0.1 * frequent.sum())
