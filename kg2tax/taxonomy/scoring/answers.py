"""Weighs a language model's answers as one more part of the log odds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kg2tax.core import arrays
from kg2tax.core.arrays import at, logit, probability_of, weighted
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import (
    PRIOR,
    TOP,
    Basis,
    Floats,
    Ints,
    Mask,
    Outcome,
    ScoredEdges,
    Sparse,
)
from kg2tax.core.regime import BORNE_OUT, NEARLY_ALL
from kg2tax.options import DEFAULT_MIN_PROBABILITY
from kg2tax.taxonomy.scoring.abstaining import FOREIGN, is_foreign
from kg2tax.taxonomy.scoring.adjustments import placed_by
from kg2tax.taxonomy.scoring.candidates import NEGLIGIBLE
from kg2tax.taxonomy.scoring.language.matches import Vocabulary
from kg2tax.taxonomy.scoring.observations import Observations
from kg2tax.taxonomy.scoring.trust import Checks, trust_after

# How often a capable model's parent is true when it is sure, and when it guesses.
_RIGHT_IF_SURE, _RIGHT_IF_GUESSED = 0.96, 0.57
# From this probability on, kg2tax's first candidate for an open class is its *favourite*.
_FAVOURITE = 0.7
# A capable model passes the check of 75% to 100% of the classes with a known or favourite parent.
_AGREEMENT = np.array([0.75, 1])
# For the others it names one of the first three candidates, at half to twice the rate that kg2tax
# expects the direct parent to be among those.
_LEADING, _FORESIGHT = 3, np.array([0.5, 2])
# On one graph in ten the favourites tell nothing about a model. The names may mislead, or a weak
# model may get just the obvious classes right.
_MISLEADING = 0.1
_SHUFFLES = 5


@dataclass(frozen=True)
class Answers:
    child: Ints  # sorted
    parent: Ints  # `TOP` where none fits
    sureness: Ints  # the place in `SURENESS`
    denied: Ints  # rows of two classes that are the same, or a part or a topic and its whole


@dataclass(frozen=True)
class Trial:
    """How the answers did."""

    trust: float  # from 0 to 1
    tested: int  # the answered classes whose parent is known or likely
    agreed: int


@dataclass(frozen=True)
class Certainties:
    """What is sure without a model. It tests the answers, and no answer changes it."""

    observed: Observations
    scored: ScoredEdges

    @cached_property
    def counts(self) -> Ints:
        return self.observed.cooccurrence.subjects(np.arange(self.scored.size))

    @cached_property
    def universal(self) -> Mask:
        return self.counts >= NEARLY_ALL * self.observed.tag_sets.subject_count

    @cached_property
    def _by_counts(self) -> Ints:
        """The likely axioms that nearly all subjects bear out, in a graph that states ancestors."""
        scored = self.scored
        is_likely = (scored.probability >= DEFAULT_MIN_PROBABILITY) & (scored.abstention == 0)
        is_shown = scored.support >= NEARLY_ALL * self.counts[scored.child]
        sure = is_likely & is_shown & (scored.ancestors_stated >= 0.5)
        return np.column_stack([scored.child[sure], scored.parent[sure]])

    @cached_property
    def edges(self) -> Ints:
        return np.vstack([self.observed.known, self._by_counts])

    @cached_property
    def above(self) -> Sparse:
        return ancestors(self.scored.size, *self.edges.T)

    @cached_property
    def settled(self) -> Mask:
        """The classes that the counts or the ontology have placed.

        A class that nearly all subjects carry belongs at the top, and places none of its children.
        """
        child, parent = self._by_counts.T
        found = self.universal & (self.scored.ancestors_stated >= 0.5)
        found[child[~self.universal[parent]]] = found[placed_by(self.observed.known)] = True
        return np.asarray(found)

    def refute(self, child: Ints, parent: Ints) -> Mask:
        """Whether the child's subjects carry their ancestors, and mostly lack this parent."""
        cooccurrence, counts = self.observed.cooccurrence, self.counts
        has_others = np.pad(cooccurrence.partners, (0, len(counts)))[child] > 1
        lacking = cooccurrence.supports(child, parent) < BORNE_OUT * counts[child]
        could_have = has_others & (counts[parent] > 0) & (self.scored.ancestors_stated >= 0.5)
        return np.asarray(lacking & could_have)


def trial_of(answers: Answers, sure: Certainties) -> Trial:
    """Checks each named parent in the best way that its class allows. See `trust`."""
    scored, size, named = sure.scored, sure.scored.size, answers.parent != TOP
    child, parent = answers.child[named], answers.parent[named]
    first, leading = (scored[arrays.place_in_run(scored.child) < count] for count in (1, _LEADING))
    is_favourite = (first.probability >= _FAVOURITE) & (first.abstention == 0)
    favourites = first[is_favourite & ~sure.settled[first.child]]
    expected = sure.above + weighted(favourites.child, favourites.parent, 1, size)
    candidates = weighted(leading.child, leading.parent, leading.direct, size)
    words = Vocabulary([phrase.words for phrase in sure.observed.classes.phrases]).words

    is_answered = np.isin(np.arange(size), child)
    has_known = is_answered & sure.settled & (np.diff(sure.above.indptr) > 0)
    has_favourite = is_answered & np.isin(np.arange(size), favourites.child)
    has_neither = is_answered & ~has_known & ~has_favourite

    def passing(parent: Ints) -> list[Mask]:
        said = weighted(child, parent, 1, size)
        # The model may know a class between the child and the expected parent.
        agrees = (said + said @ said).multiply(expected).sum(axis=1) > 0
        has_reason = agrees | (said.multiply(candidates).sum(axis=1) > 0)
        has_reason |= _is_systematic(said, words)
        # A model that merely picks a similar name puts many pairs under each other.
        has_reason &= said.multiply(said.T).sum(axis=1) == 0
        return [agrees[has_known], has_reason[has_favourite], has_reason[has_neither]]

    known, favourite, other = passing(parent)
    rng = np.random.default_rng(0)
    shuffled = zip(*(passing(rng.permutation(parent)) for _ in range(_SHUFFLES)), strict=True)
    chance = [np.sum(passed) / (np.size(passed) + 1) for passed in shuffled]
    foreseen = candidates.sum(axis=1)[has_neither].clip(max=1).sum() / max(len(other), 1)
    trust = trust_after(
        Checks(known, chance[0], _AGREEMENT),
        Checks(favourite, chance[1], _AGREEMENT, _MISLEADING),
        Checks(other, chance[2], (foreseen * _FORESIGHT).clip(max=1)),
    )
    tests, trust = np.append(known, favourite), round(trust, 2)
    # Answers that are more noise than knowledge are left out.
    return Trial(trust if trust >= 0.5 and len(child) else 0, len(tests), int(tests.sum()))


def _is_systematic(said: Sparse, words: Sparse) -> Mask:
    """The classes that got the same parent as most others with some word of their name.

    A model that puts "Sea horse", "Sea lion" and "Sea cow" all under "Marine animal" has a reason
    for passing over "Horse", "Lion" and "Cow".
    """
    child, parent = arrays.edges_of(said)
    answer, word = arrays.edges_of(words[child])
    # For each word of an answer's class: the other answers with that word, and those that agree.
    with_word = np.bincount(word)[word] - 1
    alike = at(words.T.tocsr() @ said, word, parent[answer]) - 1
    return np.isin(np.arange(said.shape[0]), child[answer[2 * alike > with_word]])


def with_answers(answers: Answers, trust: float, sure: Certainties) -> ScoredEdges:
    """The table with the model's parents raised, and those that it passed over lowered.

    An answer is informed and right with the probability w = trust · `_rates_right`, and otherwise
    it tells nothing. So the named parent rises from p to w + (1 - w)·p, and the odds of a candidate
    that the answers do not entail are multiplied by 1 - w.
    """
    if not trust:
        return sure.scored
    size, child, parent = sure.scored.size, answers.child, answers.parent
    named = parent != TOP
    counts = ~sure.settled[child] & ~(named & sure.refute(child, np.maximum(parent, 0)))
    weight, of_class = trust * counts * _rates_right(answers.sureness), np.zeros(size)
    np.maximum.at(of_class, child, weight)
    child, parent, weight = (column[named & counts] for column in (child, parent, weight))
    scored = _with_rows(sure, child, parent)
    ends, before = (scored.child, scored.parent), scored.probability
    right = at(weighted(child, parent, weight, size), *ends)

    entailed = ancestors(size, *np.vstack([np.column_stack([child, parent]), sure.edges]).T)
    is_denied = at(weighted(answers.denied[:, 0], answers.denied[:, 1], 1, size), *ends) > 0
    is_passed_over = (is_denied | ~has_pairs(entailed, *ends)) & ~has_pairs(sure.above, *ends)
    gain = logit(right + (1 - right) * before) - logit(before)
    loss = np.log(1 - of_class[scored.child]) * is_passed_over
    parts = {**scored.parts, Basis.MODEL.part: np.where(right > 0, gain, loss).round(2)}
    # An informed answer replaces kg2tax's own choice of the direct parent.
    direct = right + (1 - trust * (of_class[scored.child] > 0)) * scored.direct
    probability = probability_of(np.asarray(sum(parts.values())))
    is_decisive = (right > before) & (before < DEFAULT_MIN_PROBABILITY)
    basis = np.where(is_decisive, Basis.MODEL, scored.basis)
    # A sure answer ends a candidate's wait for review, unless the class is someone else's.
    abstention = scored.abstention * (right < DEFAULT_MIN_PROBABILITY)
    is_elsewhere = is_foreign(sure.observed, *ends) & ~has_pairs(sure.above, *ends)
    abstention[is_elsewhere] = scored.reasons.index(FOREIGN) if FOREIGN in scored.reasons else 0
    scored = replace(scored, parts=parts, probability=probability.round(4), direct=direct.round(4))
    scored = replace(scored, basis=basis, abstention=abstention)
    return scored[arrays.best_first(scored.child, scored.direct)]


def _rates_right(sureness: Ints) -> Floats:
    """How often informed answers are right.

    A model that is sure of most classes knows the field, so its "probable" is worth more. That lies
    between a guess and a sure answer, as far towards the latter as the share of sure answers.
    """
    towards_sure = np.array([1, np.mean(sureness == 0), 0])[sureness]
    return np.asarray(_RIGHT_IF_GUESSED + towards_sure * (_RIGHT_IF_SURE - _RIGHT_IF_GUESSED))


def _with_rows(sure: Certainties, child: Ints, parent: Ints) -> ScoredEdges:
    """A pair that was no candidate starts from a prior that is negligible."""
    scored = sure.scored
    is_new = ~np.isin(child * scored.size + parent, scored.child * scored.size + scored.parent)
    child, parent, prior = child[is_new], parent[is_new], float(logit(NEGLIGIBLE / 2).round(2))

    def longer(column: Floats | Ints, new: Any) -> Any:
        return np.append(column, np.broadcast_to(new, len(child)))

    return replace(
        scored,
        child=longer(scored.child, child),
        parent=longer(scored.parent, parent),
        support=longer(scored.support, sure.observed.cooccurrence.supports(child, parent)),
        probability=longer(scored.probability, NEGLIGIBLE / 2),
        direct=longer(scored.direct, 0),
        parts={name: longer(part, prior * (name == PRIOR)) for name, part in scored.parts.items()},
        basis=longer(scored.basis, Basis.MODEL),
        abstention=longer(scored.abstention, 0),
        outcome=longer(scored.outcome, Outcome.TOO_WEAK),
    )
