"""The default method for graphs: pairs are one relation when their ends are of the same kinds.

k-means cuts the sample into many small groups. Groups then merge for as long as both their
subjects and their objects resemble each other. The bar for that is fixed, not set by the best
split on offer, so merging can end at any number of relations, one included.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.relation_discovery.clustering.groups import (
    best_column,
    centres_of,
    cosines,
    membership,
    merge_greedily,
    spherical_k_means,
)
from kg2tax.relation_discovery.clustering.space import (
    UNASSIGNED,
    Matrix,
    Space,
    described,
    draw_sample,
    inverse_frequency,
)

SAMPLE_LIMIT = 20_000

_GROUPS = 100
_ROUNDS = 3
# Groups that resemble each other this much are one relation.
_SAME_RELATION = 0.55
# One relation often has several kinds of subject (albums and bands have genres), and seldom
# several kinds of object. So subjects with nothing in common only just keep two groups apart,
# and a little in common is as good as everything.
_SUBJECT_FLOOR = 0.28
_SUBJECT_GAIN = 4
# A small group may be another's tail of odd cases, and joins it on less resemblance. Small means a
# few pairs, plus a share of all, plus up to a further share beside a group that dominates.
_FEW_PAIRS = 8
_SMALL_SHARE = 0.04
_TAIL_SHARE = 0.35
# A group under this share of all pairs is no relation of its own.
_LEAST_SHARE = 0.005
# Ends with too few facts to compare are taken to be half alike.
_ENOUGH_FACTS = 0.2

# The layers of the tables: for each block or kind of feature, a number for every two groups.
_PRODUCTS, _FACTS, _ACROSS, _SIZES = slice(0, 4), slice(4, 8), slice(8, 10), 10
_SUBJECT, _OBJECT = slice(0, 2), slice(2, 4)


def cluster_graph(space: Space) -> Ints:
    """Each pair's cluster, in a space made by `graph_space`."""
    vectors = space.vectors(space.blocks)
    groups = spherical_k_means(vectors, _GROUPS, _ROUNDS)
    least = max(2, _LEAST_SHARE * len(groups))
    cluster = merge_greedily(_tables(space, groups), lambda tables: _appeal(tables, least))
    cluster[np.bincount(cluster[groups])[cluster] < least] = UNASSIGNED
    centres = centres_of(vectors, groups)
    return space.label_all(
        cluster[groups], lambda blocks: cluster[best_column(space.vectors(blocks), centres)]
    )


def _tables(space: Space, groups: Ints) -> Floats:
    members = membership(groups)
    sums = [members @ block for block in space.weighted(space.blocks)]
    facts = [
        members @ np.minimum(np.asarray(block @ rarity), 1)
        for block, rarity in zip(space.blocks, space.rarity, strict=True)
    ]
    sizes = np.bincount(groups)
    return np.array(
        [
            *((block @ block.T).toarray() for block in sums),
            *(np.outer(amount, amount) for amount in facts),
            *((s @ o.T).toarray() for s, o in zip(sums[_SUBJECT], sums[_OBJECT], strict=True)),
            np.outer(sizes, sizes),
        ]
    )


def _appeal(tables: Floats, least: float) -> Floats:
    likeness = cosines(tables[_PRODUCTS])
    # A block counts as far as both groups have facts in it.
    known = np.sqrt(tables[_FACTS] / tables[_SIZES])
    subjects, objects = (_blended(likeness[end], known[end], 0.5) for end in (_SUBJECT, _OBJECT))
    lenient = _SUBJECT_FLOOR + (1 - _SUBJECT_FLOOR) * np.minimum(_SUBJECT_GAIN * subjects, 1)
    # A relation among peers (country to country) is not one that leads to them from outside.
    peers = _among_peers(np.diagonal(tables, axis1=1, axis2=2))
    resemblance = np.sqrt(lenient * objects * np.maximum(1 - abs(peers[:, None] - peers), 0))

    sizes = np.sqrt(tables[_SIZES].diagonal())
    smaller, larger = np.minimum.outer(sizes, sizes), np.maximum.outer(sizes, sizes)
    small = _FEW_PAIRS + sizes.sum() * _SMALL_SHARE + _TAIL_SHARE * larger**2 / sizes.sum()
    enough = resemblance >= _SAME_RELATION * np.minimum(smaller / small, 1)
    # What is too small to stand alone may, as a last resort, go by its subjects only.
    return np.where(smaller < least, resemblance + 1e-3 * subjects, resemblance * enough)


def _among_peers(own: Floats) -> Floats:
    """How much each group's subjects resemble its objects, from the tables' diagonals."""
    squares, facts = own[_PRODUCTS], own[_FACTS]
    likeness = own[_ACROSS] / np.maximum(np.sqrt(squares[_SUBJECT] * squares[_OBJECT]), 1e-12)
    return _blended(likeness, np.sqrt(facts[_SUBJECT] * facts[_OBJECT]) / own[_SIZES], 0)


def _blended(likeness: Floats, known: Floats, if_unknown: float) -> Floats:
    """The mean over types and properties, each weighted by how much is known of it."""
    lacking = np.maximum(_ENOUGH_FACTS - known.sum(axis=0), 0)
    total = (likeness * known).sum(axis=0) + if_unknown * lacking
    return np.asarray(total / (known.sum(axis=0) + lacking))


# MERGED: Describes each pair of a graph by the types and properties of its two ends.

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
