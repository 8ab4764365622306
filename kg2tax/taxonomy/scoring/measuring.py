"""Gathers the candidates that the evidence proposes, and measures them for a network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.core.datatypes import Floats, Ints, Mask
from kg2tax.core.sparse import in_parts, union
from kg2tax.taxonomy.scoring.candidates import Candidates
from kg2tax.taxonomy.scoring.evidence import features_of, kinds_of
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName, Pool
from kg2tax.taxonomy.scoring.graph import Graph
from kg2tax.taxonomy.scoring.network import Network

# Of the tags that have their parents from the counts, only the largest are offered to the others.
_LARGEST = 500


@dataclass(frozen=True)
class Batch:
    """Some children with all their candidates, numbered as in the graph."""

    child: Ints
    parent: Ints
    inputs: Floats  # a row for each, with the network's features in order


def stated_pool(graph: Graph) -> Pool:
    """Its numbers are the graph's own."""
    return Pool(graph, np.arange(graph.tags), np.flatnonzero(graph.stated))


def unstated_pool(graph: Graph) -> Pool:
    taking_part = graph.unplaced | (graph.counts == 0)
    taking_part[np.argsort(-graph.counts, kind="stable")[:_LARGEST]] = True
    taking_part[graph.observed.known.ravel()] = True
    return Pool(graph, np.flatnonzero(taking_part), np.flatnonzero(graph.unplaced[taking_part]))


def batches(pool: Pool, network: NetworkName, children: Mask | None = None) -> Iterator[Batch]:
    """`children` picks some of the pool's, by their numbers in the graph."""
    # A class that takes no part has the place -1.
    wanted = np.zeros(len(pool.classes) + 1, dtype=np.bool_)
    wanted[pool.children] = True if children is None else children[pool.classes[pool.children]]
    proposals = (
        (child[kept], parent[kept])
        for evidence in filter(None, map(pool.of, kinds_of(network)))
        for child, parent in evidence.propose()
        for kept in [wanted[child] & (parent >= 0)]
    )
    for child, parent in in_parts(*union(proposals, len(pool.classes))):
        if network is not NetworkName.STATED:
            possible = ~pool.table.grammar.rules_out(child, parent)
            child, parent = child[possible], parent[possible]
        yield Batch(
            pool.classes[child], pool.classes[parent], _inputs(pool, network, child, parent)
        )


def placing_batches(
    pool: Pool, unstated: Network, first: Candidates, known: Ints, children: Mask | None = None
) -> Iterator[Batch]:
    """`first` is what the `unstated` network made of this pool."""
    informed = replace(pool, first=first, known=known, prepared=dict(pool.prepared))
    for batch in batches(informed, NetworkName.PLACING, children):
        inputs = _inputs(pool, NetworkName.UNSTATED, *pool.from_graph((batch.child, batch.parent)))
        outputs = unstated.log_odds(inputs).clip(-7, 7)
        yield replace(batch, inputs=np.hstack([inputs, outputs, batch.inputs]))


def groups_of(pool: Pool, network: NetworkName) -> dict[str, Mask]:
    """For each part of an explanation, the network's features that count towards it."""
    groups: dict[str, Mask] = {}
    for evidence in filter(None, map(pool.of, kinds_of(network))):
        own = np.isin(features_of(network), list(evidence.FEATURES))
        groups[evidence.basis.part] = own | groups.get(evidence.basis.part, False)
    return groups


def _inputs(pool: Pool, network: NetworkName, child: Ints, parent: Ints) -> Floats:
    kinds = kinds_of(network)
    inputs = np.zeros((sum(len(kind.FEATURES) for kind in kinds), len(child)))
    start = 0
    for kind in kinds:
        if evidence := pool.of(kind):
            measured = evidence.measure(child, parent)
            if differing := measured.keys() ^ kind.FEATURES.keys():
                raise KeyError(f"{kind.__name__} declares or measures only: {sorted(differing)}")
            for row, name in enumerate(kind.FEATURES, start):
                inputs[row] = measured[name]
        start += len(kind.FEATURES)
    return inputs.T
