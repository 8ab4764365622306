"""A likelihood model of tag counts, for graphs whose subjects carry their tags' ancestors.

1. `ordering` ranks the tags from general to specific and lists each one's possible parents.
2. `beliefs` gives each of those a probability.
3. `fit_counts` takes the likeliest, and adds further parents that the first does not imply. It then
   takes back any order between tags on the same subjects that their names do not support.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg2tax.core import dag
from kg2tax.core.arrays import best_of_runs, entries_of, run_starts, spans
from kg2tax.core.cooccurrence import Cooccurrence, sets_by_second_tag
from kg2tax.core.datatypes import TOP, Basis, TagSets, Taxonomy
from kg2tax.taxonomy.scoring.counts.beliefs import Beliefs, weigh_parents
from kg2tax.taxonomy.scoring.counts.coverage import coverage_of, meetings_of
from kg2tax.taxonomy.scoring.counts.naming import Names
from kg2tax.taxonomy.scoring.counts.ordering import Ordering, Pairs, merged, order_tags

# A tag gets no parent if even its likeliest has less belief than this.
_LIKELY_PARENT = 0.25
# Equal beliefs must tie, whatever rounding errors they picked up. The tighter parent then wins.
_DECIMALS = 9
# A tag is moved despite omissions if the parent holds this share of it, if it has at most so many
# subjects, and if the log likelihood ratio reaches this. A larger tag outweighs its misses by
# itself.
_MOSTLY, _SMALL_TAG, _LEAST_LOG_RATIO = 0.8, 50, 2.5
# A tag whose subjects are exactly those that its two parents share, as Amphibian is for Car and
# Boat, needs only this share of the usual evidence.
_INTERSECTION_BAR = 0.25
# The log odds from names below which an order is no more than a guess.
_LEAST_NAME_ODDS = 0.2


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
    edges = unchained(edges[dag.transitive_reduction(size, edges.child, edges.parent)], ordering)

    child, parent = edges.child, edges.parent
    by_name = (
        (ordering.extension[child] == ordering.extension[parent])
        | (ordering.turned_by_name[child] & (counts[parent] <= counts[child]))
        | (named_parent[child] == parent)
    )
    basis = np.where(by_name, Basis.NAMES, Basis.COUNTS)
    unordered = coextensive_siblings(edges, ordering)
    taxonomy = Taxonomy(size, child, parent, edges.shared, basis, unordered).sorted()
    return CountModel(wording, beliefs, ordering, taxonomy)


def choose_parents(beliefs: Beliefs, size: int) -> tuple[Pairs, Pairs]:
    """Each tag's likeliest parent, and those of these edges that a name decided."""
    pairs, belief = beliefs.pairs, beliefs.belief.round(_DECIMALS)
    chosen = best_of_runs(pairs.child, belief)
    # The number `size` is owl:Thing.
    chosen = chosen[(pairs.parent[chosen] < size) & (belief[chosen] >= _LIKELY_PARENT)]
    return pairs[chosen], pairs[chosen[beliefs.swayed_by_name[chosen]]]


def despite_omissions(tag_sets: TagSets, candidates: Pairs, tree: Pairs) -> Pairs:
    """Moves a small tag under a narrower parent that only a few forgotten types kept it from.

    Say that 41 of 44 composers are musicians, in a graph where other edges have no misses. The
    model then holds the 3 against Musician. But a subject that belongs elsewhere has some other
    broad tag, a *rival*. If none of the 3 has one, they have merely lost a type.
    """
    size = len(tag_sets.tags)
    counts = np.append(tag_sets.counts, tag_sets.subject_count)  # `TOP` picks the last
    subjects = counts[candidates.child]
    mostly = (candidates.shared >= _MOSTLY * subjects) & (candidates.shared < subjects)
    pairs = candidates[mostly & (subjects <= _SMALL_TAG)]
    present, above = tree.parent_of(size)[pairs.child], dag.ancestors(size, tree.child, tree.parent)
    is_narrower = (present == TOP) | dag.has_pairs(above, pairs.parent, present)
    # n · KL: how much likelier the overlap is than if the child lay anywhere in its present parent.
    inside = pairs.shared / counts[pairs.child]
    chance = np.minimum(counts[pairs.parent] / counts[present], inside)
    divergence = inside * np.log(inside / chance)
    divergence += (1 - inside) * np.log((1 - inside) / (1 - chance))
    pairs = pairs[is_narrower & (counts[pairs.child] * divergence >= _LEAST_LOG_RATIO)]

    pair, missing = sets_by_second_tag(tag_sets.sets, pairs.child, pairs.parent, present=False)
    miss, places = entries_of(tag_sets.sets, missing)
    pair, tag = pair[miss], tag_sets.sets.indices[places].astype(np.int64)
    is_rival = counts[tag] > counts[pairs.child[pair]]
    is_rival &= ~dag.has_pairs(above, pairs.parent[pair], tag)
    pairs = pairs[np.bincount(pair[is_rival], minlength=len(pairs)) == 0]
    moves = pairs[run_starts(pairs.child)]
    return merged(tree[moves.parent_of(size)[tree.child] == TOP], moves)


def further_parents(
    tag_sets: TagSets, together: Cooccurrence, ordering: Ordering, tree: Pairs
) -> Pairs:
    """Edges to tags that hold all of a child's subjects, and that its first parent does not imply.

    The child must account for a share s of the tag's subjects that no other child accounts for.
    One subject may be anywhere, so with n subjects the test is s·(n - 1) ≥ 1.
    """
    size = len(tag_sets.tags)
    counts = np.append(tag_sets.counts, tag_sets.subject_count)
    parents = tree.parent_of(size)
    pairs = ordering.pairs
    pairs = pairs[(pairs.shared == counts[pairs.child]) & (pairs.shared > 1)]
    pairs = pairs[(counts[pairs.parent] > pairs.shared) & (parents[pairs.child] != TOP)]
    # A subtree is a range of depth-first numbers, so this drops the tags that are above the child
    # already.
    first, past = dag.subtree_ranges(parents, dag.tree_levels(parents))
    place = first[pairs.child]
    pairs = pairs[(place < first[pairs.parent]) | (place >= past[pairs.parent])]
    if not len(pairs):
        return pairs

    wanted = np.zeros(size, dtype=np.bool_)
    wanted[pairs.parent] = True
    both = merged(tree[wanted[tree.parent]], pairs)
    further = parents[both.child] != both.parent
    coverage = coverage_of(meetings_of(tag_sets, both), both, counts, 1.0 - further)
    evidence = (coverage.explained / coverage.unexplained)[further] * (pairs.shared - 1)
    plausible = evidence >= _INTERSECTION_BAR
    pairs, evidence = pairs[plausible], evidence[plausible]
    intersection = together.supports(parents[pairs.child], pairs.parent) == pairs.shared
    return pairs[(evidence >= 1) | (intersection & (pairs.shared > 2))]


def unchained(edges: Pairs, ordering: Ordering) -> Pairs:
    """Makes siblings of tags on the same subjects, unless their names show which is the broader.

    If A stands under such a tag B on a mere guess, it gets the parents of B instead. B may stand
    under C in the same way, so `model` is followed up to the last tag of the chain.
    """
    size = len(ordering.extension)
    guessed = (ordering.extension[edges.child] == ordering.extension[edges.parent]) & (
        ordering.breadth[edges.parent] - ordering.breadth[edges.child] < _LEAST_NAME_ODDS
    )
    model = np.arange(size)
    model[edges.child[guessed]] = edges.parent[guessed]
    while (model[model] != model).any():
        model = model[model]
    listed = np.bincount(edges.child, minlength=size)
    places = spans((np.cumsum(listed) - listed)[model], listed[model])
    child = np.repeat(np.arange(size), listed[model])
    return Pairs(child, edges.parent[places], edges.shared[places])


def coextensive_siblings(edges: Pairs, ordering: Ordering) -> tuple[tuple[int, ...], ...]:
    """The groups of coextensive tags that stand side by side under one parent."""
    size = len(ordering.extension)
    tags = np.flatnonzero(np.bincount(ordering.extension)[ordering.extension] > 1)
    keys = ordering.extension[tags] * (size + 1) + edges.parent_of(size)[tags]
    order = np.argsort(keys, kind="stable")
    members = tags[order].tolist()
    bounds = np.append(np.flatnonzero(run_starts(keys[order])), len(members))
    several = np.flatnonzero(np.diff(bounds) > 1).tolist()
    return tuple(sorted(tuple(members[bounds[run] : bounds[run + 1]]) for run in several))
