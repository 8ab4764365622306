"""The default method for text: communities in the graph of nearest neighbours.

Two sentences of one relation may share no word, so resemblance has to be followed along chains of
neighbours. A spectral embedding of that graph is cut into many groups, which merge while that
raises modularity, at a resolution below one. Naive Bayes, trained on the result,
then settles each pair by all its words, and labels the pairs outside the sample.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.linalg import eigsh

from kg2tax.core.arrays import unit_rows
from kg2tax.core.datatypes import Floats, Ints, Sparse
from kg2tax.relation_discovery.clustering import groups
from kg2tax.relation_discovery.clustering.space import Space

_NEIGHBOURS = 15
# In repetitive text a pair's nearest are all its near copies, which would make each wording an
# island. So pairs with this cosine are neighbours, however many are nearer.
_ALWAYS_NEAR = 0.4
# The dimensions of the embedding, the groups that it is cut into, and so the most relations.
_GROUPS = 24
_ROUNDS = 4  # of naive Bayes
# Groups merge when they have this share of the links that chance would give them.
# Among few groups chance gives each two of them many links, so a smaller share is enough: it runs
# from 0.42 at five groups to 0.55 at nine.
_GROUP_COUNTS, _RESOLUTIONS = (5, 9), (0.42, 0.55)
# Clusters whose mean vectors have this cosine are one relation, however few links join them.
_SAME_RELATION = 0.8
# Each cluster's word counts are blended with this many average clusters' worth of all the text.
_SMOOTHING = 1.5
_BATCH = 500


def cluster_text(space: Space) -> Ints:
    """Each pair's cluster."""
    vectors = space.vectors(space.blocks)
    labels = _communities(_neighbour_graph(vectors))
    sums = groups.membership(labels) @ vectors
    products = (sums @ sums.T).toarray()
    merged = groups.merge_greedily(products, lambda table: groups.cosines(table) - _SAME_RELATION)
    labels = merged[labels]
    for _ in range(_ROUNDS):
        labels = _reclassified(vectors, labels)
    counts = _smoothed_counts(vectors, labels)
    log_shares = np.log(counts / counts.sum(axis=1, keepdims=True)).T
    return groups.label_by_scores(space, labels, log_shares)


def _neighbour_graph(vectors: Sparse) -> Sparse:
    size = vectors.shape[0]
    count = min(_NEIGHBOURS, max(3, size // 8), size - 1)
    single = vectors.astype(np.float32)
    similarities = []
    for start in range(0, size, _BATCH):
        cosine = (single[start : start + _BATCH] @ single.T).toarray()
        np.fill_diagonal(cosine[:, start:], 0)
        # All ties are kept. Equal cosines are common, and choosing among them would be arbitrary.
        cut = np.partition(cosine, size - count, axis=1)[:, [size - count]]
        similarities.append(csr_array(cosine * (cosine >= np.minimum(cut, _ALWAYS_NEAR))))
    links = csr_array(vstack(similarities)).astype(np.float64)
    # Damps hubs: short, plain sentences that are near to everything.
    return _normalised(csr_array(links + links.T), 0)


def _normalised(links: Sparse, regularisation: float) -> Sparse:
    """Each link over √(d₁ · d₂), where d is an end's degree + regularisation · mean degree."""
    degrees = np.asarray(links.sum(axis=1))
    scale = diags_array(1 / np.sqrt(degrees + regularisation * degrees.mean() + 1e-12))
    return csr_array(scale @ links @ scale)


def _communities(links: Sparse) -> Ints:
    size = links.shape[0]
    dimensions = max(1, min(_GROUPS, size // 3))
    start = np.random.default_rng(0).random(size)
    # Regularising keeps the eigenvectors from singling out a few strays.
    values, axes = eigsh(_normalised(links, 0.1), dimensions, which="LA", tol=1e-3, v0=start)
    embedding = unit_rows(csr_array(axes * np.maximum(values, 0) ** 2))
    labels = _moved(links, groups.spherical_k_means(embedding, dimensions, 10))
    for _ in range(2):
        members = groups.membership(labels)
        between = (members @ links @ members.T).toarray()
        labels = _moved(links, groups.merge_greedily(between, _excess_over_chance)[labels])
    return labels


def _excess_over_chance(between: Floats) -> Floats:
    """For every two groups: their links / the links that chance would give them - resolution."""
    degrees = between.sum(axis=1) + 1e-12
    # The effective number of groups, to which a tiny group adds next to nothing.
    count = degrees.sum() ** 2 / np.square(degrees).sum()
    resolution = np.interp(count, _GROUP_COUNTS, _RESOLUTIONS)
    return np.asarray(between * degrees.sum() / np.outer(degrees, degrees) - resolution)


def _moved(links: Sparse, labels: Ints) -> Ints:
    """Move each pair to the group that it has most links to, beyond chance."""
    degrees = np.asarray(links.sum(axis=1))
    for _ in range(3):
        members = groups.membership(labels)
        by_chance = np.outer(degrees, np.bincount(labels, degrees)) / degrees.sum()
        labels = groups.renumbered(((links @ members.T).toarray() - by_chance).argmax(axis=1))
    return labels


def _smoothed_counts(vectors: Sparse, labels: Ints) -> Floats:
    counts = (groups.membership(labels) @ vectors).toarray()
    return np.asarray(counts + _SMOOTHING * counts.mean(axis=0))


def _reclassified(vectors: Sparse, labels: Ints) -> Ints:
    """One round of naive Bayes: each pair goes to the cluster that makes its words likeliest."""
    counts = _smoothed_counts(vectors, labels)
    totals = counts.sum(axis=1)
    scores = np.asarray(vectors @ np.log(counts / totals[:, None]).T)
    # A pair's own words are taken out of its cluster, or they would hold it there.
    cells = vectors.tocoo()
    own = labels[cells.row]
    left = (counts[own, cells.col] - cells.data) / (totals[labels] - vectors.sum(axis=1))[cells.row]
    scores[np.arange(len(labels)), labels] = np.bincount(cells.row, cells.data * np.log(left))
    return groups.renumbered(scores.argmax(axis=1))
