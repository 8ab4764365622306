"""Which of a parent's subjects its other children already account for."""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.taxonomy.auto.candidates import Pairs
from kg2tax.core.taxonomy.segments import find, row_of_entries, spans
from kg2tax.model import Floats, Ints, Mask, TagSets

# No edge is quite certain, so that its own part in covering a subject can be divided out again.
_MOST_BELIEF = 0.999


@dataclass(frozen=True)
class Meetings:
    """Every tag set in which the two tags of a pair meet.

    A *slot* is a parent within one tag set. owl:Thing, numbered after the tags, is in every set.
    """

    pair: Ints
    slot: Ints
    slot_parent: Ints
    slot_subjects: Floats


@dataclass(frozen=True)
class Coverage:
    """Expected values, if every other pair is an edge as far as it is believed to be."""

    alone: Floats  # per meeting: the chance that no other child of the parent is in the set
    explained: Floats  # per pair: the shared subjects that have no other child of the parent
    unexplained: Floats  # per pair: all the parent's subjects that have no other child of it


def meetings_of(tag_sets: TagSets, pairs: Pairs) -> Meetings:
    sets, width = tag_sets.sets, len(tag_sets.tags) + 1
    row = row_of_entries(sets)
    # Each set's slots are those of its tags, then that of owl:Thing.
    slot_keys = np.empty(sets.nnz + sets.shape[0], dtype=np.int64)
    slot_keys[np.arange(sets.nnz) + row] = row * width + sets.indices
    rows = np.arange(sets.shape[0])
    slot_keys[sets.indptr[1:] + rows] = rows * width + width - 1

    listed = np.bincount(pairs.child, minlength=width)
    lengths = listed[sets.indices]
    pair = spans((np.cumsum(listed) - listed)[sets.indices], lengths)
    slot, met = find(slot_keys, np.repeat(row * width, lengths) + pairs.parent[pair])
    slot_row, slot_parent = np.divmod(slot_keys, width)
    subjects = tag_sets.weights[slot_row].astype(np.float64)
    return _without_idle_slots(Meetings(pair[met], slot[met], slot_parent, subjects))


def restricted(meetings: Meetings, kept: Mask) -> Meetings:
    """The meetings of the kept pairs, renumbered."""
    places = np.flatnonzero(kept[meetings.pair])
    pair = (np.cumsum(kept) - 1)[meetings.pair[places]]
    return Meetings(pair, meetings.slot[places], meetings.slot_parent, meetings.slot_subjects)


def coverage_of(meetings: Meetings, pairs: Pairs, counts: Ints, belief: Floats) -> Coverage:
    """`counts` ends with that of owl:Thing."""
    belief = belief * _MOST_BELIEF
    absent = np.log1p(-belief)[meetings.pair]
    bare = np.exp(np.bincount(meetings.slot, absent, len(meetings.slot_parent)))
    covered = np.bincount(meetings.slot_parent, meetings.slot_subjects * (1 - bare), len(counts))
    alone = bare[meetings.slot] / (1 - belief)[meetings.pair]
    explained = summed(meetings, alone, len(pairs))
    unexplained = (counts - covered)[pairs.parent] + belief * explained
    return Coverage(alone, explained, np.clip(unexplained, 1, counts[pairs.parent]))


def summed(meetings: Meetings, values: Floats, pair_count: int) -> Floats:
    """A value per meeting, summed over the subjects that each pair shares."""
    weighted = values * meetings.slot_subjects[meetings.slot]
    return np.bincount(meetings.pair, weighted, pair_count).astype(np.float64, copy=False)


def _without_idle_slots(meetings: Meetings) -> Meetings:
    used = np.zeros(len(meetings.slot_parent), dtype=np.bool_)
    used[meetings.slot] = True
    slot = (np.cumsum(used) - 1)[meetings.slot]
    return Meetings(meetings.pair, slot, meetings.slot_parent[used], meetings.slot_subjects[used])
