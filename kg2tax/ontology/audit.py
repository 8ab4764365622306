"""Holds an ontology against the data."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from kg2tax.model import TOP, Basis, Counts, Ints, Mask, TagSets, Taxonomy
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.ontology.reconcile import BORNE_OUT, supports
from kg2tax.segments import row_of_entries

Kind: TypeAlias = Literal[
    "unsupported", "inverted", "disjoint", "missing", "same_instances", "missing_type", "unused"
]
Severity: TypeAlias = Literal["error", "warning", "info"]

# Fewer subjects than this can make a warning, but not an error.
WELL_ATTESTED = 5
CONTRADICTED = 0.25
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Flag:
    kind: Kind
    severity: Severity
    child: int
    parent: int = TOP
    shared: int = 0  # subjects of both classes


def audit_ontology(
    tag_sets: TagSets,
    together: Counts,
    induced: Taxonomy,
    asserted: IndexedAxioms,
    instances: Counts,
) -> list[Flag]:
    """`induced` must come from the data alone. Unused classes include unnamed ones."""
    counts = tag_sets.counts
    child, parent = asserted.edges_between(induced.size)
    shared = supports(together, child, parent)
    share, inverse_share = shared / counts[child], shared / counts[parent]
    expected = _parent_is_expected(tag_sets, induced, asserted, child, parent, share >= BORNE_OUT)
    inverted = (inverse_share >= NEARLY_ALL) & (share < NEARLY_ALL) & expected
    unsupported = (share < CONTRADICTED) & expected & ~inverted
    untyped = (share < 1) & expected & ~inverted & ~unsupported
    edges = child, parent, shared

    low, high = induced.child, induced.parent
    new = ~asserted.entails(low, high) & ~asserted.entails(high, low)
    induced_share = induced.support / counts[low]
    likely = (induced_share >= NEARLY_ALL) & (induced.support >= WELL_ATTESTED)
    found = low, high, induced.support
    return [
        *_flags("unsupported", unsupported, counts[child] >= WELL_ATTESTED, "error", *edges),
        *_flags("inverted", inverted, shared >= WELL_ATTESTED, "error", *edges),
        *_in_disjoint_classes(instances, tag_sets.weights, asserted),
        *_flags("missing", new, likely & (induced.basis == Basis.COUNTS), "warning", *found),
        *_same_instances(together, counts, asserted),
        *_flags("missing_type", untyped, share >= NEARLY_ALL, "warning", *edges),
        *_flags("missing_type", new & likely & (induced_share < 1), ~likely, "warning", *found),
        *(Flag("unused", "info", int(node)) for node in _unused(asserted, induced.size)),
    ]


def _flags(
    kind: Kind, where: Mask, sure: Mask, severity: Severity, child: Ints, parent: Ints, shared: Ints
) -> list[Flag]:
    """What is not `sure` is one step less severe."""
    lesser: Severity = "warning" if severity == "error" else "info"
    rows = zip(*(column[where].tolist() for column in (sure, child, parent, shared)), strict=True)
    return [Flag(kind, severity if is_sure else lesser, *edge) for is_sure, *edge in rows]


def _parent_is_expected(
    tag_sets: TagSets,
    induced: Taxonomy,
    asserted: IndexedAxioms,
    child: Ints,
    parent: Ints,
    borne_out: Mask,
) -> Mask:
    """Whether the store would state each parent on the child's subjects, were the axiom true.

    Many stores keep only the most specific type, and there a missing parent means nothing. So an
    absence counts only if the store bears out most other axioms, or most others with this parent.
    A type that nearly every subject has says nothing about that habit. The child's own habit of
    carrying some other broader type has one vote, which settles very small ontologies.
    """
    counts = tag_sets.counts
    universal = counts >= NEARLY_ALL * tag_sets.subject_count
    voting = ~universal[parent]
    elsewhere = ~asserted.entails(induced.child, induced.parent) & ~universal[induced.parent]
    own_vote = np.isin(child, induced.child[elsewhere]) | np.isin(child, induced.parent[elsewhere])
    others_for = (borne_out & voting).sum() - (borne_out & voting)
    in_general = (others_for + own_vote) / (voting.sum() - voting + 1) >= 0.5
    siblings = np.bincount(parent, minlength=len(counts))[parent] - 1
    siblings_for = np.bincount(parent[borne_out], minlength=len(counts))[parent] - borne_out
    return np.asarray(borne_out | in_general | (2 * siblings_for > siblings))


def _in_disjoint_classes(instances: Counts, weights: Ints, asserted: IndexedAxioms) -> list[Flag]:
    involved = np.flatnonzero(np.diff(asserted.disjoint.indptr))
    held = (asserted.widened(instances) @ asserted.lineages[:, involved]).sign()
    axioms = asserted.disjoint[involved]
    weighted = held.copy()
    weighted.data *= weights[row_of_entries(held)]
    both = (held.T.tocsr() @ weighted).tocoo()
    shared_axioms: Ints = np.asarray(axioms[both.row].multiply(axioms[both.col]).sum(axis=1))
    exclusive = (both.row < both.col) & (shared_axioms > 0)
    first, second = involved[both.row], involved[both.col]
    return _flags("disjoint", exclusive, exclusive, "error", first, second, both.data)


def _same_instances(together: Counts, counts: Ints, asserted: IndexedAxioms) -> list[Flag]:
    """Each twin once, with the first of its kind. One shared subject is no finding."""
    row, column = row_of_entries(together), together.indices
    twins = (together.data == counts[row]) & (together.data == counts[column]) & (counts[row] > 1)
    first = np.arange(len(counts))
    np.minimum.at(first, row[twins], column[twins])
    later = np.flatnonzero(first != np.arange(len(counts)))
    first = first[later]
    down, up = asserted.entails(first, later), asserted.entails(later, first)
    sure = ~down & ~up & (counts[later] >= WELL_ATTESTED)
    ends = np.where(down, first, later), np.where(down, later, first)
    return _flags("same_instances", ~(down & up), sure, "warning", *ends, counts[later])


def _unused(asserted: IndexedAxioms, tags: int) -> Ints:
    used = np.zeros(asserted.size, dtype=np.bool_)
    used[asserted.lineages[:tags].indices] = True
    return np.flatnonzero(~used)
