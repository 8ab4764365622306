"""Weighs a language model's answers as one more part of the log odds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import PRIOR, TOP, Basis, Counts, Floats, Ints, Mask, Outcome, ScoredEdges
from kg2tax.scoring.abstaining import FOREIGN, is_foreign
from kg2tax.scoring.adjustments import placed_by
from kg2tax.scoring.candidates import NEGLIGIBLE
from kg2tax.scoring.decode import DEFAULT_MIN_PROBABILITY
from kg2tax.scoring.network import probability_of
from kg2tax.scoring.observations import Observations
from kg2tax.scoring.pairs import at, best_first, logit, weighted
from kg2tax.scoring.regime import BORNE_OUT, NEARLY_ALL
from kg2tax.scoring.trust import Checks, trust_after
from kg2tax.segments import find, run_starts, scrambled

SURENESS = ("sure", "probable", "guess")
# How often a capable model's parent is true, by its sureness, where it is sure of a usual share.
_RIGHT, _USUALLY_SURE = np.array([0.96, 0.83, 0.57]), 0.6
# The log odds that a candidate loses if such a model passes it over, or calls it no parent.
_PASSED_OVER, _DENIED = 2.5, 4
# Such a model agrees with a known parent this often, and one that picks related classes that often.
_AGREEMENT, _RELATED = 0.9, 0.25
# A candidate tests the model from this probability on.
_LIKELY = 0.7
# Under this trust, the answers are left out.
_OF_USE = 0.4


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
    def _counts(self) -> Ints:
        counts = self.observed.tag_sets.counts
        return np.pad(counts, (0, self.scored.size - len(counts)))

    @cached_property
    def _by_counts(self) -> Ints:
        scored, counts = self.scored, self._counts
        sure = (scored.probability >= DEFAULT_MIN_PROBABILITY) & (scored.abstention == 0)
        sure &= (scored.support >= NEARLY_ALL * counts[scored.child]) & (
            scored.ancestors_stated >= 0.5
        )
        return np.column_stack([scored.child[sure], scored.parent[sure]])

    @cached_property
    def edges(self) -> Ints:
        return np.vstack([self.observed.known, self.observed.accepted, self._by_counts])

    @cached_property
    def above(self) -> Counts:
        return ancestors(self.scored.size, *self.edges.T)

    @cached_property
    def settled(self) -> Mask:
        """The classes that have their place. To be under a class of nearly all subjects is none."""
        universal = self._counts >= NEARLY_ALL * self.observed.tag_sets.subject_count
        child, parent = self._by_counts.T
        found = universal & (self.scored.ancestors_stated >= 0.5)
        found[child[~universal[parent]]] = True
        found[placed_by(self.observed.known)] = found[self.observed.accepted[:, 0]] = True
        return np.asarray(found)

    def refute(self, child: Ints, parent: Ints) -> Mask:
        """Whether the subjects state their ancestors, and not this one."""
        if self.scored.ancestors_stated < 0.5:
            return np.zeros(len(child), dtype=np.bool_)
        partners = np.pad(self.observed.cooccurrence.partners, (0, len(self._counts)))
        lacking = (
            self.observed.cooccurrence.supports(child, parent) < BORNE_OUT * self._counts[child]
        )
        return np.asarray(lacking & (partners[child] > 1) & (self._counts[parent] > 0))


def trial_of(answers: Answers, sure: Certainties) -> Trial:
    scored, size, named = sure.scored, sure.scored.size, answers.parent != TOP
    child, parent = answers.child[named], answers.parent[named]
    if not len(answers.child):
        return Trial(0, 0, 0)
    first = scored[run_starts(scored.child)]
    first = first[
        (first.probability >= _LIKELY) & (first.abstention == 0) & ~sure.settled[first.child]
    ]
    rate = np.where(sure.settled & (np.diff(sure.above.indptr) > 0), _AGREEMENT, 0)
    rate[first.child] = first.probability.clip(max=_AGREEMENT)
    tested = np.intersect1d(answers.child, np.flatnonzero(rate))
    expected = weighted(first.child, first.parent, 1, size)
    direct = weighted(scored.child, scored.parent, scored.direct, size)
    others = np.setdiff1d(child, tested)

    def passes(parent: Ints) -> tuple[Mask, Mask]:
        said = weighted(child, parent, 1, size)
        # The model may know a class between the two.
        found = said.multiply(sure.above + expected) + (said @ said).multiply(sure.above + expected)
        return found.sum(axis=1)[tested] > 0, said.multiply(direct).sum(axis=1)[others] > 0

    agrees, is_candidate = passes(parent)
    by_chance, chance = (
        each.sum() / (len(each) + 1) for each in passes(parent[scrambled(len(parent))])
    )
    known = Checks(agrees, rate[tested], np.full(len(tested), max(by_chance, _RELATED)), 60)
    # The true parent of an open class is among kg2tax's candidates for half their scores at least.
    foreseen = chance + (1 - chance) * direct.sum(axis=1)[others].clip(max=1) / 2
    open_ = Checks(is_candidate, foreseen, np.full(len(others), chance), 20)
    # A weak model may get the obvious cases right, and no others.
    lift = (is_candidate.sum() - chance * len(others) + 2) / ((foreseen - chance).sum() / 2 + 2)
    trust = min(trust_after(known, open_), float(lift))
    return Trial(round(trust, 2) if trust >= _OF_USE else 0, len(tested), int(agrees.sum()))


def with_answers(answers: Answers, trust: float, sure: Certainties) -> ScoredEdges:
    """The table with the model's parents raised, and those that it passed over lowered."""
    if not trust:
        return sure.scored
    size, child, parent = sure.scored.size, answers.child, answers.parent
    named = parent != TOP
    counting = ~sure.settled[child] & ~(named & sure.refute(child, np.maximum(parent, 0)))
    # A model that is seldom sure knows the field less well, also where it is sure.
    known_well = 4 * (min(np.mean(answers.sureness == 0), 0.8) - _USUALLY_SURE)
    right = trust * counting * probability_of(logit(_RIGHT) + known_well)[answers.sureness]
    chosen, doubt = named & counting, np.zeros(size)
    np.maximum.at(doubt, child, right * trust**2)
    child, parent = child[chosen], parent[chosen]
    scored = _with_rows(sure, child, parent)
    ends, before, doubt = (scored.child, scored.parent), scored.probability, doubt[scored.child]
    right = at(weighted(child, parent, right[chosen], size), *ends)

    # Beside a capable model, kg2tax's own evidence adds little.
    raised = np.maximum(before, right + (1 - right) * before * (1 - trust / 2))
    entailed = ancestors(size, *np.vstack([np.column_stack([child, parent]), sure.edges]).T)
    is_denied = at(weighted(answers.denied[:, 0], answers.denied[:, 1], 1, size), *ends) > 0
    loss = np.where(is_denied, _DENIED, _PASSED_OVER * ~has_pairs(entailed, *ends))
    loss = loss * doubt * ~has_pairs(sure.above, *ends)
    part = np.where(right > 0, logit(raised) - logit(before), -loss).round(2)
    parts = {**scored.parts, Basis.MODEL.part: part}
    # Even its guesses are more often the direct parent than kg2tax's own first choice.
    direct = np.where(
        right > 0, 1 - (1 - right) ** 2 * (1 - scored.direct), scored.direct * (1 - doubt) ** 3
    )
    scored = replace(
        scored,
        parts=parts,
        probability=probability_of(np.asarray(sum(parts.values()))).round(4),
        direct=direct.round(4),
        basis=np.where(
            (right > before) & (before < DEFAULT_MIN_PROBABILITY), Basis.MODEL, scored.basis
        ),
        abstention=np.where(
            is_foreign(sure.observed, *ends) & ~has_pairs(sure.above, *ends),
            1 + scored.reasons[1:].index(FOREIGN) if FOREIGN in scored.reasons else 0,
            scored.abstention * (right < DEFAULT_MIN_PROBABILITY),
        ),
    )
    return scored[best_first(scored.child, scored.direct)]


def _with_rows(sure: Certainties, child: Ints, parent: Ints) -> ScoredEdges:
    """A pair that was no candidate starts from a prior that is negligible."""
    scored = sure.scored
    keys = np.sort(scored.child * scored.size + scored.parent)
    is_new = ~find(keys, child * scored.size + parent)[1]
    child, parent, prior = child[is_new], parent[is_new], float(logit(NEGLIGIBLE / 2).round(2))

    def longer(column: Floats | Ints, new: object) -> Floats:
        return np.append(column, np.broadcast_to(np.asarray(new), len(child)))

    new = {
        "child": child,
        "parent": parent,
        "support": sure.observed.cooccurrence.supports(child, parent),
        "probability": NEGLIGIBLE / 2,
        "direct": 0,
        "basis": Basis.MODEL,
        "abstention": 0,
        "outcome": Outcome.TOO_WEAK,
    }
    columns: dict[str, Any] = {
        name: longer(getattr(scored, name), cells) for name, cells in new.items()
    }
    parts = {name: longer(cells, prior * (name == PRIOR)) for name, cells in scored.parts.items()}
    return replace(scored, parts=parts, **columns)
