"""Graphs with a known hierarchy, and copies of them as other publishers might have made them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import block_diag, csr_array, vstack

from kg2tax.core.arrays import distinct_rows, edges_of, incidence
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.dag import transitive_reduction
from kg2tax.core.datatypes import Counts, Ints, Mask, PropertyUse, Tag, TagSets
from kg2tax.taxonomy.scoring.observations import ClassTable, Observations, has_one_type_each

Rng = np.random.Generator


@dataclass(frozen=True)
class GoldGraph:
    classes: ClassTable
    sets: Counts
    weights: Ints
    above: Counts  # ones from each tag to the tags that the gold puts above it
    properties: PropertyUse | None = None

    @property
    def names(self) -> Sequence[str]:
        return self.classes.names

    @property
    def counts(self) -> Ints:
        return np.asarray(self.sets.T @ self.weights)

    @property
    def direct(self) -> Counts:
        strict = self.above - self.above.multiply(self.above.T)
        strict.eliminate_zeros()
        child, parent = edges_of(strict)
        kept = transitive_reduction(len(self.names), child, parent)
        return incidence(child[kept], parent[kept], self.above.shape)

    def named(self, edges: Counts) -> list[tuple[str, str]]:
        names = [name.casefold() for name in self.names]
        return [
            (names[child], names[parent]) for child, parent in zip(*edges_of(edges), strict=True)
        ]

    def observed(self) -> Observations:
        tags = tuple(Tag("", str(number)) for number in range(len(self.names)))
        tag_sets = TagSets(tags, self.sets, self.weights)
        properties = self.properties if has_one_type_each(tag_sets) else None
        return Observations(tag_sets, Cooccurrence(tag_sets), self.classes, properties)

    def with_sets(self, sets: Counts, weights: Ints, kept: Mask | bool = True) -> "GoldGraph":
        """Without the tags and sets that are then unused."""
        columns = np.flatnonzero((np.asarray(sets.T @ weights) > 0) & kept)
        sets = sets[:, columns]
        used = (weights > 0) & (np.diff(sets.indptr) > 0)
        distinct, row = distinct_rows(sets[used].sign())
        use = self.properties
        return GoldGraph(
            self.classes[columns],
            distinct,
            np.bincount(row, weights[used]).astype(np.int64),
            self.above[columns][:, columns].sorted_indices(),
            use and PropertyUse(use.links, use.subjects[columns]),
        )


def thinned(graph: GoldGraph, share: float, rng: Rng) -> GoldGraph:
    return graph.with_sets(graph.sets, rng.binomial(graph.weights, share))


def nameless(graph: GoldGraph) -> GoldGraph:
    return replace(graph, classes=ClassTable([f"C{at:05}" for at in range(len(graph.names))]))


def undescribed(graph: GoldGraph) -> GoldGraph:
    return replace(graph, classes=ClassTable(graph.names, graph.classes.language))


def with_ancestors(graph: GoldGraph, share: float, rng: Rng) -> GoldGraph:
    """As if the publisher had stated this share of the ancestors, and typed some broadly."""
    subjects = rng.permutation(np.repeat(np.arange(len(graph.weights)), graph.weights))[:30_000]
    sets = graph.sets[subjects]
    implied = (sets @ graph.above).sign()
    stated = implied.copy()
    # Some ancestors are forgotten far more often than others.
    forgotten = (1 - share) * rng.gamma(0.5, 2, len(graph.names)) ** (share > 0.6)
    stated.data = (rng.random(implied.nnz) >= forgotten[implied.indices]).astype(np.int64)
    stated.eliminate_zeros()
    own = sets - sets.multiply(implied)
    merged = csr_array(own + stated)
    merged.eliminate_zeros()
    weights = np.ones(len(subjects), dtype=np.int64)
    if share < 0.5:
        inner = np.flatnonzero(graph.above.sum(axis=0) * (rng.random(len(graph.names)) < 0.7))
        broad = incidence(np.arange(len(inner)), inner, (len(inner), len(graph.names)))
        typical = np.sqrt(sets.sum(axis=0)[inner] + 1)
        merged = vstack([merged, broad], "csr")
        weights = np.append(weights, np.ceil(typical * rng.lognormal(-0.5, 1.3, len(inner))))
    return graph.with_sets(merged, weights.astype(np.int64))


def excerpt(graph: GoldGraph, size: int, rng: Rng) -> GoldGraph:
    """A small graph: a few tags below one class, with most of the tags above them."""
    below = graph.above.T.tocsr()
    sizes = np.diff(below.indptr)
    roots = np.flatnonzero(sizes >= min(size, sizes.max()) / 2)
    pool = below[rng.choice(roots, rng.integers(1, 4))].indices
    chance = np.sqrt(graph.counts[pool])
    chosen = rng.choice(pool, size, p=chance / chance.sum())
    kept = np.zeros(len(graph.names), dtype=np.bool_)
    kept[graph.above[chosen].indices] = True
    kept &= rng.random(len(kept)) < rng.uniform(0.3, 1)
    kept[chosen] = True
    return graph.with_sets(graph.sets, graph.weights, kept)


def with_strangers(graph: GoldGraph, names: Sequence[str], rng: Rng) -> GoldGraph:
    """With a few classes from another field, which belong nowhere in its hierarchy."""
    chosen = [names[at] for at in rng.choice(len(names), len(graph.names) // 12 + 2, replace=False)]
    each, shape = np.arange(len(chosen)), (len(chosen), len(chosen))
    nothing = csr_array(shape, dtype=np.int64)
    strangers = GoldGraph(
        ClassTable(chosen),
        incidence(each, each, shape),
        rng.choice(graph.counts, len(each)),
        nothing,
    )
    return side_by_side(graph, strangers)


def side_by_side(first: GoldGraph, second: GoldGraph) -> GoldGraph:
    """Two graphs in one store, which need not have the same habits."""
    return GoldGraph(
        ClassTable([*first.names, *second.names]),
        block_diag([first.sets, second.sets], "csr"),
        np.append(first.weights, second.weights),
        block_diag([first.above, second.above], "csr"),
    )
