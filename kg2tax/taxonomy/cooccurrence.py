"""Counts the subjects that each pair of tags shares."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from kg2tax.errors import LimitError
from kg2tax.model import Counts, Ints, TagSets
from kg2tax.segments import row_of_entries, spans

# Ordered pairs of tags that share a subject. Each takes 12 bytes.
MAX_PAIRS = 250_000_000
_SAMPLED_TAGS = 128
_MANY_PAIRS, _MOST_PARTNERS, _FAINT = 8_000_000, 100, 0.1
# Sorting the sets pays once a plain product would add to the average pair this many times.
_REPEATS_WORTH_SHARING = 200


def cooccurrence(tag_sets: TagSets) -> Counts:
    """A symmetric matrix of shared subjects, with each tag's own count on the diagonal.

    Indices within a row are in no particular order. Raises `LimitError`, before the matrix is
    allocated, if it would hold more than `MAX_PAIRS` entries.
    """
    sets = _with_values(tag_sets.sets, tag_sets.sets.data)
    lengths = np.diff(sets.indptr).astype(np.int64)
    additions = np.asarray(sets.T @ lengths)
    most_partners = np.minimum(additions, sets.shape[1])
    if most_partners.sum() > MAX_PAIRS:
        _require_fit(sets, most_partners)
    if additions.sum() > _REPEATS_WORTH_SHARING * max(most_partners.sum(), sets.nnz):
        return _through_shared_prefixes(sets, tag_sets.weights, tag_sets.counts)
    return _with_values(sets, np.repeat(tag_sets.weights, lengths)).T.tocsr() @ sets


def main_overlaps(cooccurrence: Counts, counts: Ints) -> Counts:
    """A very large matrix keeps only the tags that hold most of each tag, the smallest first."""
    if cooccurrence.nnz <= max(_MANY_PAIRS, _MOST_PARTNERS * len(counts)):
        return cooccurrence
    size, rank = len(counts), np.argsort(np.argsort(counts, kind="stable"))
    kept = []
    for tag, (start, stop) in enumerate(pairwise(cooccurrence.indptr.tolist())):
        places = start + np.flatnonzero(cooccurrence.data[start:stop] >= _FAINT * counts[tag])
        if len(places) > _MOST_PARTNERS:
            partners = cooccurrence.indices[places]
            worth = (cooccurrence.data[places] + (partners == tag)) * size - rank[partners]
            places = places[np.argpartition(-worth, _MOST_PARTNERS)[:_MOST_PARTNERS]]
        kept.append(places)
    places, indptr = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return csr_array(
        (cooccurrence.data[places], cooccurrence.indices[places], indptr), (size, size)
    )


def _with_values(pattern: Counts, values: Ints) -> Counts:
    indices, indptr = pattern.indices, pattern.indptr
    if pattern.nnz < 2**31:
        # A product inherits the index type, and scipy widens it again where it must.
        indices, indptr = indices.astype(np.int32), indptr.astype(np.int32)
    return csr_array((values, indices, indptr), shape=pattern.shape)


def _require_fit(sets: Counts, most_partners: Ints) -> None:
    """The bound is loose where sets overlap, so measure how loose on evenly spread tags."""
    bounds = np.cumsum(most_partners)
    marks = (np.arange(_SAMPLED_TAGS) + 0.5) * bounds[-1] / _SAMPLED_TAGS
    sample = np.searchsorted(bounds, marks)
    partners = np.diff((sets[:, sample].T.tocsr() @ sets).indptr)
    pairs = int(bounds[-1] * np.mean(partners / most_partners[sample]))
    if pairs > MAX_PAIRS:
        raise LimitError(
            f"About {pairs:,} pairs of the {sets.shape[1]:,} tags share a subject, and the limit "
            f"is {MAX_PAIRS:,}.",
            "Leave out rare tags with a higher `min_support`.",
            limit=MAX_PAIRS,
        )


def _through_shared_prefixes(sets: Counts, weights: Ints, counts: Ints) -> Counts:
    """The same product, in time that is quadratic rather than cubic in a hierarchy's depth.

    With the commonest tags first and the sets in dictionary order, those that begin alike are
    neighbours. A prefix weighs the running total of weights where it ends, less that where it
    starts, so only those two sets need to pair its last tag with the earlier ones.
    """
    order = np.argsort(-counts, kind="stable")
    ranked = sets[:, order]
    ranked.sort_indices()
    spelling = [
        row.astype(">u4").tobytes() for row in np.split(ranked.indices, ranked.indptr[1:-1])
    ]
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
    rank = np.argsort(order)
    return together[rank][:, rank]
