"""Which graphs the networks learn from, and how much each counts.

A set, its copies, its siblings and the names that hold its gold are one family. A figure for a set
must come from weights that were built without its family.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from kg2tax.core.arrays import edges_of
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Mask
from kg2tax.sources.opening import open_documents
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import open_inputs, read_dataset
from kg2tax.taxonomy.metrics import gold_edges, numbered
from kg2tax.taxonomy.settings import Settings
from training import graphs, simulations
from training.graphs import GoldGraph, Rng
from training.languages import foreign
from training.taxonomies import read_table, read_wordnet

WORDNET = Path("/usr/share/wordnet")
AS_PUBLISHED = (
    *("wd-types", "wd-kacc", "wd-occupations-rich", "biotools-rich"),
    *("brick", "schemaorg-rich", "stw-rich", "audioset-rich"),
)
OTHER_LANGUAGES = ("stw-de", "wd-de", "wd-es", "wd-zh")
UNSEEN = ("craft-anatomy", "craft-sequences")
WITH_ANCESTORS = ("iimb", "dbpedia", "wordnet", "life", "nell", "tate", "go", "biocviews")
SETS = (*AS_PUBLISHED, *WITH_ANCESTORS, *OTHER_LANGUAGES, *UNSEEN, "wd-en", "dbpedia-leaf")
# Nothing is trained on these. The licences of the first two do not clearly allow it.
UNTRAINED = ("nell", "go", *UNSEEN)
_BARE = (
    *("wikidata", "sweet", "doid", "physh", "uat", "obi", "foodon", "po"),
    *("schemaorg", "dbpedia", "edam", "brick"),
)
# The first lend nouns to the other taxonomies, except to those with a place for every noun.
_STRANGERS, _GENERAL = ("sweet", "foodon"), ("wikidata", "schemaorg", "dbpedia", "sweet", "obi")
_FAMILIES = {
    "stw-de": "stw",
    **dict.fromkeys(("biotools", "biocviews"), "edam"),
    "dbpedia-leaf": "dbpedia",
}
# The taxonomies in the model of English. Its words come from the first, so there is none without.
DICTIONARIES = ("wordnet", "wikidata")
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
    graph: GoldGraph
    weight: float
    teaches: Mask  # the classes whose candidates the networks learn from


def family_of(name: str) -> str:
    name = name.removesuffix("-rich")
    return "wikidata" if name.startswith("wd-") else _FAMILIES.get(name, name)


def fold_folder(work: Path, held_out: tuple[str, ...], seed: int) -> Path:
    return work / f"seed-{seed}" / "-".join(("without", *(held_out or ["none"])))


def files_of(data: Path, held_out: tuple[str, ...]) -> Iterator[Path]:
    for name in SETS:
        if name not in UNTRAINED and family_of(name) not in held_out:
            yield from set_files(data, name)
    yield from (data / "names" / f"{name}.tsv.gz" for name in _BARE if name not in held_out)


def set_files(data: Path, name: str) -> tuple[Path, Path]:
    """The graph and its gold."""
    folder = data / ("taxonomy" if (data / "taxonomy" / f"{name}.nt.gz").exists() else "described")
    return folder / f"{name}.nt.gz", folder / f"{name}.gold.nt.gz"


def read_set(data: Path, name: str) -> tuple[Dataset, pl.DataFrame]:
    """A graph as kg2tax reads it, and the edges of its gold."""
    graph, gold = set_files(data, name)
    inputs = open_inputs(graph, {"ignore_ontology": True})
    dataset = read_dataset(inputs, Settings(), subjects=False, concepts=True)
    return dataset, gold_edges(open_documents(gold, {}))


@cache
def read_graph(data: Path, name: str) -> GoldGraph:
    dataset, gold = read_set(data, name)
    child, parent, size = numbered(gold, dataset.naming.terms)
    tags, tag_sets = dataset.tag_count, dataset.tag_sets
    above = ancestors(size, child, parent)[:tags, :tags].sorted_indices()
    return GoldGraph(dataset.classes, tag_sets.sets, tag_sets.weights, above, dataset.properties)


def examples(data: Path, seed: int, wordnet: Path = WORDNET) -> list[Example]:
    """A class teaches nothing if one of its axioms, by the names, is in another family's gold."""
    stated_in = defaultdict(set)
    for name in SETS:
        graph = read_graph(data, name)
        for pair in graph.named(graph.direct):
            stated_in[pair].add(family_of(name))
    found = []
    for family, graph, weight in _graphs(data, wordnet, np.random.default_rng(seed)):
        leaks = [not stated_in.get(pair, set()) <= {family} for pair in graph.named(graph.above)]
        teaches = np.bincount(edges_of(graph.above)[0], leaks, len(graph.names)) == 0
        if len(graph.names) > 2:
            found.append(Example(family, graph, weight, teaches))
    return found


def _graphs(data: Path, wordnet: Path, rng: Rng) -> Iterator[tuple[str, GoldGraph, float]]:
    for names, copies in ((AS_PUBLISHED, _of_published), (WITH_ANCESTORS, _of_stating)):
        for name in sorted(set(names).difference(UNTRAINED)):
            # Three sets come from Wikidata.
            share = 0.6 if family_of(name) == "wikidata" else 1
            for graph, weight in copies(read_graph(data, name), rng):
                yield family_of(name), graph, weight * share
    for name in (*OTHER_LANGUAGES, "wd-en"):
        graph = read_graph(data, name)
        share = 0.5 if family_of(name) == "wikidata" else 1
        yield family_of(name), graph, 1.5 * share
        yield family_of(name), graphs.undescribed(graphs.excerpt(graph, 300, rng)), 0.4 * share
    yield "dbpedia", read_graph(data, "dbpedia-leaf"), 1.5
    tables = {name: read_table(data / "names" / f"{name}.tsv.gz") for name in _BARE}
    for name, table in tables.items():
        fields = [] if name in _GENERAL else [tables[each] for each in _STRANGERS if each != name]
        strangers = [noun for field in fields for noun in field.names if " " not in noun]
        for graph, weight in _of_bare(simulations.populated(table, rng), strangers, rng):
            yield name, graph, weight
    # WordNet is in the dictionary, so it can only teach what holds without one.
    nouns = simulations.populated(read_wordnet(wordnet), rng)
    for size in (60, 200, 600) * 4:
        yield "wordnet", foreign(graphs.excerpt(nouns, size, rng), rng), 0.25
    yield from (("simulated", simulations.clean_tree(rng), 0.06) for _ in range(100))
    yield from (("simulated", simulations.unrelated(rng), 0.08) for _ in range(50))


def _of_bare(graph: GoldGraph, strangers: list[str], rng: Rng) -> Iterator[tuple[GoldGraph, float]]:
    def part(size: int) -> GoldGraph:
        return graphs.excerpt(graph, size, rng)

    for size, weight in ((12, 0.08), (25, 0.08), (60, 0.1), (150, 0.2), (150, 0.2), (600, 0.4)):
        yield (
            simulations.with_properties(part(size), rng) if rng.random() < 0.5 else part(size),
            weight,
        )
    yield from ((foreign(part(size), rng), 0.2) for size in (40, 400))
    yield simulations.pasted_keywords(part(200), rng), 0.1
    yield simulations.pasted_keywords(foreign(part(200), rng), rng), 0.1
    if strangers:
        yield from ((graphs.with_strangers(part(size), strangers, rng), 0.25) for size in (30, 100))
    yield from ((simulations.related_roles(part(size), rng), 0.09) for size in (6, 20, 80))
    large = part(1200)
    for hierarchy in (large, *(simulations.flattened(large, rng) for _ in range(2))):
        if len(hierarchy.names) >= 20:
            topics = simulations.related_topics(hierarchy, rng)
            yield graphs.nameless(topics) if rng.random() < 0.3 else topics, 0.2
    stating = graphs.with_ancestors(part(40), rng.choice([1, 0.97]), rng)
    yield graphs.with_ancestors(part(200), rng.uniform(0.9, 1), rng), 0.25
    yield graphs.side_by_side(stating, part(40)), 0.15


def _of_published(graph: GoldGraph, rng: Rng) -> Iterator[tuple[GoldGraph, float]]:
    small = _smaller(graph, 600, rng)
    yield graph, 2.5
    yield graphs.undescribed(graph), 1
    yield graphs.thinned(graph, 0.2, rng), 0.5
    yield graphs.nameless(small), 0.3
    yield from ((foreign(small, rng), 0.4) for _ in range(2))
    yield from ((graphs.excerpt(graph, size, rng), 0.2) for size in (15, 40, 120))
    yield graphs.with_ancestors(small, 1, rng), 0.4
    yield graphs.with_ancestors(small, rng.uniform(0.5, 0.98), rng), 0.3


def _of_stating(graph: GoldGraph, rng: Rng) -> Iterator[tuple[GoldGraph, float]]:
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


def _smaller(graph: GoldGraph, size: int, rng: Rng) -> GoldGraph:
    return graphs.excerpt(graph, size, rng) if len(graph.names) > 1.5 * size else graph
