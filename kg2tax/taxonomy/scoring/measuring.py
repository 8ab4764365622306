"""Gathers the candidates that the evidence proposes, and measures them for a network."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kg2tax.core.arrays import in_parts, union
from kg2tax.core.datatypes import Features, Ints, Mask
from kg2tax.taxonomy.scoring.candidates import Candidates
from kg2tax.taxonomy.scoring.evidence import KINDS
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName, Pool
from kg2tax.taxonomy.scoring.graph import Graph
from kg2tax.taxonomy.scoring.network import Network

# The counts may have placed thousands of tags, such as species. Only this many of those, the
# largest, are offered as parents to the tags that are left.
_LARGEST = 500


@dataclass(frozen=True)
class Batch:
    """Some children with all their candidates, numbered as in the graph."""

    child: Ints
    parent: Ints
    by_part: dict[str, Features]  # the features, by the part of an explanation that they count to
    placing: Features = field(default_factory=dict)  # those that only the placing network reads

    @cached_property
    def features(self) -> Features:
        return {name: values for part in self.by_part.values() for name, values in part.items()}


def stated_pool(graph: Graph) -> Pool:
    """It holds all tags, so its numbers are the graph's own."""
    return Pool(graph, np.arange(graph.tags), np.flatnonzero(graph.stated))


def unstated_pool(graph: Graph) -> Pool:
    """The tags that the counts did not place, with the classes that could be their parents."""
    taking_part = graph.unplaced | (graph.counts == 0)
    taking_part[np.argsort(-graph.counts, kind="stable")[:_LARGEST]] = True
    taking_part[graph.observed.known.ravel()] = True
    return Pool(graph, np.flatnonzero(taking_part), np.flatnonzero(graph.unplaced[taking_part]))


def batches(pool: Pool, network: NetworkName, children: Mask | None = None) -> Iterator[Batch]:
    """`children` picks some of the pool's, by their numbers in the graph. Training uses that."""
    # A class that is not in the pool has the place -1, which finds the extra entry at the end.
    wanted = np.zeros(len(pool.classes) + 1, dtype=np.bool_)
    wanted[pool.children] = True if children is None else children[pool.classes[pool.children]]
    proposals = []
    for evidence in _evidence(pool, network):
        for child, parent in evidence.propose():
            kept = wanted[child] & (parent >= 0)
            proposals.append((child[kept], parent[kept]))
    for child, parent in in_parts(*union(proposals, len(pool.classes))):
        if network is not NetworkName.STATED:
            possible = ~pool.table.grammar.rules_out(child, parent)
            child, parent = child[possible], parent[possible]
        yield _measured(pool, network, child, parent)


def placing_batches(
    pool: Pool, unstated: Network, first: Candidates, known: Ints, children: Mask | None = None
) -> Iterator[Batch]:
    """`first` is what the `unstated` network made of this pool. `known` are the axioms."""
    informed = replace(pool, first=first, known=known, prepared=dict(pool.prepared))
    for batch in batches(informed, NetworkName.PLACING, children):
        plain = _measured(pool, NetworkName.UNSTATED, *pool.from_graph((batch.child, batch.parent)))
        truth, directness = unstated.log_odds(unstated.inputs(plain.features)).clip(-7, 7).T
        outputs = {"odds of truth": truth, "odds of directness": directness}
        yield replace(plain, placing=outputs | batch.features)


def _evidence(pool: Pool, network: NetworkName) -> list[Evidence]:
    return [pool.of(kind) for kind in KINDS[network] if kind.applies_to(pool)]


def _measured(pool: Pool, network: NetworkName, child: Ints, parent: Ints) -> Batch:
    by_part: dict[str, Features] = {}
    for evidence in _evidence(pool, network):
        of_part = by_part.setdefault(evidence.basis.part, {})
        for name, values in evidence.measure(child, parent).items():
            of_part[name] = np.broadcast_to(values, len(child))
    return Batch(pool.classes[child], pool.classes[parent], by_part)
