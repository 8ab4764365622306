"""What the user's decisions mean for an audit: findings to waive, and axioms to add or remove."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.auditing.against_data import SYMMETRIC
from kg2tax.auditing.findings import Finding
from kg2tax.core.datatypes import Ints, Outcome, ScoredEdges
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.ontology.axioms import Pair
from kg2tax.ontology.indexed import IndexedAxioms, ends, index_axioms
from kg2tax.review.decisions import Place, unmatched_warnings
from kg2tax.taxonomy.constraints import check_accepted, decided_edges, decided_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.reconcile import Constraints
from kg2tax.taxonomy.unmatched import unknown_class_warnings

AGAINST_AN_AXIOM = (
    "unsupported",
    "inverted",
    "cycle",
    "doubted",
    "redundant",
    "missing_type",
    "same_instances",
)


@dataclass(frozen=True)
class Changes:
    """What the decisions change in the ontology."""

    added: tuple[Pair, ...]
    removed: tuple[Pair, ...]


def changes_of(dataset: Dataset) -> Changes:
    """Raises `InputError` for an accepted axiom that the rest of the ontology rules out."""
    decisions, terms = dataset.decisions, dataset.naming.terms
    removed = dataset.ontology.stated.intersection(decided_terms(decisions, accept=False))
    accepted = decided_edges(decisions, terms, accept=True)
    if not accepted:
        return Changes((), tuple(sorted(removed)))
    kept = index_axioms(dataset.ontology.without(removed), terms)
    given = kept.entails(*ends(accepted))
    new = [edge for edge, known in zip(accepted, given, strict=True) if not known]
    check_accepted(Constraints(kept, dataset.instances, accepted=new), accepted)
    added = sorted((terms[child], terms[parent]) for child, parent in new)
    return Changes(tuple(added), tuple(sorted(removed)))


def with_waivers(
    findings: Sequence[Finding], dataset: Dataset, changes: Changes
) -> tuple[list[Finding], list[tuple[Place, str]]]:
    """The findings with `waived` set, and the waivers that match none."""
    waivers = dataset.decisions.waivers
    confirmed = set(decided_terms(dataset.decisions, accept=True)).difference(changes.added)
    if not (waivers or confirmed):
        return list(findings), []
    marked, idle = [], dict(waivers)
    for finding in findings:
        pair = f"<{finding.child}>", finding.parent and f"<{finding.parent}>"
        orders = (pair, pair[::-1]) if finding.kind in SYMMETRIC else (pair,)
        keys = [key for key in ((finding.kind, *order) for order in orders) if key in waivers]
        for key in keys:
            idle.pop(key, None)  # type: ignore[arg-type]
        waived = keys or (finding.kind in AGAINST_AN_AXIOM and pair in confirmed)
        marked.append(replace(finding, waived=True) if waived else finding)
    why = "The audit has no {} finding about that."
    return marked, [(place, why.format(kind)) for (kind, _, _), place in idle.items()]


def decision_warnings(
    dataset: Dataset, asserted: IndexedAxioms, scored: ScoredEdges, idle: list[tuple[Place, str]]
) -> list[str]:
    unmatched = [*idle, *_idle_rejections(dataset, asserted, scored)]
    return [*unmatched_warnings(unmatched), *unknown_class_warnings(dataset)]


def _idle_rejections(
    dataset: Dataset, asserted: IndexedAxioms, scored: ScoredEdges
) -> Iterator[tuple[Place, str]]:
    decisions, terms, names = dataset.decisions, dataset.naming.terms, dataset.naming.names
    numbered = decided_edges(decisions, terms, accept=False)
    known = set(numbered.values())
    for pair, place in decided_terms(decisions, accept=False).items():
        if place not in known and not any(term.startswith(MINTED_CLASS) for term in pair):
            yield place, "One of its classes is in neither data nor ontology."
    child, parent = ends(numbered)
    suggested = _keys(scored, asserted.size)[scored.outcome == Outcome.WRITTEN]
    swapped = asserted.entails(parent, child) | np.isin(parent * asserted.size + child, suggested)
    facts = asserted.states(child, parent), asserted.entails(child, parent), swapped
    accepted = decided_edges(decisions, terms, accept=True)
    # A class that has been moved to a narrower parent is still under its old one.
    moved = {low for low, _ in accepted}
    for ((low, high), place), *found in zip(numbered.items(), *facts, strict=True):
        is_stated, is_entailed, is_swapped = found
        if is_stated or (high, low) in accepted:
            continue
        if is_entailed and low not in moved:
            yield place, f"No triple puts {names[low]} under {names[high]}. Other axioms do."
        elif is_swapped and not is_entailed:
            yield place, f"{names[high]} is under {names[low]}. Are the two swapped?"


def _keys(scored: ScoredEdges, size: int) -> Ints:
    return scored.child * size + scored.parent
