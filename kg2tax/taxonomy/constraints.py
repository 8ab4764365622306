"""Turns the decisions on axioms into constraints between numbered classes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints, Mask, Term
from kg2tax.ontology.conflicts import CONFLICTS, Conflict, find_conflicts
from kg2tax.ontology.indexed import Edge, ends
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.review.decisions import Decisions, Place
from kg2tax.taxonomy.reconcile import Constraints

# MERGED: The words for what became of a candidate axiom. `explain`, the table and the page share
# them.

# Keys are outcomes, or for a written axiom what put it there.
_REASONS = {
    "accepted": "The decisions file accepts it.",
    "known": "The ontology states it.",
    "entailed": "The ontology entails it.",
    "invented": "kg2tax invented the parent for classes with similar names or properties.",
    "handed_on": "A decision about one of its parents has put it here.",
    "smict": "It has the highest score under smict.",
    "counts": "The subjects that the two share speak for it most.",
    "names": "The names of the two speak for it most.",
    "properties": "The properties that their subjects use speak for it most.",
    "ontology": "The places of similar classes in the ontology speak for it most.",
    "decision": "The axioms that you have accepted for similar classes speak for it most.",
    "model": "The language model names it.",
    "definitions": "Their definitions speak for it most.",
    "codes": "Its code or IRI extends the parent's, and in this graph codes nest.",
    "mappings": "A mapping to another vocabulary gives it.",
    "implied": "It is already above the class, by way of a narrower one.",
    "too_weak": "It is not likely enough to be written.",
    "outranked": "Other parents come first, or it is too unlikely to be a direct one.",
    "reversed": "It stands below the class.",
    "rejected": "The decisions file rejects it.",
    "low_confidence": "Its confidence is below the minimum that this run was given.",
    "unordered": "Neither counts nor names can tell which of the two is the broader.",
    "unscored": "It is not among the likeliest candidates.",
    "matched": (
        "A written parent holds at least as many of the class's subjects, and this one is not "
        "among the likeliest candidates beside it."
    ),
    "apart": "The two share no subject, and it is not among the likeliest candidates.",
}


def objection(conflict: Conflict, terms: Sequence[str]) -> str:
    """Why an axiom is withheld, as the rest of a sentence that starts with the axiom."""
    clash = " and ".join(local_name(terms[at]) for at in conflict.disjoint)
    return CONFLICTS[conflict.reason] + (f" ({clash})" if clash else "")


def reason(invented: pl.Series, unordered: pl.Series) -> pl.Expr:
    """A sentence for each row of the candidates."""
    is_written, status = pl.col("outcome") == "written", pl.col("status")
    held = pl.when(is_written).then("support").max().over("child")
    key = pl.coalesce(
        pl.when(pl.col("outcome").is_in(["too_weak", "outranked", "unscored"]) & unordered).then(
            pl.lit("unordered")
        ),
        pl.when(outcome="unscored", support=0).then(pl.lit("apart")),
        pl.when(pl.col("support") <= held, outcome="unscored").then(pl.lit("matched")),
        pl.when(~is_written).then("outcome"),
        pl.when("accepted").then(pl.lit("accepted")),
        pl.when(status != "new").then(status),
        pl.when(invented).then(pl.lit("invented")),
        pl.when(pl.col("probability").is_null(), basis="decision").then(pl.lit("handed_on")),
        pl.when(pl.col("probability").is_null()).then(pl.lit("smict")),
        "basis",
    )
    stated = pl.when(~is_written & (status == "known")).then(pl.lit(_REASONS["known"]))
    waiting = pl.when(outcome="abstained").then(pl.format("It waits for review. {}", "abstention"))
    sentence = pl.coalesce(pl.format("It {}.", "objection"), waiting, key.replace(_REASONS))
    return pl.concat_str(stated, sentence, separator=" ", ignore_nulls=True)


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
