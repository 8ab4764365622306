"""What English names mean: how alike two are, and whether one tends to name a kind of the other."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np

from kg2tax.core.datatypes import Basis, Floats, Ints
from kg2tax.core.sparse import (
    Edges,
    Features,
    Sparse,
    behind,
    dots,
    edges_of,
    every_pair,
    strongest,
)
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.language.english import English, unit
from kg2tax.taxonomy.scoring.language.senses import Embedding, Senses, root_share
from kg2tax.taxonomy.scoring.neighbours import best_matches, neighbourhoods

# MERGED: What a dictionary says that a name, or its head noun, is a kind of.


class Hypernyms(Evidence):
    FEATURES: ClassVar = {
        **Senses.FEATURES,
        "is a hypernym": "the parent is one in any sense",
        "direct hypernym": "its weight among the direct ones",
        "nearest hypernym": "it is the narrowest of the child's likely ones",
        "child has a hypernym": "the weight of its best one among the classes",
        "parent's head is a hypernym": "the weight of the parent's ending among them",
        "synonym": "how far the two names have a sense in common",
        "likeness to hypernyms": "the cosine of the parent and the child's hypernyms",
        "likeness to parent's hypernyms": "the reverse",
        "child in dictionary": "its whole name is an entry",
        "parent in dictionary": "the same for the parent",
        "child's senses": "the log of how many it has",
        "parent's senses": "the same for the parent",
        "parent's breadth in dictionary": "the log of the concepts below its whole name",
        "parent is everything": "it is a noun such as entity",
        "breadth of parent's head": "the log of the concepts below it or its ending",
        "breadth of child's head": "the same for the child",
        "parent's hyponyms": "the log of the classes that the dictionary puts below it",
        "child's hyponyms": "the same for the child",
    }
    basis = Basis.NAMES

    @classmethod
    def prepare(cls, pool: Pool) -> Self | None:
        return cls(pool, pool.graph.english) if pool.graph.english else None

    def __init__(self, pool: Pool, english: English) -> None:
        super().__init__(pool)
        self.senses = senses = Senses(pool.table.phrases, english)
        self.embedding, lexicon = Embedding(pool.table.phrases, english), english.lexicon
        self._above = senses.above + senses.above_head
        self._below = self._above.sum(axis=0)
        self._direct = senses.whole @ lexicon.broader @ senses.named
        self._synonyms = senses.whole @ senses.named
        # The vector of what each name's nearest hypernyms are called.
        own = senses.whole + senses.ending
        first = own @ lexicon.broader
        called = strongest((own + first + first @ lexicon.broader / 2) @ lexicon.called, 8)
        used = np.unique(called.indices)
        texts = [lexicon.entries[row].split() for row in used]
        self._called = unit(called[:, used] @ english.vectors.of(texts))

    def propose(self) -> Iterator[Edges]:
        yield edges_of(strongest(self._above, 10))
        widest = np.argsort(-self.senses.own_breadth, kind="stable")[:3]
        yield every_pair(self.pool.children, widest[self.senses.own_breadth[widest] > 0])

    def measure(self, child: Ints, parent: Ints) -> Features:
        senses, vectors = self.senses, self.embedding.vectors
        plain = senses.measure(child, parent)
        either = plain["hypernym"] ** 2 + plain["hypernym of head"] ** 2
        listed, breadth = np.diff(senses.whole.indptr), senses.own_breadth[parent]
        of_head = dots(senses.hypernyms, senses.ending, child, parent)
        return {
            **plain,
            "is a hypernym": plain["hypernym"] > 0,
            "direct hypernym": root_share(self._direct, child, parent),
            "nearest hypernym": (either > 0)
            & (behind(child, (either > 0.1) * (20 - breadth)) == 0),
            "child has a hypernym": np.minimum(behind(child, either) + either, 1),
            "parent's head is a hypernym": np.sqrt(np.minimum(of_head, 1)),
            "synonym": root_share(self._synonyms, child, parent),
            "likeness to hypernyms": dots(self._called, vectors, child, parent),
            "likeness to parent's hypernyms": dots(vectors, self._called, child, parent),
            "child in dictionary": listed[child] > 0,
            "parent in dictionary": listed[parent] > 0,
            "child's senses": np.log1p(listed[child]),
            "parent's senses": np.log1p(listed[parent]),
            "parent's breadth in dictionary": breadth,
            "parent is everything": senses.is_everything[parent],
            "breadth of parent's head": senses.breadth[parent],
            "breadth of child's head": senses.breadth[child],
            "parent's hyponyms": capped_log(self._below[parent], 6),
            "child's hyponyms": capped_log(self._below[child], 6),
        }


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
