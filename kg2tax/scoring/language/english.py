"""The model of English names: word vectors, a dictionary and a bi-encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg2tax.scoring.language.lexicon import Lexicon
from kg2tax.scoring.language.vectors import WordVectors
from kg2tax.scoring.language.words import phrases_of
from kg2tax.scoring.network import Layers, layers_in
from kg2tax.scoring.pairs import Sparse

_SAMPLE = 300
_LEAST_NAMED, _LEAST_ENGLISH = 0.1, 0.5


@dataclass(frozen=True)
class English:
    """Each array is mapped into memory on first use, so a small run reads little of a large one."""

    folder: Path

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(self._lines("tokens"), self._array("table"), self._array("scale"))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._lines("entries"), self._matrix("senses"), self._matrix("broader"))

    @cached_property
    def verb_shares(self) -> dict[str, float]:
        """For each word that can be a verb, the share of its uses in which it is one."""
        return dict(zip(self._lines("verbs"), self._array("verb_shares").tolist(), strict=True))

    @cached_property
    def titles(self) -> list[str]:
        """What each concept of the dictionary is usually called."""
        return self._lines("titles")

    @cached_property
    def as_child(self) -> Layers:
        """From a name's vectors to one that agrees with those of its likely parents."""
        return layers_in(self._array, "as_child")

    @cached_property
    def as_parent(self) -> Layers:
        """Its last output is the log of how many classes tend to stand below such a name."""
        return layers_in(self._array, "as_parent")

    def understands(self, names: Sequence[str]) -> bool:
        """Whether most names are English. Other languages are compared by their wording alone."""
        sample = phrases_of(names[:: len(names) // _SAMPLE + 1])
        named = [name for name in sample if name.words]
        if len(named) <= _LEAST_NAMED * len(sample):
            return False
        return bool(self.vectors.known_share(named).mean() >= _LEAST_ENGLISH)

    def _array(self, name: str) -> Any:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def _lines(self, name: str) -> list[str]:
        return str(self._array(name).tobytes().decode()).split("\n")

    def _matrix(self, name: str) -> Sparse:
        data, indices, indptr, shape = (
            self._array(f"{name}.{part}") for part in ("data", "indices", "indptr", "shape")
        )
        return csr_array((data.astype(np.float64), indices, indptr), tuple(shape))
