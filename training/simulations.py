"""Made-up subjects, for the kinds of graph that the public sets lack."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import best_of_runs, edges_of, incidence, spans
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Link, PropertyUse
from kg2tax.taxonomy.scoring.observations import ClassTable
from training.graphs import GoldGraph, Rng, nameless, with_ancestors
from training.taxonomies import BareTaxonomy


def populated(taxonomy: BareTaxonomy, rng: Rng) -> GoldGraph:
    """A bare taxonomy with one type for each subject. Broad classes are used a little more."""
    above = ancestors(taxonomy.size, *taxonomy.edges.T)
    breadth = np.log1p(above.sum(axis=0))
    weights = np.ceil(rng.lognormal(1 + np.minimum(breadth, 3) / 4, 1.8)).astype(np.int64)
    each = np.arange(taxonomy.size)
    classes = ClassTable(taxonomy.titles, "", taxonomy.definitions)
    return GoldGraph(classes, incidence(each, each, above.shape), weights, above)


def with_properties(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """Some classes bring a property, which the subjects of many classes below them use."""
    size = len(graph.names)
    bringing = np.flatnonzero(rng.random(size) < rng.uniform(0.05, 0.6))
    own = incidence(bringing, np.arange(len(bringing)), (size, len(bringing) + 3))
    common = incidence(
        np.arange(size).repeat(2), len(bringing) + rng.integers(3, size=2 * size), own.shape
    )
    used = (own + graph.above @ own + common).sign()
    shares = rng.beta(0.5, 0.5, used.nnz)
    used.data = rng.binomial(np.repeat(graph.counts, np.diff(used.indptr)), shares)
    used.eliminate_zeros()
    links = tuple(Link(str(number), False) for number in range(own.shape[1]))
    return replace(graph, properties=PropertyUse(links, used))


def related_roles(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """Subjects often have a second tag that is no ancestor, as many lawyers are politicians."""
    size = len(graph.names)
    own = np.minimum(graph.counts * rng.choice([1, 3, 10]), 300)
    first = np.repeat(np.arange(size), own)
    usual = rng.choice(size, size, p=own / own.sum())
    again = np.flatnonzero(rng.random(len(first)) < rng.beta(0.8, 1.2, size)[first])
    rows, columns = np.append(np.arange(len(first)), again), np.append(first, usual[first[again]])
    sets = incidence(rows, columns, (len(first), size))
    if rng.random() < 0.4:
        # Some publishers put one tag on most of what they have, as a flag.
        flagged = np.flatnonzero(
            rng.random(len(first)) < rng.beta(rng.uniform(1, 5), 0.6, size)[first]
        )
        sets = sets + incidence(
            flagged, np.full(len(flagged), graph.above.sum(axis=0).argmin()), sets.shape
        )
    implied = (sets @ graph.above).sign()
    implied.data = (rng.random(implied.nnz) < rng.uniform(0, 0.3)).astype(np.int64)
    return graph.with_sets(sets + implied, np.ones(len(first), dtype=np.int64))


def clean_tree(rng: Rng) -> GoldGraph:
    """A small hierarchy whose subjects carry nearly every ancestor, and sometimes two types."""
    size = int(rng.integers(3, 50))
    parent = (np.arange(size) * rng.random(size) ** 2 * rng.uniform(0.2, 0.8)).astype(np.int64)
    child = np.flatnonzero((parent < np.arange(size)) & (np.arange(size) >= rng.integers(1, 4)))
    again = child[rng.random(len(child)) < rng.choice([0, 0, 0.15])]
    parents = np.append(parent[child], (again * rng.random(len(again))).astype(np.int64))
    above = ancestors(size, np.append(child, again), parents)
    is_leaf = above.sum(axis=0) == 0
    own = np.ceil(rng.lognormal(rng.uniform(0, 3), 0.7, size)).astype(np.int64)
    types = np.repeat(np.arange(size), own * (is_leaf | (rng.random(size) < 0.5)))
    twice = np.flatnonzero(rng.random(len(types)) < rng.choice([0, 0, 0.05, 0.2]))
    rows, columns = (
        np.append(np.arange(len(types)), twice),
        np.append(types, rng.choice(types, len(twice))),
    )
    sets = incidence(rows, columns, (len(types), size))
    weights = np.ones(len(types), dtype=np.int64)
    graph = GoldGraph(ClassTable([""] * size), sets, weights, above)
    return nameless(with_ancestors(graph, rng.choice([1, 0.99, 0.98, 0.96, 0.9]), rng))


def flattened(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """Its hierarchy as a shallow tree: the leaves, under its broadest classes alone."""
    size = len(graph.names)
    below = np.bincount(graph.above.indices, minlength=size)
    child, parent = edges_of(graph.above)
    kept = below >= np.sort(below)[-min(int(rng.integers(10, 60)), size)]
    kept &= (below > 0) & (below < size / 2)
    strict = kept[parent] & (below[parent] > below[child])
    child, parent = child[strict], parent[strict]
    first = best_of_runs(child, -below[parent])
    above = ancestors(size, child[first], parent[first])
    used = kept | ((below == 0) & (np.diff(above.indptr) > 0))
    return replace(graph, above=above).with_sets(graph.sets, graph.weights, used)


def related_topics(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """Subjects with several topics and all their ancestors, where unrelated topics go together.

    Most topics are rare. Subjects draw many of theirs from one theme, and some topics always bring
    another, as a town brings its country. So many a tag lies inside another without being a kind
    of it.
    """
    size, above = len(graph.names), graph.above
    popularity = rng.lognormal(0, rng.uniform(1.5, 3), size)
    popularity = np.minimum(popularity, popularity.sum() / 30)
    popularity *= np.where(above.sum(axis=0) > 0, rng.choice([0.001, 0.3]), 1)
    subjects, most = int(size * rng.uniform(1, 6)) + 40, int(rng.integers(3, 12))
    topics = rng.choice(size, (subjects, most), p=popularity / popularity.sum())
    themes = topics[rng.integers(0, subjects // rng.integers(2, 20), subjects)]
    topics = np.where(rng.random(topics.shape) < rng.uniform(0, 0.7), themes, topics)
    rows, columns = np.nonzero(rng.random(topics.shape) < rng.uniform(0.4, 0.9))
    sets = incidence(rows, topics[rows, columns], (subjects, size))
    bringing = np.flatnonzero(
        (rng.random(size) < rng.uniform(0.1, 0.9)) & (popularity < np.quantile(popularity, 0.9))
    )
    common = rng.choice(topics.ravel(), int(size * rng.choice([0.01, 0.03, 0.1])) + 2)
    brought = rng.choice(common, len(bringing))
    sets = sets + sets @ incidence(bringing, brought, (size, size))
    return graph.with_sets(sets + sets @ above, np.ones(subjects, dtype=np.int64))


def unrelated(rng: Rng) -> GoldGraph:
    """Tags with no hierarchy: spans on a scale, such as years, or keywords of uneven popularity."""
    size, subjects = int(rng.integers(8, 80)), int(rng.integers(100, 2000))
    shortest = rng.integers(1, 6)
    lengths = np.minimum(rng.integers(shortest, shortest + rng.choice([1, 1, 3]), subjects), size)
    rows = np.repeat(np.arange(subjects), lengths)
    if rng.random() < 0.7:
        columns = spans(rng.integers(0, size - lengths + 1), lengths)
    else:
        popularity = 1 / np.arange(2, size + 2) ** rng.uniform(0.5, 1.3)
        columns = rng.choice(size, len(rows), p=popularity / popularity.sum())
    sets, weights = incidence(rows, columns, (subjects, size)), np.ones(subjects, dtype=np.int64)
    nothing = csr_array((size, size), dtype=np.int64)
    return nameless(
        GoldGraph(ClassTable([""] * size), sets, weights, nothing).with_sets(sets, weights)
    )


def pasted_keywords(graph: GoldGraph, rng: Rng) -> GoldGraph:
    """Each publisher pastes its own blocks of loosely related keywords, and some a flag as well."""
    size, rows = len(graph.names), []
    related = (graph.above + graph.above.T + graph.above @ graph.above.T).tocsr()
    for _ in range(size // 8 + 2):
        near = np.append(related[rng.integers(size, size=1)].indices, rng.integers(size, size=8))
        house = rng.choice(near, rng.integers(0, 3))
        for _ in range(rng.geometric(0.3)):
            block = np.append(house, rng.choice(near, rng.integers(1, 7)))
            rows += [
                np.append(block, rng.choice(near, rng.poisson(0.6)))
                for _ in range(rng.geometric(0.25))
            ]
    subjects = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    sets = incidence(subjects, np.concatenate(rows), (len(rows), size))
    return graph.with_sets(sets, np.ones(len(rows), dtype=np.int64))
