"""A likelihood model of tag counts, for graphs whose subjects carry their tags' ancestors.

1. `ordering` ranks the tags from general to specific and lists each one's possible parents.
2. `beliefs` gives each of those a probability.
3. `edges` takes the likeliest, and adds further parents that the first does not imply. It then
   takes back any order between tags on the same subjects that their names do not support.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import taxonomy_of, transitive_reduction
from kg2tax.core.datatypes import Basis, TagSets, Taxonomy
from kg2tax.taxonomy.scoring.counts.beliefs import Beliefs, weigh_parents
from kg2tax.taxonomy.scoring.counts.edges import (
    choose_parents,
    coextensive_siblings,
    despite_omissions,
    further_parents,
    unchained,
)
from kg2tax.taxonomy.scoring.counts.naming import Names
from kg2tax.taxonomy.scoring.counts.ordering import Ordering, merged, order_tags


@dataclass(frozen=True)
class CountModel:
    names: Names
    beliefs: Beliefs
    ordering: Ordering
    taxonomy: Taxonomy  # its best guess, without cycles or redundant edges


def fit_counts(tag_sets: TagSets, cooccurrence: Cooccurrence, names: Sequence[str]) -> CountModel:
    """`names` has each tag's label, or else its local name."""
    size, counts = len(tag_sets.tags), tag_sets.counts
    wording = Names(names)
    ordering = order_tags(tag_sets, cooccurrence, wording)
    beliefs = weigh_parents(tag_sets, ordering, wording)
    edges, swayed_by_name = choose_parents(beliefs, size)
    named_parent = swayed_by_name.parent_of(size)
    edges = despite_omissions(tag_sets, ordering.pairs, edges)
    edges = merged(edges, further_parents(tag_sets, cooccurrence, ordering, edges))
    edges = unchained(edges[transitive_reduction(size, edges.child, edges.parent)], ordering)

    child, parent = edges.child, edges.parent
    by_name = (
        (ordering.extension[child] == ordering.extension[parent])
        | (ordering.turned_by_name[child] & (counts[parent] <= counts[child]))
        | (named_parent[child] == parent)
    )
    basis = np.where(by_name, Basis.NAMES, Basis.COUNTS)
    unordered = coextensive_siblings(edges, ordering)
    taxonomy = taxonomy_of(size, child, parent, edges.shared, basis, unordered=unordered)
    return CountModel(wording, beliefs, ordering, taxonomy)
