"""Weighs what the data says against each asserted axiom.

A subject that lacks its class's parent speaks against the axiom only as far as this graph states
parents. Many graphs keep only the most specific type, and others omit some. So each axiom is
measured against the graph's other axioms, and against its siblings: those with the same parent.

An axiom is *borne out* if at least half of the child's subjects have the parent. A tag is
*universal* if nine tenths of all subjects have it. It *holds* another tag if it is the larger of
the two, and nine tenths of the other's subjects have it.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kg2tax.core.arrays import edges_of, incidence, numbered
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Edges, Floats, Ints, Mask
from kg2tax.core.regime import BORNE_OUT, NEARLY_ALL, WELL_ATTESTED
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import namespace_of

# An axiom is unsupported if a smaller share of the child's subjects have the parent.
_CONTRADICTED = 0.25
# The share of its other axioms that a graph must bear out, for an absent parent to be a finding,
# and for it to be an error.
_USUALLY_STATED, _HABITUALLY_STATED = 0.5, 0.7
# What a class's own place in the data counts for, in axioms. It settles very small ontologies.
_OWN_VOTES = 3
# The parent of an inverted axiom has at most this share of the child's subjects, and at most the
# second share of the graph's sound axioms look as bad.
_NARROWER, _RARE = 0.75, 0.05
_SEVERAL = 3


@dataclass(frozen=True)
class AxiomSupport:
    """One entry for each asserted axiom from a tag to a nearest tag above it."""

    child: Ints
    parent: Ints
    share: Floats  # of the child's subjects, those that have the parent
    expected: Mask  # the graph would state the parent on those subjects, were the axiom true
    inverted: Mask  # the parent lies inside the child, by more than the graph's omissions explain
    unsupported: Mask  # few subjects have the parent, though it is expected
    conclusive: Mask  # the data rules out that the subjects merely lack a type


def weigh_axioms(cooccurrence: Cooccurrence, asserted: IndexedAxioms) -> AxiomSupport:
    counts = cooccurrence.tag_sets.counts
    child, parent = edges = asserted.edges_between(len(counts))
    size, shared = counts[child], cooccurrence.supports(child, parent)
    share = shared / size
    borne_out = share >= BORNE_OUT
    universal = counts >= NEARLY_ALL * cooccurrence.tag_sets.subject_count

    # Where does the data put the child? `elsewhere` is inside a class that the ontology does not.
    held, holder = _containments(cooccurrence)
    shows_types = partial(_shows_types, asserted, len(counts), edges, held, holder)
    unasserted = ~asserted.entails(held, holder) & ~universal[holder]
    elsewhere = shows_types(unasserted)
    is_holder = np.isin(child, holder)

    # Would the graph state the parent? One that omits most may still state those of one subtree.
    habit = _habit(borne_out, ~universal[parent], elsewhere | is_holder)
    siblings = np.bincount(parent)[parent] - 1
    siblings_borne_out = np.bincount(parent, borne_out)[parent] - borne_out
    stated_on_siblings = (siblings >= WELL_ATTESTED) & (siblings_borne_out >= NEARLY_ALL * siblings)
    expected = borne_out | (habit >= _USUALLY_STATED) | stated_on_siblings

    inverted = expected & _inverted(size, counts[parent], shared)
    # Nearly all subjects have a universal class, so lacking it is always an omission.
    unsupported = expected & ~inverted & (share < _CONTRADICTED) & ~universal[parent]

    habitual = (habit >= _HABITUALLY_STATED) | (stated_on_siblings & elsewhere)
    never_stated = (siblings > 0) & (siblings_borne_out == 0) & ~np.isin(parent, holder)
    # Subjects with a single type show nothing about which broader ones they would be given.
    denied = elsewhere | ((shared == 0) & (is_holder | shows_types(np.ones_like(unasserted))))
    enough = np.minimum(np.where(inverted, shared, size), size - shared) >= WELL_ATTESTED
    conclusive = enough & habitual & (inverted | (denied & ~never_stated))
    return AxiomSupport(child, parent, share, expected, inverted, unsupported, conclusive)


def count_tested(support: AxiomSupport, asserted: IndexedAxioms) -> tuple[int, int]:
    """How many stated axioms between named classes the data could refute, and of how many."""
    stated = asserted.stated & asserted.named[asserted.child] & asserted.named[asserted.parent]
    child, parent = asserted.child[stated], asserted.parent[stated]
    rows, shape = support.expected, (asserted.size, asserted.size)
    expected = incidence(support.child[rows], support.parent[rows], shape)
    # A parent without subjects is tested through the nearest tags above it.
    reached = expected[child].multiply(asserted.lineages[parent])
    return int((reached.sum(axis=1) > 0).sum()), len(child)


def _containments(cooccurrence: Cooccurrence) -> Edges:
    """Each tag that has several subjects, paired with each tag that holds it."""
    counts, pairs = cooccurrence.tag_sets.counts, cooccurrence.matrix
    low, high = edges_of(pairs)
    inside = (pairs.data >= NEARLY_ALL * counts[low]) & (counts[high] > counts[low])
    inside &= counts[low] > 1
    return low[inside], high[inside]


def _habit(borne_out: Mask, votes: Mask, is_placed: Mask) -> Floats:
    """For each axiom, the share of the others that the graph bears out.

    Only those with `votes` count. The child votes too: `_OWN_VOTES` times for stated parents if the
    data has it inside or around another class (`is_placed`), and otherwise once against.
    """
    in_favour = borne_out & votes
    others_in_favour, others = in_favour.sum() - in_favour, votes.sum() - votes
    own = np.where(is_placed, _OWN_VOTES, 1)
    return np.asarray((others_in_favour + own * is_placed) / (others + own))


def _inverted(size: Ints, parent_size: Ints, shared: Ints) -> Mask:
    """The child has nearly all of the parent's subjects and many more, as few other axioms do."""
    share = shared / size
    inside = shared >= NEARLY_ALL * parent_size
    looks_inverted = inside & (share <= _NARROWER) & (size - shared >= _SEVERAL)
    sound = ~looks_inverted & (share >= _CONTRADICTED) & (size >= WELL_ATTESTED)
    as_bad = np.searchsorted(np.sort(share[sound]), share, side="right")
    # One sound axiom that looks as bad is an accident, and not yet a habit of omitting types.
    return np.asarray(looks_inverted & (as_bad <= max(_RARE * sound.sum(), 1)))


def _shows_types(
    asserted: IndexedAxioms, tags: int, edges: Edges, held: Ints, holder: Ints, rows: Mask
) -> Mask:
    """For each axiom, whether a holder in these `rows` shows which broader types the child gets.

    A holder that has a parent in the ontology always shows that. One without may only mark a part
    of the graph, as skos:Concept does. So it shows nothing if its namespace is that of neither end
    of the axiom. Nor does it if it holds several classes and is the parent of none, unless the
    axiom's parent holds a class too.
    """
    child, parent = edges
    namespace = numbered(map(namespace_of, asserted.terms[:tags]))[1]

    def in_own_namespace(among: Mask) -> Mask:
        inside = incidence(held[among], namespace[holder[among]], (tags, tags))
        of_child = has_pairs(inside, child, namespace[child])
        return of_child | has_pairs(inside, child, namespace[parent])

    may_mark = (np.bincount(holder)[holder] >= _SEVERAL) & ~np.isin(holder, asserted.parent)
    return (
        np.isin(child, held[rows & np.isin(holder, asserted.child)])
        | in_own_namespace(rows & ~may_mark)
        | (in_own_namespace(rows & may_mark) & np.isin(parent, holder))
    )
