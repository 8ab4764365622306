"""What the ontology and the decisions on axioms allow, as constraints between numbered classes."""

from collections.abc import Sequence
from dataclasses import replace

from kg2tax.core.arrays import ends
from kg2tax.core.datatypes import Edge, Term
from kg2tax.ontology.axioms import Pair
from kg2tax.ontology.conflicts import CONFLICTS, Conflict, find_conflicts
from kg2tax.rdf.terms import is_iri, local_name
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.review.decisions import Decisions, Place
from kg2tax.taxonomy.reconcile import Constraints


def objection(conflict: Conflict, terms: Sequence[str]) -> str:
    """Why an axiom is withheld, as the rest of a sentence that starts with the axiom."""
    clashing = (terms[at] for at in conflict.disjoint)
    names = (local_name(term) if is_iri(term) else "a class expression" for term in clashing)
    clash = " and ".join(names)
    return CONFLICTS[conflict.reason] + (f" ({clash})" if clash else "")


def decided_terms(decisions: Decisions, *, accept: bool) -> dict[Pair, Place]:
    """The accepted or the rejected axioms, with the IRIs that the user gave to invented classes.

    What is accepted under a merged tag goes under the one that is kept. Other decisions about a
    class that is merged, dropped or rejected have no effect.
    """
    own, merges = decisions.own_iris, decisions.merges if accept else {}
    becomes = own | {tag: own.get(into, into) for tag, into in merges.items()}
    found = {}
    for (child, parent), (is_accepted, place) in decisions.axioms.items():
        is_left_out = accept and decisions.left_out.keys() & {child, parent}
        is_void = child in decisions.tags or is_left_out
        if is_accepted == accept and not is_void:
            found[becomes.get(child, child), becomes.get(parent, parent)] = place
    return {pair: place for pair, place in found.items() if pair[0] != pair[1]}


def decided_edges(
    decisions: Decisions, terms: Sequence[Term], *, accept: bool
) -> dict[Edge, Place]:
    """Those of `decided_terms` that are between two of these classes."""
    decided = decided_terms(decisions, accept=accept)
    number = {term: index for index, term in enumerate(terms)} if decided else {}
    known = (pair for pair in decided if pair[0] in number and pair[1] in number)
    return {(number[child], number[parent]): decided[child, parent] for child, parent in known}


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
    """Refuses an accepted axiom that the ontology rules out.

    `with_decisions` has already refused those that form a cycle among themselves.
    """
    terms = rules.asserted.terms
    for conflict in find_conflicts(rules.asserted, rules.instances, *ends(rules.accepted)).values():
        edge = conflict.child, conflict.parent
        named = " under ".join(local_name(terms[at]) for at in edge)
        raise places[edge].error(f"this accepted axiom, {named}, {objection(conflict, terms)}.")
