"""What relation discovery costs: against scikit-learn at 10,000 pairs, and up to a million."""

import itertools
import json
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from sklearn.cluster import SpectralClustering  # type: ignore[import-untyped]

from benchmarks.measure import KG2TAX, measure
from benchmarks.relations.tasks import VAGUE, Task, published, triples_of
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.relation_discovery.clustering import SAMPLE_LIMITS, discover

SIZES = (10_000, 100_000, 1_000_000)


def cost(data: Path, scratch: Path) -> Iterator[list[str]]:
    """Clustering alone is in CPU seconds. A whole run reads the file and writes `--pairs`."""
    yield [
        "Input",
        "Pairs",
        "Whole run",
        "Peak memory",
        "Clustering",
        "SpectralClustering",
        "The same, 10 neighbours",
    ]
    for name, enlarge in {"dbpedia": _larger_graph, "fewrel": _larger_text}.items():
        for size in SIZES:
            task = enlarge(published(data, name), size, scratch)
            predicate = ["--predicate", task.predicate] if task.predicate else []
            table = scratch / "pairs.tsv"
            whole = measure([*KG2TAX, "relations", task.source, *predicate, "--pairs", table])
            figures = f"{whole.seconds:.1f} s", f"{whole.megabytes:,.0f} MB"
            clustering = _against_spectral(task) if size == SIZES[0] else [""] * 3
            yield [name, f"{size:,}", *figures, *clustering]


def _against_spectral(task: Task) -> list[str]:
    pairs = task.pairs()
    method = pairs.default_method
    own = _cpu_seconds(
        lambda limit: discover(pairs.space(method, limit), method), SAMPLE_LIMITS[method]
    )
    vectors, relations = task.for_baselines()
    cells = [f"{own:.2f} s"]
    for affinity in ("rbf", "nearest_neighbors"):
        rival = SpectralClustering(len(set(relations)), affinity=affinity, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            seconds = _cpu_seconds(rival.fit, vectors)
        cells.append(f"{seconds:.1f} s ({seconds / own:.0f} ×)")
    return cells


def _cpu_seconds(job: Callable[..., object], argument: object) -> float:
    started = time.process_time()
    job(argument)
    return time.process_time() - started


def _larger_graph(task: Task, size: int, folder: Path) -> Task:
    """Copies of the graph that share its classes and predicates, and no node."""
    triples = triples_of(task.source)
    copies = size // sum(p == VAGUE for _, p, _ in triples)
    if copies == 1:
        return task
    path = folder / "large.nt"
    with path.open("w", encoding="utf-8") as output:
        for copy in range(copies):
            output.writelines(
                f"{s[:-1]}/{copy}> {p} {o if p == TYPE else f'{o[:-1]}/{copy}>'} .\n"
                for s, p, o in triples
            )
    return Task(path, task.gold)


def _larger_text(task: Task, size: int, folder: Path) -> Task:
    """The sentences over and over, each with a number added so that no two are equal."""
    records = list(map(json.loads, task.source.read_bytes().splitlines()))
    path = folder / "large.jsonl"
    with path.open("w", encoding="utf-8") as output:
        for number, record in zip(range(size), itertools.cycle(records)):
            print(json.dumps({**record, "text": f"{record['text']} {number}"}), file=output)
    return Task(path, path)
