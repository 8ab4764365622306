"""Moves a small tag under a narrower parent that only a few omissions kept it from.

Where most edges have no misses at all, the learnt miss rate holds every miss against a parent. But
a subject that belongs elsewhere says so with some other broad tag. One that has none has merely
lost a type.
"""

import numpy as np

from kg2tax.dag import depths, subtree_ranges, tree_levels
from kg2tax.model import TOP, Ints, Mask, TagSets
from kg2tax.scoring.counts.shortlist import Pairs, joined
from kg2tax.segments import run_starts, spans
from kg2tax.taxonomy.witnesses import sets_by_second_tag

_MOSTLY = 0.8
# A larger tag has the evidence to outweigh the learnt miss rate by itself.
_SMALL_TAG = 50
# The least log likelihood ratio of the overlap against the present parent's rate: n · KL.
_LEAST_LOG_RATIO = 2.5


def despite_omissions(tag_sets: TagSets, candidates: Pairs, tree: Pairs) -> Pairs:
    """`candidates` holds each tag's possible parents, tightest first."""
    size = len(tag_sets.tags)
    # TOP picks the last entry of each: all subjects, and the whole tree.
    counts = np.append(tag_sets.counts, tag_sets.subject_count)
    parents = tree.parent_of(size)
    first, past = subtree_ranges(parents, tree_levels(parents))
    first, past = np.append(first, -1), np.append(past, size)

    subjects = counts[candidates.child]
    mostly = (candidates.shared >= _MOSTLY * subjects) & (candidates.shared < subjects)
    pairs = candidates[mostly & (subjects <= _SMALL_TAG)]
    present = parents[pairs.child]
    narrower = (first[present] < first[pairs.parent]) & (first[pairs.parent] < past[present])
    inside = pairs.shared / counts[pairs.child]
    chance = np.minimum(counts[pairs.parent] / counts[present], inside)
    log_ratio = counts[pairs.child] * (
        inside * np.log(inside / chance) + (1 - inside) * np.log((1 - inside) / (1 - chance))
    )
    pairs = pairs[narrower & (log_ratio >= _LEAST_LOG_RATIO)]
    pairs = pairs[
        _misses_are_bare(tag_sets, pairs, first, past, depths(size, tree.child, tree.parent))
    ]
    moves = pairs[run_starts(pairs.child)]
    return joined(tree[moves.parent_of(size)[tree.child] == TOP], moves)


def _misses_are_bare(tag_sets: TagSets, pairs: Pairs, first: Ints, past: Ints, depth: Ints) -> Mask:
    """A rival is a tag larger than the child that does not stand above the parent."""
    sets, counts = tag_sets.sets, tag_sets.counts
    pair, rows = sets_by_second_tag(sets, pairs.child, pairs.parent, present=False)
    # Only so many tags stand above the parent, so one more of a set's largest settles the matter.
    largest_first = np.argsort(-counts, kind="stable")
    needed, row = np.unique(rows, return_inverse=True)
    ranked = sets[needed][:, largest_first].sorted_indices()
    lengths = np.minimum(np.diff(ranked.indptr)[row], depth[pairs.parent[pair]] + 1)
    miss = np.repeat(np.arange(len(rows)), lengths)
    tag = largest_first[ranked.indices[spans(ranked.indptr[row].astype(np.int64), lengths)]]
    place = first[pairs.parent[pair[miss]]]
    rival = (counts[tag] > counts[pairs.child[pair[miss]]]) & (
        (place < first[tag]) | (place >= past[tag])
    )
    return np.asarray(np.bincount(pair[miss[rival]], minlength=len(pairs)) == 0)
