"""Turns the decisions on axioms into constraints between numbered classes."""

from collections.abc import Collection, Sequence

import numpy as np

from kg2tax.decisions import Decisions, Place
from kg2tax.model import Ints, Mask, Term
from kg2tax.ontology.conflicts import find_conflicts
from kg2tax.ontology.indexed import Edge, ends, nothing_asserted
from kg2tax.ontology.reconcile import Constraints
from kg2tax.pipeline.reasons import objection
from kg2tax.rdf.vocabulary import is_reserved


def decided_terms(decisions: Decisions, *, accept: bool) -> dict[tuple[Term, Term], Place]:
    """The accepted or the rejected axioms, with the IRIs that the user gave to invented classes.

    Those about a tag that is merged or dropped, or about a rejected class, have no effect.
    """
    own = {minted: made.iri for minted, made in decisions.classes.items() if made.iri}
    gone = {*decisions.tags, *(term for term, made in decisions.classes.items() if not made.accept)}
    return {
        (own.get(made.child, made.child), own.get(made.parent, made.parent)): made.place
        for made in decisions.axioms
        if made.accept == accept and gone.isdisjoint((made.child, made.parent))
    }


def decided_edges(
    decisions: Decisions, terms: Sequence[Term], *, accept: bool
) -> dict[Edge, Place]:
    """Those of `decided_terms` that are between two of these classes."""
    decided = decided_terms(decisions, accept=accept)
    number = {term: index for index, term in enumerate(terms)} if decided else {}
    return {
        (number[child], number[parent]): place
        for (child, parent), place in decided.items()
        if child in number and parent in number and child != parent
    }


def accepted_classes(decisions: Decisions) -> set[Term]:
    """An accepted axiom is written even if the data has no subject for one of its classes."""
    accepted = decided_terms(decisions, accept=True)
    for pair, place in accepted.items():
        for term in filter(is_reserved, pair):
            advice = "To keep a class at the top, reject its parents."
            raise place.error(f"{term} cannot be part of an accepted axiom.", advice)
    return {term for pair in accepted for term in pair}


def check_accepted(rules: Constraints, places: dict[Edge, Place]) -> None:
    child, parent = ends(rules.accepted)
    # An edge that is already there makes the check look for cycles among the accepted alone.
    among_themselves = nothing_asserted(rules.asserted.size).plus(child[:1], parent[:1])
    for ontology in (among_themselves, rules.asserted):
        for conflict in find_conflicts(ontology, rules.instances, child, parent).values():
            place = places[conflict.child, conflict.parent]
            raise place.error(f"this accepted axiom {objection(conflict, rules.asserted.terms)}.")


def is_among(edges: Collection[Edge], child: Ints, parent: Ints) -> Mask:
    low, high = ends(edges)
    return np.isin((child << 32) + parent, (low << 32) + high)
