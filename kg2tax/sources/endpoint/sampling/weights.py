"""Estimates how many of a graph's subjects each drawn subject stands for."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask

_ROUNDS = 40
# A stratum scales its weights by at most e ^ 5, and all strata together by e ^ 40.
_LOG_BOUND, _LARGEST_LOG = 5, 40


def estimate(members: Counts, seen: Ints, drawn: Ints, sizes: Ints, is_exact: Mask) -> Floats:
    """The number of subjects with each tag set, of which `seen` were read.

    `members` has a row for each tag set and a column for each stratum. From a stratum of `sizes`
    subjects, or of more unless that `is_exact`, `drawn` were taken at random. A subject weighs the
    inverse of its chance to be drawn at all. The weights are then scaled until they add up to each
    stratum's size, which also mends much of what a biased draw got wrong.
    """
    totals = sizes.astype(np.float64)
    # The chance is 1 - product(1 - drawn / total) over a subject's strata. A total that was not
    # counted is estimated from the weights in turn, so the two are repeated until they settle.
    for _ in range(_ROUNDS):
        missed: Floats = np.log(np.maximum(1 - drawn / np.maximum(totals, 1), 1e-12))
        weights = seen / np.maximum(-np.expm1(np.asarray(members @ missed)), 1e-12)
        totals = np.where(is_exact, sizes, np.maximum(sizes, np.asarray(members.T @ weights)))
    # Subjects that were read are certain, so only the estimate of the others is scaled.
    is_whole = (members @ (is_exact & (drawn >= sizes)).astype(np.int64)) > 0
    unseen = np.where(is_whole, 0, weights - seen)
    wanted = np.maximum(sizes - members.T @ seen, 0)
    return np.asarray(seen + _raked(members, unseen, wanted, is_exact))


def _raked(members: Counts, weights: Floats, totals: Ints, is_exact: Mask) -> Floats:
    """Gives each stratum the factor with which its weights add up to its total, or to more.

    The logarithms x of the factors minimise sum(scaled weights) - x · totals, since the gradient
    of that is each stratum's sum less its total. Scaling one stratum after another would take
    thousands of rounds where two nearly coincide.
    """
    # Slow to import, and only a sample needs it.
    from scipy.optimize import minimize

    free = np.flatnonzero(np.asarray(members.T @ weights))
    if not len(free):
        return weights
    strata, targets = members[:, free].astype(np.float64), totals[free]
    unit = np.sqrt(targets + 1)  # gives large and small strata the same curvature

    def scaled(logs: Floats) -> Floats:
        summed = np.asarray(strata @ (logs / unit))
        return np.asarray(weights * np.exp(summed.clip(max=_LARGEST_LOG)))

    def loss(logs: Floats) -> tuple[float, Floats]:
        found = scaled(logs)
        return found.sum() - logs / unit @ targets, (strata.T @ found - targets) / unit

    # The bounds matter where the sample cannot meet all the totals at once.
    limits = list(zip(-_LOG_BOUND * unit * is_exact[free], _LOG_BOUND * unit, strict=True))
    start = np.zeros(len(free))
    best = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=limits,
        tol=1e-12,
        options={"maxiter": 1000},
    )
    return scaled(best.x)


def close_calls(
    sets: Counts, weights: Floats, is_estimate: Mask, is_clustered: Mask
) -> list[tuple[int, int]]:
    """The pairs of a child and a parent that an exact count could decide, the most urgent first.

    `is_estimate` marks the tags that were not read whole, and `is_clustered` those whose subjects
    were drawn from a few runs, which may hide any number of exceptions.
    """
    shared = coo_array(sets.T @ csr_array(sets.multiply(weights[:, None])))
    counts = np.asarray(sets.T @ weights)
    child, parent = shared.coords
    share, reverse = shared.data / counts[child], shared.data / counts[parent]
    is_contained = share > 1 - 1e-9
    kinds = [
        is_contained & (reverse > 0.9),  # which of the two is the parent?
        is_contained & is_clustered[child],  # have the runs missed the exceptions?
        ~is_contained & (share > 0.5) & (share >= reverse),  # how many exceptions are there?
    ]
    urgency = np.select(kinds, range(len(kinds)), len(kinds))
    calls = np.flatnonzero((urgency < len(kinds)) & is_estimate[child] & (child != parent))
    calls = calls[np.lexsort((counts[parent][calls], counts[child][calls], urgency[calls]))]
    return list(zip(child[calls].tolist(), parent[calls].tolist(), strict=True))
