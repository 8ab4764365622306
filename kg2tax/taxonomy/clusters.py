"""Puts each tag set in the cluster whose path from the top matches it best, then prunes."""

from collections import deque

import numpy as np

from kg2tax.core.arrays import BLOCK, best_of_runs, inverse, row_blocks, row_of_entries, scrambled
from kg2tax.core.dag import subtree_ranges, subtree_sums, tree_levels
from kg2tax.core.datatypes import TOP, Clusters, Counts, Ints, Mask, TagSets, Taxonomy
from kg2tax.core.threads import on_threads

# Weights are whole numbers, so that sums are exact and equal paths tie.
_UNIT = 1 << 40
# A cluster with less than this share of its tag's subjects does not stand for the tag.
_LEAST_SHARE = 0.3


def assign_clusters(tag_sets: TagSets, taxonomy: Taxonomy, *, by_rarity: bool = False) -> Clusters:
    """Cluster by the Jaccard overlap of a set with a path along strongest parents.

    The published method counts every tag as 1. With `by_rarity` a tag counts as one over its
    subjects, so a subject with several topics joins the most distinctive, not the deepest. Subjects
    then leave any cluster that drew only a small part of its tag's, if they have another tag.

    Equal paths are tried in a fixed scrambled order, which favours neither large nor small tags.
    An empty cluster is pruned, unless it is at the top and has subjects below it.
    """
    parents, counts = taxonomy.strongest_parent, tag_sets.counts
    top_down = tree_levels(parents)
    weights = _UNIT // np.maximum(counts, 1) if by_rarity else np.ones_like(counts)
    ties = tag_sets.tie_order if by_rarity else scrambled(taxonomy.size)
    typical = np.zeros(taxonomy.size, dtype=np.bool_)
    of_set = _best_paths(tag_sets.sets, weights, parents, top_down, ties, typical)
    if by_rarity:
        drawn = subtree_sums(parents, top_down, _own_sizes(tag_sets, of_set))
        typical = drawn >= _LEAST_SHARE * counts
        # As an index, `TOP` picks the appended entry, so a set without tags stays where it is.
        stranded = np.flatnonzero(np.append(~typical, False)[of_set])
        of_stranded = tag_sets.sets[stranded]
        of_set[stranded] = _best_paths(of_stranded, weights, parents, top_down, ties, typical)
    own_size = _own_sizes(tag_sets, of_set)
    total_size = subtree_sums(parents, top_down, own_size)

    kept = (own_size > 0) | ((parents == TOP) & (total_size > 0))
    surviving_parent = parents.copy()
    for level in top_down[1:]:
        above = parents[level]
        surviving_parent[level] = np.where(kept[above], above, surviving_parent[above])
    return Clusters(of_set, kept, surviving_parent, own_size, total_size)


def _own_sizes(tag_sets: TagSets, of_set: Ints) -> Ints:
    sizes = np.zeros(len(tag_sets.tags), dtype=np.int64)
    np.add.at(sizes, of_set[of_set != TOP], tag_sets.weights[of_set != TOP])
    return sizes


def _best_paths(
    sets: Counts, weights: Ints, parents: Ints, top_down: list[Ints], ties: Ints, preferred: Mask
) -> Ints:
    """For each set, the tag at the end of the path that it matches best, or `TOP` if it is empty.

    jaccard = overlap / (weight of the set + weight of the path − overlap), where the overlap is the
    weight of the set's tags on the path. A path that ends in a `preferred` tag beats any other.
    """
    size = len(parents)
    path_weight = weights.copy()
    for level in top_down[1:]:
        path_weight[level] += path_weight[parents[level]]
    first, past = subtree_ranges(parents, top_down)
    # A walk through the tree enters and leaves each tag once. Number those steps.
    steps = np.argsort(np.concatenate([past * 2, first * 2 + 1]))
    leaving, entering = np.split(inverse(steps), 2)
    tag_of_step = steps % size
    change = np.where(steps < size, -1, 1) * weights[tag_of_step]
    set_weight = np.asarray(sets @ weights)

    of_set = np.full(sets.shape[0], TOP, dtype=np.int64)
    shift = (2 * size).bit_length()

    def place(rows: tuple[int, int]) -> None:
        start, stop = rows
        block = sets[start:stop]
        row = row_of_entries(block)
        # Each key has the row in its high bits and a step in its low ones, so that one sort puts
        # the steps of each set in the order of the walk.
        offset = row << shift
        walk = np.concatenate([offset + entering[block.indices], offset + leaving[block.indices]])
        walk.sort()
        step = walk & ((1 << shift) - 1)
        # On entering a tag, the set's tags on its path are those entered and not yet left, so a
        # running sum gives the overlap. Only paths that end in one of the set's tags are scored,
        # since going on past the last of those adds weight and no overlap.
        changes = change[step]
        entered = np.flatnonzero(changes > 0)
        tag, overlap = tag_of_step[step[entered]], np.cumsum(changes)[entered]
        jaccard = overlap / (set_weight[start + row] + path_weight[tag] - overlap)
        best = best_of_runs(row, jaccard + preferred[tag], ties[tag])
        of_set[start + row[best]] = tag[best]

    deque(on_threads(place, row_blocks(sets, 4 * BLOCK)), maxlen=0)
    return of_set
