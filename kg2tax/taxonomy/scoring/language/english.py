"""The model of English names: word vectors, a dictionary of nouns, verbs and a bi-encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Floats, Mask, Sparse
from kg2tax.taxonomy.scoring.language.words import Phrase, phrases_of
from kg2tax.taxonomy.scoring.network import Layers, layers_in

# Each step up the dictionary's hierarchy keeps this much of a sense's weight.
_DECAY = 0.85
_MOST_STEPS = 12


@dataclass(frozen=True)
class Lexicon:
    entries: list[str]  # words as in a `Phrase`, joined by spaces
    senses: Sparse  # per entry and concept: how often the entry means it
    broader: Sparse  # ones from each concept to its direct hypernyms

    @cached_property
    def _number(self) -> dict[str, int]:
        return dict(zip(self.entries, count()))

    @cached_property
    def below(self) -> Floats:
        """Per concept, the log of how many stand below it."""
        below = step = self.broader.sum(axis=0)
        for _ in range(_MOST_STEPS):
            step = self.broader.T @ step
            below = below + step
        return np.asarray(np.log1p(below))

    def has(self, words: Sequence[str]) -> bool:
        return " ".join(words) in self._number

    def look_up(self, phrases: Sequence[Phrase]) -> tuple[Sparse, Sparse]:
        """The senses of each whole name, and those of the longest known ending of its core."""
        whole, endings = [], []
        for phrase in phrases:
            own = self._rows([phrase.words]) or self._rows(phrase.alternatives)
            shorter = [phrase.core[start:] for start in range(len(phrase.core))]
            whole.append(own)
            endings.append([] if own else self._rows(shorter)[:1])
        return self._senses_of(whole), self._senses_of(endings)

    def above(self, senses: Sparse) -> Sparse:
        """The hypernyms of these senses, direct or not, weighing less the higher they are."""
        found = step = senses @ self.broader
        for _ in range(_MOST_STEPS):
            step = step @ self.broader * _DECAY
            found = found + step
        return found

    def _rows(self, texts: Sequence[Sequence[str]]) -> list[int]:
        return [row for words in texts if (row := self._number.get(" ".join(words))) is not None]

    def _senses_of(self, rows: list[list[int]]) -> Sparse:
        lengths = np.array([len(found) for found in rows])
        entries = np.array([row for found in rows for row in found], dtype=np.int64)
        shares = 1 / np.repeat(lengths, lengths)
        chosen = shares, entries, np.append(0, np.cumsum(lengths))
        senses: Sparse = csr_array(chosen, (len(rows), len(self.entries))) @ self.senses
        return senses


_LONGEST_PIECE = 18


@dataclass(frozen=True)
class WordVectors:
    tokens: list[str]  # whole words, and pieces that continue a word, which start with "#"
    table: NDArray[np.int8]
    scale: NDArray[np.float32]  # per row

    @cached_property
    def number(self) -> dict[str, int]:
        return dict(zip(self.tokens, count()))

    def pieces(self, word: str) -> Iterator[int]:
        """The rows of the longest pieces that spell the word, as far as any do."""
        number, mark = self.number, ""
        while word:
            for end in range(min(len(word), _LONGEST_PIECE), 0, -1):
                if (row := number.get(mark + word[:end])) is not None:
                    break
            else:
                return
            yield row
            word, mark = word[end:], "#"

    def spelling(self, texts: Sequence[Sequence[str]]) -> "csr_array[np.float64]":
        """How often each text, given as its words, uses each row of the table."""
        spelt = {word: list(self.pieces(word)) for word in set().union(*texts)}
        rows = [[row for word in text for row in spelt[word]] for text in texts]
        indices = np.array([row for text in rows for row in text], dtype=np.int64)
        indptr = np.cumsum([0, *map(len, rows)])
        return csr_array((np.ones(len(indices)), indices, indptr), (len(texts), len(self.tokens)))

    def of(self, texts: Sequence[Sequence[str]]) -> Floats:
        """A unit vector for each text, or zeros if the table spells none of it."""
        spelling = self.spelling(texts)
        used = np.unique(spelling.indices)
        return unit(spelling[:, used] @ (self.table[used] * self.scale[used, np.newaxis]))

    def of_phrases(self, phrases: Sequence[Phrase]) -> tuple[Floats, Floats]:
        """The vectors of the whole names, and those of their head nouns."""
        both = self.of([*(name.words for name in phrases), *(name.core[-1:] for name in phrases)])
        return both[: len(phrases)], both[len(phrases) :]


def is_present(vectors: Floats) -> Mask:
    return np.asarray(vectors.any(axis=1))


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[:, np.newaxis])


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
        known = [np.mean([word in self.vectors.number for word in name.words]) for name in named]
        return bool(np.mean(known) >= _LEAST_ENGLISH)

    def _array(self, name: str) -> Any:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def _lines(self, name: str) -> list[str]:
        return str(self._array(name).tobytes().decode()).split("\n")

    def _matrix(self, name: str) -> Sparse:
        data, indices, indptr, shape = (
            self._array(f"{name}.{part}") for part in ("data", "indices", "indptr", "shape")
        )
        return csr_array((data.astype(np.float64), indices, indptr), tuple(shape))
