"""What the user's decisions mean for an audit: findings to waive, and axioms to add or remove."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kg2tax.auditing.checks import CHECKS
from kg2tax.auditing.findings import Finding
from kg2tax.auditing.mending import Changes
from kg2tax.core.arrays import ends, incidence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Outcome, ScoredEdges
from kg2tax.ontology.indexed import IndexedAxioms, index_axioms
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.review.decisions import FindingKey, Place
from kg2tax.taxonomy.constraints import check_accepted, decided_edges, decided_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.reconcile import Constraints


def changes_of(dataset: Dataset) -> Changes:
    """Raises `InputError` for an accepted axiom that the rest of the ontology rules out."""
    decisions, terms = dataset.decisions, dataset.naming.terms
    removed = dataset.ontology.stated.intersection(decided_terms(decisions, accept=False))
    accepted = decided_edges(decisions, terms, accept=True)
    if not accepted:
        return Changes(frozenset(), removed)
    kept = index_axioms(dataset.ontology.without(removed), terms)
    given = kept.entails(*ends(accepted))
    new = [edge for edge, known in zip(accepted, given, strict=True) if not known]
    check_accepted(Constraints(kept, dataset.instances, accepted=new), accepted)
    return Changes(frozenset((terms[child], terms[parent]) for child, parent in new), removed)


def with_waivers(
    findings: Sequence[Finding], dataset: Dataset, changes: Changes
) -> tuple[list[Finding], list[tuple[Place, str]]]:
    """The findings with `waived` set, and the waivers that match none."""
    waivers = dataset.decisions.waivers
    confirmed = set(decided_terms(dataset.decisions, accept=True)).difference(changes.added)
    marked, idle = [], dict(waivers)
    for finding in findings:
        check, pair = CHECKS[finding.kind], (f"<{finding.child}>", f"<{finding.parent}>")
        keys: list[FindingKey] = [(finding.kind, pair[0], finding.parent and pair[1])]
        if check.symmetric:
            keys.append((finding.kind, pair[1], pair[0]))
        for key in keys:
            idle.pop(key, None)
        waived = any(key in waivers for key in keys) or (check.confirmable and pair in confirmed)
        marked.append(replace(finding, waived=True) if waived else finding)
    why = "The audit has no {} finding about that."
    return marked, [(place, why.format(kind)) for (kind, _, _), place in idle.items()]


def idle_rejections(
    dataset: Dataset, asserted: IndexedAxioms, scored: ScoredEdges
) -> Iterator[tuple[Place, str]]:
    """The rejections that remove no axiom and seem to be mistakes, each with what is wrong."""
    decisions, terms, names = dataset.decisions, dataset.naming.terms, dataset.naming.names
    numbered = decided_edges(decisions, terms, accept=False)
    known = set(numbered.values())
    for pair, place in decided_terms(decisions, accept=False).items():
        if place not in known and not any(term.startswith(MINTED_CLASS) for term in pair):
            yield place, "One of its classes is in neither data nor ontology."
    child, parent = ends(numbered)
    written = scored[scored.outcome == Outcome.WRITTEN]
    suggested = incidence(written.child, written.parent, (asserted.size, asserted.size))
    swapped = asserted.entails(parent, child) | has_pairs(suggested, parent, child)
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
