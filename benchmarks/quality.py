"""Scores the methods against the public gold taxonomies, and prints Markdown tables.

python -m benchmarks.quality DATA WORK [TABLE...]

WORK is the folder that `python -m training` filled. Each set is scored with the weights that were
built without its family. A cell gives the mean over the seeds, and half their range.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.head_word import head_word_rule
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import Ints, Mask
from kg2tax.rdf.vocabulary import SUBCLASS_OF
from kg2tax.taxonomy import metrics
from kg2tax.taxonomy.candidates import among_the_best, candidate_table
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import open_inputs, read_dataset
from kg2tax.taxonomy.metrics import numbered
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring import Scorer
from kg2tax.taxonomy.selection import score_dataset
from kg2tax.taxonomy.settings import PUBLISHED_ALPHA, Settings
from kg2tax.taxonomy.stages import induce_taxonomy
from training import corpus

Figures = Mapping[str, float]
_WORTH = (
    "Right",
    "Hie-F1",
    "Best guess",
    "True parent first",
    "New, right",
)
_read_set = cache(corpus.read_set)


@dataclass(frozen=True)
class Trial:
    data: Path
    name: str
    scorer: Scorer

    @property
    def dataset(self) -> Dataset:
        return _read_set(self.data, self.name)[0]

    @property
    def gold(self) -> pl.DataFrame:
        return _read_set(self.data, self.name)[1]

    def scores(self, result: ReconciledTaxonomy) -> metrics.EdgeScores:
        return metrics.score_edges(result.taxonomy, *numbered(self.gold, result.naming.terms))

    def entails(self, terms: list[str]) -> Callable[[Ints, Ints], Mask]:
        child, parent, size = numbered(self.gold, terms)
        return partial(has_pairs, ancestors(size, child, parent))

    def reread(self, **inputs: object) -> Dataset:
        opened = open_inputs(corpus.set_files(self.data, self.name)[0], inputs)
        return read_dataset(opened, Settings(), subjects=False, concepts=False)


def axioms(trial: Trial) -> Figures:
    dataset, settings = trial.dataset, Settings(scorer=trial.scorer)
    scored = score_dataset(dataset, settings)
    default, guess = (
        trial.scores(induce_taxonomy(dataset, each, Advice(scored)))
        for each in (settings, replace(settings, min_probability=0))
    )
    gold = numbered(trial.gold, dataset.naming.terms)
    return {
        "Written": default.axioms,
        "Filler": default.filler,
        "Right": default.share_right,
        "Hie-F1": default.hie_f1,
        "Best guess": guess.hie_f1,
        "Calibration error": metrics.calibration(scored, *gold)[1],
    }


def with_baselines(trial: Trial) -> Figures:
    dataset = trial.dataset
    gold = numbered(trial.gold, dataset.naming.terms)
    rule = metrics.score_edges(head_word_rule(dataset.naming.names), *gold)
    smict = trial.scores(induce_taxonomy(dataset, Settings("smict", PUBLISHED_ALPHA)))
    return {
        **axioms(trial),
        "Head word, Hie-F1": rule.hie_f1,
        "Head word, right": rule.share_right,
        "`smict`, Hie-F1": smict.hie_f1,
    }


def placements(trial: Trial) -> Figures:
    """The gold is given as the ontology, less the parents of a fifth of its leaves."""
    edges, parents = trial.gold.rows(), defaultdict(set)
    for child, parent in edges:
        parents[child].add(parent)
    leaves = sorted(set(parents).difference(parent for _, parent in edges))
    places, right = [], []
    # Small sets are drawn several times, or a few leaves would decide their figure.
    for seed in range(min(5, 1 + 1000 // len(leaves))):
        hidden = set(random.Random(seed).sample(leaves, len(leaves) // 5))
        with tempfile.TemporaryDirectory() as folder:
            ontology = Path(folder) / "ontology.nt"
            lines = (f"{low} {SUBCLASS_OF} {high} .\n" for low, high in edges if low not in hidden)
            ontology.write_text("".join(lines), "utf-8")
            result = induce_taxonomy(trial.reread(ontology=ontology), Settings(scorer=trial.scorer))
        terms, offered = result.naming.terms, defaultdict(list)
        table = candidate_table(result).filter(among_the_best())
        for child, parent in table.select("child", "parent").rows():
            offered[terms[child]].append(terms[parent])
        for leaf in hidden:
            hits = (at for at, parent in enumerate(offered[leaf][:5]) if parent in parents[leaf])
            places.append(next(hits, 5))
        new = table.filter(outcome="written", status="new")
        entailed = trial.entails(terms)
        right += entailed(new["child"].to_numpy(), new["parent"].to_numpy()).tolist()
    return {
        "Leaves placed": len(places),
        "True parent first": np.equal(places, 0).mean(),
        "Among five": np.less(places, 5).mean(),
        "New axioms": len(right),
        "New, right": np.mean(right or [0.0]),
    }


def new_classes(trial: Trial) -> Figures:
    result = induce_taxonomy(trial.dataset, Settings(new_classes=True, scorer=trial.scorer))
    return {"Triplet agreement": triplet_agreement(trial, result)}


def triplet_agreement(trial: Trial, result: ReconciledTaxonomy) -> float:
    classes = np.flatnonzero(trial.dataset.tag_sets.counts >= metrics.TRIPLET_MIN_INSTANCES)
    gold = numbered(trial.gold, result.naming.terms)
    return metrics.triplet_agreement(result.taxonomy, *gold, classes)


def by_set(
    measure: Callable[[Trial], Figures], names: Sequence[str], data: Path, work: Path
) -> Iterator[str]:
    rows = {name: list(map(measure, trials_of(data, work, name))) for name in names}
    rows["**Mean**"] = [mean_of(of_seed) for of_seed in zip(*rows.values(), strict=True)]
    return table_of("Set", rows)


def rules(data: Path, work: Path) -> Iterator[str]:
    """What the means over all sets are without each adjustment and abstention, for one seed."""
    whole = Scorer()
    without = {"Nothing": {}}
    for rule in whole.adjustments:
        others = tuple(each for each in whole.adjustments if each is not rule)
        without[f"`{rule.__name__}`"] = {"adjustments": others}
    for rule in whole.claims:
        without[f"`{rule.__name__}`"] = {
            "claims": tuple(each for each in whole.claims if each is not rule)
        }
    for rule in whole.abstentions:
        others = tuple(each for each in whole.abstentions if each is not rule)
        without[f"`{rule.applies.__name__}`"] = {"abstentions": others}
    firsts = [
        trials_of(data, work, name)[0]
        for name in (*corpus.AS_PUBLISHED, *corpus.WITH_ANCESTORS, *corpus.OTHER_LANGUAGES)
        if name != "life"
    ]
    rows = {}
    for name, change in without.items():
        trials = [replace(trial, scorer=replace(trial.scorer, **change)) for trial in firsts]
        means = mean_of([{**axioms(t), **placements(t)} for t in trials])
        rows[name] = [{key: means[key] for key in _WORTH}]
    return table_of("Without", rows, digits=3)


_TABLES = {
    "published": partial(by_set, with_baselines, corpus.AS_PUBLISHED),
    "languages": partial(by_set, with_baselines, corpus.OTHER_LANGUAGES),
    "unseen": partial(by_set, with_baselines, corpus.UNSEEN),
    "ancestors": partial(by_set, with_baselines, corpus.WITH_ANCESTORS),
    "placements": partial(by_set, placements, corpus.AS_PUBLISHED),
    "new-classes": partial(by_set, new_classes, ("dbpedia-leaf", "brick", "schemaorg")),
    "rules": rules,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(_TABLES)}")
    arguments = parser.parse_args()
    for table in arguments.tables or _TABLES:
        print(*_TABLES[table](arguments.data, arguments.work), "", sep="\n", flush=True)


def trials_of(data: Path, work: Path, name: str) -> list[Trial]:
    fold = next((fold for fold in corpus.FOLDS if corpus.family_of(name) in fold), ())
    seeds = sorted(int(folder.name.removeprefix("seed-")) for folder in work.glob("seed-*"))
    return [Trial(data, name, Scorer(corpus.fold_folder(work, fold, seed))) for seed in seeds]


def mean_of(figures: Sequence[Figures]) -> Figures:
    """Counts stay whole numbers."""
    return {key: type(one)(np.mean([of[key] for of in figures])) for key, one in figures[0].items()}


def table_of(corner: str, rows: Mapping[str, Sequence[Figures]], digits: int = 2) -> Iterator[str]:
    def cell(values: Sequence[float]) -> str:
        if isinstance(values[0], int):
            return f"{np.mean(values):,.0f}"
        spread = round(np.ptp(values) / 2, digits)
        return f"{np.mean(values):.{digits}f}" + (f" ± {spread:.{digits}f}" if spread else "")

    titles = list(next(iter(rows.values()))[0])
    yield f"| {' | '.join([corner, *titles])} |"
    yield "|---" * (len(titles) + 1) + "|"
    for name, seeds in rows.items():
        yield f"| {' | '.join([name, *(cell([of[key] for of in seeds]) for key in titles)])} |"


if __name__ == "__main__":
    main()
