"""Finds the class that a model means by a name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from kg2tax.scoring.language.ngrams import NgramIndex
from kg2tax.scoring.language.words import plain_words, singular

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
        return self._ngrams.nearest(" ".join(plain_words(name)), 3, _SIMILAR)

    @cached_property
    def _ngrams(self) -> NgramIndex:
        return NgramIndex([" ".join(plain_words(name)) for name in self._names])


def _key(name: str) -> str:
    digits = "".join(filter(str.isdigit, name))
    return "".join(map(singular, plain_words(name))) + digits or name


def _by_key(names: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for name, number in names:
        index[_key(name)].add(number)
    return index
