"""Holds an ontology against the data."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from kg2tax.auditing.evidence import Evidence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import TOP, Counts, Ints, Mask, Outcome, ScoredEdges, Term
from kg2tax.core.regime import BORNE_OUT, NEARLY_ALL, WELL_ATTESTED
from kg2tax.core.segments import incidence, row_of_entries
from kg2tax.ontology.indexed import IndexedAxioms

Kind: TypeAlias = Literal[
    "missing_import",
    "unsupported",
    "inverted",
    "disjoint",
    "unsatisfiable",
    "cycle",
    "related",
    "top_concept",
    "same_label",
    "several_labels",
    "overlapping_labels",
    "unlabelled",
    "dangling",
    "doubted",
    "deprecated",
    "undeclared",
    "missing",
    "same_instances",
    "missing_type",
    "redundant",
    "unused",
]
Severity: TypeAlias = Literal["error", "warning", "info"]
# The two classes of such a finding may be named in either order.
SYMMETRIC: tuple[Kind, ...] = ("disjoint", "same_instances", "same_label")

_LIKELY = 0.5


@dataclass(frozen=True)
class Flag:
    """A finding between numbered classes."""

    kind: Kind
    severity: Severity
    child: int
    parent: int = TOP
    shared: int = 0  # subjects of both classes
    proposed: int = TOP  # a better parent, where a model names one
    label: Term = ""  # the literal that both classes have


def audit_ontology(evidence: Evidence, scored: ScoredEdges, instances: Counts) -> list[Flag]:
    """`scored` must have its outcomes. Flags may name class expressions as well as classes."""
    asserted, counts, tags = (
        evidence.asserted,
        evidence.tag_sets.counts,
        len(evidence.tag_sets.tags),
    )
    edges = evidence.child, evidence.parent, evidence.shared
    untyped = (evidence.share < 1) & evidence.expected & ~evidence.inverted & ~evidence.unsupported

    low, high = scored.child, scored.parent
    new = _additions(scored, asserted)
    attested = counts[low] >= WELL_ATTESTED
    gaps = new & attested & (scored.support >= NEARLY_ALL * counts[low])
    gaps &= scored.support < counts[low]
    # A class that has its place needs more than a likely name to be given another.
    placed = np.diff(asserted.parents.indptr)[low] > 0
    pressing = attested & (~placed | (scored.support >= BORNE_OUT * counts[low]))
    found = low, high, scored.support

    used = np.zeros(asserted.size, dtype=np.bool_)
    used[:tags] = used[asserted.above[:tags].indices] = True
    retired = np.flatnonzero(asserted.deprecated & used).tolist()
    unused = np.flatnonzero(~used & ~asserted.deprecated).tolist()
    return [
        *_flags("unsupported", evidence.unsupported, evidence.conclusive, "error", *edges),
        *_flags("inverted", evidence.inverted, evidence.conclusive, "error", *edges),
        *_in_disjoint_classes(instances, evidence.tag_sets.weights, asserted),
        *(Flag("deprecated", "warning", node) for node in retired),
        *_flags("missing", new, pressing, "warning", *found),
        *_same_instances(evidence.cooccurrence.matrix, counts, asserted),
        *_flags("missing_type", untyped, evidence.share >= NEARLY_ALL, "warning", *edges),
        *_flags("missing_type", gaps, ~gaps, "warning", *found),
        *(Flag("unused", "info", node) for node in unused),
    ]


def proposed_parents(scored: ScoredEdges, asserted: IndexedAxioms) -> Ints:
    """For each class, its likeliest parent if that is likely and new, or else `TOP`."""
    possible = (scored.outcome != Outcome.REJECTED) & ~asserted.deprecated[scored.parent]
    possible &= ~asserted.entails(scored.parent, scored.child)
    likely = (scored.probability >= _LIKELY) | (scored.outcome == Outcome.WRITTEN)
    rows = np.flatnonzero(possible & likely & ~asserted.states(scored.child, scored.parent))
    children, first = np.unique(scored.child[rows], return_index=True)
    proposed = np.full(asserted.size, TOP, dtype=np.int64)
    proposed[children] = scored.parent[rows[first]]
    return proposed


def _additions(scored: ScoredEdges, asserted: IndexedAxioms) -> Mask:
    """The chosen axioms that follow neither from the ontology, nor from it and a narrower one."""
    child, parent = scored.child, scored.parent
    new: Mask = (scored.outcome == Outcome.WRITTEN) & ~asserted.deprecated[child]
    new[new] = ~asserted.entails(child[new], parent[new])
    child, parent, above = child[new], parent[new], asserted.above
    strictly_above = above - above.multiply(above.T)
    implied = incidence(child, parent, above.shape) @ strictly_above
    new[new] = ~has_pairs(implied.sorted_indices(), child, parent)
    return new


def _flags(
    kind: Kind, where: Mask, sure: Mask, severity: Severity, child: Ints, parent: Ints, shared: Ints
) -> list[Flag]:
    """What is not `sure` is one step less severe."""
    lesser: Severity = "warning" if severity == "error" else "info"
    rows = zip(*(column[where].tolist() for column in (sure, child, parent, shared)), strict=True)
    return [Flag(kind, severity if is_sure else lesser, *edge) for is_sure, *edge in rows]


def _in_disjoint_classes(instances: Counts, weights: Ints, asserted: IndexedAxioms) -> list[Flag]:
    involved = np.flatnonzero(np.diff(asserted.disjoint.indptr))
    held = (asserted.widened(instances) @ asserted.lineages[:, involved]).sign()
    axioms = asserted.disjoint[involved]
    weighted = held.copy()
    weighted.data *= weights[row_of_entries(held)]
    both = (held.T.tocsr() @ weighted).tocoo()
    apart = both.row < both.col
    one, other, shared = both.row[apart], both.col[apart], both.data[apart]
    exclusive = np.asarray(axioms[one].multiply(axioms[other]).sum(axis=1)) > 0
    return _flags("disjoint", exclusive, exclusive, "error", involved[one], involved[other], shared)


def _same_instances(cooccurrence: Counts, counts: Ints, asserted: IndexedAxioms) -> list[Flag]:
    """Each coextensive tag once, with the first of its kind. One shared subject is no finding."""
    row, column, shared = row_of_entries(cooccurrence), cooccurrence.indices, cooccurrence.data
    alike = (shared == counts[row]) & (shared == counts[column]) & (counts[row] > 1)
    first = np.arange(len(counts))
    np.minimum.at(first, row[alike], column[alike])
    later = np.flatnonzero(first != np.arange(len(counts)))
    first = first[later]
    down, up = asserted.entails(first, later), asserted.entails(later, first)
    sure = ~down & ~up & (counts[later] >= WELL_ATTESTED)
    ends = np.where(down, first, later), np.where(down, later, first)
    return _flags("same_instances", ~(down & up), sure, "warning", *ends, counts[later])
