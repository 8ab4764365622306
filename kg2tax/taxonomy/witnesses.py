"""Finds the tag sets that speak for or against an edge."""

import numpy as np

from kg2tax.dag import has_pairs
from kg2tax.model import Counts, Ints
from kg2tax.segments import entries_of


def sets_with(sets: Counts, tags: Ints) -> tuple[Ints, Ints]:
    """Pairs of a position in `tags` and a set that holds the tag there."""
    by_tag = sets.T.tocsr()
    position, places = entries_of(by_tag, tags)
    return position, by_tag.indices[places].astype(np.int64)


def sets_by_second_tag(
    sets: Counts, tags: Ints, second: Ints, *, present: bool
) -> tuple[Ints, Ints]:
    """Those pairs of `sets_with` whose set holds, or lacks, that position's second tag."""
    position, rows = sets_with(sets, tags)
    wanted = has_pairs(sets, rows, second[position]) == present
    return position[wanted], rows[wanted]
