"""The words for what became of a candidate axiom. `explain`, the table and the page share them."""

from collections.abc import Sequence

import polars as pl

from kg2tax.ontology.conflicts import CONFLICTS, Conflict
from kg2tax.rdf.terms import local_name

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
