"""The few tags that could be each tag's parent."""

from dataclasses import dataclass

import numpy as np

from kg2tax.model import TOP, Floats, Ints, Mask
from kg2tax.segments import entry_blocks, place_in_run, run_starts
from kg2tax.taxonomy.cooccurrence import Cooccurrence

# A parent carries at least this share of its child's subjects. It must not be under the share
# below which `Cooccurrence` may leave a pair out.
_LEAST_CONFIDENCE = 0.15
MOST_CANDIDATES = 24
# On the shortlist, missing all of a child's subjects costs as much as being e**6 times as large.
_MISS_COST = 6


@dataclass(frozen=True)
class Pairs:
    """Possible edges, sorted by child."""

    child: Ints
    parent: Ints
    shared: Ints

    def __len__(self) -> int:
        return len(self.child)

    def __getitem__(self, places: Ints | Mask) -> "Pairs":
        if places.dtype == np.bool_:
            places = np.flatnonzero(places)  # three gathers are quicker than three masks
        return Pairs(self.child[places], self.parent[places], self.shared[places])

    def parent_of(self, size: int) -> Ints:
        """Each tag's first parent among these pairs, or `TOP`."""
        first = run_starts(self.child)
        parents = np.full(size, TOP, dtype=np.int64)
        parents[self.child[first]] = self.parent[first]
        return parents


def joined(*parts: Pairs) -> Pairs:
    """All these pairs. Those of one child keep their order."""
    pairs = Pairs(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    return pairs[np.argsort(pairs.child, kind="stable")]


def shortlist(
    counts: Ints, cooccurrence: Cooccurrence, rank: Ints, eligible: Mask
) -> tuple[Pairs, Mask]:
    """For each tag, the eligible tags of lower rank that hold it most tightly, tightest first.

    Also says which tags are *crossed*: they meet some tag that is neither inside nor around them.
    """
    least = np.ceil(_LEAST_CONFIDENCE * counts).astype(np.int64)
    offered_from = np.where(eligible, rank, len(rank))
    together, crossings = cooccurrence.matrix, cooccurrence.partners.copy()
    lift, parts = lift_of(counts), []
    for child, partner, shared in entry_blocks(together):
        inside = np.flatnonzero(shared == counts[child])
        inner, outer = child[inside], partner[inside]
        np.subtract.at(crossings, np.append(inner, outer[counts[outer] > counts[inner]]), 1)

        pairs = Pairs(child, partner, shared)[shared >= least[child]]
        pairs = pairs[offered_from[pairs.parent] < rank[pairs.child]]
        pairs = tightest_first(pairs, counts, lift, rank)
        parts.append(pairs[place_in_run(pairs.child) < MOST_CANDIDATES])
    return joined(*parts), crossings > 0


def lift_of(counts: Ints) -> Floats:
    """How much smaller each tag is than the largest, as a logarithm."""
    return np.asarray(np.log(counts.max() / counts))


def tightest_first(pairs: Pairs, counts: Ints, lift: Floats, rank: Ints) -> Pairs:
    """Sort each child's pairs by how small the parent is and how little it misses."""
    confidence: Floats = pairs.shared / counts[pairs.child]
    tightness = confidence * (lift[pairs.parent] + _MISS_COST)
    # One integer key sorts several times faster than three separate ones.
    key = (pairs.child - pairs.child[:1]) * 4096 - (tightness * 64).astype(np.int64)
    return pairs[np.argsort(key * len(rank) - rank[pairs.parent])]
