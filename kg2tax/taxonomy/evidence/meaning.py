"""What English names mean: how alike two are, and whether one tends to name a kind of the other."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from kg2tax.model import Floats, Ints
from kg2tax.taxonomy.neighbours import best_matches, neighbourhoods
from kg2tax.taxonomy.network import forward
from kg2tax.taxonomy.pairs import Edges, Features, Weights, dots, edges_of, every_pair, strongest
from kg2tax.taxonomy.vectors import is_present, unit
from kg2tax.taxonomy.weights import English
from kg2tax.taxonomy.words import Phrase, phrases_of

# The towers were trained on vectors of this length.
INPUT_LENGTH = 8
_LIKENESS_WEIGHT = 4
# Beside its own neighbourhood, each name is compared with this many of the most general.
_GENERAL = 1000
_HUBS = 10
_SAMPLE = 300
_LEAST_NAMED, _LEAST_ENGLISH = 0.1, 0.5


def english_for(names: Sequence[str], english: English | None) -> English | None:
    """None unless most names are English. Other languages are compared by their wording alone."""
    sample = phrases_of(names[:: len(names) // _SAMPLE + 1])
    named = [name for name in sample if name.words]
    if not english or len(named) <= _LEAST_NAMED * len(sample):
        return None
    return english if english.vectors.known_share(named).mean() >= _LEAST_ENGLISH else None


class Meaning:
    """Compares given pairs."""

    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        self.vectors, self.heads = english.vectors.of_phrases(phrases)
        self.known = english.vectors.known_share(phrases)
        self.present = is_present(self.vectors)
        inputs = np.hstack([self.vectors, self.heads]) * INPUT_LENGTH
        self.as_child, as_parent = (
            forward(tower, inputs) * self.present[:, np.newaxis]
            for tower in (english.as_child, english.as_parent)
        )
        self.as_parent, self.breadth = as_parent[:, :-1], as_parent[:, -1]

    def features(self, child: Ints, parent: Ints) -> Features:
        return {
            "understood": self.present[child] & self.present[parent],
            "likeness": dots(self.vectors, self.vectors, child, parent),
            "fit": dots(self.as_child, self.as_parent, child, parent),
            "reverse fit": dots(self.as_child, self.as_parent, parent, child),
        }


class MeaningSearch:
    """Looks through all the names for parents, and compares a pair with the others."""

    def __init__(self, meaning: Meaning, asking: Ints, listed_breadth: Floats) -> None:
        """`listed_breadth` is how general the dictionary finds each name."""
        self._meaning, self._asking = meaning, asking
        vectors, present = meaning.vectors, meaning.present
        count = max(present.sum(), 1)
        self._typical = vectors @ vectors.sum(axis=0) / count
        self._usual_fit = meaning.as_parent @ meaning.as_child.sum(axis=0) / count
        promise = (
            self._usual_fit
            + meaning.breadth
            + _LIKENESS_WEIGHT * self._typical
            + listed_breadth / 4
        )
        self._general = np.flatnonzero(present)[
            np.argsort(-promise[present].round(6), kind="stable")
        ]

        blocks = neighbourhoods(vectors)
        self.alike = best_matches(vectors, vectors, asking, blocks, 10)
        queries = np.column_stack([meaning.as_child, vectors * _LIKENESS_WEIGHT, present])
        keys = np.column_stack([meaning.as_parent, vectors, meaning.breadth / 2])
        self._fitting = best_matches(queries, keys, asking, blocks, 20, self._general[:_GENERAL])

    def proposals(self) -> Iterator[Edges]:
        yield edges_of(strongest(self.alike, 6))
        yield edges_of(self._fitting)
        yield every_pair(self._asking[self._meaning.present[self._asking]], self._general[:_HUBS])

    @cached_property
    def _around(self) -> Floats:
        return unit(self.alike @ self._meaning.vectors)

    def features(self, child: Ints, parent: Ints) -> Features:
        meaning = self._meaning
        vectors, heads, breadth = meaning.vectors, meaning.heads, meaning.breadth
        plain = meaning.features(child, parent)
        combined = plain["fit"] + _LIKENESS_WEIGHT * plain["likeness"] + breadth[parent] / 2
        chosen = np.bincount(self._fitting.indices, minlength=len(vectors)) / len(self._asking)
        features = {
            **plain,
            "child's words known": meaning.known[child],
            "parent's words known": meaning.known[parent],
            "likeness behind the best": _best(self.alike)[child] - plain["likeness"],
            "likeness of heads": dots(heads, heads, child, parent),
            "likeness to child's head": dots(heads, vectors, child, parent),
            "neighbours' likeness": dots(self._around, vectors, child, parent),
            "fit behind the best": _best(self._fitting)[child] - combined,
            "parent's usual fit": self._usual_fit[parent],
            "parent is typical": self._typical[parent],
            "child is typical": self._typical[child],
            "parent often fits": np.sqrt(chosen[parent]),
            "parent's breadth": breadth[parent],
            "child's breadth": breadth[child],
        }
        return {name: values * plain["understood"] for name, values in features.items()}


def _best(matches: Weights) -> Floats:
    return np.asarray(matches.max(axis=1).toarray())
