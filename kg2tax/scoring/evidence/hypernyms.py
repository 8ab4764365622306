"""What a dictionary says that a name, or its head noun, is a kind of."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np

from kg2tax.model import Basis, Ints
from kg2tax.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.scoring.language.embedding import Embedding
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.senses import Senses, root_share
from kg2tax.scoring.language.vectors import unit
from kg2tax.scoring.pairs import Edges, Features, behind, dots, edges_of, every_pair, strongest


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
