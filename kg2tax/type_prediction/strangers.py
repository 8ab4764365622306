"""Tells the untyped subjects that are like typed ones from strangers, of a class that none has.

A classifier names some known class even for a stranger. So the subjects that it gives one class
are taken as a mixture of members and strangers. There are three signs of a stranger:

- Misfit: it has traits that no typed subject of the class has.
- Apartness: the subjects that share its traits are mostly untyped.
- Surplus: the class attracts far more untyped subjects than other classes of its size do.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from kg2tax.core.arrays import at, best_of_runs, edges_of, incidence
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Floats, Ints, Sparse
from kg2tax.type_prediction.graph import TypedGraph
from kg2tax.type_prediction.self_test import SelfTest, fitted

# A share is smoothed as if so many further subjects had been seen.
_PRIOR_SUBJECTS = 2
# The ranks of members spread evenly from 0 to 1. Those of strangers crowd towards 0, with some
# mixture of the densities k·(1-x)^(k-1) for these k.
_SKEWS = (2, 8, 32, 128, 512)
# A trait shows apartness only if so many other subjects share it. A few members often lack their
# types together, as do the films of one director.
_FEWEST_ALIKE = 5
_LIKELY = 0.8  # the probability from which a narrower type is the better guess
_ROUNDS = 100  # of expectation and maximisation


class Guesses(NamedTuple):
    """For each of some subjects, its narrowest likely type, or else its likeliest."""

    subject: Ints
    type: Ints
    probability: Floats


def chance_of_stranger(
    graph: TypedGraph, traits: list[Sparse], test: SelfTest, offers: pl.DataFrame
) -> Floats:
    """For every subject. `offers` are those for the untyped ones, and all others get 0.

    Each of the `traits` has ones from the subjects to their features of one family, links first.
    """
    members: Ints = graph.closed(graph.stated).sum(axis=0)

    def guesses(table: pl.DataFrame) -> Guesses:
        subject, types, probability = (table[name].to_numpy() for name in Guesses._fields)
        narrowness = np.where(probability >= _LIKELY, 1 + 1 / members[types], probability)
        best = best_of_runs(subject, narrowness)
        return Guesses(subject[best], types[best], probability[best])

    # The self-test gives examples of both: of members that lack their types, and of strangers.
    known, hidden = guesses(test.rated(test.untyped)), guesses(test.rated(test.strangers))
    untyped = guesses(offers)
    # After n classes that all differ, the next looks like one of them with a chance of 1/(n+1). Its
    # subjects then fit as well as members do. This is also the prior share of strangers.
    unseen = 1 / (len(graph.learnt) + 1)
    misfit = _misfit_ratio(graph, traits, known, hidden, untyped)
    ratios = (unseen + (1 - unseen) * misfit) * _apartness_ratios(graph, traits, known, untyped)
    is_member = _chance_of_member(untyped, ratios, unseen)
    # A subject of the surplus is a stranger at even odds, times the likelihood ratio of its fit.
    is_member *= 1 - _surplus(graph, known, untyped, is_member) * misfit / (1 + misfit)
    return np.asarray(np.bincount(untyped.subject, 1 - is_member, graph.stated.shape[0]), float)


def _chance_of_member(untyped: Guesses, ratios: Floats, unseen: float) -> Floats:
    """Expectation and maximisation find each class's shares of members and of strangers.

    `ratios` has a row for each of the `_SKEWS`: how much likelier a subject's signs are for a
    stranger of that kind than for a member. Each class's shares lean towards the overall ones.
    """
    likelihoods = np.column_stack([np.ones(len(untyped.type)), *ratios])
    prior = np.array([1 - unseen, *[unseen / len(ratios)] * len(ratios)])
    types, group = np.unique(untyped.type, return_inverse=True)
    groups = incidence(group, np.arange(len(group)), (len(types), len(group)))
    shares = np.ones((len(types), len(prior)))
    for _ in range(_ROUNDS):
        chances = _shares(shares[group] * likelihoods)
        counts = np.asarray(groups @ (chances * untyped.probability[:, None]))
        shares = counts + _PRIOR_SUBJECTS * _shares(counts.sum(axis=0) + _PRIOR_SUBJECTS * prior)
    return chances[:, 0]


def _surplus(graph: TypedGraph, known: Guesses, untyped: Guesses, is_member: Floats) -> Floats:
    """The share of a class's seeming members that the usual rate of missing types cannot explain.

    Strangers that look just like members show only in their number. If the median class has one
    untyped subject for ten typed, then a class with 100 typed and 90 untyped has about 72 too many.
    """
    size = graph.stated.shape[1]
    typed = np.bincount(known.type, known.probability, size) + 0.5
    seeming = np.bincount(untyped.type, untyped.probability * is_member, size)
    rate = np.quantile((seeming / typed)[known.type], 0.5)
    usual = rate * typed
    # Both counts vary by chance, so two standard deviations are allowed.
    allowed = usual + 2 * np.sqrt(usual * (1 + rate)) + 1
    return np.asarray(1 - allowed / np.maximum(seeming, allowed))[untyped.type]


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _misfit_ratio(
    graph: TypedGraph, traits: list[Sparse], known: Guesses, hidden: Guesses, untyped: Guesses
) -> Floats:
    """For each untyped subject, how much likelier its fit is for a stranger than for a member.

    A logistic regression learns that from the `hidden` and the `known`. For each family it measures
    how many of a subject's traits no other example of the guessed class has.
    """
    subject = np.concatenate([known.subject, hidden.subject, untyped.subject])
    types = np.concatenate([known.type, hidden.type, untyped.type])
    of_examples = graph.closed(graph.stated[graph.examples])
    is_own = has_pairs(graph.closed(graph.stated[subject]), np.arange(len(subject)), types)
    others = of_examples.sum(axis=0)[types] - is_own
    columns = [np.ones(len(subject))]
    for having in traits:
        row, trait = edges_of(having[subject])
        holders = of_examples.T.tocsr() @ having[graph.examples]
        sharing = at(holders, types[row], trait) - is_own[row]
        unshared = np.bincount(row, sharing == 0, len(subject))
        # That no member has a trait says the more, the more members there are.
        share = unshared / np.bincount(row, minlength=len(subject)).clip(1)
        columns += [share * np.log1p(others), np.log1p(unshared)]
    measures = np.column_stack(columns)
    is_hidden = np.repeat([False, True], [len(known.subject), len(hidden.subject)])
    tried = len(is_hidden)
    # Both sides weigh the same, so that the odds are a likelihood ratio.
    weight = min(known.probability.sum(), hidden.probability.sum())
    counts = [each.probability * weight / each.probability.sum() for each in (known, hidden)]
    prior = np.zeros(len(columns))
    prior[1:3] = 1  # however few the cases, a link that no member has is a misfit
    weights = fitted(measures[:tried], is_hidden, np.concatenate(counts), prior)
    return np.asarray(np.exp((measures[tried:] @ weights).clip(-20, 20)))


def _apartness_ratios(
    graph: TypedGraph, traits: list[Sparse], known: Guesses, untyped: Guesses
) -> Floats:
    """For each of the `_SKEWS` and each untyped subject, the likelihood ratio of its apartness.

    A subject's score is high if the others with its guess and its traits lack a type more often
    than is usual for that guess. Whether it has a type itself plays no part, so a member that
    merely lacks its type ranks anywhere among the typed ones, while a stranger ranks near the top.
    """
    subject, types = np.append(known.subject, untyped.subject), np.append(known.type, untyped.type)
    rows, shape = np.arange(len(subject)), (graph.stated.shape[1], len(subject))
    lacks = rows >= len(known.subject)
    groups, lacking = incidence(types, rows, shape), incidence(types[lacks], rows[lacks], shape)
    usual = (lacking.sum(axis=1)[types] - lacks) / (groups.sum(axis=1)[types] - 1).clip(1)
    score = np.zeros(len(subject))
    for having in (each[subject] for each in traits):
        row, trait = edges_of(having)
        alike = at(groups @ having, types[row], trait) - 1
        without = at(lacking @ having, types[row], trait) - lacks[row]
        excess = (without - alike * usual[row]) / (alike + _PRIOR_SUBJECTS)
        excess[alike < _FEWEST_ALIKE] = 0
        score += np.bincount(row, excess, len(rows)) / np.diff(having.indptr).clip(1) ** 0.5
    # One sorted array holds the typed subjects of all classes, each class's highest score first.
    keys = types * len(rows) + np.unique(-score.round(9), return_inverse=True)[1]
    typed = np.sort(keys[~lacks])
    first, last = (np.searchsorted(typed, (untyped.type + step) * len(rows)) for step in (0, 1))
    # Among n typed subjects there are n + 1 places, and a tie may take any of several.
    start = (np.searchsorted(typed, keys[lacks], "left") - first) / (last - first + 1)
    end = (np.searchsorted(typed, keys[lacks], "right") - first + 1) / (last - first + 1)
    # The mean of the density k·(1-x)^(k-1) from start to end. That of a member is 1 everywhere.
    return np.array([((1 - start) ** skew - (1 - end) ** skew) / (end - start) for skew in _SKEWS])
