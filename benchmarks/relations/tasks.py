"""Pairs with known relations: the four published tasks, and new mixtures made from their data."""

import gzip
import json
import random
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from scipy.sparse import csr_matrix

import kg2tax
from kg2tax.core.datatypes import Ints
from kg2tax.rdf.terms import parse_iri
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.relation_discovery.gold import Gold, RelationScores
from kg2tax.relation_discovery.graph import GraphPairs
from kg2tax.relation_discovery.pairs import RelatedPairs
from kg2tax.relation_discovery.text import JsonLinesPairs
from kg2tax.sources.files.inputs import file_inputs
from kg2tax.sources.opening import open_source

VAGUE = parse_iri("dct:relation")
GRAPHS, TEXTS = ("codex", "dbpedia"), ("fewrel", "semeval")

Triple = tuple[str, ...]


@dataclass(frozen=True)
class Task:
    source: Path
    gold: Path

    @property
    def predicate(self) -> str | None:
        return None if self.source == self.gold else VAGUE

    def run(self, **options: Any) -> tuple[int, RelationScores]:
        """How many relations kg2tax finds, and how well."""
        result = kg2tax.relations(self.source, predicate=self.predicate, gold=self.gold, **options)
        assert result.scores
        return len(result.properties), result.scores

    def pairs(self) -> RelatedPairs:
        if not self.predicate:
            (file,) = file_inputs([self.source])
            return JsonLinesPairs(file, None)
        return GraphPairs(open_source(self.source, {}), VAGUE, None)

    def for_baselines(self) -> tuple[csr_matrix, Ints]:
        """Every pair's vector, weighted as the default method weights it, and its relation."""
        pairs = self.pairs()
        space = pairs.space(pairs.default_method, len(pairs.keys))
        vectors = space.vectors(space.blocks)
        # scikit-learn takes 32-bit indices only.
        parts = vectors.data, vectors.indices.astype("int32"), vectors.indptr.astype("int32")
        gold = Gold(self.gold, pairs.keys.columns).table
        known = pairs.keys.cast(pl.String).join(gold, on=pairs.keys.columns, maintain_order="left")
        return csr_matrix(parts, vectors.shape), known["relation"].rank("dense").to_numpy()


def published(data: Path, name: str) -> Task:
    folder = data / "relations"
    if name in TEXTS:
        return Task(folder / f"{name}.jsonl", folder / f"{name}.jsonl")
    return Task(folder / f"{name}.nt.gz", folder / f"{name}.gold.tsv")


@cache
def triples_of(path: Path) -> list[Triple]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [tuple(line.removesuffix(" .\n").split(" ", 2)) for line in lines]


def gold_triples(task: Task) -> list[Triple]:
    rows = Gold(task.gold, ["subject", "object"]).table.iter_rows()
    return [(f"<{s}>", relation, f"<{o}>") for s, o, relation in rows]


def common_predicates(path: Path) -> list[str]:
    counts = Counter(p for _, p, _ in triples_of(path) if p != VAGUE and not is_reserved(p))
    return sorted(predicate for predicate, count in counts.items() if count >= 150)


def graph_mixture(
    triples: list[Triple], chosen: Collection[str], size: int, rng: random.Random, folder: Path
) -> Task:
    """Makes up to `size` triples of the `chosen` predicates vague, and removes their others."""
    relations_of = defaultdict(list)
    for s, p, o in triples:
        if p in chosen:
            relations_of[s, o].append(p)
    pairs = [pair for pair, relations in relations_of.items() if len(relations) == 1]
    pairs = rng.sample(pairs, min(size, len(pairs)))
    context = [(s, p, o) for s, p, o in triples if p[0] == "<" and p not in {*chosen, VAGUE}]
    task = Task(folder / "mixture.nt", folder / "mixture.tsv")
    stated = context + [(s, VAGUE, o) for s, o in pairs]
    task.source.write_text("".join(f"{s} {p} {o} .\n" for s, p, o in stated), encoding="utf-8")
    rows = "".join(f"{s}\t{o}\t{relations_of[s, o][0]}\n" for s, o in pairs)
    task.gold.write_text(f"subject\tobject\trelation\n{rows}", encoding="utf-8")
    return task


def text_mixture(path: Path, count: int, size: int, rng: random.Random, folder: Path) -> Task:
    """Up to `size` sentences of `count` relations."""
    lines = [(json.loads(line)["relation"], line) for line in path.read_bytes().splitlines()]
    chosen = rng.sample(sorted({relation for relation, _ in lines}), count)
    kept = [line for relation, line in lines if relation in chosen]
    mixture = folder / "mixture.jsonl"
    mixture.write_bytes(b"\n".join(rng.sample(kept, min(size, len(kept)))))
    return Task(mixture, mixture)
