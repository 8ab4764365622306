"""Contexts as vectors: the form in which every method sees pairs, from a graph or from text.

A method learns from a sample of bounded size, then labels the other pairs a batch at a time. That
keeps time linear in the number of pairs, and memory nearly constant.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack

from kg2tax.core.datatypes import Floats, Ints, Mask
from kg2tax.core.segments import unit_rows

Matrix: TypeAlias = "csr_array[np.float64]"
Encode: TypeAlias = Callable[[Ints], list[Matrix]]

# Stands in for a cluster wherever a pair has none.
UNASSIGNED = -1

_BATCH = 10_000


@dataclass(frozen=True)
class Space:
    """Features come in blocks, such as the subject's types or the words between two mentions."""

    size: int
    sample: Ints
    # Per block, zeros and ones: a row for each pair of the sample, a column for each feature.
    blocks: list[Matrix]
    # The same blocks, with the same columns, for any other pairs.
    encode: Encode
    # Per block, the weight of each feature.
    rarity: list[Floats]
    # Per block, its weight against the others.
    weights: Sequence[float]

    def without_blanks(self) -> "Space":
        """The same space, with only pairs that have a feature in its sample."""
        kept = np.flatnonzero(described(self.blocks))
        return replace(self, sample=self.sample[kept], blocks=[rows[kept] for rows in self.blocks])

    def weighted(self, blocks: list[Matrix]) -> list[Matrix]:
        """Blocks with rows of length one, in which rare features count for more."""
        return [
            unit_rows(csr_array((rarity[block.indices], block.indices, block.indptr), block.shape))
            for block, rarity in zip(blocks, self.rarity, strict=True)
        ]

    def vectors(self, blocks: list[Matrix]) -> Matrix:
        """One unit vector per pair, so that no block wins by having the most features."""
        parts = zip(self.weighted(blocks), self.weights, strict=True)
        return joined([block * weight for block, weight in parts])

    def label_all(self, of_sample: Ints, classify: Callable[[list[Matrix]], Ints]) -> Ints:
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


def described(blocks: Sequence[Matrix]) -> Mask:
    """Which rows have any feature."""
    return np.asarray(np.any([np.diff(block.indptr) > 0 for block in blocks], axis=0))


def inverse_frequency(features: Matrix, total: int) -> Floats:
    """Per column of zeros and ones: zero if all `total` rows have it, and more if fewer do."""
    return np.asarray(np.log((1 + total) / (1 + features.sum(axis=0))))


def joined(blocks: Sequence[Matrix]) -> Matrix:
    return unit_rows(csr_array(hstack(blocks, format="csr")))
