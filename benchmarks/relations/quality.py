"""How well relations are found, beside baselines that are told how many there are."""

import random
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import AgglomerativeClustering, KMeans  # type: ignore[import-untyped]

from benchmarks.relations.tasks import (
    GRAPHS,
    TEXTS,
    Task,
    common_predicates,
    gold_triples,
    graph_mixture,
    published,
    text_mixture,
    triples_of,
)
from kg2tax.core.datatypes import Ints
from kg2tax.relation_discovery.gold import RelationScores, score

PIPELINE = "en_core_web_sm"
# A mixture's sizes, and how many relations it has. Each size is drawn with each count.
SMALL, LARGE = (20, 50, 200), (3_000,) * 3
COUNTS = (2, 3, 5, 8)
# F this close to k-means counts as level with it.
LEVEL = 0.03

Rows = Iterator[list[str]]


def k_means(vectors: csr_matrix, count: int) -> Ints:
    return np.asarray(KMeans(count, n_init=10, random_state=0).fit_predict(vectors))


def agglomerative(vectors: csr_matrix, count: int) -> Ints:
    distances = np.maximum(1 - (vectors @ vectors.T).toarray(), 0)
    average_link = AgglomerativeClustering(count, metric="precomputed", linkage="average")
    return np.asarray(average_link.fit_predict(distances))


def baseline(task: Task, method: Callable[[csr_matrix, int], Ints]) -> RelationScores:
    vectors, relations = task.for_baselines()
    return score(method(vectors, len(set(relations))), relations)


def quality(data: Path, _scratch: Path) -> Rows:
    """Each cell gives clusters, mapped F, B³ F and ARI."""

    def cell(clusters: int, scores: RelationScores) -> str:
        return f"{clusters} / {scores.f1:.2f} / {scores.b_cubed_f1:.2f} / {scores.ari:.2f}"

    def found(task: Task, **options: str) -> str:
        return cell(*task.run(**options))

    tasks = [published(data, name) for name in GRAPHS + TEXTS]
    yield ["Method", *GRAPHS, *TEXTS]
    yield ["`auto`", *map(found, tasks)]
    if find_spec(PIPELINE):
        parsed = ("" if task.predicate else found(task, spacy=PIPELINE) for task in tasks)
        yield ["`auto --spacy`", *parsed]
    yield ["`elongated`", *(found(task, method="elongated") for task in tasks)]
    for name, method in {"k-means": k_means, "Agglomerative": agglomerative}.items():
        scored = (baseline(task, method) for task in tasks)
        yield [f"{name}, true k", *(cell(scores.relations, scores) for scores in scored)]


def alone(data: Path, scratch: Path) -> Rows:
    """Gives the default one true relation at a time."""
    yield ["Graph", "Left whole", "Split"]
    for name in GRAPHS:
        task = published(data, name)
        gold = gold_triples(task)
        triples = triples_of(task.source) + gold
        clusters = {}
        for relation in sorted({p for _, p, _ in gold}):
            single = graph_mixture(triples, [relation], len(gold), random.Random(0), scratch)
            clusters[relation] = single.run()[0]
        split = [f"{relation} ({count})" for relation, count in clusters.items() if count > 1]
        yield [name, f"{len(clusters) - len(split)} of {len(clusters)}", ", ".join(split)]


def mixtures(data: Path, scratch: Path) -> Rows:
    """Random choices of relations. `Behind` counts those where k-means is clearly better."""
    rng = random.Random(0)

    def of_graph(triples: list[tuple[str, ...]], names: list[str]) -> Callable[[int, int], Task]:
        return lambda count, size: graph_mixture(
            triples, rng.sample(names, count), size, rng, scratch
        )

    def of_text(path: Path) -> Callable[[int, int], Task]:
        return lambda count, size: text_mixture(path, count, size, rng, scratch)

    makers = {}
    for name in GRAPHS:
        task = published(data, name)
        triples, gold = triples_of(task.source), gold_triples(task)
        makers[name] = of_graph(triples + gold, sorted({p for _, p, _ in gold}))
        makers[f"{name}, other predicates"] = of_graph(triples, common_predicates(task.source))
    leaf = data / "taxonomy" / "dbpedia-leaf.nt.gz"
    makers["dbpedia-leaf"] = of_graph(triples_of(leaf), common_predicates(leaf))
    makers |= {name: of_text(published(data, name).source) for name in TEXTS}

    yield ["Relations drawn from", "Up to 3,000 pairs", "Behind", "20 to 200 pairs", "Behind"]
    for name, make in makers.items():
        row = [name]
        for sizes in (LARGE, SMALL):
            tasks = (make(count, size) for size in sizes for count in COUNTS)
            own, rival = np.array([(t.run()[1].f1, baseline(t, k_means).f1) for t in tasks]).T
            behind = (own < rival - LEVEL).sum()
            row += [f"{own.mean():.2f} against {rival.mean():.2f}", f"{behind} of {len(own)}"]
        yield row
