import numpy as np
import pytest
from scipy.spatial.distance import cdist

from kg2tax.relation_discovery.clustering import elongated
from kg2tax.relation_discovery.gold import score

RINGS = np.repeat([0, 1, 2], 100)


def circles(seed, noise):
    angles = np.tile(np.linspace(0, 2 * np.pi, 100, endpoint=False), 3)
    radii = RINGS + 1 + np.random.default_rng(seed).normal(0, noise, len(RINGS))
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    return cdist(points, points)


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "least"), [(0.05, 9), (0.1, 7)])
def test_finds_three_circles_without_being_told_their_number_or_sigma(noise, least):
    runs = [elongated.elongated_clusters(circles(seed, noise)) for seed in range(10)]
    assert all(run.stopped for run in runs)
    assert sum(score(run.labels, RINGS).ari == 1 for run in runs) >= least


@pytest.mark.parametrize("count", [2, 4, 7])
def test_adds_eigenvectors_until_every_blob_has_one(count):
    blobs = np.repeat(np.arange(count), 25)
    points = 6 * np.eye(count)[blobs] + np.random.default_rng(0).normal(0, 0.1, (len(blobs), count))
    run = elongated.clusters_at(cdist(points, points), 0.09)
    assert run.stopped
    assert score(run.labels, blobs).ari == 1


def test_says_when_it_reaches_the_cap():
    run = elongated.clusters_at(circles(0, 0.1), 0.02)
    assert not run.stopped
    assert run.labels.max() == elongated.MOST_CLUSTERS


def test_distances_are_the_quadratic_form_of_the_paper():
    rng = np.random.default_rng(0)
    points, centres = rng.normal(size=(9, 4)), np.vstack([rng.normal(size=(3, 4)), np.zeros(4)])
    found = elongated.elongated_distances(points, centres)
    for column, centre in enumerate(centres):
        form = np.eye(4)
        if centre.any():
            onto = np.outer(centre, centre) / (centre @ centre)
            form = (form - onto) / 0.2 + 0.2 * onto
        expected = [(point - centre) @ form @ (point - centre) for point in points]
        assert found[:, column] == pytest.approx(expected)


def test_the_affinity_is_normalised_by_degree():
    distances = circles(0, 0.1)[::30, ::30]
    affinity = np.exp(-(distances**2) / 2) - np.eye(10)
    root = np.diag(affinity.sum(axis=1) ** -0.5)
    assert elongated.normalised_affinity(distances, 2) == pytest.approx(root @ affinity @ root)


def test_the_trace_criterion_of_two_clusters_on_a_line():
    points = np.array([[0.0], [2.0], [10.0], [12.0]])
    assert elongated.trace_criterion(points, np.array([0, 0, 1, 1])) == pytest.approx(100 / 4)
