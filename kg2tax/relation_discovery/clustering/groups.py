"""Cuts vectors into more groups than there are relations, and merges groups back together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Floats, Ints
from kg2tax.core.segments import incidence, unit_rows
from kg2tax.relation_discovery.clustering.space import Matrix, Space


def renumbered(labels: Ints) -> Ints:
    """Labels from zero up, without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def membership(labels: Ints) -> Matrix:
    """A row per group and a column per member: multiplying by it sums each group's rows."""
    return csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))


def best_column(vectors: Matrix, scores: Floats) -> Ints:
    """For each vector, the column of `scores` with which its dot product is greatest."""
    return np.asarray(np.argmax(np.asarray(vectors @ scores), axis=1))


def centres_of(vectors: Matrix, labels: Ints) -> Floats:
    """A column of length one for each group."""
    return np.ascontiguousarray(unit_rows(membership(labels) @ vectors).toarray().T)


def spherical_k_means(vectors: Matrix, limit: int, rounds: int) -> Ints:
    """At most `limit` groups of unit vectors, from k-means++ seeds."""
    generator = np.random.default_rng(0)
    distances = np.full(vectors.shape[0], 2.0)
    labels = np.zeros(len(distances), dtype=np.int64)
    for group in range(limit):
        seed = generator.choice(len(distances), p=distances / distances.sum())
        to_seed = 1 - vectors @ vectors[[seed]].toarray()[0]
        to_seed[to_seed < 1e-9] = 0
        labels[to_seed < distances] = group
        distances = np.minimum(distances, to_seed)
        if not distances.any():
            break
    for _ in range(rounds):
        labels = renumbered(best_column(vectors, centres_of(vectors, labels)))
    return labels


def cosines(products: Floats) -> Floats:
    """Dot products, in the last two axes, divided by both lengths. Zero for an empty vector."""
    lengths = np.sqrt(np.diagonal(products, axis1=-2, axis2=-1))
    return np.asarray(products / np.maximum(lengths[..., :, None] * lengths[..., None, :], 1e-12))


def merge_greedily(tables: Floats, appeal: Callable[[Floats], Floats]) -> Ints:
    """Merge the two groups with the most appeal while it is positive. Gives each group's cluster.

    The last two axes of `tables` run over groups, and hold sums over their members. Merging then
    comes down to adding rows and columns, whatever the number of pairs.
    """
    tables = tables.copy()
    cluster = np.arange(tables.shape[-1])
    while (count := tables.shape[-1]) > 1:
        scores = np.triu(appeal(tables), 1)
        kept, gone = divmod(int(scores.argmax()), count)
        if scores[kept, gone] <= 0:
            break
        tables[..., kept, :] += tables[..., gone, :]
        tables[..., :, kept] += tables[..., :, gone]
        tables = np.delete(np.delete(tables, gone, axis=-1), gone, axis=-2)
        cluster[cluster == gone] = kept
        cluster[cluster > gone] -= 1
    return cluster


# MERGED: How tight clusters are, and how much they resemble each other, judged on the sample.


@dataclass(frozen=True)
class Shapes:
    tightness: Floats  # per cluster: the mean cosine between its pairs and its centre
    resemblance: Floats  # per two clusters: the cosine between their centres
    by_typicality: list[Ints]  # per cluster: its sampled pairs, the nearest to its centre first


def shapes_of(space: Space, of_pair: Ints) -> Shapes:
    vectors, labels = space.vectors(space.blocks), of_pair[space.sample]
    count, assigned = int(of_pair.max()) + 1, np.flatnonzero(labels >= 0)
    sums = incidence(labels[assigned], assigned, (count, len(labels))).astype(np.float64) @ vectors
    to_centre = (vectors @ unit_rows(sums).T).toarray()
    members = [np.flatnonzero(labels == cluster) for cluster in range(count)]
    nearness = [to_centre[rows, cluster] for cluster, rows in enumerate(members)]
    return Shapes(
        np.array([near.mean() for near in nearness]),
        cosines((sums @ sums.T).toarray()),
        [
            space.sample[rows[np.argsort(-near.round(9), kind="stable")]]
            for rows, near in zip(members, nearness, strict=True)
        ],
    )
