"""Tells the untyped subjects that are like typed ones from strangers, of a class that none has.

A classifier names some known class even for a stranger. So the subjects that it gives one class
are taken as a mixture of members and strangers. Three signs part them: a subject fits the class
badly, it resembles the untyped subjects more than the typed, and too many such lack a type.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Floats, Ints
from kg2tax.core.segments import best_of_runs, incidence
from kg2tax.core.sparse import Sparse, at, edges_of
from kg2tax.type_prediction.graph import TypedGraph
from kg2tax.type_prediction.self_test import SelfTest, fitted

# A share is smoothed as if so many further subjects had been seen.
_PRIOR_SUBJECTS = 2
# The ranks of members spread evenly from 0 to 1. Those of strangers crowd towards 0, with some
# mixture of the densities k·(1-x)^(k-1) for these k.
_SKEWS = (2, 8, 32, 128, 512)
# A few subjects often lack their types together, as do the films of one director.
_FEWEST_ALIKE = 5
_LIKELY = 0.8
_ROUNDS = 100


@dataclass(frozen=True)
class Guesses:
    """For each of some subjects, its narrowest likely type, or else its likeliest."""

    subject: Ints
    type: Ints
    probability: Floats


def guesses_of(graph: TypedGraph, subject: Ints, types: Ints, probability: Floats) -> Guesses:
    narrowness = np.where(probability >= _LIKELY, 1 + 1 / graph.members[types], probability)
    best = best_of_runs(subject, narrowness)
    return Guesses(subject[best], types[best], probability[best])


def chance_of_stranger(
    graph: TypedGraph, traits: list[Sparse], test: SelfTest, untyped: Guesses
) -> Floats:
    """For all subjects, and 0 for those that are not among the `untyped`.

    Each of the `traits` has ones from the subjects to their features of one family, links first.
    """
    known, hidden = (
        guesses_of(graph, offers.subject, offers.type, test.probability(offers))
        for offers in (test.untyped, test.strangers)
    )
    # After n classes that all differ, the next looks like one of them with a chance of 1/(n+1).
    unseen = 1 / (len(graph.learnt) + 1)
    misfit = _misfit_ratio(graph, traits, known, hidden, untyped)
    ratios = (unseen + (1 - unseen) * misfit) * _apartness_ratios(graph, traits, known, untyped)
    is_member = _chance_of_member(untyped, ratios, unseen)
    # A surplus is as likely to be strangers as members, before their fit is known.
    is_member *= 1 - _surplus(graph, known, untyped, is_member) * misfit / (1 + misfit)
    return np.asarray(np.bincount(untyped.subject, 1 - is_member, graph.stated.shape[0]), float)


def _chance_of_member(untyped: Guesses, ratios: Floats, unseen: float) -> Floats:
    """Expectation and maximisation find each class's shares of members and of strangers."""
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
    """The share of a class's seeming members that the usual rate of missing types leaves over.

    Strangers that look just like members show only in their number.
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
    """How much likelier such a fit is for the subjects whose classes the self-test hid."""
    subject, types = (
        np.concatenate([vars(each)[name] for each in (known, hidden, untyped)])
        for name in ("subject", "type")
    )
    of_examples = graph.closed(graph.stated[graph.examples])
    is_own = has_pairs(graph.closed(graph.stated[subject]), np.arange(len(subject)), types)
    others = of_examples.sum(axis=0)[types] - is_own
    columns = [np.ones(len(subject))]
    for having in traits:
        row, trait = edges_of(having[subject])
        sharing = (
            at(of_examples.T.tocsr() @ having[graph.examples], types[row], trait) - is_own[row]
        )
        unshared = np.bincount(row, sharing == 0, len(subject))
        # That no member has a trait says the more, the more members there are.
        share = unshared / np.bincount(row, minlength=len(subject)).clip(1)
        columns += [share * np.log1p(others), np.log1p(unshared)]
    measures = np.column_stack(columns)
    is_hidden = np.repeat([False, True], [len(known.subject), len(hidden.subject)])
    tried = len(is_hidden)
    # Both sides weigh the same, so that the odds are a likelihood ratio.
    weight = min(known.probability.sum(), hidden.probability.sum())
    count = np.concatenate(
        [each.probability * weight / each.probability.sum() for each in (known, hidden)]
    )
    prior = np.zeros(len(columns))
    prior[1:3] = 1  # however few the cases, a link that no member has is a misfit
    weights = fitted(measures[:tried], is_hidden, count, prior)
    return np.asarray(np.exp((measures[tried:] @ weights).clip(-20, 20)))


def _apartness_ratios(
    graph: TypedGraph, traits: list[Sparse], known: Guesses, untyped: Guesses
) -> Floats:
    """From a subject's rank among the typed ones with the same guess, by how untyped its like are.

    Its own state is left out, so a member that merely lacks its type may have any rank.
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
        excess = (
            (alike >= _FEWEST_ALIKE) * (without - alike * usual[row]) / (alike + _PRIOR_SUBJECTS)
        )
        score += np.bincount(row, excess, len(rows)) / np.diff(having.indptr).clip(1) ** 0.5
    # One sorted array holds the typed subjects of all classes, each class's highest score first.
    keys = types * len(rows) + np.unique(-score.round(9), return_inverse=True)[1]
    typed = np.sort(keys[~lacks])
    first, last = (np.searchsorted(typed, (untyped.type + step) * len(rows)) for step in (0, 1))
    # Among n typed subjects there are n + 1 places, and a tie may take any of several.
    start = (np.searchsorted(typed, keys[lacks], "left") - first) / (last - first + 1)
    end = (np.searchsorted(typed, keys[lacks], "right") - first + 1) / (last - first + 1)
    return np.array([((1 - start) ** skew - (1 - end) ** skew) / (end - start) for skew in _SKEWS])
