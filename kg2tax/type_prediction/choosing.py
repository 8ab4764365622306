"""Settles which of the offered types are written."""

import numpy as np
import polars as pl

from kg2tax.core.arrays import at, incidence, place_in_run
from kg2tax.core.datatypes import Counts, Mask
from kg2tax.ontology.conflicts import clashes
from kg2tax.rdf.terms import text_of
from kg2tax.review.decisions import Decisions, Place
from kg2tax.type_prediction.classifier import SHOWN
from kg2tax.type_prediction.graph import TypedGraph
from kg2tax.type_prediction.predicting import Prediction

# From this probability on, a type is worth a reviewer's time.
_SUGGESTED = 0.5


def chosen(offers: pl.DataFrame, graph: TypedGraph, min_probability: float) -> Mask:
    """Which offers are written, where each subject's likeliest comes first.

    They are the likely ones, but for a class above another of them. That follows anyway, and is
    written only if it is habitual.
    """
    # Several types under one half would mostly be rivals, so only a subject's first may be one.
    is_eligible = offers["subject"].is_first_distinct() | (offers["probability"] >= _SUGGESTED)
    likely = (is_eligible & (offers["probability"] >= min_probability)).to_numpy()
    subject, types = offers["subject"].to_numpy(), offers["type"].to_numpy()
    implied = incidence(subject[likely], types[likely], graph.stated.shape) @ graph.above
    return np.asarray(likely & (graph.is_habitual[types] | (at(implied, subject, types) == 0)))


def with_outcomes(
    found: Prediction, min_probability: float, decisions: Decisions
) -> tuple[pl.DataFrame, list[tuple[Place, str]]]:
    """The offers that are worth a row, and the decisions that match nothing.

    The offers gain these columns:

    - `withheld`: it would break a disjointness.
    - `likely`: it is written unless a decision says otherwise.
    - `proposed`: it is likely, or likely enough to be shown on the review page.
    - `verdict`: whether a decision accepts it, or null.
    - `outcome`: what became of it in the end.
    """
    graph, offers = found.graph, found.offers
    offers = offers.with_columns(withheld=_clashing(found, min(min_probability, _SUGGESTED)))
    allowed = offers.with_columns(probability=pl.when("withheld").then(-1).otherwise("probability"))
    likely = chosen(allowed, graph, min_probability)
    proposed = likely | chosen(allowed, graph, _SUGGESTED)
    offers = offers.with_columns(likely=likely, proposed=proposed)
    # An ancestor that only inherits its chance, and is not proposed, would merely crowd the table.
    is_own = (pl.col("own") >= 0.5) | pl.lit(pl.Series(graph.is_habitual)).gather("type")
    offers = offers.filter(pl.col("proposed") | is_own | pl.col("link").is_not_null())
    offers, unmatched = _with_verdicts(offers, found, decisions)
    verdict = pl.col("verdict")
    outcome = pl.coalesce(
        pl.when(verdict.fill_null(pl.col("likely"))).then(pl.lit("written")),
        pl.when(~verdict).then(pl.lit("rejected")),
        pl.when("withheld").then(pl.lit("withheld")),
        pl.when("proposed").then(pl.lit("suggested")),
        pl.lit("too_weak"),
    )
    offers = offers.with_columns(outcome=outcome)
    is_first = pl.lit(pl.Series(place_in_run(offers["subject"].to_numpy()) < SHOWN))
    _check_accepted(offers.filter(outcome="written"), found, decisions)
    return offers.filter(pl.col("proposed") | verdict.is_not_null() | is_first), unmatched


def _clashing(found: Prediction, least: float) -> Mask:
    """Whether each offer is disjoint with a type of its subject, or with a likelier offer.

    All the subjects' first offers are tried together, then their second ones, and so on. An offer
    that passes, and has at least the probability `least`, counts as a type in the later turns.
    """
    offers, held = found.offers, found.graph.stated
    subject, types = offers["subject"].to_numpy(), offers["type"].to_numpy()
    place, clashing = place_in_run(subject), np.zeros(len(offers), dtype=np.bool_)
    for turn in range(place.max(initial=-1) + 1 if found.taxonomy.asserted.disjoint.nnz else 0):
        rows = np.flatnonzero(place == turn)
        added = incidence(np.arange(len(rows)), types[rows], (len(rows), held.shape[1]))
        clashing[rows] = _gains_clash(held[subject[rows]], added, found)
        kept = rows[~clashing[rows] & (offers["probability"].to_numpy()[rows] >= least)]
        held = held + incidence(subject[kept], types[kept], held.shape)
    return clashing


def _gains_clash(held: Counts, added: Counts, found: Prediction) -> Mask:
    axioms = found.axioms
    return clashes(axioms.widened(held + added), axioms) > clashes(axioms.widened(held), axioms)


def _with_verdicts(
    offers: pl.DataFrame, found: Prediction, decisions: Decisions
) -> tuple[pl.DataFrame, list[tuple[Place, str]]]:
    """A decision on a class covers its proposals, but for subjects with a decision of their own.

    A decision on a subject may also add a type that was never offered.
    """
    classes = {term: number for number, term in enumerate(found.taxonomy.naming.terms)}
    terms = found.subjects.terms
    of_class, of_subject, unmatched = {}, [], []
    for (kind, subject), (accept, place) in decisions.types.items():
        row = min(terms.search_sorted(subject or ""), len(terms) - 1)
        if kind not in classes or (subject and terms[row] != subject):
            missing = kind if kind not in classes else subject
            unmatched.append((place, f"{text_of(missing or '')} is not in the data."))
        elif not subject:
            of_class[classes[kind]] = accept
        elif not found.graph.stated[row, classes[kind]]:
            of_subject.append((row, classes[kind], accept))
    verdict = pl.col("type").replace_strict(of_class, default=None, return_dtype=pl.Boolean)
    offers = offers.with_columns(verdict=pl.when("proposed").then(verdict))
    if of_subject:
        columns = {"subject": pl.Int64, "type": pl.Int64, "verdict": pl.Boolean}
        own = pl.DataFrame(of_subject, columns, orient="row")
        offers = offers.update(own, on=["subject", "type"], how="full")
        offers = offers.with_columns(pl.col("withheld", "likely", "proposed").fill_null(False))
        offers = offers.sort("subject", -pl.col("probability"), "type", nulls_last=True)
    return offers, unmatched


def _check_accepted(written: pl.DataFrame, found: Prediction, decisions: Decisions) -> None:
    """Proposals never clash, but a decision may name any type."""
    others, stated = written.filter(~pl.col("proposed")), found.graph.stated
    added = incidence(written["subject"].to_numpy(), written["type"].to_numpy(), stated.shape)
    subjects = others["subject"].to_numpy()
    clashing = others.filter(_gains_clash(stated[subjects], added[subjects], found))
    for subject, kind in clashing.select("subject", "type").rows():
        naming, name = found.taxonomy.naming, found.subjects.names[subject]
        place = decisions.types[naming.terms[kind], found.subjects.terms[subject]][1]
        why = "which is disjoint with another of its types"
        raise place.error(f"{name} cannot have the type {naming.shown[kind]}, {why}.")
