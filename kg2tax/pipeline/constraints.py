"""Turns the decisions on axioms into constraints between numbered classes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from kg2tax.decisions import Decisions, Place
from kg2tax.model import Ints, Mask, Term
from kg2tax.ontology.conflicts import find_conflicts
from kg2tax.ontology.indexed import Edge, ends
from kg2tax.ontology.reconcile import Constraints
from kg2tax.pipeline.reasons import objection
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import is_reserved


def decided_terms(decisions: Decisions, *, accept: bool) -> dict[tuple[Term, Term], Place]:
    """The accepted or the rejected axioms, with the IRIs that the user gave to invented classes.

    What is accepted under a merged tag goes under the one that is kept. Other decisions about a
    class that is merged, dropped or rejected have no effect.
    """
    own = {minted: made.iri for minted, made in decisions.classes.items() if made.iri}
    own |= {tag: into for tag, (into, _) in decisions.tags.items() if into and accept}
    dropped = {tag for tag, (into, _) in decisions.tags.items() if not into}
    dropped.update(term for term, made in decisions.classes.items() if not made.accept)
    found = {
        (own.get(made.child, made.child), own.get(made.parent, made.parent)): made.place
        for made in decisions.axioms
        if made.accept == accept and made.child not in decisions.tags
        if not accept or dropped.isdisjoint((made.child, made.parent))
    }
    return {pair: place for pair, place in found.items() if pair[0] != pair[1]}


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
    # A merge or a drop that turns out to match nothing leaves the axiom as it was written.
    untouched = decided_terms(replace(decisions, tags={}), accept=True)
    return {term for pair in (*accepted, *untouched) for term in pair if not is_reserved(term)}


def check_accepted(rules: Constraints, places: dict[Edge, Place]) -> None:
    """Against the ontology. `with_decisions` has held them against each other."""
    child, parent = ends(rules.accepted)
    terms = rules.asserted.terms
    for conflict in find_conflicts(rules.asserted, rules.instances, child, parent).values():
        edge = conflict.child, conflict.parent
        named = " under ".join(local_name(terms[at]) for at in edge)
        raise places[edge].error(f"this accepted axiom, {named}, {objection(conflict, terms)}.")


def is_among(edges: Collection[Edge], child: Ints, parent: Ints) -> Mask:
    low, high = ends(edges)
    return np.isin((child << 32) + parent, (low << 32) + high)
