"""Contexts as vectors: the form in which every method sees pairs, from a graph or from text.

A method learns from a sample of bounded size, then labels the other pairs a batch at a time. That
keeps time linear in the number of pairs, and memory nearly constant.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack

from kg2tax.core.arrays import inverse, unit_rows
from kg2tax.core.datatypes import Floats, Ints, Mask, Sparse

# Stands in for a cluster wherever a pair has none.
UNASSIGNED = -1

_BATCH = 10_000


@dataclass(frozen=True)
class Space:
    """Features come in blocks, such as the subject's types or the words between two mentions."""

    size: int  # the number of all pairs
    sample: Ints  # the rows of those that the method learns from
    # Per block, zeros and ones: a row for each pair of the sample, a column for each feature.
    blocks: list[Sparse]
    # The same blocks, with the same columns, for any other pairs.
    encode: Callable[[Ints], list[Sparse]]
    # Per block, the weight of each feature.
    rarity: list[Floats]
    # Per block, its weight against the others.
    weights: Sequence[float]

    def without_blanks(self) -> "Space":
        """The same space, with only pairs that have a feature in its sample."""
        kept = np.flatnonzero(described(self.blocks))
        return replace(self, sample=self.sample[kept], blocks=[rows[kept] for rows in self.blocks])

    def weighted(self, blocks: list[Sparse]) -> list[Sparse]:
        """Blocks with rows of length one, in which rare features count for more."""
        return [
            unit_rows(csr_array((rarity[block.indices], block.indices, block.indptr), block.shape))
            for block, rarity in zip(blocks, self.rarity, strict=True)
        ]

    def vectors(self, blocks: list[Sparse]) -> Sparse:
        """One unit vector per pair, so that no block wins by having the most features."""
        parts = zip(self.weighted(blocks), self.weights, strict=True)
        return stacked([block * weight for block, weight in parts])

    def label_all(self, of_sample: Ints, classify: Callable[[list[Sparse]], Ints]) -> Ints:
        """Extend the sample's labels to every pair that has a feature."""
        labels = np.full(self.size, UNASSIGNED, dtype=np.int64)
        labels[self.sample] = of_sample
        others = np.delete(np.arange(self.size), self.sample)
        for start in range(0, len(others), _BATCH):
            pairs = others[start : start + _BATCH]
            blocks = self.encode(pairs)
            labels[pairs] = np.where(described(blocks), classify(blocks), UNASSIGNED)
        return labels


def draw_sample(size: int, limit: int) -> Ints:
    """The same positions on every run. Callers sort their pairs, so input order has no say."""
    return np.sort(np.random.default_rng(0).choice(size, min(size, limit), replace=False))


def described(blocks: Sequence[Sparse]) -> Mask:
    """Which rows have any feature."""
    return np.asarray(np.any([np.diff(block.indptr) > 0 for block in blocks], axis=0))


def inverse_frequency(features: Sparse, total: int) -> Floats:
    """Per column, log((1 + total) / (1 + the rows that have it)): zero if all have it."""
    return np.asarray(np.log((1 + total) / (1 + features.sum(axis=0))))


def stacked(blocks: Sequence[Sparse]) -> Sparse:
    """The blocks side by side, with rows of length one."""
    return unit_rows(csr_array(hstack(blocks, format="csr")))


def members_of(of_pair: Ints) -> list[Ints]:
    """The rows of each cluster."""
    return [np.flatnonzero(of_pair == cluster) for cluster in range(of_pair.max() + 1)]


def largest_first(labels: Ints) -> Ints:
    """The same clusters, numbered by falling size and without gaps.

    >>> largest_first(np.array([0, 3, UNASSIGNED, 3])).tolist()
    [1, 0, -1, 0]
    """
    rank = inverse(np.argsort(-np.bincount(labels[labels != UNASSIGNED]), kind="stable"))
    return np.append(rank, UNASSIGNED)[labels]
