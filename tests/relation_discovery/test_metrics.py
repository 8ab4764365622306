from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.gold import score


@pytest.mark.parametrize("seed", range(10))
def test_scores_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 40)
    clusters, relations = rng.integers(UNASSIGNED, 5, size), rng.integers(0, 3, size)
    found = score(clusters, relations)

    matched = max(
        sum(((clusters == c) & (relations == r)).sum() for r, c in enumerate(mapping))
        for mapping in permutations(range(5), 3)
    )
    assert found.recall == pytest.approx(matched / size)
    assert found.recall <= found.precision <= 1

    alone = np.where(clusters == UNASSIGNED, 100 + np.arange(size), clusters)
    together, related = (labels[:, None] == labels for labels in (alone, relations))
    both = (together & related).sum(axis=1)
    assert found.b_cubed_precision == pytest.approx((both / together.sum(axis=1)).mean())
    assert found.b_cubed_recall == pytest.approx((both / related.sum(axis=1)).mean())
    assert found.ari == pytest.approx(adjusted_rand_score(relations, alone))

    renamed = np.where(clusters == UNASSIGNED, UNASSIGNED, 4 - clusters)
    assert vars(score(renamed, 7 - relations)) == pytest.approx(vars(found))


def test_precision_counts_only_mapped_clusters():
    found = score(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1]))
    assert (found.precision, found.recall) == pytest.approx((4 / 5, 4 / 6))


def test_nothing_assigned_scores_nothing():
    assert score(np.full(4, UNASSIGNED), np.array([0, 0, 1, 1])).f1 == 0
