"""Which graphs the networks learn from, and how much each counts.

A set, its copies, its siblings and the names that hold its gold are one family. A figure for a set
must come from weights that were built without its family.
"""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kg2tax.dag import ancestors
from kg2tax.pipeline.reading import open_inputs, read_dataset
from kg2tax.pipeline.settings import Settings
from training import graphs, simulations
from training.graphs import Graph, Rng
from training.taxonomies import read_table

AS_PUBLISHED = (
    *("wd-types", "wd-kacc", "wd-occupations", "biotools"),
    *("brick", "schemaorg", "stw", "audioset"),
)
WITH_ANCESTORS = ("iimb", "dbpedia", "wordnet", "life", "nell", "tate", "go", "biocviews")
# Their licences do not clearly allow it, so nothing is trained on these.
UNTRAINED = ("nell", "go")
_BARE = (
    *("wikidata", "sweet", "doid", "physh", "uat", "obi", "foodon", "po"),
    *("schemaorg", "dbpedia", "edam", "brick"),
)
# The first lend nouns to the other taxonomies, except to those with a place for every noun.
_STRANGERS, _GENERAL = ("sweet", "foodon"), ("wikidata", "schemaorg", "dbpedia", "sweet", "obi")
_FAMILIES = {
    **dict.fromkeys(("wd-types", "wd-kacc", "wd-occupations"), "wikidata"),
    **dict.fromkeys(("biotools", "biocviews"), "edam"),
    "dbpedia-leaf": "dbpedia",
}
# The families that are held out together. Pairing them saves training time.
FOLDS = (
    ("wikidata", "life"),
    ("edam",),
    ("brick", "tate"),
    ("schemaorg", "iimb"),
    ("stw", "audioset", "dbpedia"),
    ("wordnet",),
)


@dataclass(frozen=True)
class Example:
    family: str
    graph: Graph
    weight: float


def family_of(name: str) -> str:
    return _FAMILIES.get(name, name)


def read_graph(data: Path, name: str) -> Graph:
    """A set of `data/taxonomy`, as kg2tax reads it, with its gold."""
    inputs = open_inputs(data / "taxonomy" / f"{name}.nt.gz", {}, ignore_ontology=True)
    dataset = read_dataset(inputs, Settings(), subjects=False, concepts=True)
    number, tags = {term: at for at, term in enumerate(dataset.naming.terms)}, dataset.tag_count
    with gzip.open(data / "taxonomy" / f"{name}.gold.nt.gz", "rt", encoding="utf-8") as lines:
        gold = [
            [number.setdefault(end, len(number)) for end in line.split()[:3:2]] for line in lines
        ]
    above = ancestors(len(number), *np.array(gold).T)[:tags, :tags].sorted_indices()
    tag_sets = dataset.tag_sets
    return Graph(dataset.naming.names, tag_sets.sets, tag_sets.weights, above, dataset.properties)


def examples(data: Path) -> list[Example]:
    rng = np.random.default_rng(0)
    found = []
    for names, copies in ((AS_PUBLISHED, _of_published), (WITH_ANCESTORS, _of_stating)):
        for name in sorted(set(names).difference(UNTRAINED)):
            # Three sets come from Wikidata.
            share = 0.6 if family_of(name) == "wikidata" else 1
            made = copies(read_graph(data, name), rng)
            found += [Example(family_of(name), graph, weight * share) for graph, weight in made]
    found.append(Example("dbpedia", read_graph(data, "dbpedia-leaf"), 1.5))
    fields = [read_table(data / "names" / f"{name}.tsv.gz").names for name in _STRANGERS]
    for name in _BARE:
        graph = simulations.populated(read_table(data / "names" / f"{name}.tsv.gz"), rng)
        for size, weight in ((12, 0.08), (25, 0.08), (60, 0.1), (150, 0.2), (150, 0.2), (600, 0.4)):
            found.append(Example(name, graphs.excerpt(graph, size, rng), weight))
        found.append(Example(name, graphs.foreign(graphs.excerpt(graph, 100, rng)), 0.1))
        if name not in _GENERAL:
            strangers = [
                noun
                for field, nouns in zip(_STRANGERS, fields, strict=True)
                if field != name
                for noun in nouns
                if " " not in noun
            ]
            for size in (30, 100):
                found.append(
                    Example(
                        name,
                        graphs.with_strangers(graphs.excerpt(graph, size, rng), strangers, rng),
                        0.25,
                    )
                )
        for size in (6, 20, 80):
            roles = simulations.related_roles(graphs.excerpt(graph, size, rng), rng)
            found.append(Example(name, roles, 0.09))
        large = graphs.excerpt(graph, 1200, rng)
        for hierarchy in (
            large,
            simulations.flattened(large, rng),
            simulations.flattened(large, rng),
        ):
            if len(hierarchy.names) < 20:
                continue
            topics = simulations.related_topics(hierarchy, rng)
            found.append(
                Example(name, graphs.nameless(topics) if rng.random() < 0.3 else topics, 0.2)
            )
        stating = graphs.with_ancestors(graphs.excerpt(graph, 40, rng), rng.choice([1, 0.97]), rng)
        found.append(
            Example(
                name,
                graphs.with_ancestors(graphs.excerpt(graph, 200, rng), rng.uniform(0.9, 1), rng),
                0.25,
            )
        )
        found.append(
            Example(name, graphs.side_by_side(stating, graphs.excerpt(graph, 40, rng)), 0.15)
        )
    for simulate, count, weight in (
        (simulations.clean_tree, 100, 0.06),
        (simulations.unrelated, 50, 0.08),
    ):
        found += [Example("simulated", simulate(rng), weight) for _ in range(count)]
    return [example for example in found if len(example.graph.names) > 2]


def _of_published(graph: Graph, rng: Rng) -> Iterator[tuple[Graph, float]]:
    small = _smaller(graph, 600, rng)
    yield graph, 3
    yield graphs.thinned(graph, 0.2, rng), 0.5
    yield graphs.nameless(small), 0.3
    yield graphs.foreign(small), 0.3
    yield from ((graphs.excerpt(graph, size, rng), 0.2) for size in (15, 40, 120))
    yield graphs.with_ancestors(small, 1, rng), 0.4
    yield graphs.with_ancestors(small, rng.uniform(0.5, 0.98), rng), 0.3


def _of_stating(graph: Graph, rng: Rng) -> Iterator[tuple[Graph, float]]:
    if len(graph.names) > 5000:
        kept = (rng.random(len(graph.names)) < 4000 / len(graph.names)).astype(np.int64)
        graph = graph.with_sets(graph.sets, graph.weights, kept + kept @ graph.above > 0)
    small = _smaller(graph, 600, rng)
    yield graph, 4
    yield graphs.thinned(graph, 0.2, rng), 0.6
    yield graphs.nameless(graph), 0.5
    yield from ((graphs.excerpt(graph, size, rng), 0.15) for size in (15, 60))
    for share, weight in ((0.95, 0.5), (0.85, 0.4), (0.5, 0.15)):
        yield graphs.with_ancestors(small, share, rng), weight
    yield graphs.with_ancestors(small, rng.uniform(0, 0.15), rng), 0.8


def _smaller(graph: Graph, size: int, rng: Rng) -> Graph:
    return graphs.excerpt(graph, size, rng) if len(graph.names) > 1.5 * size else graph
