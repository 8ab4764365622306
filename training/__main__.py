"""Builds the weights that kg2tax ships, and those that its quality figures are measured with.

python -m training DATA WORK [--seeds N]

WORK gets a folder of weights for each seed and each group of families that is held out.
"""

import argparse
import shutil
from functools import cache
from pathlib import Path

from kg2tax.taxonomy.scoring import language
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.predicting import SHIPPED
from training import encoder
from training.corpus import DICTIONARIES, FOLDS, WORDNET, examples, files_of, fold_folder
from training.english import save_english, word_vectors
from training.manifest import digest, digests_of, write_manifest
from training.scorer import Measured, train_networks
from training.taxonomies import read_table, read_wordnet, verb_shares

_loaded = cache(English)
_ENGLISH_CODE = ("english", "encoder", "vectors", "bi_encoder", "networks", "taxonomies")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="0 is shipped")
    parser.add_argument("--wordnet", type=Path, default=WORDNET, help="WordNet 3.0's files")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for seed in arguments.seeds:
        builder = Builder(arguments.data, arguments.work, arguments.wordnet, seed)
        for held_out in ((), *FOLDS):
            folder = fold_folder(arguments.work, held_out, seed)
            print(folder, flush=True)
            builder.build(held_out, folder)
        if seed == 0:
            shutil.copytree(fold_folder(arguments.work, (), 0), SHIPPED, dirs_exist_ok=True)


class Builder:
    def __init__(self, data: Path, work: Path, wordnet: Path, seed: int) -> None:
        self._data, self._work, self._wordnet, self._seed = data, work, wordnet, seed
        self._examples = examples(data, seed, wordnet)
        self._measured, self._english = cache(self._measure), cache(self._build_english)

    def build(self, held_out: tuple[str, ...], folder: Path) -> None:
        # No graph is measured with a dictionary that holds its own gold, or the networks would
        # learn to trust the dictionary too far.
        graphs = [
            self._measured(number, self._english(_dictionaries(*held_out, example.family)))
            for number, example in enumerate(self._examples)
            if example.family not in held_out
        ]
        shutil.rmtree(folder, ignore_errors=True)
        train_networks(graphs, folder, self._seed)
        if english := self._english(_dictionaries(*held_out)):
            shutil.copytree(english, folder / "english")
        origin = {
            "seed": self._seed,
            "held_out": held_out,
            "encoder": {"model": encoder.MODEL, "revision": encoder.REVISION},
            "data": digests_of([*files_of(self._data, held_out), self._wordnet / "data.noun"]),
        }
        write_manifest(folder, origin)

    def _measure(self, number: int, english: Path | None) -> Measured:
        return Measured(self._examples[number], _loaded(english) if english else None)

    def _build_english(self, sources: tuple[str, ...]) -> Path | None:
        """It takes minutes, so it is kept for as long as its data and its code stay the same."""
        if "wordnet" not in sources:
            return None
        tables = [self._data / "names" / f"{name}.tsv.gz" for name in sources[1:]]
        code = [Path(__file__).with_name(f"{name}.py") for name in _ENGLISH_CODE]
        code += (Path(language.__file__).with_name(f"{name}.py") for name in ("words", "english"))
        key = digest(digests_of([*tables, *self._wordnet.glob("*.noun"), *code]).values())
        folder = self._work / f"english-{self._seed}-{key}"
        if not folder.exists():
            nouns = read_wordnet(self._wordnet)
            vectors = word_vectors(nouns, self._wordnet, self._work)
            taxonomies = [nouns, *map(read_table, tables)]
            save_english(folder, vectors, taxonomies, verb_shares(self._wordnet), self._seed)
        return folder


def _dictionaries(*without: str) -> tuple[str, ...]:
    return tuple(name for name in DICTIONARIES if name not in without)


if __name__ == "__main__":
    main()
