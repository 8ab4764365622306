"""Clusters the vectors of pairs with one of three methods, and numbers the clusters by size."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from kg2tax.core.datatypes import Ints, Sparse
from kg2tax.relation_discovery.clustering.elongated import Elongated, elongated_clusters
from kg2tax.relation_discovery.clustering.graph_method import cluster_graph
from kg2tax.relation_discovery.clustering.space import UNASSIGNED, Space, largest_first, stacked
from kg2tax.relation_discovery.clustering.text_method import cluster_text

# The option `auto` stands for "graph" or "text", whichever the pairs come from.
Method: TypeAlias = Literal["graph", "text", "elongated"]

# The most pairs from which each method learns. That for text compares every two of them, and the
# published one takes cubic time for the eigenvectors of a dense matrix.
SAMPLE_LIMITS = {"graph": 20_000, "text": 4_000, "elongated": 2_000}


@dataclass(frozen=True)
class RelationClusters:
    # Per pair: its cluster, counted from zero and from the largest, or `UNASSIGNED`.
    of_pair: Ints
    space: Space
    # How the published method went, if it was used.
    elongated: Elongated | None = None


def discover(space: Space, method: Method) -> RelationClusters:
    """The pairs must come in an order that does not depend on that of the input."""
    space = space.without_blanks()
    if len(space.sample) < 2:
        return RelationClusters(np.full(space.size, UNASSIGNED, dtype=np.int64), space)
    if method == "elongated":
        return _published(space)
    labels = cluster_graph(space) if method == "graph" else cluster_text(space)
    return RelationClusters(largest_first(labels), space)


def _published(space: Space) -> RelationClusters:
    # The paper weights no feature. It writes the cosine itself into the exponent, which would
    # link the least similar pairs most strongly, so the cosine distance stands there instead.
    vectors = stacked(space.blocks)
    run = elongated_clusters(1 - (vectors @ vectors.T).toarray())

    def like_nearest(blocks: list[Sparse]) -> Ints:
        return np.asarray(run.labels[(stacked(blocks) @ vectors.T).toarray().argmax(axis=1)])

    return RelationClusters(largest_first(space.label_all(run.labels, like_nearest)), space, run)
