"""The classes as a model gets to see them. It sees nothing of any single subject."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from kg2tax.chat.requests import one_line, tokens_of
from kg2tax.core.arrays import ends, pairs_of, row_of_entries, strongest, unit_rows, weighted
from kg2tax.core.datatypes import Edge, Mask, Sparse, Term
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import text_of
from kg2tax.review.decisions import Decisions
from kg2tax.taxonomy.constraints import decided_edges
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.reconcile import Constraints
from kg2tax.taxonomy.scoring.answers import Certainties
from kg2tax.taxonomy.scoring.language.matches import ngram_counts
from kg2tax.taxonomy.scoring.language.words import plain_words, singular

# The cosine of letter n-grams from which on two names are spelt nearly the same.
_SIMILAR = 0.75
# The most characters of a definition, and of another name.
_DEFINITION, _OTHER_NAME = 170, 40
# Two tags are said to meet only on so many subjects, so that nothing is told about a single one.
_FEWEST_SHARED = 3
# The share of the list that may go to parents which are settled.
_FOR_KNOWN = 0.2
# For every so many tokens of a list, one of the most general classes is in it.
_TOKENS_PER_GENERAL = 25


@dataclass(frozen=True)
class ShownClasses:
    dataset: Dataset
    sure: Certainties
    decisions: Decisions  # which the dataset need not have applied

    @cached_property
    def terms(self) -> list[Term]:
        return self.dataset.real_classes

    @cached_property
    def names(self) -> list[str]:
        return list(map(one_line, self.dataset.naming.shown[: len(self.terms)]))

    @cached_property
    def rules(self) -> Constraints:
        asserted = replace(self.dataset, decisions=self.decisions).asserted
        accepted = decided_edges(self.decisions, self.terms, accept=True)
        rejected = decided_edges(self.decisions, self.terms, accept=False)
        return Constraints(asserted, self.dataset.instances, list(accepted), rejected)

    @cached_property
    def is_open(self) -> Mask:
        """The tags that neither the counts nor the ontology have placed."""
        return (self.sure.counts > 0) & ~self.sure.settled

    @cached_property
    def is_decided(self) -> Mask:
        """The classes that have an accepted parent, or are merged or dropped."""
        gone = [at for at, term in enumerate(self.terms) if term in self.decisions.tags]
        return np.isin(np.arange(self.sure.scored.size), [*gone, *ends(self.rules.accepted)[0]])

    @cached_property
    def settled_edges(self) -> list[Edge]:
        edges = [*pairs_of(*self.sure.edges.T), *self.rules.accepted]
        return [edge for edge in edges if self.may_name(*edge)]

    def may_name(self, child: int, parent: int) -> bool:
        """Whether the model may be told of this axiom."""
        return self._is_shown(parent) and (child, parent) not in self.rules.rejected

    def iri(self, number: int | None) -> str:
        return "" if number is None else text_of(self.terms[number])

    def definition(self, number: int) -> str:
        return one_line("".join(self.dataset.classes.definitions[number : number + 1]), _DEFINITION)

    def digest(self, number: int) -> str:
        """Differs once the class has another name or definition."""
        return digest(self.dataset.naming.names[number], self.definition(number))[:8]

    def entry(self, number: int) -> dict[str, Any]:
        """The question about a class.

        A settled class is asked about as a test, so the tags that it meets are left out. They
        would give the answer away.
        """
        means, others = self.definition(number), self._other_names(number)
        entry = {
            "name": self.names[number],
            "means": means,
            "aka": not means and [one_line(name, _OTHER_NAME) for name in others[:2]],
            "size": int(self.sure.counts[number]),
            "meets": self.is_open[number] and self._names_in_row(self._meets, number),
            "not": [self.names[high] for low, high in self.rules.rejected if low == number][:5],
        }
        return {key: value for key, value in entry.items() if value}

    def in_order(self, numbers: Iterable[int]) -> list[int]:
        """Classes with the same likeliest parents come together, so that they can share a list."""
        scored, names = self.sure.scored, self.names
        above = np.arange(scored.size)
        above[scored.child[::-1]] = scored.parent[::-1]
        return sorted(
            numbers, key=lambda at: [names[up] for up in (above[above[at]], above[at], at)]
        )

    def listing(self, asked: Sequence[int], room: float) -> dict[str, Any]:
        """All the classes if they fit in `room` tokens, or else the likeliest parents."""
        known, left = {}, room * _FOR_KNOWN
        near = self._candidates[np.array(asked)]
        likeliest = np.array(near.indices[np.argsort(-near.data, kind="stable")]).tolist()
        # Some of the most general classes come first, since any class may need them.
        general, listed = self._by_generality, set[int]()
        for number in chain(general[: int(room / _TOKENS_PER_GENERAL)], likeliest, general):
            if number in listed or not self._is_shown(number):
                continue
            if (room := room - tokens_of(self.names[number])) < 0:
                break
            listed.add(number)
            parents = self._names_in_row(self._settled_parents, number)
            if parents and number not in asked and left > 0:
                known[self.names[number]] = parents
                cost = tokens_of([self.names[number], *parents])
                left, room = left - cost, room - cost
        title = "all classes" if len(listed) == len(general) else "some classes"
        listing = {title: sorted(self.names[at] for at in listed)}
        return {**listing, "known parents": known} if known else listing

    def find(self, name: str) -> int | None:
        """The class that a model means by a name, unless none or several go by it.

        The names that it was shown come first. Then those and the other names are compared apart
        from case, accents and plurals.
        """
        keys = ("exact", name), ("loose", _loose(name)), ("other", _loose(name))
        found = next(filter(None, map(self._by_name.get, keys)), set[int]())
        return min(found) if len(found) == 1 else None

    def similar(self, name: str) -> list[int]:
        """Up to three classes whose names are spelt nearly the same."""
        cosines = _ngrams([name]) @ self._by_ngram
        best = np.lexsort((cosines.indices, -cosines.data.round(6)))[:3]
        return list(filter(self._is_shown, cosines.indices[best[cosines.data[best] >= _SIMILAR]]))

    def _is_shown(self, number: int) -> bool:
        return self.terms[number] not in self.decisions.tags

    def _names_in_row(self, matrix: Sparse, row: int) -> list[str]:
        numbers = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        return [self.names[at] for at in numbers.tolist() if self._is_shown(at)]

    def _other_names(self, number: int) -> list[str]:
        table = self.dataset.classes
        others = [name for own in table.other_names[number : number + 1] for _, name in own]
        return [name for name in (table.names[number], *others) if name != self.names[number]]

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], set[int]]:
        index = defaultdict(set)
        for number, name in enumerate(self.names):
            index["exact", name] = {number}
            index["loose", _loose(name)].add(number)
            for other in self._other_names(number):
                index["other", _loose(other)].add(number)
        return index

    @cached_property
    def _by_ngram(self) -> Sparse:
        return _ngrams(self.names).T.tocsr()

    @cached_property
    def _meets(self) -> Sparse:
        """For each tag, two that half of its subjects carry too, unless nearly all subjects do."""
        shared, counts = self.dataset.cooccurrence.matrix.astype(np.float64), self.sure.counts
        shared.setdiag(0)
        is_enough = shared.data >= np.maximum(_FEWEST_SHARED, counts[row_of_entries(shared)] / 2)
        shared.data *= is_enough & ~self.sure.universal[shared.indices]
        # Of two tags that hold about as many of the subjects, the smaller tells more.
        shared.data /= counts[shared.indices] ** 0.1
        return strongest(shared, 2)

    @cached_property
    def _candidates(self) -> Sparse:
        scored = self.sure.scored
        return weighted(scored.child, scored.parent, scored.direct + 1e-3, scored.size)

    @cached_property
    def _settled_parents(self) -> Sparse:
        """The smallest settled parent of each class."""
        (child, parent), counts = ends(self.settled_edges), self.sure.counts
        return strongest(weighted(child, parent, 1 / (counts[parent] + 1), len(counts)), 1)

    @cached_property
    def _by_generality(self) -> list[int]:
        """The possible parents. First are those with many likely children and subjects for the
        length of their name, by log(children) + log(subjects) / 4 - log(letters)."""
        size = len(self.terms)
        children = (self._candidates.sum(axis=0) + self._settled_parents.sign().sum(axis=0))[:size]
        subjects, letters = self.sure.counts[:size], list(map(len, self.names))
        worth = np.log(children + 0.1) + np.log1p(subjects) / 4 - np.log1p(letters)
        order = np.argsort(-worth.round(6), kind="stable")
        current = order[~self.dataset.asserted.deprecated[order]]
        return list(filter(self._is_shown, current.tolist()))


def _ngrams(names: Sequence[str]) -> Sparse:
    return unit_rows(ngram_counts([" ".join(plain_words(name)) for name in names]))


def _loose(name: str) -> str:
    """The same for "Office lamps" and "OfficeLamp"."""
    digits = "".join(filter(str.isdigit, name))
    return "".join(map(singular, plain_words(name))) + digits or name
