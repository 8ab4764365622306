"""New parent classes for a graph that gives each subject one type, from how it uses properties.

`likeness` compares the classes, `nesting` turns that into a tree of few levels, and `labels` says
what sets each group apart.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import hstack

from kg2tax.dag import ancestors, depths, taxonomy_of, transitive_reduction
from kg2tax.model import TOP, Basis, Counts, Ints, Mask, PropertyUse, Tag, TagSets, Taxonomy
from kg2tax.tag_sets import incidence
from kg2tax.taxonomy.grouping.labels import distinct_labels, label_of, telling_links
from kg2tax.taxonomy.grouping.likeness import distances, nearest, profiles, strengths
from kg2tax.taxonomy.grouping.nesting import MOST_LEVELS, nest, without_groups
from kg2tax.taxonomy.words import words_of

__all__ = ["ClassGroups", "group_classes", "needs_grouping", "with_groups"]

# Up to this share of subjects may have several types, or lack the root type.
_EXCEPTIONS = 0.05
# A list of classes under one parent is worth dividing from this length on.
_LONG_LIST = 10
# The tree is built from the classes with this many subjects, within these bounds on their number.
# Smaller classes show too few of their properties, so they only join the groups afterwards.
_WELL_ATTESTED = 10
_FEWEST_ANCHORS, _MOST_ANCHORS = 30, 1000


@dataclass(frozen=True)
class ClassGroups:
    parent: Ints  # for the tags and then the groups: `TOP`, or the index of a group in this array
    labels: tuple[str, ...]
    links: tuple[tuple[int, ...], ...]  # what sets each group apart; empty if a shared name does


def needs_grouping(tag_sets: TagSets, taxonomy: Taxonomy) -> Mask:
    """The tags left at the top, if nearly every subject has one type; otherwise none.

    A root type that all subjects share does not count, and its children are then the top.
    """
    subjects, parents = tag_sets.subject_count, taxonomy.strongest_parent
    root = tag_sets.counts >= (1 - _EXCEPTIONS) * subjects
    root &= np.bincount(taxonomy.parent, minlength=taxonomy.size) > 0
    types = np.asarray(tag_sets.sets @ (~root).astype(np.int64))
    loose: Mask = ~root & ((parents == TOP) | root[parents])
    one_type = tag_sets.weights[types > 1].sum() <= _EXCEPTIONS * tag_sets.weights[types > 0].sum()
    return loose & bool(one_type and loose.sum() >= (_LONG_LIST if root.any() else 2))


def group_classes(
    counts: Ints,
    use: PropertyUse,
    names: Sequence[str],
    link_names: Sequence[str],
    candidates: Mask,
) -> ClassGroups:
    """Group the candidate tags. One that resembles no other stays where it is."""
    size = len(counts)
    described = np.flatnonzero(candidates & (np.diff(use.subjects.indptr) > 0))
    described = described[np.argsort(-counts[described], kind="stable")]
    attested = int((counts[described] >= _WELL_ATTESTED).sum())
    anchors, rest = np.split(described, [np.clip(attested, _FEWEST_ANCHORS, _MOST_ANCHORS)])
    parent = np.full(size, TOP, dtype=np.int64)
    if len(anchors) < 3:
        return ClassGroups(parent, (), ())

    profile = profiles(counts, use, link_names)
    usage = strengths(counts[anchors], use.subjects[anchors])
    tree = nest(distances(profile[anchors]), usage)
    links = telling_links(tree, usage)
    tree = without_groups(tree, np.array([not group for group in links], dtype=np.bool_))
    links = [group for group in links if group]
    labels = [label_of([(use.links[at], link_names[at]) for at in group]) for group in links]

    renumbered = np.where(tree == TOP, TOP, tree - len(anchors) + size)
    parent[anchors] = renumbered[: len(anchors)]
    anchor, alike = nearest(profile[rest], profile[anchors])
    parent[rest[alike]] = parent[anchors[anchor[alike]]]
    parent, heads = _divided_by_name(np.append(parent, renumbered[len(anchors) :]), names)
    labels += [f"Kinds of {head}" for head in heads]
    return ClassGroups(parent, distinct_labels(labels), (*links, *[()] * len(heads)))


def _divided_by_name(parent: Ints, names: Sequence[str]) -> tuple[Ints, list[str]]:
    """Where properties leave a long list, gather the classes whose names end in the same word."""
    child = np.flatnonzero(parent != TOP)
    level = depths(len(parent), child, parent[child])
    listed = np.bincount(parent[child], minlength=len(parent))
    child = child[(child < len(names)) & (level[child] < MOST_LEVELS)]
    namesakes = defaultdict(list)
    for tag in child[listed[parent[child]] >= _LONG_LIST].tolist():
        for head in words_of(names[tag])[-1:]:
            namesakes[int(parent[tag]), head].append(tag)

    parents, heads = parent.tolist(), []
    for (group, head), tags in sorted(namesakes.items()):
        # A word that most of the list shares, as identifiers do, divides nothing.
        if 1 < len(tags) <= listed[group] / 2 and len(head) > 2:
            for tag in tags:
                parents[tag] = len(parents)
            parents.append(group)
            heads.append(head)
    return np.array(parents, dtype=np.int64), heads


def with_groups(
    tag_sets: TagSets, taxonomy: Taxonomy, groups: ClassGroups, new_tags: Sequence[Tag]
) -> tuple[TagSets, Taxonomy]:
    """Append the groups as tags, which every subject of a member carries, and add their edges.

    A top group whose members all had the same parent goes under that parent.
    """
    old, size = taxonomy.size, len(groups.parent)
    child = np.flatnonzero(groups.parent != TOP)
    parent = groups.parent[child]
    membership = ancestors(size, child, parent)[:old, old:]
    gained = (tag_sets.sets @ membership).astype(np.bool_).astype(np.int64)
    sets = hstack([tag_sets.sets, gained], format="csr")
    sets.sort_indices()
    grown = TagSets((*tag_sets.tags, *new_tags), sets, tag_sets.weights)

    top, root = _common_parents(membership, taxonomy, groups.parent[old:] == TOP)
    in_root = sets[:, top + old].multiply(sets[:, root]).T @ tag_sets.weights
    by_links = np.array([bool(links) for links in groups.links], dtype=np.bool_)[parent - old]
    edges = (
        (child, top + old, taxonomy.child),
        (parent, root, taxonomy.parent),
        (grown.counts[child], np.asarray(in_root), taxonomy.support),
        (
            np.where(by_links, Basis.PROPERTIES, Basis.NAMES),
            np.full(len(top), Basis.COUNTS),
            taxonomy.basis,
        ),
    )
    child, parent, support, basis = map(np.concatenate, edges)
    kept = transitive_reduction(size, child, parent)
    return grown, taxonomy_of(
        size, child[kept], parent[kept], support[kept], basis[kept], unordered=taxonomy.unordered
    )


def _common_parents(membership: Counts, taxonomy: Taxonomy, at_top: Mask) -> tuple[Ints, Ints]:
    """The top groups whose members all have one and the same strongest parent, and that parent."""
    parents = taxonomy.strongest_parent
    placed = np.flatnonzero(parents != TOP)
    tree = incidence(placed, parents[placed], (taxonomy.size, taxonomy.size))
    tally = (membership.T.tocsr() @ tree).tocoo()
    members = np.bincount(membership.indices, minlength=len(at_top))
    common = at_top[tally.row] & (tally.data == members[tally.row])
    return tally.row[common].astype(np.int64), tally.col[common].astype(np.int64)
