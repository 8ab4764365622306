"""Weighs what the data says against each asserted axiom.

A subject that lacks its class's parent speaks against the axiom only as far as this graph states
parents. Many graphs keep only the most specific type, and others omit some. So each axiom is
measured against the graph's other axioms, and against those with the same parent.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Floats, Ints, Mask, TagSets
from kg2tax.core.regime import BORNE_OUT, NEARLY_ALL, WELL_ATTESTED
from kg2tax.core.segments import incidence, numbered, row_of_entries
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import namespace_of

_CONTRADICTED = 0.25
# The share of its other axioms that a graph must bear out, for an absent parent to be an error.
_HABIT = 0.7
# What a class's own place in the data counts for, in axioms. It settles very small ontologies.
_OWN_VOTES = 3
# The parent of an inverted axiom has at most this share of the child's subjects, and at most the
# second share of the graph's sound axioms look as bad.
_NARROWER, _RARE = 0.75, 0.05
_SEVERAL = 3


@dataclass(frozen=True)
class Evidence:
    """One entry for each asserted axiom from a tag to a nearest tag above it."""

    tag_sets: TagSets
    cooccurrence: Cooccurrence
    asserted: IndexedAxioms
    child: Ints
    parent: Ints

    @cached_property
    def shared(self) -> Ints:
        return self.cooccurrence.supports(self.child, self.parent)

    @cached_property
    def share(self) -> Floats:
        """Of the child's subjects, those that have the parent."""
        return self.shared / self._size

    @cached_property
    def inverted(self) -> Mask:
        """The parent lies inside the child, by more than the graph's omissions explain."""
        inside = self.shared >= NEARLY_ALL * self.tag_sets.counts[self.parent]
        looks_inverted = inside & (self.share <= _NARROWER) & (self._size - self.shared > 2)
        sound = ~looks_inverted & (self.share >= _CONTRADICTED) & (self._size >= WELL_ATTESTED)
        as_bad = np.searchsorted(np.sort(self.share[sound]), self.share, side="right")
        # One such axiom is an accident, and not yet a habit.
        return looks_inverted & self.expected & (as_bad <= max(_RARE * sound.sum(), 1))

    @cached_property
    def unsupported(self) -> Mask:
        """Nearly all subjects have a universal class, so lacking it is always an omission."""
        lacking = (self.share < _CONTRADICTED) & ~self._universal[self.parent]
        return lacking & self.expected & ~self.inverted

    @cached_property
    def expected(self) -> Mask:
        """Whether the graph would state the parent on the child's subjects, were the axiom true."""
        return (self.share >= BORNE_OUT) | (self._habit >= 0.5) | self._stated_on_siblings

    @cached_property
    def conclusive(self) -> Mask:
        """Whether the data rules out that the subjects merely lack a type."""
        borne_out, siblings = self._siblings
        lower, higher = self._containment
        habitual = (self._habit >= _HABIT) | (self._stated_on_siblings & self._elsewhere)
        never_stated = (siblings > 0) & (borne_out == 0) & ~np.isin(self.parent, higher)
        # Subjects with a single type show nothing about which broader ones they would be given.
        has_types = self._lies_in_a_rival(lower, higher) | np.isin(self.child, higher)
        denied = self._elsewhere | ((self.shared == 0) & has_types)
        enough = np.where(self.inverted, self.shared, self._size) >= WELL_ATTESTED
        enough &= self._size - self.shared >= WELL_ATTESTED
        return np.asarray(enough & habitual & (self.inverted | (denied & ~never_stated)))

    @cached_property
    def tested(self) -> tuple[int, int]:
        """How many stated axioms between named classes the data could refute, and of how many."""
        asserted = self.asserted
        stated = asserted.stated & asserted.named[asserted.child] & asserted.named[asserted.parent]
        child, parent = asserted.child[stated], asserted.parent[stated]
        shape = asserted.size, asserted.size
        expected = incidence(self.child[self.expected], self.parent[self.expected], shape)
        # A parent without subjects is tested through the nearest tags above it.
        reached = expected[child].multiply(asserted.lineages[parent])
        return int((reached.sum(axis=1) > 0).sum()), len(child)

    @property
    def _size(self) -> Ints:
        return self.tag_sets.counts[self.child]

    @cached_property
    def _universal(self) -> Mask:
        return self.tag_sets.counts >= NEARLY_ALL * self.tag_sets.subject_count

    @cached_property
    def _containment(self) -> tuple[Ints, Ints]:
        """The tags that lie nearly inside a larger one, and that one."""
        counts, pairs = self.tag_sets.counts, self.cooccurrence.matrix
        low, high = row_of_entries(pairs), pairs.indices.astype(np.int64)
        inside = (pairs.data >= NEARLY_ALL * counts[low]) & (counts[high] > counts[low])
        inside &= counts[low] > 1
        return low[inside], high[inside]

    @cached_property
    def _unasserted(self) -> tuple[Ints, Ints]:
        low, high = self._containment
        new = ~self.asserted.entails(low, high) & ~self._universal[high]
        return low[new], high[new]

    @cached_property
    def _elsewhere(self) -> Mask:
        """Whether the data puts the child inside a class that the ontology does not."""
        return self._lies_in_a_rival(*self._unasserted)

    def _lies_in_a_rival(self, low: Ints, high: Ints) -> Mask:
        """Whether one of these containments shows which broader types the child's subjects get.

        A class without a parent may only mark a part of the graph, as skos:Concept does. It shows
        nothing if its vocabulary is that of neither end of the axiom. Nor does one that holds
        several classes and is the parent of none, unless the axiom's parent holds a class too.
        """
        asserted, tags, holders = self.asserted, len(self.tag_sets.tags), self._containment[1]
        vocabulary = numbered(list(map(namespace_of, asserted.terms[:tags])))[1]

        def in_own_vocabulary(rows: Mask) -> Mask:
            inside = incidence(low[rows], vocabulary[high[rows]], (tags, tags))
            of_child = has_pairs(inside, self.child, vocabulary[self.child])
            return of_child | has_pairs(inside, self.child, vocabulary[self.parent])

        holds_several = np.bincount(holders, minlength=tags)[high] >= _SEVERAL
        may_mark = holds_several & ~np.isin(high, asserted.parent)
        return (
            np.isin(self.child, low[np.isin(high, asserted.child)])
            | in_own_vocabulary(~may_mark)
            | (in_own_vocabulary(may_mark) & np.isin(self.parent, holders))
        )

    @cached_property
    def _habit(self) -> Floats:
        """The share of the other axioms that the graph bears out. A universal parent is no test."""
        votes = ~self._universal[self.parent]
        borne_out = votes & (self.share >= BORNE_OUT)
        own = self._elsewhere | np.isin(self.child, self._containment[1])
        others = votes.sum() - votes
        weight = np.where(own, _OWN_VOTES, 1)
        return np.asarray((borne_out.sum() - borne_out + weight * own) / (others + weight))

    @cached_property
    def _stated_on_siblings(self) -> Mask:
        """A graph that omits most parents may still state those of one namespace or subtree."""
        borne_out, siblings = self._siblings
        return (siblings >= WELL_ATTESTED) & (borne_out >= NEARLY_ALL * siblings)

    @cached_property
    def _siblings(self) -> tuple[Ints, Ints]:
        """How many other axioms with the same parent are borne out, and how many there are."""
        size, borne_out = len(self.tag_sets.tags), self.share >= BORNE_OUT
        count = np.bincount(self.parent[borne_out], minlength=size)[self.parent] - borne_out
        return count, np.bincount(self.parent, minlength=size)[self.parent] - 1
