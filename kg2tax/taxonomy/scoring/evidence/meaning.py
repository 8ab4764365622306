"""What English names mean, by their vectors and by the dictionary."""

from collections.abc import Iterator
from typing import Self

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


class Hypernyms(Evidence):
    """What the dictionary says that a name, or its head noun, is a kind of."""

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
        hypernym = root_share(senses.above, child, parent)
        of_ending = root_share(senses.above_head, child, parent)
        either = hypernym**2 + of_ending**2
        listed, breadth = np.diff(senses.whole.indptr), senses.own_breadth[parent]
        of_head = dots(senses.hypernyms, senses.ending, child, parent)
        return {
            "hypernym": hypernym,
            # The dictionary lacks "desk lamp shade", but knows what a "shade" is a kind of.
            "hypernym of head": of_ending,
            "hyponym": root_share(senses.above, parent, child),
            "is a hypernym": hypernym > 0,
            "direct hypernym": root_share(self._direct, child, parent),
            # The parent is the narrowest of the child's likely hypernyms.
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
    """*Likeness* is the cosine of two names, and *fit* the bi-encoder's score for the axiom.

    A name's *breadth* is the log of how many classes tend to stand below such a name. Candidates
    are the names with the highest fit + 4 · likeness + breadth / 2.
    """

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
        # How good a parent each name is for the others on average, which picks the general ones.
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
        names, breadth = self.embedding, self.embedding.breadth
        likeness = dots(vectors, vectors, child, parent)
        fit = dots(names.as_child, names.as_parent, child, parent)
        combined = fit + _LIKENESS_WEIGHT * likeness + breadth[parent] / 2
        features = {
            "understood": 1,
            "likeness": likeness,
            "fit": fit,
            "reverse fit": dots(names.as_child, names.as_parent, parent, child),
            "child's words known": self._known[child],
            "parent's words known": self._known[parent],
            "likeness behind the best": self._best_likeness[child] - likeness,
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
        understood = names.present[child] & names.present[parent]
        return {name: values * understood for name, values in features.items()}


def _best(matches: Sparse) -> Floats:
    return np.asarray(matches.max(axis=1).toarray())
