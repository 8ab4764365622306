"""What English names mean, by their vectors and by the dictionary."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from kg2tax.core.arrays import behind, dots, edges_of, every_pair, strongest
from kg2tax.core.datatypes import Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.language.english import English, unit
from kg2tax.taxonomy.scoring.language.senses import Embedding, Senses, root_share
from kg2tax.taxonomy.scoring.neighbours import best_matches, neighbourhoods


class Hypernyms(Evidence):
    """What the dictionary says that a name, or its head noun, is a kind of."""

    basis = Basis.NAMES

    @staticmethod
    def applies_to(pool: Pool) -> bool:
        return pool.graph.english is not None

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        english = cast(English, pool.graph.english)
        self.senses = senses = Senses(pool.table.phrases, english)
        self.embedding, lexicon = Embedding(pool.table.phrases, english), english.lexicon
        self._above = senses.above + senses.above_head
        self._below = self._above.sum(axis=0)
        self._direct = senses.whole @ lexicon.broader @ senses.named
        self._synonyms = senses.whole @ senses.named
        # A vector for what each name's nearest hypernyms are called. With it, "Harmonium" is like
        # "Keyboard instruments" even if the dictionary does not have that name.
        own = senses.whole + senses.ending
        first = own @ lexicon.broader
        called = strongest((own + first + first @ lexicon.broader / 2) @ lexicon.senses.T, 8)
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
        narrowness = (either > 0.1) * (20 - breadth)
        of_head = dots(senses.hypernyms, senses.ending, child, parent)
        return {
            "hypernym": hypernym,
            # The dictionary lacks "desk lamp shade", but knows what a "shade" is a kind of.
            "hypernym of head": of_ending,
            "hyponym": root_share(senses.above, parent, child),
            "is a hypernym": hypernym > 0,
            "direct hypernym": root_share(self._direct, child, parent),
            # The parent is the narrowest of the child's likely hypernyms.
            "nearest hypernym": (either > 0) & (behind(child, narrowness) == 0),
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

    applies_to = staticmethod(Hypernyms.applies_to)

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        hypernyms = pool.of(Hypernyms)
        self.embedding = names = hypernyms.embedding
        vectors, present = names.vectors, names.present
        count = max(present.sum(), 1)
        typical = vectors @ vectors.sum(axis=0) / count
        self._usual_fit = names.as_parent @ names.as_child.sum(axis=0) / count
        # How good a parent each name is for the others on average, which picks the general ones.
        promise = self._usual_fit + names.breadth + _LIKENESS_WEIGHT * typical
        promise += hypernyms.senses.breadth / 4
        order = np.argsort(-promise.round(6), kind="stable")
        self._general = order[present[order]]
        blocks, children = neighbourhoods(vectors), pool.children
        self.alike = best_matches(vectors, vectors, children, blocks, 10)
        queries = np.column_stack([names.as_child, vectors * _LIKENESS_WEIGHT, present])
        keys = np.column_stack([names.as_parent, vectors, names.breadth / 2])
        self._fitting = best_matches(queries, keys, children, blocks, 20, self._general[:_GENERAL])
        self._chosen = np.bincount(self._fitting.indices, minlength=len(vectors)) / len(children)
        self._best_likeness = self.alike.max(axis=1).toarray()
        self._best_fit = self._fitting.max(axis=1).toarray()

    def propose(self) -> Iterator[Edges]:
        children = self.pool.children
        yield edges_of(strongest(self.alike, 6))
        yield edges_of(self._fitting)
        yield every_pair(children[self.embedding.present[children]], self._general[:_HUBS])

    def measure(self, child: Ints, parent: Ints) -> Features:
        names, breadth = self.embedding, self.embedding.breadth
        likeness = dots(names.vectors, names.vectors, child, parent)
        fit = dots(names.as_child, names.as_parent, child, parent)
        combined = fit + _LIKENESS_WEIGHT * likeness + breadth[parent] / 2
        features = {
            "understood": 1,
            "likeness": likeness,
            "fit": fit,
            "reverse fit": dots(names.as_child, names.as_parent, parent, child),
            "likeness behind the best": self._best_likeness[child] - likeness,
            "fit behind the best": self._best_fit[child] - combined,
            "parent's usual fit": self._usual_fit[parent],
            "parent often fits": np.sqrt(self._chosen[parent]),
            "parent's breadth": breadth[parent],
            "child's breadth": breadth[child],
        }
        understood = names.present[child] & names.present[parent]
        return {name: values * understood for name, values in features.items()}
