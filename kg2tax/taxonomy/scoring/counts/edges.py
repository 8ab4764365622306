"""Turns beliefs into one parent for each tag, or none."""

import numpy as np

from kg2tax.core.cooccurrence import Cooccurrence, sets_by_second_tag
from kg2tax.core.dag import depths, subtree_ranges, tree_levels
from kg2tax.core.datatypes import TOP, Floats, Ints, Mask, TagSets
from kg2tax.core.segments import best_of_runs, run_starts, spans
from kg2tax.taxonomy.scoring.counts.beliefs import Beliefs
from kg2tax.taxonomy.scoring.counts.coverage import coverage_of, meetings_of
from kg2tax.taxonomy.scoring.counts.ordering import Ordering, Pairs, joined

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


# MERGED: Adds a second or third parent where the first leaves something unexplained.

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


# MERGED: Tags on exactly the same subjects: siblings, unless their names say otherwise.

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


# MERGED: Moves a small tag under a narrower parent that only a few omissions kept it from.
#
# Where most edges have no misses, the learnt miss rate holds every miss against a parent. But
# a subject that belongs elsewhere says so with some other broad tag. One that has none has merely
# lost a type.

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
