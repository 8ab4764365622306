"""A dictionary of nouns and of what each is a kind of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from kg2tax.model import Floats
from kg2tax.scoring.language.words import Phrase
from kg2tax.scoring.pairs import Sparse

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
    def called(self) -> Sparse:
        """Per concept, the entries that mean it."""
        return self.senses.T.tocsr()

    def breadth(self, senses: Sparse) -> Floats:
        """The log of how many concepts stand below each row's senses, on average."""
        return np.asarray(senses @ self.below)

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
