"""Corrects probabilities by what the ontology and the user's decisions show about this graph.

An ontology is a fair test of the model. Decisions are not, since a reviewer picks the doubtful
cases and often records only the wrong ones. So they reach no further than cases like their own.
"""

import numpy as np

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import Basis, Floats, Ints, Mask
from kg2tax.segments import best_of_runs, run_starts
from kg2tax.taxonomy.estimates import Estimates, joined
from kg2tax.taxonomy.habits import BORNE_OUT
from kg2tax.taxonomy.network import probability_of
from kg2tax.taxonomy.pairs import best_first, logit

# How far, in log odds, one graph's probabilities tend to stray from those of the training graphs.
_USUAL_DRIFT = 0.5
_PASSED_OVER = -2.5


def checked_against(found: Estimates, known: Ints, size: int) -> Estimates:
    """Tests the first candidates of the known leaves, which were scored without their axioms."""
    order = best_first(found.child, found.direct)
    first = order[run_starts(found.child[order])]
    cases = first[np.isin(found.child[first], np.setdiff1d(known[:, 0], known[:, 1]))]
    true = has_pairs(
        ancestors(size, known[:, 0], known[:, 1]), found.child[cases], found.parent[cases]
    )
    (drift,) = _drifts(found.probability[cases], true, cases * 0, 1)
    # A known leaf belongs somewhere in the ontology, which a new class need not.
    return found.shifted(Basis.ONTOLOGY, np.full(len(found.child), min(drift, _USUAL_DRIFT)))


def with_passed_over(found: Estimates, known: Ints, confidence: Floats, size: int) -> Estimates:
    """Whoever placed a class has passed over its other parents, unless its subjects show one.

    A root under which most classes stand directly places none of them.
    """
    child, parent = known.T
    placed = child[2 * np.bincount(parent)[parent] <= len(np.unique(child))]
    entailed = has_pairs(ancestors(size, child, parent), found.child, found.parent)
    return found.shifted(
        Basis.ONTOLOGY,
        _PASSED_OVER * (np.isin(found.child, placed) & ~entailed & (confidence < BORNE_OUT)),
    )


def with_accepted(found: Estimates, informed: Estimates, size: int) -> Estimates:
    """Accepted axioms raise the candidates that resemble them, and lower none."""
    both = joined([found, informed])
    keys = both.child * size + both.parent
    order = np.argsort(keys, kind="stable")
    return both[order[best_of_runs(keys[order], both.probability[order])]]


def with_rejected(found: Estimates, rejected: Ints, size: int) -> Estimates:
    """Rejections lower the other candidates for the same parent that were no likelier."""
    refused = np.isin(found.child * size + found.parent, rejected[:, 0] * size + rejected[:, 1])
    probability, parent = found.probability[refused], found.parent[refused]
    drifts = _drifts(probability, np.zeros(len(parent), dtype=np.bool_), parent, size)
    likeliest = np.zeros(size)
    np.maximum.at(likeliest, parent, probability)
    alike = ~refused & (found.probability <= likeliest[found.parent])
    return found.shifted(Basis.ONTOLOGY, drifts[found.parent] * alike)


def _drifts(probability: Floats, true: Mask, group: Ints, groups: int) -> Floats:
    """For each group of cases, the likeliest shift of their log odds, by Newton's method."""
    drift = np.zeros(groups)
    for _ in range(12):
        expected = probability_of(logit(probability) + drift[group])
        slope = np.bincount(group, true - expected, groups) - drift / _USUAL_DRIFT**2
        curvature = np.bincount(group, expected * (1 - expected), groups) + _USUAL_DRIFT**-2
        drift += np.clip(slope / curvature, -1, 1)
    return drift
