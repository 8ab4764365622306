"""How often a subject lacks the parent of one of its tags.

Some graphs state every ancestor, some forget one in ten, and some mix both habits. So each edge has
a miss rate from a fixed grid, and the shares of those rates are learnt from the graph.
"""

from functools import cache

import numpy as np

from kg2tax.core.datatypes import Floats, Ints

_RATES = np.array([0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7])
# Larger tags are scaled down to this many subjects, or they would fall between the grid's rates.
_MOST_TRIALS = 100
# Smaller tags lie inside others by chance too often to tell of the miss rate.
_FEWEST_TRIALS = 5

# Before any data: even odds that an edge has no misses at all.
UNINFORMED: Floats = np.append(0.5, np.full(len(_RATES) - 1, 0.5 / (len(_RATES) - 1)))


def outcomes(subjects: Ints, shared: Ints) -> Ints:
    """The row of `_binomials` for a child of whose `subjects` the `shared` have the parent."""
    trials = np.minimum(subjects, _MOST_TRIALS)
    misses = -((shared - subjects) * trials // subjects)
    return np.asarray(trials * (_MOST_TRIALS + 1) + misses)


def log_likelihoods(outcome: Ints, shares: Floats) -> Floats:
    """The log probability of each outcome on a true edge."""
    return np.log(_binomials() @ shares + np.finfo(np.float64).tiny)[outcome]


def learn_shares(outcome: Ints, belief: Floats, shares: Floats) -> Floats:
    """Improve the shares of the miss rates, given how far each outcome is believed an edge's."""
    seen = np.bincount(outcome, belief, len(_binomials()))
    telling = np.flatnonzero(seen)
    telling = telling[telling >= _FEWEST_TRIALS * (_MOST_TRIALS + 1)]
    for _ in range(3):
        joint = _binomials()[telling] * shares
        tally = seen[telling] / joint.sum(axis=1) @ joint + UNINFORMED
        shares = tally / tally.sum()
    return shares


def mean_rate(shares: Floats) -> float:
    return float(shares @ _RATES)


def share_with_misses(shares: Floats) -> float:
    return float(1 - shares[0])


@cache
def _binomials() -> Floats:
    """The chance of m misses among n subjects at each rate, in row n · (`_MOST_TRIALS` + 1) + m."""
    table = np.zeros((_MOST_TRIALS + 1, _MOST_TRIALS + 1, len(_RATES)))
    table[0, 0] = 1
    for trials in range(_MOST_TRIALS):
        table[trials + 1] = table[trials] * (1 - _RATES)
        table[trials + 1, 1:] += table[trials, :-1] * _RATES
    return table.reshape(-1, len(_RATES))
