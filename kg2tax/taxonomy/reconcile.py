"""Fits an induced taxonomy to an existing ontology."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import taxonomy_of, transitive_reduction
from kg2tax.core.datatypes import Basis, Counts, Ints, Taxonomy
from kg2tax.core.regime import BORNE_OUT
from kg2tax.ontology.conflicts import Conflict, find_conflicts
from kg2tax.ontology.indexed import Edge, IndexedAxioms, ends, nothing_asserted
from kg2tax.taxonomy.scoring.decode import without_cycles


@dataclass(frozen=True)
class Constraints:
    asserted: IndexedAxioms
    instances: Counts  # the tag sets, with only the tags that are rdf:type facts
    accepted: Sequence[Edge] = ()  # free of conflicts
    rejected: Collection[Edge] = ()
    min_confidence: float = 0.0
    strict_tree: bool = False


def reconcile(
    induced: Taxonomy,
    cooccurrence: Cooccurrence,
    rules: Constraints,
    withheld: Collection[Edge] = (),
) -> tuple[Taxonomy, list[Conflict]]:
    """The taxonomy to write, and the induced edges that the ontology rules out.

    A tag that loses a parent moves up to that parent's parents, where the data bears this out.
    Asserted edges join in unless the data fails them and shows another parent, or the reverse.
    That is among the induced edges, or those that were `withheld` from them.
    """
    asserted = rules.asserted
    constrained = asserted.constrains or asserted.deprecated.any() or rules.min_confidence
    if not constrained:
        return induced, []
    induced_edges = _pairs(induced.child, induced.parent)
    basis = dict(zip(induced_edges, induced.basis.tolist(), strict=True))
    kept: dict[Edge, int] = {}
    parents = defaultdict(list)
    for child, parent in induced_edges:
        parents[child].append(parent)

    reported: list[Conflict] | None = None
    candidates, tried = induced_edges, set(basis)
    while candidates:
        admitted, conflicts = admit(candidates, list(kept), cooccurrence, rules)
        reported = conflicts if reported is None else reported
        kept |= {edge: basis.get(edge, Basis.COUNTS) for edge in candidates if edge in admitted}
        lost = (edge for edge in candidates if edge not in admitted)
        higher = list({(child, above): 0 for child, parent in lost for above in parents[parent]})
        shares = confidences(cooccurrence, higher)
        candidates = [
            edge
            for edge, share in zip(higher, shares, strict=True)
            if share >= BORNE_OUT and edge not in tried
        ]
        tried.update(candidates)

    borne_out = np.array(confidences(cooccurrence, kept)) >= BORNE_OUT
    firm = list(compress(kept, borne_out))
    placed = {child for child, _ in compress(firm, ~asserted.entails(*ends(firm)))}
    given = _pairs(*asserted.edges_between(induced.size))
    reverse = confidences(cooccurrence, [edge[::-1] for edge in given])
    likely, subjects = {*basis, *withheld}, cooccurrence.subjects(np.arange(induced.size))
    joining = [
        edge
        for edge, share, back in zip(given, confidences(cooccurrence, given), reverse, strict=True)
        if share >= BORNE_OUT
        or not subjects[edge[1]]
        or not (edge[0] in placed or (back == 1 and edge[::-1] in likely))
    ]
    # A class's first edge is its strongest, and the ontology's outranks one that only names back.
    kept = {edge: kept.get(edge, Basis.ONTOLOGY) for edge in (*firm, *joining, *kept)}
    return _tidied(induced, kept, cooccurrence, rules), reported or []


def settle(
    edited: Taxonomy, cooccurrence: Cooccurrence, rules: Constraints
) -> tuple[Taxonomy, list[Conflict]]:
    """For a taxonomy that decisions have edited. Any edge that conflicts with them gives way."""
    basis = dict(zip(_pairs(edited.child, edited.parent), edited.basis.tolist(), strict=True))
    accepted = dict.fromkeys(rules.accepted)
    others = [edge for edge in basis if edge not in accepted]
    admitted, conflicts = (
        admit(others, list(accepted), cooccurrence, replace(rules, rejected=()))
        if others
        else (set(), [])
    )
    edges = [*accepted, *(edge for edge in others if edge in admitted)]
    # A merge can close a cycle of induced edges alone.
    rows = np.arange(len(edges))
    rows = without_cycles(edited.size, *ends(edges), rows, -rows.astype(np.float64))
    kept = {edges[row]: basis.get(edges[row], Basis.DECISION) for row in rows.tolist()}
    conflicts += (Conflict(*edge, "cycle") for edge in edges if edge not in kept)
    return _tidied(edited, kept, cooccurrence, rules), conflicts


def confidences(cooccurrence: Cooccurrence, edges: Collection[Edge]) -> list[float]:
    child, parent = ends(edges)
    return list(cooccurrence.supports(child, parent) / np.maximum(cooccurrence.subjects(child), 1))


def _pairs(child: Ints, parent: Ints) -> list[Edge]:
    return list(zip(child.tolist(), parent.tolist(), strict=True))


def admit(
    candidates: list[Edge], kept: list[Edge], cooccurrence: Cooccurrence, rules: Constraints
) -> tuple[set[Edge], list[Conflict]]:
    """Where edges conflict only in combination, the best attested one wins."""
    child, parent = ends(candidates)
    shares = np.array(confidences(cooccurrence, candidates))
    order = np.lexsort((-cooccurrence.supports(child, parent), -shares))
    edges = [
        candidates[place]
        for place in order[shares[order] >= rules.min_confidence]
        if candidates[place] not in rules.rejected
    ]
    # The ontology may entail an edge both ways, yet the result itself must have no cycle.
    decided = nothing_asserted(rules.asserted.size).plus(*ends(rules.accepted))
    retired = rules.asserted.deprecated[ends(edges)[1]] & ~rules.asserted.entails(*ends(edges))
    conflicts = [Conflict(low, high, "deprecated") for low, high in compress(edges, retired)]
    edges = list(compress(edges, ~retired))
    for ontology in (decided, rules.asserted.plus(*ends(kept))):
        found = find_conflicts(ontology, rules.instances, *ends(edges))
        conflicts += found.values()
        edges = [edge for place, edge in enumerate(edges) if place not in found]
    return set(edges), conflicts


def _tidied(
    induced: Taxonomy, kept: dict[Edge, int], cooccurrence: Cooccurrence, rules: Constraints
) -> Taxonomy:
    child, parent = ends(kept)
    basis = np.fromiter(kept.values(), dtype=np.int64, count=len(kept))
    accepted = np.arange(len(kept)) < len(rules.accepted)
    wanted = transitive_reduction(induced.size, child, parent) | accepted
    if rules.strict_tree:
        places = np.flatnonzero(wanted)
        wanted = accepted.copy()
        wanted[places[np.unique(child[places], return_index=True)[1]]] = True
    child, parent = child[wanted], parent[wanted]
    result = taxonomy_of(
        induced.size, child, parent, cooccurrence.supports(child, parent), basis[wanted]
    )

    # The ontology or a decision may have settled what counts and names could not.
    settled = {*rules.accepted, *_pairs(rules.asserted.child, rules.asserted.parent)}
    above = defaultdict(set)
    for low, high in settled:
        above[low].add(high)
    open_groups = (
        group
        for group in induced.unordered
        if {high for tag in group for high in above[tag]}.isdisjoint(group)
    )
    return replace(result, unordered=tuple(open_groups))
