"""Subjects with their features and types, and the ways in which types are hidden."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import best_of_runs, edges_of, incidence, row_of_entries
from kg2tax.core.datatypes import TOP, Counts, Floats, Ints, Mask, Sparse

# The cost of a prediction grows with the types, so only the largest are told apart.
MOST_TYPES = 5000
# A class is habitual if more than this share of the subjects that belong to it also state it.
_HABITUAL = 0.8


@dataclass(frozen=True)
class TypedGraph:
    features: Sparse  # a row for each subject
    stated: Counts  # ones from each subject to its types
    above: Counts  # ones from each class to those strictly above it
    examples: Ints  # the typed subjects to learn from, in random order

    @cached_property
    def is_typed(self) -> Mask:
        return np.diff(self.stated.indptr) > 0

    @cached_property
    def sizes(self) -> Ints:
        """For each class, the subjects that state it."""
        return np.bincount(self.stated.indices, minlength=self.stated.shape[1])

    @cached_property
    def learnt(self) -> Ints:
        """The types that can be predicted."""
        largest = np.argsort(-self.sizes, kind="stable")[:MOST_TYPES]
        return np.sort(largest[self.sizes[largest] > 0])

    @cached_property
    def company(self) -> Floats:
        """For each class, the mean number of types that its subjects have."""
        return np.asarray((np.diff(self.stated.indptr) @ self.stated + 1) / (self.sizes + 1))

    @cached_property
    def is_habitual(self) -> Mask:
        """The classes that are stated even beside a narrower type, as Person beside Musician."""
        types = self.stated[self.examples]
        return np.asarray(types.sum(axis=0) > _HABITUAL * self.closed(types).sum(axis=0))

    @cached_property
    def parent(self) -> Ints:
        """Each class's nearest ancestor, which is the one with the most ancestors, or `TOP`."""
        child, ancestor = edges_of(self.above)
        nearest = best_of_runs(child, np.diff(self.above.indptr)[ancestor])
        parents = np.full(self.above.shape[0], TOP)
        parents[child[nearest]] = ancestor[nearest]
        return parents

    def closed(self, types: Counts) -> Counts:
        """These types, and all the classes above them."""
        return (types + types @ self.above).sign() if self.above.nnz else types

    def with_one_hidden(self, types: Counts, rng: np.random.Generator) -> Counts:
        """One type of each subject is left out or, half the time, replaced by its parent.

        A subject's only type is always replaced, unless it has no parent.
        """
        sizes = np.diff(types.indptr)
        hidden = types.indptr[:-1] + rng.integers(sizes)
        columns = types.indices.astype(np.int64)
        is_vaguer = (sizes == 1) | (rng.random(len(sizes)) < 0.5)
        columns[hidden] = np.where(is_vaguer, self.parent[columns[hidden]], TOP)
        kept = columns != TOP
        return incidence(row_of_entries(types)[kept], columns[kept], types.shape)


def evened(ones: Sparse) -> Sparse:
    """Rows of length 1, so that a subject with many features is no surer than one with few."""
    sizes = np.diff(ones.indptr)
    values = np.repeat(np.maximum(sizes, 1).astype(np.float32) ** -0.5, sizes)
    return csr_array((values, ones.indices, ones.indptr), ones.shape)
