"""Finds the decisions that had no effect, which are nearly always mistakes."""

from collections.abc import Iterable, Iterator

import numpy as np

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Term
from kg2tax.ontology.indexed import ends
from kg2tax.rdf.terms import text_of
from kg2tax.review.decisions import Place, unmatched_warnings
from kg2tax.taxonomy.candidates import candidate_table
from kg2tax.taxonomy.constraints import decided_terms
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy


def decision_warnings(result: ReconciledTaxonomy) -> list[str]:
    decisions = result.dataset.decisions
    unmatched = [
        (place, f"This run does not invent the class {text_of(term)}.")
        for term, verdict in decisions.classes.items()
        for place in verdict.places
        if term not in result.minted
    ]
    return [
        *unmatched_warnings([*unmatched, *_idle_rejections(result)]),
        *unknown_class_warnings(result.dataset, result.minted.values()),
    ]


def unknown_class_warnings(dataset: Dataset, invented: Iterable[Term] = ()) -> list[str]:
    """An accepted axiom is honoured whatever it names, so a slip in an IRI makes a new class."""
    accepted = decided_terms(dataset.decisions, accept=True)
    if not accepted:
        return []
    real = {*dataset.real_classes, *invented}
    real.update(verdict.iri or term for term, verdict in dataset.decisions.classes.items())
    return [
        f"{place}: {text_of(term)} is in neither data nor ontology."
        for pair, place in accepted.items()
        for term in pair
        if term not in real
    ]


def _idle_rejections(result: ReconciledTaxonomy) -> Iterator[tuple[Place, str]]:
    rejected = decided_terms(result.dataset.decisions, accept=False)
    if not rejected:
        return
    number, names = {term: at for at, term in enumerate(result.naming.terms)}, result.naming.names
    pairs = {*result.rules.rejected, *(edge[::-1] for edge in result.rules.rejected)}
    table = candidate_table(result, ends(pairs)[0], pairs)
    rows = {(row["child"], row["parent"]): row for row in table.iter_rows(named=True)}
    moved = {child for child, _ in result.rules.accepted}
    invented = set(result.minted.values())
    for pair, place in rejected.items():
        if pair in result.dataset.ontology.stated or not invented.isdisjoint(pair):
            continue
        if absent := [term for term in pair if term not in number]:
            yield place, f"{text_of(absent[0])} is in neither data nor ontology."
            continue
        child, parent = (number[term] for term in pair)
        if child in moved or parent in moved or child == parent:
            continue
        row, reverse = rows[child, parent], rows[parent, child]
        was_candidate = row["basis"] is not None
        likelier = was_candidate and (row["probability"] or 1) >= (reverse["probability"] or 0)
        if reverse["outcome"] in ("written", "implied") and not likelier:
            yield place, f"{names[parent]} is under {names[child]}. Are the two swapped?"
        elif has_pairs(result.ancestors, np.array([child]), np.array([parent]))[0]:
            yield place, f"Other axioms still put {names[child]} under {names[parent]}."
