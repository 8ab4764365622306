"""Hides the types of subjects that a classifier has not seen, to learn how far to trust it.

The classifier's choices for a subject, and their ancestors, are its offers. A logistic regression
on the offers of the test then turns the classifier's raw *chances* into probabilities.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

import numpy as np
import polars as pl

from kg2tax.core.arrays import at, dots, edges_of, incidence, probability_of
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.threads import on_threads
from kg2tax.type_prediction.classifier import Classifier, train
from kg2tax.type_prediction.graph import TypedGraph

# An ancestor is offered with the summed chances of the types below it, if those reach this.
# If Cat and Dog have 0.45 each, Animal has 0.9 and may be safe to write.
_SAFE = 0.75
# Each fold is a fifth of the examples, and folds are tested until they hold so many subjects.
_FOLDS, _ENOUGH = 5, 8000


class TypeCase(IntEnum):
    """How an offer relates to the types of its subject. Each case is calibrated on its own."""

    UNTYPED = 0  # the subject has no type
    NARROWER = 1  # below all the types that the subject has
    FURTHER = 2  # any other type for a typed subject


def offers_for(
    model: Classifier,
    subjects: Ints,
    visible: "Counts | None" = None,
    barred: "Counts | None" = None,
) -> pl.DataFrame:
    """The classifier sees the `visible` types, by default none, and never names the `barred`.

    Returns:
        For each offer its `subject`, its `type` and its `case`, and these columns:

        - `chance`: the classifier's for this type, plus those for the types below it.
        - `own`: the share of that chance that is for this very type.
        - `true`: whether the graph states the type, or entails it by a hidden one.
        - `measures`: the inputs of the logistic regression.
    """
    graph, stated = model.graph, model.graph.stated[subjects]
    if visible is None:
        visible = incidence(subjects[:0], subjects[:0], stated.shape)
    own = model.likeliest(subjects, visible, visible if barred is None else barred)
    inherited, entailed = own @ graph.above, graph.closed(visible)
    # A class above the visible types inherits no chance. It is offered only if the classifier names
    # it, which it learns to do where the graph states such ancestors.
    inherited = inherited - inherited.multiply(entailed)
    mass = own + inherited.multiply(own + inherited >= _SAFE)
    row, types = edges_of(mass)
    kept = ~has_pairs(visible, row, types) & (mass.data > 1e-6)
    row, types, chance = row[kept], types[kept], mass.data[kept]
    known, is_entailed = np.diff(visible.indptr)[row], has_pairs(entailed, row, types)
    below = np.flatnonzero((known > 0) & ~is_entailed & (np.diff(graph.above.indptr) > 0)[types])
    case = np.where(known > 0, TypeCase.FURTHER, TypeCase.UNTYPED)
    types_above = dots(visible, graph.above, row[below], types[below])
    case[below[types_above == known[below]]] = TypeCase.NARROWER
    share = at(own, row, types) / chance
    log_odds = np.log(chance / (1.0001 - chance.clip(max=1)))
    # A subject's chances add up to one, so a type gets less where subjects have many types.
    company = np.log(graph.company[types]) * share
    true = has_pairs(stated, row, types)
    true |= has_pairs(graph.closed(stated), row, types) & ~is_entailed
    measures = np.ones(len(row)), log_odds, log_odds.clip(0), company, np.log1p(known), 1 - share
    offers = pl.DataFrame({"subject": subjects[row], "type": types, "case": case, "true": true})
    return offers.with_columns(chance=chance, own=share, measures=np.column_stack(measures))


@dataclass(frozen=True)
class SelfTest:
    subjects: Ints
    untyped: pl.DataFrame  # the offers for those, with all their types hidden
    strangers: pl.DataFrame  # for those again, with their own classes barred
    weights: Floats  # a row for each `TypeCase`
    stated_share: float  # how many of the further types that are as good as certain are stated

    def share_stated(self, offers: pl.DataFrame) -> Floats:
        """For each offer, the share of such offers that were true in the test."""
        weights = self.weights[offers["case"].to_numpy()]
        return probability_of(np.einsum("ij,ij->i", offers["measures"].to_numpy(), weights))

    def rated(self, offers: pl.DataFrame) -> pl.DataFrame:
        """The offers with a `probability` in place of their `measures`.

        A typed subject may lack a further type for good reason. If a share c of the true types is
        stated, and s of such offers are, then one that is not stated is true with the probability
        (1/c - 1) · s / (1 - s) (Elkan and Noto, 2008).
        """
        share = self.share_stated(offers).clip(max=0.999)
        missing = (1 / self.stated_share - 1) * share / (1 - share)
        probability = np.where(
            offers["case"] == TypeCase.FURTHER, np.minimum(share, missing), share
        )
        return offers.drop("measures").with_columns(probability=probability)


def train_and_test(graph: TypedGraph, rng: np.random.Generator) -> tuple[Classifier, SelfTest]:
    """A classifier of all the examples. For the test, further ones each leave out one fold."""
    examples = graph.examples
    size = min(-(-len(examples) // _FOLDS), _ENOUGH)
    folds = [slice(start, start + size) for start in range(0, min(len(examples), _ENOUGH), size)]
    lessons = [examples, *(np.delete(examples, fold) for fold in folds)]
    final, *models = on_threads(partial(train, graph), lessons)
    untyped, strangers, typed = [], [], []
    for model, fold in zip(models, folds, strict=True):
        subjects, stated = examples[fold], graph.stated[examples[fold]]
        untyped.append(offers_for(model, subjects))
        foreign = offers_for(model, subjects, barred=graph.closed(stated))
        strangers.append(foreign.filter(true=False))
        visible = graph.with_one_hidden(stated, rng)
        whole, partly = offers_for(model, subjects, stated), offers_for(model, subjects, visible)
        # With all its types visible, a subject gives the cases of types that it does not state.
        # With one hidden, it gives a true case, which counts once for each of its types, since
        # any of them could have been the hidden one.
        is_hidden = (pl.col("case") == TypeCase.FURTHER) & pl.col("true")
        partly = partly.filter(is_hidden | (pl.col("case") == TypeCase.NARROWER))
        sizes = np.diff(graph.stated.indptr)[partly["subject"].to_numpy()]
        typed += [whole, partly.with_columns(count=np.where(partly["true"], sizes, 1.0))]
    cases = pl.concat([*untyped, *typed], how="diagonal").with_columns(pl.col("count").fill_null(1))
    case, measures = cases["case"].to_numpy(), cases["measures"].to_numpy()
    true, count = cases["true"].to_numpy(), cases["count"].to_numpy()
    # Without any cases, the log odds would be 0.7 times the classifier's, less one.
    prior = np.array([-1, 0.7, 0, 0, 0, 0])
    weights = [
        fitted(measures[case == k], true[case == k], count[case == k], prior) for k in TypeCase
    ]
    tested = examples[: folds[-1].stop]
    test = SelfTest(tested, pl.concat(untyped), pl.concat(strangers), np.array(weights), 1)
    # The further types that count as certain are those that rank with the top fifth of true ones.
    # The share of them that is stated starts from ten imagined cases, at 0.99.
    share = test.share_stated(cases) * (case == TypeCase.FURTHER)
    surest = share >= np.quantile(np.append(share[true & (share > 0)], 1), 0.8)
    stated_share = ((count * true)[surest].sum() + 9.9) / (count[surest].sum() + 10)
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
