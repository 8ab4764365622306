"""The classes as a model gets to see them. It sees nothing of any single subject."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from kg2tax.chat.requests import one_line, tokens_of
from kg2tax.core.datatypes import Ints, Term
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.core.segments import unit_rows
from kg2tax.core.sparse import Sparse, strongest, weighted
from kg2tax.export.assembly import digest
from kg2tax.rdf.terms import text_of
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.scoring.answers import Certainties
from kg2tax.taxonomy.scoring.language.matches import ngram_counts
from kg2tax.taxonomy.scoring.language.words import plain_words, singular

# MERGED: Finds the class that a model means by a name.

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


_DEFINITION = 170
_FEWEST_SHARED = 3
# The share of the list that may go to parents which are settled.
_FOR_KNOWN = 0.2


@dataclass(frozen=True)
class Catalogue:
    dataset: Dataset
    sure: Certainties

    @cached_property
    def terms(self) -> list[Term]:
        return self.dataset.real_classes

    @cached_property
    def names(self) -> list[str]:
        return list(map(one_line, self.dataset.naming.shown[: len(self.terms)]))

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.names, list(map(self._other_names, range(len(self.terms)))))

    def iri(self, number: int | None) -> str:
        return "" if number is None else text_of(self.terms[number])

    def definition(self, number: int) -> str:
        return one_line("".join(self.dataset.classes.definitions[number : number + 1]), _DEFINITION)

    def digest(self, number: int) -> str:
        """Differs once the class has changed."""
        return digest(self.dataset.naming.names[number], self.definition(number))[:8]

    def entry(self, number: int) -> dict[str, Any]:
        """The tags that a settled class meets would give the answer away."""
        is_open = number < self.dataset.tag_count and not self.sure.settled[number]
        rejected = self.sure.observed.rejected
        others = self._other_names(number)
        entry = {
            "name": self.names[number],
            "means": self.definition(number),
            "aka": [one_line(name, 40) for name in others[:2]] * (not self.definition(number)),
            "size": number < self.dataset.tag_count and int(self.dataset.tag_sets.counts[number]),
            "meets": is_open and [self.names[at] for at in _row(self._meets, number)],
            "not": [self.names[at] for at in rejected[rejected[:, 0] == number, 1].tolist()[:5]],
        }
        return {key: value for key, value in entry.items() if value}

    def in_order(self, numbers: Iterable[int]) -> list[int]:
        """Classes with the same likeliest parents come together, so that they can share a list."""
        scored, names = self.sure.scored, self.names
        above = np.arange(scored.size)
        above[scored.child[::-1]] = scored.parent[::-1]
        return sorted(
            numbers, key=lambda at: (names[above[above[at]]], names[above[at]], names[at])
        )

    def listing(self, asked: Sequence[int], room: float) -> dict[str, Any]:
        """All the classes if they fit, or else the likeliest parents of these and of any."""
        known, left = {}, room * _FOR_KNOWN
        near = self._candidates[np.array(asked)]
        likeliest = np.array(near.indices[np.argsort(-near.data, kind="stable")]).tolist()
        hidden, listed = set(asked), set[int]()
        # The most general come first, since any class may need them.
        for number in chain(self._by_generality[: int(room / 25)], likeliest, self._by_generality):
            if number in listed:
                continue
            if (room := room - tokens_of(self.names[number])) < 0:
                break
            listed.add(number)
            parents = [self.names[at] for at in _row(self._settled_parents, number)]
            if parents and number not in hidden and left > 0:
                known[self.names[number]] = parents
                cost = tokens_of([self.names[number], *parents])
                left, room = left - cost, room - cost
        title = "all classes" if len(listed) == len(self._by_generality) else "some classes"
        return {
            title: sorted(self.names[at] for at in listed),
            **({"known parents": known} if known else {}),
        }

    def _other_names(self, number: int) -> list[str]:
        table = self.dataset.classes
        others = [name for own in table.other_names[number : number + 1] for _, name in own]
        return [name for name in (table.names[number], *others) if name != self.names[number]]

    @cached_property
    def _meets(self) -> Sparse:
        shared, tag_sets = (
            self.dataset.cooccurrence.matrix.astype(np.float64),
            self.dataset.tag_sets,
        )
        shared.setdiag(0)
        is_telling = tag_sets.counts < NEARLY_ALL * tag_sets.subject_count
        of_child = np.repeat(tag_sets.counts, np.diff(shared.indptr))
        shared.data *= (shared.data >= np.maximum(_FEWEST_SHARED, of_child / 2)) & is_telling[
            shared.indices
        ]
        shared.data /= tag_sets.counts[shared.indices] ** 0.1
        return strongest(shared, 2)

    @cached_property
    def _candidates(self) -> Sparse:
        scored = self.sure.scored
        return weighted(scored.child, scored.parent, scored.direct + 1e-3, scored.size)

    @cached_property
    def _settled_parents(self) -> Sparse:
        child, parent = self.sure.edges.T
        counts = np.pad(self.dataset.tag_sets.counts, (0, self.sure.scored.size))
        return strongest(
            weighted(child, parent, 1 / (counts[parent] + 1), self.sure.scored.size), 1
        )

    @cached_property
    def _by_generality(self) -> list[int]:
        size = len(self.terms)
        children = (self._candidates.sum(axis=0) + self._settled_parents.sign().sum(axis=0))[:size]
        counts: Ints = np.pad(self.dataset.tag_sets.counts, (0, size - self.dataset.tag_count))
        worth = np.log(children + 0.1) + np.log1p(counts) / 4 - np.log1p(list(map(len, self.names)))
        order = np.argsort(-worth.round(6), kind="stable")
        return list(order[~self.dataset.asserted.deprecated[order]].tolist())


def _row(matrix: Sparse, number: int) -> list[int]:
    return list(matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]].tolist())
