"""Hides the types of subjects that a classifier has not seen, to learn how far to trust it.

The classifier's choices for a subject, and their ancestors, are its offers. A logistic regression
on the offers of the test then turns the classifier's odds into probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

import numpy as np
import polars as pl

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.segments import incidence
from kg2tax.core.sparse import at, dots, edges_of, probability_of
from kg2tax.core.threads import on_threads
from kg2tax.type_prediction.classifier import Classifier, train
from kg2tax.type_prediction.graph import TypedGraph

# An ancestor is offered with the summed odds of the types below it, but only if they reach this.
# If Cat and Dog have 0.45 each, Animal has 0.9 and may be safe to write.
_SAFE = 0.75
# Each fold is a fifth of the examples, and folds are tested until they hold so many subjects.
_FOLDS, _ENOUGH = 5, 8000


class Case(IntEnum):
    """How an offer relates to the types of its subject. Each case is calibrated on its own."""

    UNTYPED = 0  # the subject has no type
    NARROWER = 1  # below all the types that the subject has
    FURTHER = 2  # any other type for a typed subject


@dataclass(frozen=True)
class Offers:
    subject: Ints
    type: Ints
    case: Ints
    odds: Floats  # the classifier's for this type, plus those for the types below it
    own: Floats  # the share of the odds that is for this very type
    measures: Floats  # a row for each offer: the inputs of the logistic regression
    true: Mask  # whether the graph states or entails it

    def __getitem__(self, rows: Mask) -> "Offers":
        return Offers(*(column[rows] for column in vars(self).values()))


def _concatenated(parts: Sequence[Offers]) -> Offers:
    return Offers(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def offers_for(
    model: Classifier,
    subjects: Ints,
    visible: "Counts | None" = None,
    barred: "Counts | None" = None,
) -> Offers:
    """The classifier sees the `visible` types, by default none, and never names the `barred`."""
    graph, stated = model.graph, model.graph.stated[subjects]
    if visible is None:
        visible = incidence(subjects[:0], subjects[:0], stated.shape)
    own = model.likeliest(subjects, visible, visible if barred is None else barred)
    inherited, entailed = own @ graph.above, graph.closed(visible)
    # A class above the visible types inherits no odds. It is offered only if the classifier names
    # it, which it learns to do where the graph states such ancestors.
    inherited = inherited - inherited.multiply(entailed)
    mass = own + inherited.multiply(own + inherited >= _SAFE)
    row, types = edges_of(mass)
    kept = ~has_pairs(visible, row, types) & (mass.data > 1e-6)
    row, types, odds = row[kept], types[kept], mass.data[kept]
    known, is_entailed = np.diff(visible.indptr)[row], has_pairs(entailed, row, types)
    below = np.flatnonzero((known > 0) & ~is_entailed & (np.diff(graph.above.indptr) > 0)[types])
    case = np.where(known > 0, Case.FURTHER, Case.UNTYPED)
    types_above = dots(visible, graph.above, row[below], types[below])
    case[below[types_above == known[below]]] = Case.NARROWER
    share, log_odds = at(own, row, types) / odds, np.log(odds / (1.0001 - odds.clip(max=1)))
    # The odds of a subject's types add up to one, so a type that keeps much company gets low odds.
    company = np.log(graph.company[types]) * share
    true = has_pairs(stated, row, types)
    true |= has_pairs(graph.closed(stated), row, types) & ~is_entailed
    measures = np.ones(len(row)), log_odds, log_odds.clip(0), company, np.log1p(known), 1 - share
    return Offers(subjects[row], types, case, odds, share, np.column_stack(measures), true)


@dataclass(frozen=True)
class SelfTest:
    subjects: Ints
    untyped: Offers  # for those, with all their types hidden
    strangers: Offers  # for those again, with their classes barred, as if they were of a new class
    weights: Floats  # a row for each `Case`
    stated_share: float  # how many of the further types that are as good as certain are stated

    def share_stated(self, offers: Offers) -> Floats:
        """For each offer, the share of such offers that were true in the test."""
        return probability_of(np.einsum("ij,ij->i", offers.measures, self.weights[offers.case]))

    def table(self, offers: Offers) -> pl.DataFrame:
        """The columns `subject`, `type`, `own` and `true`, and each offer's `probability`.

        A typed subject may lack a further type for good reason. If a share c of the true types is
        stated, and s of such offers are, then one that is not stated is true with the probability
        (1/c - 1) · s / (1 - s) (Elkan and Noto, 2008).
        """
        share = self.share_stated(offers).clip(max=0.999)
        missing = (1 / self.stated_share - 1) * share / (1 - share)
        probability = np.where(offers.case == Case.FURTHER, np.minimum(share, missing), share)
        columns = {name: vars(offers)[name] for name in ("subject", "type", "own", "true")}
        return pl.DataFrame({**columns, "probability": probability})


def train_and_test(graph: TypedGraph, rng: np.random.Generator) -> tuple[Classifier, SelfTest]:
    """A classifier of all the examples. For the test, further ones each leave out one fold."""
    examples = graph.examples
    size = min(-(-len(examples) // _FOLDS), _ENOUGH)
    folds = [slice(start, start + size) for start in range(0, min(len(examples), _ENOUGH), size)]
    lessons = [examples, *(np.delete(examples, fold) for fold in folds)]
    final, *models = on_threads(partial(train, graph), lessons)
    untyped, strangers, typed, counts = [], [], [], []
    for model, fold in zip(models, folds, strict=True):
        subjects, stated = examples[fold], graph.stated[examples[fold]]
        untyped.append(offers_for(model, subjects))
        foreign = offers_for(model, subjects, barred=graph.closed(stated))
        strangers.append(foreign[~foreign.true])
        visible = graph.with_one_hidden(stated, rng)
        whole, partly = offers_for(model, subjects, stated), offers_for(model, subjects, visible)
        # With all its types visible, a subject gives the cases of types that it does not state.
        # With one hidden, it gives a true case, which counts once for each of its types, since
        # any of them could have been the hidden one.
        is_further = partly.case == Case.FURTHER
        partly = partly[(partly.case == Case.NARROWER) | (is_further & partly.true)]
        typed += [whole, partly]
        stands_for = np.diff(graph.stated.indptr)[partly.subject]
        counts += [np.ones(len(whole.case)), np.where(partly.true, stands_for, 1)]
    first = _concatenated(untyped)
    cases, count = (
        _concatenated([first, *typed]),
        np.concatenate([np.ones(len(first.case)), *counts]),
    )
    # Without any cases, the log odds would be 0.7 times the classifier's, less one.
    prior, weights = np.array([-1, 0.7, 0, 0, 0, 0]), []
    for rows in (cases.case == case for case in Case):
        weights.append(fitted(cases.measures[rows], cases.true[rows], count[rows], prior))
    test = SelfTest(
        examples[: folds[-1].stop], first, _concatenated(strangers), np.array(weights), 1
    )
    # The further types that count as certain are those that rank with the top fifth of true ones.
    # The share of them that is stated starts from ten imagined cases, at 0.99.
    share = test.share_stated(cases) * (cases.case == Case.FURTHER)
    surest = share >= np.quantile(np.append(share[cases.true & (share > 0)], 1), 0.8)
    stated_share = ((count * cases.true)[surest].sum() + 9.9) / (count[surest].sum() + 10)
    return final, replace(test, stated_share=max(stated_share, 0.5))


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
