"""Which of a parent's subjects its other children already account for."""

from dataclasses import dataclass, replace

import numpy as np

from kg2tax.model import Floats, Ints, Mask, TagSets
from kg2tax.segments import find, row_blocks, spans
from kg2tax.taxonomy.counts.candidates import Pairs
from kg2tax.threads import on_threads

# No edge is quite certain, so that its own part in covering a subject can be divided out again.
_MOST_BELIEF = 0.999


@dataclass(frozen=True)
class Meetings:
    """Every tag set in which the two tags of a pair meet.

    A *slot* is a parent within one tag set. owl:Thing, numbered after the tags, is in every set.
    """

    pair: Ints
    slot: Ints
    subjects: Floats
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
    listed = np.bincount(pairs.child, minlength=width)
    first_pair = np.cumsum(listed) - listed

    def within(block: tuple[int, int]) -> Meetings:
        start, stop = block
        indptr = sets.indptr[start : stop + 1]
        rows = np.arange(start, stop)
        row, tag = np.repeat(rows, np.diff(indptr)), sets.indices[indptr[0] : indptr[-1]]
        # Each set's places are those of its tags, then that of owl:Thing.
        keys = np.empty(len(tag) + len(rows), dtype=np.int64)
        keys[np.arange(len(tag)) + row - start] = row * width + tag
        keys[indptr[1:] - indptr[0] + rows - start] = rows * width + width - 1

        pair = spans(first_pair[tag], listed[tag])
        place, met = find(keys, np.repeat(row * width, listed[tag]) + pairs.parent[pair])
        pair, place = pair[met], place[met]
        used = np.zeros(len(keys), dtype=np.bool_)
        used[place] = True
        slot_row, slot_parent = np.divmod(keys[used], width)
        slot = np.cumsum(used)[place] - 1
        subjects = tag_sets.weights[slot_row].astype(np.float64)
        return Meetings(pair, slot, subjects[slot], slot_parent, subjects)

    parts, slots_before = [], 0
    for part in on_threads(within, row_blocks(sets)):
        parts.append(vars(replace(part, slot=part.slot + slots_before)).values())
        slots_before += len(part.slot_parent)
    return Meetings(*map(np.concatenate, zip(*parts, strict=True)))


def restricted(meetings: Meetings, kept: Mask) -> Meetings:
    """The meetings of the kept pairs, renumbered."""
    places = np.flatnonzero(kept[meetings.pair])
    pair = (np.cumsum(kept) - 1)[meetings.pair[places]]
    slot, subjects = meetings.slot[places], meetings.subjects[places]
    return replace(meetings, pair=pair, slot=slot, subjects=subjects)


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
    weighted = values * meetings.subjects
    return np.bincount(meetings.pair, weighted, pair_count).astype(np.float64, copy=False)
