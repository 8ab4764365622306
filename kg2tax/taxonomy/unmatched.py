"""Finds the decisions that had no effect, which are nearly always mistakes."""

from collections.abc import Iterable, Iterator

import numpy as np

from kg2tax.core.arrays import ends
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.review.decisions import InventionDecision, Place, unmatched_warnings
from kg2tax.taxonomy.candidates import candidate_table
from kg2tax.taxonomy.constraints import decided_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy

_STEP = (
    " To bring it back, add a line `accept CHILD {}` for each class that belongs under it, and "
    "remove any `accept class` or `reject class` line for it."
)


def decision_warnings(result: ReconciledTaxonomy) -> list[str]:
    if not result.before:
        return []
    found = {*result.before.invented, *result.dataset.discovery.classes}
    lost = _lost_classes(result.dataset, found)
    unmatched = unmatched_warnings((dict(_idle_rejections(result)) | lost).items())
    return [*unmatched, *unknown_class_warnings(result.dataset, result.minted.values())]


def _lost_classes(dataset: Dataset, invented: Iterable[Term]) -> dict[Place, str]:
    """The lines about a class that an earlier run may have invented, and this one does not.

    The file does not say what stood under such a class, so only accepted axioms can bring it back.
    Once it has those, only `accept class` and `reject class` are left without an effect.
    """
    decisions, real = dataset.decisions, set((dataset.undecided or dataset).real_classes)
    lines = {term: list(made.places) for term, made in decisions.classes.items()}
    for (child, parent), (is_accepted, place) in decisions.axioms.items():
        for term in (child,) if is_accepted else (child, parent):
            if term.startswith(MINTED_CLASS) and term not in real:
                lines.setdefault(term, []).append(place)
    parents = {parent for _, parent in decided_terms(decisions, accept=True)}
    lost: dict[Place, str] = {}
    for term in sorted(lines.keys() - invented):
        made = decisions.classes.get(term, InventionDecision())
        why = f"This run does not invent the class {text_of(term)}."
        why += "" if term in real else _STEP.format(text_of(term))
        if term in real or (made.iri or term) not in parents:
            lost |= dict.fromkeys(lines[term], why)
        elif made.verdict_at:
            lost[made.verdict_at] = why
    return lost


def unknown_class_warnings(dataset: Dataset, invented: Iterable[Term] = ()) -> list[str]:
    """An accepted axiom is honoured whatever it names, so a slip in an IRI makes a new class."""
    accepted = decided_terms(dataset.decisions, accept=True)
    real = {*dataset.real_classes, *invented}
    real.update(verdict.iri or term for term, verdict in dataset.decisions.classes.items())
    return [
        f"{place}: {text_of(term)} is in neither data nor ontology."
        for pair, place in accepted.items()
        for term in pair
        if term not in real
    ]


def _idle_rejections(result: ReconciledTaxonomy) -> Iterator[tuple[Place, str]]:
    """Those that name no class, have their classes swapped, or leave the axiom entailed."""
    rejected = decided_terms(result.dataset.decisions, accept=False)
    number, names = result.naming.number, result.naming.names
    pairs = {*result.rules.rejected, *(edge[::-1] for edge in result.rules.rejected)}
    table = candidate_table(result, ends(pairs)[0], pairs)
    rows = {(row["child"], row["parent"]): row for row in table.iter_rows(named=True)}
    # A class that has an accepted parent is often still under its old one, and rightly so.
    moved = {child for child, _ in result.rules.accepted}
    invented = set(result.minted.values())
    for pair, place in rejected.items():
        if pair in result.dataset.ontology.stated or not invented.isdisjoint(pair):
            continue
        if absent := [term for term in pair if term not in number]:
            yield place, f"{text_of(absent[0])} is in neither data nor ontology."
            continue
        child, parent = (number[term] for term in pair)
        if child in moved or parent in moved:
            continue
        row, reverse = rows[child, parent], rows[parent, child]
        was_candidate = row["basis"] is not None
        likelier = was_candidate and (row["probability"] or 1) >= (reverse["probability"] or 0)
        if reverse["outcome"] in ("written", "implied") and not likelier:
            yield place, f"{names[parent]} is under {names[child]}. Are the two swapped?"
        elif has_pairs(result.ancestors, np.array([child]), np.array([parent]))[0]:
            yield place, f"Other axioms still put {names[child]} under {names[parent]}."
