"""Turns names into vectors of their meaning, with a table of words and word pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg2tax.model import Floats, Mask
from kg2tax.scoring.language.words import Phrase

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
        spelt = {
            word: list(self.pieces(word)) for word in {word for text in texts for word in text}
        }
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

    def known_share(self, phrases: Sequence[Phrase]) -> Floats:
        """The share of each name's words that the table has whole."""
        known = [sum(word in self.number for word in name.words) for name in phrases]
        return np.asarray(np.array(known) / np.maximum([len(name.words) for name in phrases], 1))


def is_present(vectors: Floats) -> Mask:
    return np.asarray(vectors.any(axis=1))


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[:, np.newaxis])
