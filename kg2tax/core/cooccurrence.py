"""Counts the subjects that each pair of tags shares."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from kg2tax.core.arrays import blocks_of_work, entries_of, inverse, row_of_entries, spans, widened
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Counts, Ints, TagSets
from kg2tax.core.errors import LimitError
from kg2tax.core.threads import on_threads

# Ordered pairs of tags that share a subject. Each takes 12 bytes, if all are held.
MAX_PAIRS = 250_000_000
# A subject's pairs grow with the square of its tags, so a small graph could cost as much as a huge
# one. The limit therefore grows with the entries of the distinct tag sets.
_PAIRS_OF_ANY_GRAPH, _PAIRS_PER_ENTRY = 20_000_000, 1000
# The number of pairs is estimated from the partners of this many tags.
_SAMPLED_TAGS = 128
# Beyond 8 million pairs, each tag keeps at most 100 partners. A pair (a, b) is *faint*, and is not
# kept at all, if b holds under a tenth of a's subjects: b can then hardly be a's parent.
_MANY_PAIRS, _MOST_PARTNERS, _FAINT = 8_000_000, 100, 0.1
# `_through_shared_prefixes` pays once a plain product would add to the average pair this many
# times.
_REPEATS_WORTH_SHARING = 200
# Adding into a full table is quicker than a sparse product, up to this many cells for each pair.
_CELLS_PER_PAIR = 8
_STEPS_AT_ONCE = 1 << 21


class Cooccurrence:
    """Counts on first use. Of very many pairs, it holds those that could be child and parent.

    Raises `LimitError` at once if too many pairs of tags share a subject.
    """

    def __init__(self, tag_sets: TagSets) -> None:
        self.tag_sets, sets, size = tag_sets, tag_sets.sets, len(tag_sets.tags)
        self._additions = np.asarray(sets.T @ np.diff(sets.indptr).astype(np.int64))
        self._most_partners = np.minimum(self._additions, size)
        limit = min(MAX_PAIRS, _PAIRS_OF_ANY_GRAPH + _PAIRS_PER_ENTRY * sets.nnz)
        if self._most_partners.sum() > limit and self._pairs > limit:
            raise LimitError(
                f"About {self._pairs:,} pairs of the {size:,} tags share a subject, and the limit "
                f"for this graph is {limit:,}. A subject has {np.diff(sets.indptr).max():,} tags.",
                "Leave out rare tags with a higher `min_support`.",
                limit=limit,
            )

    @cached_property
    def _pairs(self) -> int:
        """An estimate of how many pairs of tags share a subject.

        The sizes of a tag's sets add up to a bound on its partners, which is loose where those sets
        overlap. The partners of a few evenly spread tags are counted, to see how loose it is.
        """
        sets, bounds = self.tag_sets.sets, np.cumsum(self._most_partners)
        marks = (np.arange(_SAMPLED_TAGS) + 0.5) * bounds[-1] / _SAMPLED_TAGS
        sample = np.searchsorted(bounds, marks)
        partners = np.diff((sets[:, sample].T.tocsr() @ sets).indptr)
        return int(bounds[-1] * np.mean(partners / self._most_partners[sample]))

    @cached_property
    def _counted(self) -> tuple[Counts, Ints]:
        tag_sets, additions, size = self.tag_sets, self._additions, len(self._additions)
        most_pairs = self._most_partners.sum()
        # No pair of a tag with few subjects is faint.
        could_be_faint = self._most_partners[_FAINT * tag_sets.counts > 1].sum()
        if additions.sum() > _REPEATS_WORTH_SHARING * max(most_pairs, tag_sets.sets.nnz):
            matrix = _through_shared_prefixes(_narrow(tag_sets), tag_sets.weights, tag_sets.counts)
        elif could_be_faint > 2 * _many_pairs(size) and self._pairs > 2 * _many_pairs(size):
            return _without_faint(tag_sets, additions, size**2 <= _CELLS_PER_PAIR * self._pairs)
        else:
            matrix = _product(tag_sets)
        return matrix, np.diff(matrix.indptr).astype(np.int64)

    @property
    def matrix(self) -> Counts:
        """From each tag to itself, and at least to all that hold a tenth of its subjects.

        Indices within a row are in no particular order.
        """
        return self._counted[0]

    @property
    def partners(self) -> Ints:
        """How many tags each one meets, itself included."""
        return self._counted[1]

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.matrix.nnz == self.partners.sum())

    @cached_property
    def whole(self) -> Counts:
        """The symmetric matrix of all pairs."""
        return self.matrix if self.is_whole else _product(self.tag_sets)

    def subjects(self, classes: Ints) -> Ints:
        """Classes past the tags have none."""
        counts = self.tag_sets.counts
        return np.append(counts, 0).take(classes, mode="clip")

    def supports(self, child: Ints, parent: Ints) -> Ints:
        """The subjects that each child shares with its parent."""
        if not len(child):
            return np.zeros(0, dtype=np.int64)
        tags, sets = len(self.partners), self.tag_sets.sets
        size = max(tags, child.max() + 1, parent.max() + 1)
        shared = np.asarray(widened(self.matrix, size, size)[child, parent], dtype=np.int64)
        if not self.is_whole:
            faint = np.flatnonzero((shared == 0) & (np.maximum(child, parent) < tags))
            ends = np.array([child[faint], parent[faint]])
            smaller_first = np.take_along_axis(ends, self.subjects(ends).argsort(axis=0), axis=0)
            pair, rows = sets_by_second_tag(sets, *smaller_first, present=True)
            np.add.at(shared, faint[pair], self.tag_sets.weights[rows])
        return shared

    def main_overlaps(self) -> Counts:
        """Of very many pairs, only the tags that hold most of each tag, the smallest first."""
        matrix, counts = self.matrix, self.tag_sets.counts
        if matrix.nnz <= _many_pairs(len(counts)) and self.is_whole:
            return matrix
        size, rank = len(counts), inverse(np.argsort(counts, kind="stable"))
        kept = []
        for tag, (start, stop) in enumerate(pairwise(matrix.indptr.tolist())):
            places = start + np.flatnonzero(matrix.data[start:stop] >= _FAINT * counts[tag])
            if len(places) > _MOST_PARTNERS:
                partners = matrix.indices[places]
                worth = (matrix.data[places] + (partners == tag)) * size - rank[partners]
                places = places[np.argpartition(-worth, _MOST_PARTNERS)[:_MOST_PARTNERS]]
            kept.append(places)
        places, indptr = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
        return csr_array((matrix.data[places], matrix.indices[places], indptr), (size, size))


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


def _many_pairs(tags: int) -> int:
    return max(_MANY_PAIRS, _MOST_PARTNERS * tags)


def _narrow(tag_sets: TagSets) -> Counts:
    return _with_values(tag_sets.sets, tag_sets.sets.data)


def _weighted(tag_sets: TagSets) -> Counts:
    sets = tag_sets.sets
    return _with_values(sets, np.repeat(tag_sets.weights, np.diff(sets.indptr)))


def _product(tag_sets: TagSets) -> Counts:
    return _weighted(tag_sets).T.tocsr() @ _narrow(tag_sets)


def _without_faint(tag_sets: TagSets, additions: Ints, is_dense: bool) -> tuple[Counts, Ints]:
    """Counts the pairs of a few tags at a time, and keeps those that are not faint."""
    size, narrowest = len(additions), np.min_scalar_type(tag_sets.counts.max())
    weighted = _weighted(tag_sets).astype(narrowest)
    by_tag = weighted.astype(np.bool_).T.tocsr()
    least = np.ceil(_FAINT * tag_sets.counts).astype(narrowest)

    def counted(rows: tuple[int, int]) -> tuple[Counts, Ints]:
        of_tags, needed = by_tag[slice(*rows)], least[slice(*rows)]
        if is_dense:
            # The tags of all sets that hold a tag form one row, in which columns repeat. `toarray`
            # adds the repeats up, which gives that tag's counts.
            met = weighted[of_tags.indices]
            starts = met.indptr[of_tags.indptr]
            repeats = csr_array((met.data, met.indices, starts), (len(needed), size))
            table = repeats.toarray()
            kept = np.flatnonzero(table >= needed[:, np.newaxis])
            shared, places = table.ravel()[kept], np.divmod(kept, size)
            partners = np.array(list(map(np.count_nonzero, table)))
        else:
            pairs = of_tags @ weighted
            row, partners = row_of_entries(pairs), np.diff(pairs.indptr)
            kept = np.flatnonzero(pairs.data >= needed[row])
            shared, places = pairs.data[kept], (row[kept], pairs.indices[kept])
        block = csr_array((shared, places), (len(needed), size))
        return _with_values(block, block.data.astype(np.int64)), partners

    blocks = blocks_of_work(additions + size * is_dense, _STEPS_AT_ONCE)
    matrices, partners = zip(*on_threads(counted, blocks), strict=True)
    return vstack(matrices, "csr"), np.concatenate(partners, dtype=np.int64)


def _with_values(pattern: Counts, values: Ints) -> Counts:
    indices, indptr = pattern.indices, pattern.indptr
    if pattern.nnz < 2**31:
        # A product inherits the index type, and scipy widens it again where it must.
        indices, indptr = indices.astype(np.int32), indptr.astype(np.int32)
    return csr_array((values, indices, indptr), shape=pattern.shape)


def _through_shared_prefixes(sets: Counts, weights: Ints, counts: Ints) -> Counts:
    """The same product, in time that is quadratic rather than cubic in a hierarchy's depth.

    With the commonest tags first and the sets in dictionary order, those that begin alike are
    neighbours. A prefix weighs the running total of weights where it ends, less that where it
    starts, so only those two sets need to pair its last tag with the earlier ones.
    """
    order = np.argsort(-counts, kind="stable")
    ranked = sets[:, order]
    ranked.sort_indices()
    tags_of_sets = np.split(ranked.indices, ranked.indptr[1:-1])
    spelling = [tags.astype(">u4").tobytes() for tags in tags_of_sets]
    rows = np.array(sorted(range(len(spelling)), key=spelling.__getitem__))
    ranked, totals = ranked[rows], np.cumsum(weights[rows])

    starts, lengths = ranked.indptr[:-1].astype(np.int64), np.diff(ranked.indptr).astype(np.int64)
    shared = np.minimum(lengths[:-1], lengths[1:])
    earlier = spans(starts[:-1], shared)
    row = row_of_entries(ranked)
    differing = earlier[ranked.indices[earlier] != ranked.indices[spans(starts[1:], shared)]]
    np.minimum.at(shared, row[differing], differing - starts[row[differing]])

    values = np.zeros(ranked.nnz, dtype=np.int64)
    for kept, total in (
        (np.append(shared, 0), totals),
        (np.append(0, shared), weights[rows] - totals),
    ):
        values[spans(starts + kept, lengths - kept)] += np.repeat(total, lengths - kept)
    ends = _with_values(ranked, values)
    ends.eliminate_zeros()

    lower = ends.T.tocsr() @ ranked
    lower.data[lower.indices > row_of_entries(lower)] = 0
    lower.eliminate_zeros()
    together = lower + lower.T
    together.setdiag(counts[order])
    rank = inverse(order)
    return together[rank][:, rank]
