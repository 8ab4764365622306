"""Which of a parent's subjects its other children already account for.

If Dog and Cat cover 90 of the 100 mammals, and Horse has exactly the other 10, then Horse is far
likelier a child of Mammal than a tag that lies anywhere among the 100.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import find, row_blocks, spans
from kg2tax.core.datatypes import Floats, Ints, Sparse, TagSets
from kg2tax.core.threads import on_threads
from kg2tax.taxonomy.scoring.counts.ordering import Pairs

# The chance that no child covers a subject is the product of 1 - belief over the children. One
# child is left out by dividing by its factor, so that must never be 0.
_MOST_BELIEF = 0.999


@dataclass(frozen=True)
class Meetings:
    """Every tag set in which the two tags of a pair meet.

    A *slot* is a parent within one tag set. owl:Thing, numbered after the tags, is in every set.
    """

    slots: Sparse  # ones, from each pair to the slots of its parent in which the two meet
    slot_parent: Ints
    slot_subjects: Floats


@dataclass(frozen=True)
class Coverage:
    """Expected values, if every other pair is an edge as far as it is believed to be."""

    bare: Floats  # per slot: the chance that no child of the parent is in the set
    absent: Floats  # per pair: the chance that it is no edge, which is its own part in that
    explained: Floats  # per pair: the shared subjects that have no other child of the parent
    unexplained: Floats  # per pair: all the parent's subjects that have no other child of it


def meetings_of(tag_sets: TagSets, pairs: Pairs) -> Meetings:
    sets, width = tag_sets.sets, len(tag_sets.tags) + 1
    listed = np.bincount(pairs.child, minlength=width)
    first_pair = np.cumsum(listed) - listed

    def within(block: tuple[int, int]) -> tuple[Ints, Ints, Ints, Ints]:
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
        return pair, np.cumsum(used)[place] - 1, slot_parent, tag_sets.weights[slot_row]

    pair, slot, slot_parent, subjects = zip(*on_threads(within, row_blocks(sets)), strict=True)
    starts = np.cumsum([0, *map(len, slot_parent)])
    rows = np.concatenate(pair, dtype=np.int32)
    columns = np.concatenate(list(map(np.add, slot, starts)), dtype=np.int32)
    slots = csr_array((np.ones(len(rows)), (rows, columns)), (len(pairs), starts[-1]))
    return Meetings(slots, np.concatenate(slot_parent), np.concatenate(subjects, dtype=np.float64))


def coverage_of(meetings: Meetings, pairs: Pairs, counts: Ints, belief: Floats) -> Coverage:
    """`counts` ends with that of owl:Thing."""
    belief = belief * _MOST_BELIEF
    bare = np.exp(np.log1p(-belief) @ meetings.slots)
    covered = np.bincount(meetings.slot_parent, meetings.slot_subjects * (1 - bare), len(counts))
    explained = meetings.slots @ (bare * meetings.slot_subjects) / (1 - belief)
    unexplained = (counts - covered)[pairs.parent] + belief * explained
    return Coverage(bare, 1 - belief, explained, np.clip(unexplained, 1, counts[pairs.parent]))


def summed_logs(meetings: Meetings, coverage: Coverage, usual: Floats, if_alone: Floats) -> Floats:
    """The log of a chance, summed over the subjects that each pair shares.

    It is `if_alone` for a subject that no other child of the parent has, `usual` for one that some
    other surely has, and in between as far as that is in doubt.
    """
    slots, lengths = meetings.slots, np.diff(meetings.slots.indptr)
    chance = coverage.bare[slots.indices]
    chance *= np.repeat((if_alone - usual) / coverage.absent, lengths)
    chance += np.repeat(usual, lengths)
    logs = csr_array((np.log(chance, out=chance), slots.indices, slots.indptr), slots.shape)
    return np.asarray(logs @ meetings.slot_subjects)
