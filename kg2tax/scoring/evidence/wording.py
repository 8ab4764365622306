"""What the words of two names have in common, in any language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from kg2tax.model import Basis, Ints
from kg2tax.scoring.evidence.kind import Evidence, Pool
from kg2tax.scoring.language.words import Phrase, glued_endings
from kg2tax.scoring.pairs import (
    Edges,
    Features,
    Sparse,
    at,
    behind,
    dots,
    edges_of,
    strongest,
    weighted,
)
from kg2tax.segments import numbered
from kg2tax.tag_sets import incidence

_STEM = 5
# A name or a word that more classes share proposes only this many of them.
_MOST_NAMESAKES = 16


class Wording(Evidence):
    FEATURES: ClassVar = {
        "named": "both have words",
        "ends with it": "the child's name, or its core, ends with the parent's name",
        "longest ending": "no longer name ends it",
        "child has an ending": "some class's name ends it",
        "glued ending": "the parent's name ends the child's head noun, as in compounds",
        "ends with an alternative": "it ends with one item of the parent's list",
        "is an alternative": "the reverse",
        "has its words": "the child has all the parent's words, and more",
        "has its words and head": "and the same head noun",
        "lacks some of its words": "the parent has all the child's words, and more",
        "is its ending": "the child's name ends the parent's",
        "denies it": "the child has a word such as former or non",
        "parent has a remark": "its name has brackets",
        "fullest subset": "no other candidate has more of the child's words",
        "fullest subset with its head": "the same among those with its head noun",
        "same head, other words": "one head noun, and the parent has words of its own",
        "same head": "one head noun",
        "same core": "the same words before any preposition",
        "same first word": "the two start alike",
        "share of parent's words": "those that the child has too, weighted by their IDF",
        "share of child's words": "the reverse",
        "share of parent's stems": "the same by the first five letters, unweighted",
        "shared words": "how many, up to three",
        "parent's words": "the log of how many it has",
        "child's words": "the same for the child",
        "parent is qualified": "its name has a preposition",
        "child is qualified": "the same for the child",
        "parent is a list": "its name has and, or, or a comma",
        "child is a list": "the same for the child",
        "parent is proper": "it has a capital, where few names do",
        "child is proper": "the same for the child",
        "parent is an acronym": "it is all in capitals",
        "names that end with parent": "the log of how many do",
        "names that end with child": "the same for the child",
        "names that hold parent": "the log of how many have all its words",
        "parent's namesakes": "the log of how many have its head noun",
    }
    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        names, phrases = pool.table.names, pool.table.phrases
        size = len(phrases)
        self._words = _bag(phrase.words for phrase in phrases)
        self._stems = _bag([word[:_STEM] for word in phrase.words] for phrase in phrases)
        self._heads = _bag(phrase.core[-1:] for phrase in phrases)
        self._head = numbered(phrase.core[-1:] for phrase in phrases)[1]
        self._core = numbered(phrase.core for phrase in phrases)[1]
        self._first = numbered(phrase.words[:1] for phrase in phrases)[1]
        self._length = np.diff(self._words.indptr)
        self.named = self._length > 0
        self._qualified = np.array([phrase.core != phrase.words for phrase in phrases])
        self._listing = np.array([bool(phrase.alternatives) for phrase in phrases])
        capital = np.array([name[:1].isupper() for name in names])
        # Where most names are in lower case, a capital marks a proper name.
        self._proper = capital * (1 - capital.mean())
        self._denied = np.array([phrase.is_denial for phrase in phrases])
        self._remarked = np.array(["(" in name for name in names])
        self._acronym = np.array([name.isupper() for name in names])
        self.namesakes = np.bincount(self._head)[self._head] * self.named

        self._rarity = np.log((size + 20) / np.maximum(self._words.sum(axis=0), 1))
        self._telling = csr_array(self._words * self._rarity)
        self._weight = np.maximum(self._telling.sum(axis=1), 1e-9)
        self._ends, self._glued, self._listed = _endings(phrases)
        self._inside = self._subsets()

    def propose(self) -> Iterator[Edges]:
        for relation in (self._ends, self._glued, self._listed, self._inside):
            yield edges_of(strongest(relation, 8))

    def by_head(self, values: Sparse) -> Sparse:
        """For each class, the summed rows of all the classes that have its head noun."""
        return self._heads @ strongest(self._heads.T.tocsr() @ values, 12)

    def measure(self, child: Ints, parent: Ints) -> Features:
        named = self.named[child] & self.named[parent]
        shared = dots(self._words, self._words, child, parent)
        telling = dots(self._telling, self._words, child, parent)
        lengths = np.maximum(self._length, 1)
        ends = at(self._ends, child, parent)
        longest = self._ends.max(axis=1).toarray()
        same_head = named & (self._head[child] == self._head[parent])
        extended = np.log1p(np.bincount(self._ends.indices, minlength=len(lengths)))
        within = np.log1p(np.bincount(self._inside.indices, minlength=len(lengths)))
        subset = (shared == lengths[parent]) & (shared < lengths[child])
        return {
            "named": named,
            "ends with it": ends > 0,
            "longest ending": (ends > 0) & (ends == longest[child]),
            "child has an ending": longest[child] > 0,
            "glued ending": at(self._glued, child, parent) > 0,
            "ends with an alternative": at(self._listed, child, parent) > 0,
            "is an alternative": at(self._listed, parent, child) > 0,
            "has its words": subset,
            "has its words and head": subset & same_head,
            "lacks some of its words": (shared == lengths[child]) & (shared < lengths[parent]),
            "is its ending": at(self._ends + self._glued, parent, child) > 0,
            "denies it": self._denied[child] & ~self._denied[parent] & (shared > 0),
            "parent has a remark": self._remarked[parent] & named,
            "fullest subset": subset & (behind(child, subset * (shared + same_head)) == 0),
            "fullest subset with its head": subset
            & same_head
            & (behind(child, subset * same_head * shared) == 0),
            "same head, other words": same_head & ~subset,
            "same head": same_head,
            "same core": named & (self._core[child] == self._core[parent]),
            "same first word": named & (self._first[child] == self._first[parent]),
            "share of parent's words": telling / self._weight[parent],
            "share of child's words": telling / self._weight[child],
            "share of parent's stems": dots(self._stems, self._stems, child, parent)
            / lengths[parent],
            "shared words": np.minimum(shared, 3),
            "parent's words": np.log1p(np.minimum(self._length[parent], 6)),
            "child's words": np.log1p(np.minimum(self._length[child], 6)),
            "parent is qualified": self._qualified[parent],
            "child is qualified": self._qualified[child],
            "parent is a list": self._listing[parent],
            "child is a list": self._listing[child],
            "parent is proper": self._proper[parent],
            "child is proper": self._proper[child],
            "parent is an acronym": self._acronym[parent] & named,
            "names that end with parent": extended[parent],
            "names that end with child": extended[child],
            "names that hold parent": within[parent],
            "parent's namesakes": np.log1p(self.namesakes[parent]),
        }

    def _subsets(self) -> Sparse:
        """From each name to those whose words it has. Only their rarest word is looked up."""
        size = len(self._length)
        rarest = edges_of(strongest(self._telling, 1))
        by_word = incidence(rarest[1], rarest[0], self._words.shape[::-1])
        shortest = strongest(csr_array(by_word / np.maximum(self._length, 1)), _MOST_NAMESAKES)
        child, parent = edges_of(self._words @ shortest)
        shared = dots(self._words, self._words, child, parent)
        kept = (shared == self._length[parent]) & (shared < self._length[child])
        return weighted(child[kept], parent[kept], shared[kept], size)


def _endings(phrases: Sequence[Phrase]) -> tuple[Sparse, Sparse, Sparse]:
    """From each name to those that end it: as words, inside its head noun, or as a list item."""
    whole: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    items: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, phrase in enumerate(phrases):
        whole[phrase.words].append(number)
        for alternative in phrase.alternatives:
            items[alternative].append(number)
    found: tuple[list[tuple[int, int, int]], ...] = ([], [], [])
    for child, (words, core, _) in enumerate(phrases):
        endings = {part[start:] for part in (core, words) for start in range(len(core))}
        glued = [(ending,) for ending in glued_endings("".join(core[-1:]))]
        asked = ((endings - {words}, whole), (glued, whole), (endings, items))
        for relation, (keys, index) in zip(found, asked, strict=True):
            for key in keys:
                if key in index:
                    relation += [
                        (child, parent, len(key)) for parent in index[key][:_MOST_NAMESAKES]
                    ]
    ends, inside, listed = (
        weighted(*np.array(relation, dtype=np.int64).reshape(-1, 3).T, len(phrases))  # type: ignore[call-arg]
        for relation in found
    )
    return ends, inside, listed


def _bag(texts: Iterable[Sequence[str]]) -> Sparse:
    listed = list(texts)
    columns = numbered(word for text in listed for word in text)[1]
    rows = np.repeat(np.arange(len(listed)), [len(text) for text in listed])
    return incidence(rows, columns, (len(listed), columns.max(initial=0) + 1)).astype(np.float64)
