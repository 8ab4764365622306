"""Hides the types of subjects that a classifier has not seen, to learn how far to trust one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.segments import incidence
from kg2tax.core.sparse import at, dots, edges_of, probability_of
from kg2tax.type_prediction.classifier import Classifier
from kg2tax.type_prediction.graph import TypedGraph

# MERGED: The types that are offered for some subjects: the classifier's choices, and their
# ancestors.

# An ancestor gets the odds of the types below it only where that may make it safe to write.
_SAFE = 0.75


class Case(IntEnum):
    """Each is calibrated on its own."""

    UNTYPED = 0
    NARROWER = 1  # below all the types that the subject has
    FURTHER = 2


@dataclass(frozen=True)
class Offers:
    subject: Ints
    type: Ints
    case: Ints
    odds: Floats  # the classifier's, with those of narrower types
    own: Floats  # the share of its odds that are not those of narrower types
    measures: Floats  # a row for each, from which its probability is made
    true: Mask  # whether the graph states or entails it

    def __getitem__(self, rows: Mask) -> "Offers":
        return Offers(*(column[rows] for column in vars(self).values()))


def joined(parts: Sequence[Offers]) -> Offers:
    return Offers(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def offers_for(
    model: Classifier, subjects: Ints, visible: Counts, barred: "Counts | None" = None
) -> Offers:
    """The classifier chooses as if it did not know a subject's `barred` classes."""
    graph = model.graph
    own = model.likeliest(subjects, visible, visible if barred is None else barred)
    inherited, entailed = own @ graph.above, graph.closed(visible)
    # What a subject's types entail is offered only where the graph is used to stating it.
    inherited = inherited - inherited.multiply(entailed)
    mass = own + inherited.multiply(own + inherited >= _SAFE)
    row, types = edges_of(mass)
    kept = ~has_pairs(visible, row, types) & (mass.data > 1e-6)
    row, types, odds = row[kept], types[kept], mass.data[kept]
    known, is_entailed = np.diff(visible.indptr)[row], has_pairs(entailed, row, types)
    below = np.flatnonzero((known > 0) & ~is_entailed & (np.diff(graph.above.indptr) > 0)[types])
    case = np.where(known > 0, Case.FURTHER, Case.UNTYPED)
    case[below[dots(visible, graph.above, row[below], types[below]) == known[below]]] = (
        Case.NARROWER
    )
    share, log_odds = at(own, row, types) / odds, np.log(odds / (1.0001 - odds.clip(max=1)))
    company = np.log(graph.company[types]) * share
    stated = graph.stated[subjects]
    true = (
        has_pairs(stated, row, types) | has_pairs(graph.closed(stated), row, types) & ~is_entailed
    )
    measures = np.ones(len(row)), log_odds, log_odds.clip(0), company, np.log1p(known), 1 - share
    return Offers(subjects[row], types, case, odds, share, np.column_stack(measures), true)


# Folds are tested until they hold so many subjects.
_FOLDS, _ENOUGH = 5, 8000


@dataclass(frozen=True)
class SelfTest:
    subjects: Ints
    untyped: Offers  # for those, with all their types hidden
    strangers: Offers  # for those again, as if their classes were unknown
    weights: Floats  # a row for each `Case`
    stated_share: float  # of the further types that are as good as certain

    def share_stated(self, offers: Offers) -> Floats:
        """How many of the subjects like each one have the type."""
        return probability_of(np.einsum("ij,ij->i", offers.measures, self.weights[offers.case]))

    def probability(self, offers: Offers) -> Floats:
        """A typed subject that lacks a further type may lack it for good reason.

        How seldom that is follows from the share of certain types that are not stated (Elkan and
        Noto, 2008).
        """
        share = self.share_stated(offers).clip(max=0.999)
        missing = (1 / self.stated_share - 1) * share / (1 - share)
        return np.where(offers.case == Case.FURTHER, np.minimum(share, missing), share)


def folds(graph: TypedGraph) -> Iterator[tuple[Ints, Ints]]:
    """The subjects to learn from, and those to test on."""
    examples = graph.examples
    size = min(-(-len(examples) // _FOLDS), _ENOUGH)
    for start in range(0, min(len(examples), _ENOUGH), size):
        yield np.delete(examples, slice(start, start + size)), examples[start : start + size]


def self_test(trials: list[tuple[Classifier, Ints]], rng: np.random.Generator) -> SelfTest:
    """Each trial is a classifier, and subjects that it has not seen."""
    untyped, strangers, typed, counts = [], [], [], []
    for model, subjects in trials:
        graph, stated = model.graph, model.graph.stated[subjects]
        nothing = incidence(subjects[:0], subjects[:0], stated.shape)
        untyped.append(offers_for(model, subjects, nothing))
        foreign = offers_for(model, subjects, nothing, barred=graph.closed(stated))
        strangers.append(foreign[~foreign.true])
        visible = graph.with_one_hidden(stated, rng)
        whole, partly = offers_for(model, subjects, stated), offers_for(model, subjects, visible)
        # A subject counts once against each further type that it lacks, and once for each that it
        # has. Only one of those was hidden, so that one stands for all.
        is_further = partly.case == Case.FURTHER
        partly = partly[(partly.case == Case.NARROWER) | (is_further & partly.true)]
        typed += [whole, partly]
        stands_for = np.diff(graph.stated.indptr)[partly.subject]
        counts += [np.ones(len(whole.case)), np.where(partly.true, stands_for, 1)]
    first = joined(untyped)
    cases, count = joined([first, *typed]), np.concatenate([np.ones(len(first.case)), *counts])
    weights = [
        _calibration(cases[rows], count[rows]) for rows in (cases.case == case for case in Case)
    ]
    tested = np.concatenate([subjects for _, subjects in trials])
    test = SelfTest(tested, first, joined(strangers), np.array(weights), 1)
    share = test.share_stated(cases) * (cases.case == Case.FURTHER)
    surest = share >= np.quantile(np.append(share[cases.true & (share > 0)], 1), 0.8)
    stated_share = ((count * cases.true)[surest].sum() + 9.9) / (count[surest].sum() + 10)
    return replace(test, stated_share=max(stated_share, 0.5))


def _calibration(offers: Offers, count: Floats) -> Floats:
    """Without cases, it takes the classifier's odds with some doubt."""
    prior = np.zeros(offers.measures.shape[1])
    prior[:2] = -1, 0.7
    return fitted(offers.measures, offers.true, count, prior)


def fitted(measures: Floats, true: Mask, count: Floats, prior: Floats) -> Floats:
    """Logistic regression by Newton's method, with weights that are drawn towards the `prior`."""

    def loss(weights: Floats) -> float:
        errors = np.logaddexp(0, np.where(true, -1, 1) * (measures @ weights))
        return float(count @ errors + np.square(weights - prior).sum() / 2)

    weights = prior.copy()
    for _ in range(40):
        expected = probability_of(measures @ weights)
        slope = measures.T @ (count * (true - expected)) - (weights - prior)
        curvature = measures.T * (count * expected * (1 - expected)) @ measures + np.eye(len(prior))
        step, before = np.linalg.solve(curvature, slope), loss(weights)
        if np.abs(step).max() < 1e-5:
            break
        # Where the odds are extreme a whole step overshoots, and the next swings back for ever.
        while loss(weights + step) > before:
            step /= 2
        weights += step
    return weights
