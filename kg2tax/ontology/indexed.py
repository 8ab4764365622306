"""Class axioms by number, and what follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import eye_array

from kg2tax.core.arrays import ends, incidence, matrix_of, widened
from kg2tax.core.dag import ancestors, closure, has_pairs
from kg2tax.core.datatypes import Counts, Ints, Mask, Term
from kg2tax.ontology.axioms import ClassAxioms

# The most levels that a hierarchy may have. Placing a class weighs all the ancestors of each
# candidate parent, so the work for a chain grows faster than its length.
MAX_DEPTH = 2048


@dataclass(frozen=True)
class IndexedAxioms:
    """Axioms over classes numbered as tags first, then as classes without instances."""

    size: int
    child: Ints
    parent: Ints
    stated: Mask  # per edge: a triple of the hierarchy, not a consequence of another axiom
    disjoint: Counts  # a column for each axiom, with ones at the classes that exclude one another
    related: Counts  # ones, both ways, between classes of which neither may be above the other
    deprecated: Mask
    terms: Sequence[Term] = field(default=(), repr=False)

    @cached_property
    def named(self) -> Mask:
        """Which classes have an IRI. The others are class expressions."""
        return np.array([term.startswith("<") for term in self.terms], dtype=np.bool_)

    @property
    def constrains(self) -> bool:
        """Whether any edge could conflict with these axioms."""
        return bool(len(self.child) or self.disjoint.nnz or self.related.nnz)

    @cached_property
    def above(self) -> Counts:
        return ancestors(self.size, self.child, self.parent, max_depth=MAX_DEPTH)

    @cached_property
    def lineages(self) -> Counts:
        """Each class with its ancestors."""
        return self.above + eye_array(self.size, dtype=np.int64, format="csr")

    @cached_property
    def parents(self) -> Counts:
        return incidence(self.child, self.parent, (self.size, self.size))

    @cached_property
    def stated_parents(self) -> Counts:
        return incidence(self.child[self.stated], self.parent[self.stated], (self.size, self.size))

    @cached_property
    def strictly_above(self) -> Counts:
        """Each class's ancestors, without those that are equivalent to it."""
        return (self.above > self.above.T).astype(np.int64)

    def states(self, child: Ints, parent: Ints) -> Mask:
        return has_pairs(self.stated_parents, child, parent)

    def entails(self, child: Ints, parent: Ints) -> Mask:
        return has_pairs(self.above, child, parent)

    def plus(self, child: Ints, parent: Ints) -> "IndexedAxioms":
        stated = np.append(self.stated, np.zeros(len(child), dtype=np.bool_))
        child, parent = np.append(self.child, child), np.append(self.parent, parent)
        return replace(self, child=child, parent=parent, stated=stated)

    def widened(self, sets: Counts) -> Counts:
        """Tag sets with a column for every class."""
        return widened(sets, self.size)

    def closure(self, sets: Counts) -> Counts:
        """Tag sets with all the classes that they entail."""
        return closure(self.widened(sets), self.child, self.parent, self.above)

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
        above = self.above  # first, since it refuses a hierarchy that is too deep
        onwards = self.child >= tags
        passed = closure(self.parents[:tags], self.child[onwards], self.parent[onwards])
        reached = passed[:, :tags].tocoo()
        child, parent = reached.row.astype(np.int64), reached.col.astype(np.int64)
        strict = (child != parent) & ~has_pairs(above, parent, child)
        return child[strict], parent[strict]


def index_axioms(axioms: ClassAxioms, first: Sequence[Term]) -> IndexedAxioms:
    """Numbers the classes in `first`, and then the others that the axioms hold."""
    edges = [*axioms.stated, *axioms.implied - axioms.stated]
    mentioned = set(chain.from_iterable((*edges, *axioms.disjoint, *axioms.related)))
    others = mentioned | axioms.classes
    terms = [*first, *sorted(others.difference(first) if others else ())]
    size = len(terms)
    number = dict(zip(terms, range(size), strict=True)) if mentioned or axioms.deprecated else {}
    exclusions = [(term, axiom) for axiom, group in enumerate(axioms.disjoint) for term in group]
    related = matrix_of(axioms.related, terms, terms)
    deprecated = np.zeros(size, dtype=np.bool_)
    deprecated[[number[term] for term in axioms.deprecated if term in number]] = True
    child, parent = ends([(number[child], number[parent]) for child, parent in edges])
    order = np.lexsort((parent, child))
    return IndexedAxioms(
        size,
        child[order],
        parent[order],
        order < len(axioms.stated),
        matrix_of(exclusions, terms, range(len(axioms.disjoint))),
        related.maximum(related.T).tocsr(),
        deprecated,
        terms,
    )


def nothing_asserted(size: int) -> IndexedAxioms:
    return index_axioms(ClassAxioms(), [""] * size)
