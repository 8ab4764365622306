"""Finds the class that a model means by a name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from kg2tax.scoring.language.ngrams import ngram_counts
from kg2tax.scoring.language.words import plain_words, singular
from kg2tax.scoring.pairs import Sparse
from kg2tax.segments import unit_rows

_SIMILAR = 0.75


class NameIndex:
    def __init__(self, names: Sequence[str], other_names: Sequence[Sequence[str]]) -> None:
        """`names` are those that the model was shown."""
        self._names, self._exact = names, {name: at for at, name in enumerate(names)}
        others = [(name, at) for at, own in enumerate(other_names) for name in own]
        self._loose = _by_key(self._exact.items()), _by_key(others)

    def find(self, name: str) -> int | None:
        """None unless just one class goes by it, apart from case, accents and plurals."""
        if name in self._exact:
            return self._exact[name]
        found = next(filter(None, (index.get(_key(name)) for index in self._loose)), set[int]())
        return min(found) if len(found) == 1 else None

    def similar(self, name: str) -> list[int]:
        """Up to three classes whose names are spelt nearly the same."""
        cosines = _ngrams([name]) @ self._by_ngram
        best = np.lexsort((cosines.indices, -cosines.data.round(6)))[:3]
        return list(cosines.indices[best[cosines.data[best] >= _SIMILAR]].tolist())

    @cached_property
    def _by_ngram(self) -> Sparse:
        return _ngrams(self._names).T.tocsr()


def _ngrams(names: Sequence[str]) -> Sparse:
    return unit_rows(ngram_counts([" ".join(plain_words(name)) for name in names]))


def _key(name: str) -> str:
    digits = "".join(filter(str.isdigit, name))
    return "".join(map(singular, plain_words(name))) + digits or name


def _by_key(names: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for name, number in names:
        index[_key(name)].add(number)
    return index
