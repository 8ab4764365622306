"""Puts each tag set in the cluster whose path from the top matches it best, then prunes."""

import numpy as np

from kg2tax.core.taxonomy.hierarchy import subtree_ranges, subtree_sums, tree_levels
from kg2tax.core.taxonomy.segments import best_of_runs, row_blocks, row_of_entries, scrambled
from kg2tax.model import TOP, Clusters, Counts, Ints, TagSets, Taxonomy


def assign_clusters(tag_sets: TagSets, taxonomy: Taxonomy) -> Clusters:
    """Cluster by the Jaccard overlap of a set with a path along strongest parents.

    Equal paths are tried in a fixed scrambled order, which favours neither large nor small tags.
    An empty cluster is pruned, unless it is at the top and has subjects below it.
    """
    parents = taxonomy.strongest_parent
    top_down = tree_levels(parents)
    of_set = _best_paths(tag_sets.sets, parents, top_down)

    own_size = np.zeros(taxonomy.size, dtype=np.int64)
    np.add.at(own_size, of_set[of_set != TOP], tag_sets.weights[of_set != TOP])
    total_size = subtree_sums(parents, top_down, own_size)
    kept = (own_size > 0) | ((parents == TOP) & (total_size > 0))
    surviving_parent = parents.copy()
    for level in top_down[1:]:
        above = parents[level]
        surviving_parent[level] = np.where(kept[above], above, surviving_parent[above])
    return Clusters(of_set, kept, surviving_parent, own_size, total_size)


def _best_paths(sets: Counts, parents: Ints, top_down: list[Ints]) -> Ints:
    size = len(parents)
    path_length = np.zeros(size, dtype=np.int64)
    for length, level in enumerate(top_down, start=1):
        path_length[level] = length
    first, past = subtree_ranges(parents, top_down)
    numbered = np.argsort(first)
    preference = scrambled(size)

    of_set = np.full(sets.shape[0], TOP, dtype=np.int64)
    for start, stop in row_blocks(sets):
        block = sets[start:stop]
        row = row_of_entries(block)
        offset = row * (size + 1)
        opened = np.sort(offset + first[block.indices])
        closed = np.sort(offset + past[block.indices])
        # A path that ends outside the set never beats its part up to the last tag inside. The
        # tags of a set on a tag's path are those whose subtrees are open at its number.
        tag = numbered[opened - offset]
        overlap = np.arange(1, len(tag) + 1) - np.searchsorted(closed, opened, side="right")
        jaccard = overlap / (np.diff(block.indptr)[row] + path_length[tag] - overlap)
        best = best_of_runs(row, jaccard, preference[tag])
        of_set[start + row[best]] = tag[best]
    return of_set
