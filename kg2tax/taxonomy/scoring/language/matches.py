"""Compares names by their words, and texts by their runs of characters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import dots, edges_of, incidence, numbered, strongest, weighted
from kg2tax.core.datatypes import Sparse
from kg2tax.taxonomy.scoring.language.words import Phrase

# A name or a word that more classes share proposes only this many of them.
_MOST_NAMESAKES = 16

Words = tuple[str, ...]
# Names, each with the number of its class. A class may have several.
Named = Sequence[tuple[int, Phrase]]


def matches(
    asked: Iterable[tuple[int, Iterable[Words]]], offered: Iterable[tuple[int, Words]], size: int
) -> Sparse:
    """From each class to those that offer one of its keys: the length of the longest such key."""
    index = defaultdict(list)
    for number, key in offered:
        index[key].append(number)
    index.pop((), None)
    found: dict[tuple[int, int], int] = {}
    for child, keys in asked:
        for key in filter(index.__contains__, keys):
            for parent in index[key][:_MOST_NAMESAKES]:
                found[child, parent] = max(len(key), found.get((child, parent), 0))
    rows = [(*pair, length) for pair, length in found.items() if pair[0] != pair[1]]
    low, high, lengths = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return weighted(low, high, lengths, size)


def ending_with(children: Named, parents: Named, size: int) -> Sparse:
    """From each child to the parents whose name ends its own: the words in that ending."""
    endings = ((number, phrase.endings - {phrase.words}) for number, phrase in children)
    return matches(endings, ((number, phrase.words) for number, phrase in parents), size)


class Vocabulary:
    """The words of the names, as the columns of a matrix with a row for each class."""

    def __init__(self, names: Sequence[Sequence[str]]) -> None:
        words, columns = numbered(chain.from_iterable(names))
        self._column = {word: at for at, word in enumerate(words)}
        rows = np.repeat(np.arange(len(names)), list(map(len, names)))
        self.words = incidence(rows, columns, (len(names), len(words) + 1)).astype(np.float64)
        self.lengths = np.diff(self.words.indptr)
        idf = np.log((len(names) + 20) / np.maximum(self.words.sum(axis=0), 1))
        # Each name's words by their IDF, which adds up to 1.
        telling = self.words * idf
        self.shares = csr_array(telling / np.maximum(telling.sum(axis=1), 1e-9)[:, np.newaxis])

    def bags(self, texts: Sequence[Sequence[str]]) -> Sparse:
        """A row for each text, with a column for each word of the names.

        A word gets 1 if the text starts with it, 1/2 if it comes second, and so on.
        """
        column = self._column
        firsts = [
            {column[word]: at for at, word in reversed(list(enumerate(text))) if word in column}
            for text in texts
        ]
        places = np.fromiter(chain.from_iterable(map(dict.values, firsts)), dtype=np.float64)
        columns = np.fromiter(chain.from_iterable(firsts), dtype=np.int64)
        indptr = np.cumsum([0, *map(len, firsts)])
        return csr_array((1 / (1 + places), columns, indptr), self.words.shape).sorted_indices()

    def held_by(self, bags: Sparse) -> Sparse:
        """From each text to the names that it has every word of.

        Names are found by their rarest word, and only those are compared in full.
        """
        rarest = edges_of(strongest(self.shares, 1))
        by_word = incidence(rarest[1], rarest[0], self.words.shape[::-1])
        shortest = strongest(csr_array(by_word / np.maximum(self.lengths, 1)), _MOST_NAMESAKES)
        child, parent = edges_of(bags @ shortest)
        shared = dots(bags.sign(), self.words, child, parent)
        kept = (shared == self.lengths[parent]) & (child != parent)
        return weighted(child[kept], parent[kept], shared[kept], len(self.lengths))


_BITS = 18
# From here on, a character of Chinese or Japanese says as much as a syllable.
_IDEOGRAPHS = 0x2E80


def ngram_counts(texts: Sequence[str], length: int = 4) -> Sparse:
    """A row for each text, with ones at the hashes of its n-grams."""
    padded = [f" {text.lower()} " for text in texts]
    joined = "".join([*padded, " " * length]).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(joined, dtype="<u4").astype(np.uint64)
    rows = np.repeat(np.arange(len(texts) + 1), [*map(len, padded), length])
    count = len(codes) - length
    sizes = np.where(codes[:count] >= _IDEOGRAPHS, 2, length)
    hashes = np.zeros(count, dtype=np.uint64)
    for offset in range(length):
        hashes += codes[offset : offset + count] * (offset < sizes)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    inside = rows[:count] == rows[np.arange(count) + sizes - 1]
    places = rows[:count][inside], (hashes[inside] >> np.uint64(64 - _BITS)).astype(np.int64)
    return csr_array((np.ones(inside.sum()), places), (len(texts), 1 << _BITS)).sign()
