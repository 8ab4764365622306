"""Groups of vectors: cutting them small, merging them again, and measuring their shapes."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import unit_rows
from kg2tax.core.datatypes import Floats, Ints, Sparse
from kg2tax.relation_discovery.clustering.space import Space, members_of


def renumbered(labels: Ints) -> Ints:
    """Labels from zero up, without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def membership(labels: Ints) -> Sparse:
    """A row per group and a column per member: multiplying by it sums each group's rows."""
    return csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))


def best_column(vectors: Sparse, scores: Floats) -> Ints:
    """For each vector, the column of `scores` with which its dot product is greatest."""
    return np.asarray(np.argmax(np.asarray(vectors @ scores), axis=1))


def label_by_scores(space: Space, of_sample: Ints, scores: Floats) -> Ints:
    """Every pair's group. One outside the sample takes the `best_column` for its vector."""
    return space.label_all(of_sample, lambda blocks: best_column(space.vectors(blocks), scores))


def centres_of(vectors: Sparse, labels: Ints) -> Floats:
    """A column of length one for each group."""
    return np.ascontiguousarray(unit_rows(membership(labels) @ vectors).toarray().T)


def spherical_k_means(vectors: Sparse, limit: int, rounds: int) -> Ints:
    """At most `limit` groups of unit vectors, by their cosine.

    The seeds are those of k-means++: a vector is drawn in proportion to its distance from the
    nearest earlier seed. Seeding ends early when every vector is a copy of a seed.
    """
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


def shapes_of(space: Space, of_pair: Ints) -> tuple[list[float], Floats, list[Ints]]:
    """Three measures of clusters, all judged on the sample.

    Returns:
        Each cluster's tightness, which is the mean cosine between its pairs and its centre. The
        resemblance of every two clusters, which is the cosine between their centres. And each
        cluster's sampled pairs, the nearest to its centre first.
    """
    vectors, labels = space.vectors(space.blocks), of_pair[space.sample]
    # The unassigned pairs, labelled -1, become row 0 and are left out.
    sums = membership(labels + 1)[1:] @ vectors
    to_centre = (vectors @ unit_rows(sums).T).toarray()
    tightness, by_typicality = [], []
    for cluster, rows in enumerate(members_of(labels)):
        near = to_centre[rows, cluster]
        tightness.append(near.mean())
        by_typicality.append(space.sample[rows[np.argsort(-near.round(9), kind="stable")]])
    return tightness, cosines((sums @ sums.T).toarray()), by_typicality
