"""An existing ontology, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import Counts, Ints, Mask
from kg2tax.tag_sets import incidence


@dataclass(frozen=True)
class IndexedAxioms:
    """Axioms over classes numbered as tags first, then as classes without instances."""

    size: int
    child: Ints
    parent: Ints
    stated: Mask  # per edge: an rdfs:subClassOf triple, not a consequence of another axiom
    disjoint: Counts  # a column for each axiom, with ones at the classes that exclude one another

    @cached_property
    def above(self) -> Counts:
        return ancestors(self.size, self.child, self.parent)

    @cached_property
    def lineages(self) -> Counts:
        """Each class with its ancestors."""
        return self.above + eye_array(self.size, dtype=np.int64, format="csr")

    @cached_property
    def parents(self) -> Counts:
        return incidence(self.child, self.parent, (self.size, self.size))

    def states(self, child: Ints, parent: Ints) -> Mask:
        shape = self.size, self.size
        direct = incidence(self.child[self.stated], self.parent[self.stated], shape)
        return has_pairs(direct, child, parent)

    def entails(self, child: Ints, parent: Ints) -> Mask:
        return has_pairs(self.above, child, parent)

    def plus(self, child: Ints, parent: Ints) -> "IndexedAxioms":
        stated = np.append(self.stated, np.zeros(len(child), dtype=np.bool_))
        ends = np.append(self.child, child), np.append(self.parent, parent)
        return IndexedAxioms(self.size, *ends, stated, self.disjoint)

    def widened(self, sets: Counts) -> Counts:
        """Tag sets with a column for every class."""
        return csr_array((sets.data, sets.indices, sets.indptr), shape=(sets.shape[0], self.size))

    def classes_above(self, start: Ints, tags: int) -> Ints:
        """The ancestors of `start` that are not tags, with one for each set of equivalents."""
        found = np.unique(self.above[start].indices).astype(np.int64)
        found = found[found >= tags]
        higher = self.above[found].tocoo()
        low, high = found[higher.row], higher.col.astype(np.int64)
        return np.setdiff1d(found, low[(high < low) & self.entails(high, low)])

    def edges_between(self, tags: int) -> tuple[Ints, Ints]:
        """Each tag with the nearest tags above it, passing through classes that are not tags.

        Equivalent tags get no edge.
        """
        onwards = self.child >= tags
        passing = incidence(self.child[onwards], self.parent[onwards], (self.size, self.size))
        reached = spread(self.parents[:tags], passing)[:, :tags].tocoo()
        child, parent = reached.row.astype(np.int64), reached.col.astype(np.int64)
        strict = (child != parent) & ~self.entails(parent, child)
        return child[strict], parent[strict]


def nothing_asserted(size: int) -> IndexedAxioms:
    none = np.empty(0, dtype=np.int64)
    return IndexedAxioms(size, none, none, none.astype(np.bool_), incidence(none, none, (size, 0)))


def spread(start: Counts, parents: Counts) -> Counts:
    """Rows of ones, each completed with all that it reaches through `parents`.

    Only what is new is followed, so sets that already hold their ancestors cost a single step.
    """
    reached = newest = start
    while newest.nnz and parents.nnz:
        step = (newest @ parents).sign()
        newest = step - step.multiply(reached)
        newest.eliminate_zeros()
        reached = reached + newest if newest.nnz else reached
    return reached


def new_type_facts(
    instances: Counts,
    weights: Ints,
    asserted: IndexedAxioms,
    child: Ints,
    parent: Ints,
    named: Mask,
) -> int:
    """How many types these edges give the subjects, beyond those they have or the ontology gives.

    Only the `named` classes count.
    """
    before = spread(asserted.widened(instances), asserted.parents)
    after = spread(before, asserted.plus(child, parent).parents)
    counted = named.astype(np.int64)
    return int((np.asarray(after @ counted) - np.asarray(before @ counted)) @ weights)
