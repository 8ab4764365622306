"""Describes each pair of a graph by the types and properties of its two ends."""

from dataclasses import dataclass

import numpy as np

from kg2tax.discovery.space import Matrix, Space, described, draw_sample, inverse_frequency
from kg2tax.model import Counts, Ints, Mask

# Subject types, subject properties, object types, object properties.
_WEIGHTS = (1.0, 0.6, 1.2, 0.7)
# A feature of one node says nothing about a kind of node, unless it is in this share of the pairs.
_HUB_SHARE = 0.05
# Added to the rarity of types and of properties. A class of every node still counts a little. A
# property that four in five have, such as a name, makes nothing alike and counts next to nothing.
_RARITY_SHIFTS = (0.25, -0.2)


@dataclass(frozen=True)
class GraphContexts:
    """Features are kept per node, as most nodes are in many pairs."""

    subjects: Ints  # per pair: a row of the matrices
    objects: Ints
    types: Counts  # ones: a row per node, a column per class
    properties: Counts  # ones: a row per node, a column per property and direction


def graph_space(contexts: GraphContexts, sample_limit: int) -> Space:
    """The subject's two blocks, then the object's two, which have the same columns."""
    size = len(contexts.subjects)
    sample = draw_sample(size, sample_limit)
    ends = contexts.subjects, contexts.objects
    of_node = []
    for features in (contexts.types, contexts.properties):
        shared = np.any([_shared(features, end[sample]) for end in ends], axis=0)
        of_node.append(features[:, np.flatnonzero(shared)].astype(np.float64))

    def encode(pairs: Ints) -> list[Matrix]:
        return [features[end[pairs]] for end in ends for features in of_node]

    nodes = int(described(of_node).sum())
    rarity = [
        np.maximum(shift + inverse_frequency(features, nodes), 1e-4)
        for features, shift in zip(of_node, _RARITY_SHIFTS, strict=True)
    ]
    return Space(size, sample, encode(sample), encode, rarity * 2, _WEIGHTS)


def _shared(features: Counts, nodes: Ints) -> Mask:
    distinct, pairs_of_node = np.unique(nodes, return_counts=True)
    present = features[distinct]
    in_many_pairs = np.asarray(pairs_of_node @ present) > max(1, _HUB_SHARE * len(nodes))
    return np.asarray((present.sum(axis=0) > 1) | in_many_pairs)
