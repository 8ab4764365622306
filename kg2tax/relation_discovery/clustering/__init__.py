"""Chooses a method for some contexts, and numbers the clusters that it finds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from kg2tax.core.datatypes import Ints
from kg2tax.core.segments import inverse
from kg2tax.relation_discovery.clustering import elongated, graph_method, text_method
from kg2tax.relation_discovery.clustering.graph_method import GraphContexts, graph_space
from kg2tax.relation_discovery.clustering.space import UNASSIGNED, Matrix, Space, joined
from kg2tax.relation_discovery.clustering.text_method import TextContexts, text_space

Method: TypeAlias = Literal["auto", "elongated"]


@dataclass(frozen=True)
class RelationClusters:
    # Per pair: its cluster, counted from zero and from the largest, or `UNASSIGNED`.
    of_pair: Ints
    space: Space
    # How the published method went, if it was used.
    elongated: "elongated.Elongated | None" = None

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of_pair[self.of_pair != UNASSIGNED])


def discover(contexts: GraphContexts | TextContexts, method: Method = "auto") -> RelationClusters:
    """Cluster pairs, which must come in an order that does not depend on the input's."""
    published = method == "elongated"
    if isinstance(contexts, GraphContexts):
        limit = (elongated if published else graph_method).SAMPLE_LIMIT
        space, default = graph_space(contexts, limit), graph_method.cluster_graph
    else:
        limit = (elongated if published else text_method).SAMPLE_LIMIT
        space, default = text_space(contexts, limit), text_method.cluster_text
    space = space.without_blanks()
    if len(space.sample) < 2:
        return RelationClusters(np.full(space.size, UNASSIGNED, dtype=np.int64), space)
    if published:
        return _published(space)
    return RelationClusters(largest_first(default(space)), space)


def _published(space: Space) -> RelationClusters:
    # The paper weights no feature. It writes the cosine itself into the exponent, which would
    # link the least similar pairs most strongly, so the cosine distance stands there instead.
    vectors = joined(space.blocks)
    run = elongated.elongated_clusters(1 - (vectors @ vectors.T).toarray())

    def like_nearest(blocks: list[Matrix]) -> Ints:
        cosine = (joined(blocks) @ vectors.T).toarray()
        return np.asarray(run.labels[cosine.argmax(axis=1)])

    return RelationClusters(largest_first(space.label_all(run.labels, like_nearest)), space, run)


def largest_first(labels: Ints) -> Ints:
    assigned = labels != UNASSIGNED
    rank = inverse(np.argsort(-np.bincount(labels[assigned], minlength=1), kind="stable"))
    ranked = labels.copy()
    ranked[assigned] = rank[labels[assigned]]
    return ranked
