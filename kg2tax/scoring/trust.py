"""Measures a language model on one graph, without a gold taxonomy.

Its answers are taken as a mixture of *informed* ones, as a capable model gives them, and noise.
Each check is a trial that an informed answer passes at one rate, and noise at another. *Trust* is
the posterior mean of the informed share.
"""

from typing import NamedTuple

import numpy as np

from kg2tax.model import Floats, Mask

_SHARES = np.linspace(0, 1, 21)
# Most models are either capable or of no use.
_PRIOR = 0.3 / len(_SHARES) + 0.35 * np.isin(_SHARES, (0, 1))


class Checks(NamedTuple):
    passed: Mask
    informed: Floats
    noise: Floats
    # The rates are rough, so no number of checks counts for more than this many.
    worth: int

    @property
    def log_likelihoods(self) -> Floats:
        rates = np.outer(_SHARES, self.informed) + np.outer(1 - _SHARES, self.noise)
        logs = np.log(np.where(self.passed, rates, 1 - rates).clip(1e-3)).sum(axis=1)
        return np.asarray(logs * self.worth / max(len(self.passed), self.worth))


def trust_after(*checks: Checks) -> float:
    total = np.asarray(sum(each.log_likelihoods for each in checks))
    return float(np.average(_SHARES, weights=np.exp(total - total.max()) * _PRIOR))
