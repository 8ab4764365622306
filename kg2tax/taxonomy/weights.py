"""What the default method has learnt before it sees a graph. `training/` builds the files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg2tax.taxonomy.lexicon import Lexicon
from kg2tax.taxonomy.network import Layers, Network
from kg2tax.taxonomy.pairs import Weights
from kg2tax.taxonomy.vectors import WordVectors

SHIPPED = Path(__file__).with_name("trained")
NETWORKS = ("stated", "unstated", "placing")


@dataclass(frozen=True)
class English:
    """The meaning of English names. Each part is read on first use."""

    arrays: Mapping[str, Any]

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(self._lines("tokens"), self.arrays["table"], self.arrays["scale"])

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._lines("entries"), self._matrix("senses"), self._matrix("broader"))

    @cached_property
    def titles(self) -> list[str]:
        """What each concept of the dictionary is usually called."""
        return self._lines("titles")

    @cached_property
    def as_child(self) -> Layers:
        """From a name's vectors to one that agrees with those of its likely parents."""
        return _layers(self.arrays, "as_child")

    @cached_property
    def as_parent(self) -> Layers:
        """Its last output is the log of how many classes tend to stand below such a name."""
        return _layers(self.arrays, "as_parent")

    def _lines(self, name: str) -> list[str]:
        return str(self.arrays[name].tobytes().decode()).split("\n")

    def _matrix(self, name: str) -> Weights:
        data, indices, indptr, shape = (
            self.arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape")
        )
        return csr_array((data.astype(np.float64), indices, indptr), tuple(shape))


@dataclass(frozen=True)
class Trained:
    english: English | None
    stated: Network  # for tags whose subjects carry their ancestors
    unstated: Network  # for the others
    placing: Network  # refines `unstated` where some axioms are known


class _Folder(dict[str, Any]):
    """Maps each array's file into memory, so that a small run reads little of a large table."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __missing__(self, name: str) -> Any:
        return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="r"))


@cache
def load_english(folder: Path) -> English:
    return English(_Folder(folder))


@cache
def load(folder: Path) -> Trained:
    english = folder / "english"
    networks = []
    for name in NETWORKS:
        with np.load(folder / f"{name}.npz") as arrays:
            measures = tuple(arrays["measures"].tolist())
            networks.append(Network(measures, arrays["typical"], _layers(arrays, "layers")))
    return Trained(load_english(english) if english.is_dir() else None, *networks)


def _layers(arrays: Mapping[str, Any], name: str) -> Layers:
    return [
        (
            arrays[f"{name}.{at}.weights"].astype(np.float64),
            arrays[f"{name}.{at}.bias"].astype(np.float64),
        )
        for at in range(int(arrays[f"{name}.count"]))
    ]
