"""Measures a language model on one graph, without a gold taxonomy.

A share t of its answers is taken to be *informed*, as a capable model's are, and the rest to be
noise. An answer passes a check at the rate

    chance + t · (informed - chance),

where `chance` is the rate of the same answers with their parents shuffled, and `informed` that of a
capable model. *Trust* is the mean of t, given the checks that passed and failed (Bayes' rule).
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.datatypes import Floats, Mask

_SHARES = np.linspace(0, 1, 21)
# A third of all models are taken to be capable, a third to be of no use, and a third to be between.
_PRIOR = (np.isin(_SHARES, (0, 1)) + 1 / len(_SHARES)) / 3
# Answers on like classes go wrong together, so further checks of one kind add no certainty.
_MOST_CHECKS = 100


@dataclass(frozen=True)
class Checks:
    """One kind of check, on all the answers that it applies to."""

    passed: Mask
    chance: float
    # The lowest and the highest share of the checks that chance fails and a capable model passes.
    informed: Floats
    # The probability that these checks say nothing about the model, and pass at just any rate.
    misleading: float = 0

    @property
    def likelihoods(self) -> Floats:
        """For each share t, up to a common factor."""
        gains = np.outer(_SHARES, np.linspace(self.informed[0], self.informed[1], 11))
        by_share = self._likelihoods(self.chance + gains * (1 - self.chance)).mean(axis=1)
        at_any_rate = self._likelihoods(np.linspace(0, 1, 201)).mean()
        return np.asarray((1 - self.misleading) * by_share + self.misleading * at_any_rate)

    def _likelihoods(self, rates: Floats) -> Floats:
        """The binomial likelihood of each rate of passing."""
        count = min(len(self.passed), _MOST_CHECKS)
        share = self.passed.sum() / max(len(self.passed), 1)
        rates = rates.clip(0.01, 0.99)
        return np.asarray((rates**share * (1 - rates) ** (1 - share)) ** count)


def trust_after(*checks: Checks) -> float:
    posterior = np.prod([_PRIOR, *(each.likelihoods for each in checks)], axis=0)
    return float(np.average(_SHARES, weights=posterior))
