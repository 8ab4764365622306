"""The default method for graphs: pairs are one relation when their ends are of the same kinds.

k-means cuts the sample into many small groups. Groups then merge for as long as both their
subjects and their objects resemble each other. The bar for that is fixed, not set by the best
split on offer, so merging can end at any number of relations, one included.
"""

from collections.abc import Sequence

import numpy as np

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask, Sparse
from kg2tax.relation_discovery.clustering import groups
from kg2tax.relation_discovery.clustering.space import (
    UNASSIGNED,
    Space,
    described,
    draw_sample,
    inverse_frequency,
)

# Of the four blocks: subject types, subject properties, object types, object properties.
_WEIGHTS = (1.0, 0.6, 1.2, 0.7)
# A feature of one node says nothing about a kind of node, unless it is in this share of the pairs.
_HUB_SHARE = 0.05
# Added to the rarity of types and of properties. A class of every node still counts a little. A
# property that four in five have, such as a name, makes nothing alike and counts next to nothing.
_RARITY_SHIFTS = (0.25, -0.2)

# The groups that k-means makes, and its rounds.
_GROUPS, _ROUNDS = 100, 3
# Groups that resemble each other this much are one relation.
_SAME_RELATION = 0.55
# One relation often has several kinds of subject (albums and bands have genres), and seldom
# several kinds of object. So subjects with nothing in common only just keep two groups apart,
# and a little in common is as good as everything: a cosine c between the subjects counts as
# floor + (1 - floor) · min(gain · c, 1).
_SUBJECT_FLOOR = 0.28
_SUBJECT_GAIN = 4
# A small group may be the odd cases of another relation, so the bar for it is lowered by the factor
# its size / small. With n pairs in all, and m in the other group,
# small = few pairs + small share · n + tail share · m² / n.
_FEW_PAIRS = 8
_SMALL_SHARE = 0.04
_TAIL_SHARE = 0.35
# A group under this share of all pairs is no relation of its own.
_LEAST_SHARE = 0.005
# Where `known` adds up to less than this, an end has too few facts to go by. See `_blended`.
_ENOUGH_FACTS = 0.2

# `_tables` has eleven layers, each with a number for every two groups i and j:
# - products, per block: the dot product of the summed vectors of i and of j;
# - facts, per block: how many pairs of i have facts in it, times the same of j;
# - across, for types and for properties: the dot product of i's subjects with j's objects;
# - sizes: the pairs of i times those of j.
_PRODUCTS, _FACTS, _ACROSS, _SIZES = slice(0, 4), slice(4, 8), slice(8, 10), 10
_SUBJECT, _OBJECT = slice(0, 2), slice(2, 4)


def graph_space(ends: Sequence[Ints], types: Counts, properties: Counts, limit: int) -> Space:
    """Two blocks for the subject, then two with the same columns for the object.

    Args:
        ends: The node that is each pair's subject, and the node that is its object.
        types: Ones from the nodes to their classes. Most nodes are in many pairs.
        properties: Ones from the nodes to their properties, with a column for each direction.
        limit: The most pairs in the sample.
    """
    sample, of_node = draw_sample(len(ends[0]), limit), []
    for features in (types, properties):
        shared = np.any([_shared(features, end[sample]) for end in ends], axis=0)
        of_node.append(features[:, np.flatnonzero(shared)].astype(np.float64))

    def encode(pairs: Ints) -> list[Sparse]:
        return [features[end[pairs]] for end in ends for features in of_node]

    nodes = int(described(of_node).sum())
    rarity = [
        np.maximum(shift + inverse_frequency(features, nodes), 1e-4)
        for features, shift in zip(of_node, _RARITY_SHIFTS, strict=True)
    ]
    return Space(len(ends[0]), sample, encode(sample), encode, rarity * 2, _WEIGHTS)


def _shared(features: Counts, nodes: Ints) -> Mask:
    """Which features two of these nodes have, or one node that is in many of the pairs."""
    distinct, pairs_of_node = np.unique(nodes, return_counts=True)
    present = features[distinct]
    in_many_pairs = np.asarray(pairs_of_node @ present) > max(1, _HUB_SHARE * len(nodes))
    return np.asarray((present.sum(axis=0) > 1) | in_many_pairs)


def cluster_graph(space: Space) -> Ints:
    """Each pair's cluster, in a space made by `graph_space`."""
    vectors = space.vectors(space.blocks)
    group = groups.spherical_k_means(vectors, _GROUPS, _ROUNDS)
    least = max(2, _LEAST_SHARE * len(group))
    cluster = groups.merge_greedily(_tables(space, group), lambda tables: _appeal(tables, least))
    cluster[np.bincount(cluster[group])[cluster] < least] = UNASSIGNED
    of_pair = groups.label_by_scores(space, group, groups.centres_of(vectors, group))
    return np.where(of_pair == UNASSIGNED, UNASSIGNED, cluster[of_pair])


def _tables(space: Space, group: Ints) -> Floats:
    members, sizes = groups.membership(group), np.bincount(group)
    sums = [members @ block for block in space.weighted(space.blocks)]
    facts = [
        members @ np.minimum(np.asarray(block @ rarity), 1)
        for block, rarity in zip(space.blocks, space.rarity, strict=True)
    ]
    layers = [(block @ block.T).toarray() for block in sums]
    layers += [np.outer(amount, amount) for amount in facts]
    layers += [(s @ o.T).toarray() for s, o in zip(sums[_SUBJECT], sums[_OBJECT], strict=True)]
    return np.array([*layers, np.outer(sizes, sizes)])


def _appeal(tables: Floats, least: float) -> Floats:
    """For every two groups, their resemblance if they may merge, and otherwise zero.

    Resemblance is √(likeness of the subjects · likeness of the objects · agreement on peers).
    """
    likeness = groups.cosines(tables[_PRODUCTS])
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
    """The mean over types and properties, each weighted by how much is known of it.

    Weight that is lacking to reach `_ENOUGH_FACTS` goes to the likeness `if_unknown`.
    """
    lacking = np.maximum(_ENOUGH_FACTS - known.sum(axis=0), 0)
    total = (likeness * known).sum(axis=0) + if_unknown * lacking
    return np.asarray(total / (known.sum(axis=0) + lacking))
