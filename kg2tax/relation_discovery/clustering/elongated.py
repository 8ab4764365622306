"""The published method: spectral clustering that finds its own number of clusters.

Chen, Ji, Tan and Niu (2006), after Sanguinetti, Laidler and Lawrence (2005). With too few
eigenvectors, clusters lie along rays, and those left over gather near the origin. So eigenvectors
are added until a k-means centre placed at the origin attracts nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from kg2tax.core.datatypes import Floats, Ints
from kg2tax.relation_discovery.clustering.groups import membership, renumbered

MOST_CLUSTERS = 30

# The paper's λ. A squared distance along a centre's ray counts λ times, and across it 1/λ times.
_SHARPNESS = 0.2
# The paper's ε. A centre with a smaller squared length has no ray, and uses the plain distance.
_NEAR_ORIGIN = 1e-4
_ROUNDS = 100  # of k-means, at most
# The papers give no candidates for σ². Here they are these multiples of the median squared distance
# from an item to its fifth nearest neighbour.
_WIDTHS = np.geomspace(0.25, 4, 9)
_NEIGHBOUR = 5
# A further multiple, so small that only exact copies are linked.
_COPIES_WIDTH = 0.002


@dataclass(frozen=True)
class Elongated:
    labels: Ints
    sigma_squared: float
    separation: float  # the trace criterion
    stopped: bool  # False if the centre at the origin still had members at `MOST_CLUSTERS`


def elongated_clusters(distances: Floats) -> Elongated:
    """Cluster at the σ² that separates best, among those at which the method stops, if any."""
    runs = [clusters_at(distances, candidate) for candidate in _candidates(distances)]
    return max(runs, key=lambda run: (run.stopped, run.separation))


def clusters_at(distances: Floats, sigma_squared: float) -> Elongated:
    """Cluster at least two items, given the distance between every two."""
    size = len(distances)
    most = min(MOST_CLUSTERS, size)
    spectrum = normalised_affinity(distances, sigma_squared)
    axes = eigh(spectrum, subset_by_index=(size - most, size - 1))[1][:, ::-1]
    seeds = _first_seeds(axes[:, :2])
    for count in range(2, most + 1):
        points = axes[:, :count]
        labels, centres = _k_means(points, np.vstack([points[seeds], np.zeros(count)]))
        stopped = not (labels == count).any()
        if stopped:
            break
        seeds = np.array([np.square(points - centre).sum(axis=1).argmin() for centre in centres])
    labels = renumbered(labels)
    return Elongated(labels, sigma_squared, trace_criterion(points, labels), stopped)


def normalised_affinity(distances: Floats, sigma_squared: float) -> Floats:
    """D^(-1/2) A D^(-1/2), where A = exp(-distance² / σ²) off the diagonal."""
    affinity = np.exp(-np.square(distances) / sigma_squared)
    np.fill_diagonal(affinity, 0)
    scale = 1 / np.sqrt(affinity.sum(axis=1) + 1e-100)
    return np.asarray(affinity * np.outer(scale, scale))


def elongated_distances(points: Floats, centres: Floats) -> Floats:
    """Squared distances that count little along a centre's ray, and much across it."""
    squares = np.square(centres).sum(axis=1)
    products = points @ centres.T
    euclidean = np.square(points).sum(axis=1)[:, None] - 2 * products + squares
    along = np.square(products - squares) / np.maximum(squares, _NEAR_ORIGIN)
    elongated = _SHARPNESS * along + (euclidean - along) / _SHARPNESS
    return np.asarray(np.where(squares > _NEAR_ORIGIN, elongated, euclidean))


def trace_criterion(points: Floats, labels: Ints) -> float:
    """trace(P_W⁻¹ P_B): the scatter between clusters against that within them.

    Unlike the paper, this weights each cluster's mean by its size and divides by the rank of P_B.
    The plain trace grows with the number of clusters, and picks the σ² that cuts circles into arcs.
    """
    means = _means(points, labels)
    within, between = points - means[labels], means[labels] - points.mean(axis=0)
    # Clusters of identical points have no scatter to invert.
    scatter = within.T @ within + 1e-12 * np.eye(points.shape[1])
    return float(np.trace(np.linalg.solve(scatter, between.T @ between))) / max(len(means) - 1, 1)


def _candidates(distances: Floats) -> list[float]:
    """Values for σ², around the typical squared distance to a near neighbour that is no copy."""
    is_copy = distances < 1e-9
    apart = np.sort(np.where(is_copy, np.inf, distances), axis=1)
    near = apart[:, min(_NEIGHBOUR, len(distances) - 1) - 1]
    near = near[np.isfinite(near)]
    scale = float(np.median(near) ** 2) if len(near) else 1.0
    # Where most items have many copies, those alone may be the clusters.
    copies_only = [_COPIES_WIDTH] if np.median(is_copy.sum(axis=1)) > _NEIGHBOUR else []
    return [scale * width for width in (*_WIDTHS.tolist(), *copies_only)]


def _first_seeds(points: Floats) -> Ints:
    """The longest row, and the row most nearly at right angles to it."""
    squares = np.square(points).sum(axis=1)
    first = squares.argmax()
    alignment = np.full(len(points), np.inf)
    np.divide(np.square(points @ points[first]), squares, out=alignment, where=squares > 1e-20)
    return np.array([first, alignment.argmin()])


def _k_means(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    labels = np.full(len(points), -1)
    for _ in range(_ROUNDS):
        previous, labels = labels, elongated_distances(points, centres).argmin(axis=1)
        if np.array_equal(previous, labels):
            break
        # A centre without members stays where it is.
        centres[np.unique(labels)] = _means(points, renumbered(labels))
    return labels, centres


def _means(points: Floats, labels: Ints) -> Floats:
    return np.asarray(np.asarray(membership(labels) @ points) / np.bincount(labels)[:, None])
