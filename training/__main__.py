"""Builds the weights that kg2tax ships, and those that its quality figures are measured with.

python -m training DATA WORK

DATA holds the folders `taxonomy` and `names`. WORK gets a folder of weights for each group of
families that is held out, and keeps the slow steps' results for the next run.
"""

import argparse
import shutil
from functools import cache
from pathlib import Path

import numpy as np

from kg2tax.taxonomy import weights
from training.corpus import FOLDS, examples
from training.english import save_english, word_vectors
from training.scoring import RECIPES, Prepared, save_network, train
from training.taxonomies import read_table, read_wordnet

# The taxonomies in the model of English. Its words come from the first, so there is none without.
_DICTIONARIES = ("wordnet", "wikidata")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet 3.0's files"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    builder = Builder(arguments.data, arguments.work, arguments.wordnet)
    builder.build((), weights.SHIPPED)
    for held_out in FOLDS:
        print("Without", " and ".join(held_out), flush=True)
        builder.build(held_out, arguments.work / "-".join(("without", *held_out)))


class Builder:
    def __init__(self, data: Path, work: Path, wordnet: Path) -> None:
        self._data, self._work, self._wordnet = data, work, wordnet
        self._examples = examples(data)
        self._prepared = cache(self._prepare)

    def build(self, held_out: tuple[str, ...], folder: Path) -> None:
        # No graph is measured with a dictionary that holds its own gold, or the networks would
        # learn to trust the dictionary too far.
        graphs = [
            self._prepared(number, self._english({*held_out, example.family}))
            for number, example in enumerate(self._examples)
            if example.family not in held_out
        ]
        stated = train([rows for graph in graphs for rows in graph.stated], RECIPES["stated"])
        unstated = train([rows for graph in graphs for rows in graph.unstated], RECIPES["unstated"])
        rng = np.random.default_rng(0)
        placing = train(
            [rows for graph in graphs for rows in graph.placing(unstated, rng)], RECIPES["placing"]
        )
        folder.mkdir(exist_ok=True)
        for name, network in zip(weights.NETWORKS, (stated, unstated, placing), strict=True):
            save_network(folder / f"{name}.npz", network)
        if english := self._english(set(held_out)):
            shutil.copytree(english, folder / "english", dirs_exist_ok=True)

    def _prepare(self, number: int, english: Path | None) -> Prepared:
        return Prepared(self._examples[number], english and weights.load_english(english))

    def _english(self, without: set[str]) -> Path | None:
        sources = [name for name in _DICTIONARIES if name not in without]
        if "wordnet" not in sources:
            return None
        folder = self._work / "-".join(("english", *sources))
        if not folder.exists():
            nouns = read_wordnet(self._wordnet)
            others = [read_table(self._data / "names" / f"{name}.tsv.gz") for name in sources[1:]]
            save_english(folder, word_vectors(nouns, self._wordnet, self._work), [nouns, *others])
        return folder


if __name__ == "__main__":
    main()
