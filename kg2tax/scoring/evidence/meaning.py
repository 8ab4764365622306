"""What English names mean: how alike two are, and whether one tends to name a kind of the other."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np

from kg2tax.model import Basis, Floats, Ints
from kg2tax.scoring.evidence.hypernyms import Hypernyms
from kg2tax.scoring.evidence.kind import Evidence, Pool
from kg2tax.scoring.language.embedding import Embedding
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.vectors import unit
from kg2tax.scoring.neighbours import best_matches, neighbourhoods
from kg2tax.scoring.pairs import Edges, Features, Sparse, dots, edges_of, every_pair, strongest

_LIKENESS_WEIGHT = 4
# Beside its own neighbourhood, each name is compared with this many of the most general.
_GENERAL = 1000
_HUBS = 10


class Meaning(Evidence):
    FEATURES: ClassVar = {
        **Embedding.FEATURES,
        "child's words known": "the share of its words that the vectors have whole",
        "parent's words known": "the same for the parent",
        "likeness behind the best": "how far the cosine falls short of the child's nearest",
        "likeness of heads": "the cosine of the two head nouns",
        "likeness to child's head": "the cosine of that and the parent's name",
        "neighbours' likeness": "the cosine of the parent and the child's nearest names",
        "fit behind the best": "how far the fit falls short of the child's best",
        "parent's usual fit": "its mean fit to all the names",
        "parent is typical": "its mean cosine with all the names",
        "child is typical": "the same for the child",
        "parent often fits": "the share of the children that have it among their best",
        "parent's breadth": "the log of how many classes tend to stand below such a name",
        "child's breadth": "the same for the child",
    }
    basis = Basis.NAMES

    @classmethod
    def prepare(cls, pool: Pool) -> Self | None:
        english, hypernyms = pool.graph.english, pool.of(Hypernyms)
        return cls(pool, english, hypernyms) if english and hypernyms else None

    def __init__(self, pool: Pool, english: English, hypernyms: Hypernyms) -> None:
        super().__init__(pool)
        self.embedding = names = hypernyms.embedding
        self._known = english.vectors.known_share(pool.table.phrases)
        vectors, present = names.vectors, names.present
        count = max(present.sum(), 1)
        self._typical = vectors @ vectors.sum(axis=0) / count
        self._usual_fit = names.as_parent @ names.as_child.sum(axis=0) / count
        promise = self._usual_fit + names.breadth + _LIKENESS_WEIGHT * self._typical
        promise += hypernyms.senses.breadth / 4
        self._general = np.flatnonzero(present)[
            np.argsort(-promise[present].round(6), kind="stable")
        ]
        blocks, children = neighbourhoods(vectors), pool.children
        self.alike = best_matches(vectors, vectors, children, blocks, 10)
        self._around = unit(self.alike @ vectors)
        queries = np.column_stack([names.as_child, vectors * _LIKENESS_WEIGHT, present])
        keys = np.column_stack([names.as_parent, vectors, names.breadth / 2])
        self._fitting = best_matches(queries, keys, children, blocks, 20, self._general[:_GENERAL])
        self._chosen = np.bincount(self._fitting.indices, minlength=len(vectors)) / len(children)
        self._best_likeness, self._best_fit = _best(self.alike), _best(self._fitting)

    def propose(self) -> Iterator[Edges]:
        children = self.pool.children
        yield edges_of(strongest(self.alike, 6))
        yield edges_of(self._fitting)
        yield every_pair(children[self.embedding.present[children]], self._general[:_HUBS])

    def measure(self, child: Ints, parent: Ints) -> Features:
        vectors, heads = self.embedding.vectors, self.embedding.heads
        plain, breadth = self.embedding.measure(child, parent), self.embedding.breadth
        combined = plain["fit"] + _LIKENESS_WEIGHT * plain["likeness"] + breadth[parent] / 2
        features = {
            **plain,
            "child's words known": self._known[child],
            "parent's words known": self._known[parent],
            "likeness behind the best": self._best_likeness[child] - plain["likeness"],
            "likeness of heads": dots(heads, heads, child, parent),
            "likeness to child's head": dots(heads, vectors, child, parent),
            "neighbours' likeness": dots(self._around, vectors, child, parent),
            "fit behind the best": self._best_fit[child] - combined,
            "parent's usual fit": self._usual_fit[parent],
            "parent is typical": self._typical[parent],
            "child is typical": self._typical[child],
            "parent often fits": np.sqrt(self._chosen[parent]),
            "parent's breadth": breadth[parent],
            "child's breadth": breadth[child],
        }
        return {name: values * plain["understood"] for name, values in features.items()}


def _best(matches: Sparse) -> Floats:
    return np.asarray(matches.max(axis=1).toarray())
