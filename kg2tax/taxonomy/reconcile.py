"""Fits an induced taxonomy to the existing ontology and to the accepted axioms."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeAlias

import numpy as np

from kg2tax.core.arrays import ends, is_among, pairs_of
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import transitive_reduction
from kg2tax.core.datatypes import Basis, Counts, Edge, Floats, Ints, Taxonomy
from kg2tax.core.regime import BORNE_OUT
from kg2tax.ontology.conflicts import Conflict, find_conflicts
from kg2tax.ontology.indexed import IndexedAxioms, nothing_asserted
from kg2tax.taxonomy.scoring.decode import without_cycles

# A taxonomy while it is being changed: the `Basis` of each edge. A class's strongest comes first.
Draft: TypeAlias = dict[Edge, int]


@dataclass(frozen=True)
class Constraints:
    asserted: IndexedAxioms
    instances: Counts  # the tag sets, with only the tags that are rdf:type facts
    accepted: Sequence[Edge] = ()  # free of conflicts
    rejected: Collection[Edge] = ()
    min_confidence: float = 0.0
    strict_tree: bool = False


def reconcile(
    induced: Taxonomy, cooccurrence: Cooccurrence, rules: Constraints, withheld: Collection[Edge]
) -> tuple[Taxonomy, list[Conflict]]:
    """The taxonomy to write, and the induced edges that the ontology rules out.

    The ontology's own edges join the induced ones. One that the data does not bear out stays away
    in two cases: the data bears out another parent for its child, or it shows the very reverse.
    The reverse must be an induced edge, or one that the selection has `withheld`.
    """
    asserted = rules.asserted
    if not (asserted.constrains or asserted.deprecated.any() or rules.min_confidence):
        return induced, []
    draft = draft_of(induced)
    kept, conflicts = _admitted_or_moved_up(draft, cooccurrence, rules)
    firm = list(compress(kept, confidences(cooccurrence, *ends(kept)) >= BORNE_OUT))
    placed = [child for child, _ in compress(firm, ~asserted.entails(*ends(firm)))]

    child, parent = asserted.edges_between(induced.size)
    is_reversed = confidences(cooccurrence, parent, child) == 1
    is_reversed &= is_among([*draft, *withheld], parent, child)
    joins = confidences(cooccurrence, child, parent) >= BORNE_OUT
    # A parent without subjects is never borne out, and so the data says nothing against it.
    joins |= (cooccurrence.subjects(parent) == 0) | ~(np.isin(child, placed) | is_reversed)
    # Strongest are the edges that the data bears out, then the ontology's, and then those that
    # rest on names alone.
    ranked = [*firm, *pairs_of(child[joins], parent[joins]), *kept]
    kept = {edge: kept.get(edge, Basis.ONTOLOGY) for edge in ranked}
    return tidied(kept, induced.size, induced.unordered, cooccurrence, rules), conflicts


def _admitted_or_moved_up(
    draft: Draft, cooccurrence: Cooccurrence, rules: Constraints
) -> tuple[Draft, list[Conflict]]:
    """A tag that loses a parent moves up to that parent's parents, if the data bears this out.

    Only the conflicts of the `draft` itself are returned, and not those of such a move.
    """
    parents = defaultdict(list)
    for child, parent in draft:
        parents[child].append(parent)
    kept: Draft = {}
    candidates, tried, reported = list(draft), set(draft), []
    while candidates:
        admitted, conflicts = admit(candidates, kept, cooccurrence, rules)
        reported += [each for each in conflicts if (each.child, each.parent) in draft]
        kept |= {edge: draft.get(edge, Basis.COUNTS) for edge in candidates if edge in admitted}
        lost = (edge for edge in candidates if edge not in admitted)
        higher = dict.fromkeys(
            (child, above) for child, parent in lost for above in parents[parent]
        )
        borne_out = compress(higher, confidences(cooccurrence, *ends(higher)) >= BORNE_OUT)
        candidates = [edge for edge in borne_out if edge not in tried]
        tried.update(candidates)
    return kept, reported


def settle(
    edited: Draft, cooccurrence: Cooccurrence, rules: Constraints
) -> tuple[Draft, list[Conflict]]:
    """For a draft that decisions have edited: the accepted edges, and all that fit with them."""
    accepted = dict.fromkeys(rules.accepted)
    others = [edge for edge in edited if edge not in accepted]
    admitted, conflicts = admit(others, accepted, cooccurrence, rules)
    edges = [*accepted, *(edge for edge in others if edge in admitted)]
    # A merge can close a cycle of induced edges alone. The last edge of that cycle gives way.
    rows = np.arange(len(edges))
    rows = without_cycles(rules.asserted.size, *ends(edges), rows, -rows.astype(np.float64))
    kept = {edges[row]: edited.get(edges[row], Basis.DECISION) for row in rows.tolist()}
    return kept, conflicts + [Conflict(*edge, "cycle") for edge in edges if edge not in kept]


def admit(
    candidates: list[Edge], kept: Collection[Edge], cooccurrence: Cooccurrence, rules: Constraints
) -> tuple[set[Edge], list[Conflict]]:
    """The candidates that fit with the `rules` and the `kept` edges, and why the others do not.

    Where edges conflict only in combination, the best attested one wins.
    """
    child, parent = ends(candidates)
    shares = confidences(cooccurrence, child, parent)
    order = np.lexsort((-cooccurrence.supports(child, parent), -shares))
    edges = [candidates[place] for place in order[shares[order] >= rules.min_confidence]]
    retired = rules.asserted.deprecated[ends(edges)[1]] & ~rules.asserted.entails(*ends(edges))
    conflicts = [Conflict(low, high, "deprecated") for low, high in compress(edges, retired)]
    edges = list(compress(edges, ~retired))
    # The ontology may entail an edge both ways, yet the result itself must have no cycle. So the
    # edges are first held against the accepted ones alone.
    decided = nothing_asserted(rules.asserted.size).plus(*ends(rules.accepted))
    for ontology in (decided, rules.asserted.plus(*ends(kept))):
        found = find_conflicts(ontology, rules.instances, *ends(edges))
        conflicts += found.values()
        edges = [edge for place, edge in enumerate(edges) if place not in found]
    return set(edges), conflicts


def tidied(
    draft: Draft,
    size: int,
    unordered: Collection[tuple[int, ...]],
    cooccurrence: Cooccurrence,
    rules: Constraints,
) -> Taxonomy:
    """The draft without the edges that others imply, unless they are accepted.

    In a strict tree, a class that has no accepted parent keeps only its strongest.
    """
    child, parent = ends(draft)
    accepted = is_among(rules.accepted, child, parent)
    wanted = transitive_reduction(size, child, parent) | accepted
    if rules.strict_tree:
        places = np.flatnonzero(wanted)
        wanted = accepted
        wanted[places[np.unique(child[places], return_index=True)[1]]] = True
    child, parent, basis = child[wanted], parent[wanted], np.array(list(draft.values()))[wanted]

    # The ontology or a decision may have ordered the tags that counts and names could not.
    group = {tag: tags for tags in unordered for tag in tags}
    given = [*rules.accepted, *pairs_of(rules.asserted.child, rules.asserted.parent)]
    ordered = {group[low] for low, high in given if high in group.get(low, ())}
    still = tuple(tags for tags in unordered if tags not in ordered)
    support = cooccurrence.supports(child, parent)
    return Taxonomy(size, child, parent, support, basis, still).sorted()


def confidences(cooccurrence: Cooccurrence, child: Ints, parent: Ints) -> Floats:
    """The share of each child's subjects that carry its parent."""
    return cooccurrence.supports(child, parent) / np.maximum(cooccurrence.subjects(child), 1)


def draft_of(taxonomy: Taxonomy) -> Draft:
    edges = pairs_of(taxonomy.child, taxonomy.parent)
    return dict(zip(edges, taxonomy.basis.tolist(), strict=True))
