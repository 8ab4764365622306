"""The default method. It has nothing to tune: what it adapts, it learns from the graph.

1. `ordering` ranks the tags from general to specific and lists each one's possible parents.
2. `beliefs` gives each of those a probability.
3. `choice` takes the likeliest, unless the evidence is weak.
4. `omissions` moves a tag down where only some forgotten types spoke against that.
5. `further_parents` adds parents that the first does not imply.
6. `twins` takes back any order between tags on the same subjects that names do not support.
"""

from collections.abc import Sequence

import numpy as np

from kg2tax.dag import taxonomy_of, transitive_reduction
from kg2tax.model import Basis, Counts, TagSets, Taxonomy
from kg2tax.taxonomy.counts.beliefs import weigh_parents
from kg2tax.taxonomy.counts.candidates import joined
from kg2tax.taxonomy.counts.choice import choose_parents
from kg2tax.taxonomy.counts.further_parents import further_parents
from kg2tax.taxonomy.counts.naming import Names
from kg2tax.taxonomy.counts.omissions import despite_omissions
from kg2tax.taxonomy.counts.ordering import order_tags
from kg2tax.taxonomy.counts.twins import sibling_twins, unchained

__all__ = ["holds_little_hierarchy", "induce_auto"]

# A graph holds little hierarchy if, of its tags with `_FREQUENT` subjects or more, under the
# `_FEW_NESTED` share are part of an edge whose parent carries `_NESTED` of the child's subjects.
_FREQUENT = 10
_FEW_NESTED = 0.1
_NESTED = 0.6


def induce_auto(
    tag_sets: TagSets, together: Counts, names: Sequence[str], *, strict_tree: bool = False
) -> Taxonomy:
    """A taxonomy without cycles or redundant edges.

    `together` is the co-occurrence matrix, and `names` has each tag's label or else its local name.
    With `strict_tree`, no tag gets more than one parent.
    """
    size, counts = len(tag_sets.tags), tag_sets.counts
    if not size:
        none = np.empty(0, dtype=np.int64)
        return Taxonomy(0, none, none, none, none)
    wording = Names(names)
    ordering = order_tags(tag_sets, together, wording)
    edges, swayed_by_name = choose_parents(weigh_parents(tag_sets, ordering, wording), size)
    named_parent = swayed_by_name.parent_of(size)
    edges = despite_omissions(tag_sets, ordering.pairs, edges)
    if not strict_tree:
        edges = joined(edges, further_parents(tag_sets, together, ordering, edges))
        edges = edges[transitive_reduction(size, edges.child, edges.parent)]
    edges = unchained(edges, ordering)

    child, parent = edges.child, edges.parent
    by_name = (
        (ordering.twin_group[child] == ordering.twin_group[parent])
        | (ordering.turned_by_name[child] & (counts[parent] <= counts[child]))
        | (named_parent[child] == parent)
    )
    basis = np.where(by_name, Basis.NAMES, Basis.COUNTS)
    unordered = sibling_twins(edges, ordering)
    return taxonomy_of(size, child, parent, edges.shared, basis, unordered=unordered)


def holds_little_hierarchy(tag_sets: TagSets, together: Counts, taxonomy: Taxonomy) -> bool:
    """Whether frequent tags share subjects with others, yet seldom lie inside or around one.

    Rare tags are not judged, as they lie inside others by chance.
    """
    counts = tag_sets.counts
    judged = (counts >= _FREQUENT) & (np.diff(together.indptr) > 1)
    nested = np.zeros(len(counts), dtype=np.bool_)
    inside = taxonomy.support >= _NESTED * counts[taxonomy.child]
    nested[taxonomy.child[inside]] = nested[taxonomy.parent[inside]] = True
    return bool((nested & judged).sum() < _FEW_NESTED * judged.sum())
