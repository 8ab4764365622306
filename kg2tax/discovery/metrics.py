"""Scores clusters against known relations."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from kg2tax.discovery.groups import renumbered
from kg2tax.discovery.space import UNASSIGNED
from kg2tax.model import Ints


@dataclass(frozen=True)
class RelationScores:
    """Clusters are mapped one to one onto relations, so as to match the most pairs.

    Attributes:
        precision: The matched share of the pairs in mapped clusters.
        recall: The matched share of all pairs.
        f1: The harmonic mean of the two.
        b_cubed_precision: For a pair, the share of its cluster that has its relation, on average.
        b_cubed_recall: For a pair, the share of its relation that is in its cluster, on average.
        b_cubed_f1: The harmonic mean of those two.
        ari: The adjusted Rand index, which is 0 for chance and 1 for full agreement.
        pairs: How many pairs were scored.
        relations: How many known relations those have.
    """

    precision: float
    recall: float
    f1: float
    b_cubed_precision: float
    b_cubed_recall: float
    b_cubed_f1: float
    ari: float
    pairs: int
    relations: int


def score(clusters: Ints, relations: Ints) -> RelationScores:
    """An unassigned pair is never matched, and is a cluster of its own for B³ and ARI.

    >>> round(score(np.array([0, 0, 1, 2]), np.array([5, 5, 7, 7])).f1, 3)
    0.857
    """
    # Importing scipy.optimize takes longer than most runs, which need no scores.
    from scipy.optimize import linear_sum_assignment

    size, assigned = len(clusters), clusters != UNASSIGNED
    truth = renumbered(relations)
    relation_sizes = np.bincount(truth)
    found = renumbered(clusters[assigned])
    shape = (len(np.bincount(found)), len(relation_sizes))
    overlap = coo_array((np.ones(len(found)), (found, truth[assigned])), shape=shape).toarray()
    cluster_sizes = overlap.sum(axis=1)

    # Of mappings that match equally many pairs, take the most precise: numbering must not decide.
    gain = overlap - cluster_sizes[:, None] / (size + 1)
    rows, columns = linear_sum_assignment(gain, maximize=True)
    matched = overlap[rows, columns].sum()
    precision, recall = matched / max(cluster_sizes[rows].sum(), 1), matched / size

    squares = np.square(overlap)
    b_precision = ((squares / cluster_sizes[:, None]).sum() + (~assigned).sum()) / size
    b_recall = (
        (squares / relation_sizes).sum() + (1 / relation_sizes[truth[~assigned]]).sum()
    ) / size

    both, in_cluster, in_relation, in_all = (
        float((counts * (counts - 1.0)).sum())
        for counts in (overlap, cluster_sizes, relation_sizes, np.array([size]))
    )
    by_chance = in_cluster * in_relation / max(in_all, 1)
    room = (in_cluster + in_relation) / 2 - by_chance
    return RelationScores(
        *_with_f1(precision, recall),
        *_with_f1(b_precision, b_recall),
        ari=(both - by_chance) / room if room else 1.0,
        pairs=size,
        relations=len(relation_sizes),
    )


def _with_f1(precision: float, recall: float) -> tuple[float, float, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision else 0
    return float(precision), float(recall), float(f1)
