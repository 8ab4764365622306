"""What the words of two names have in common, in any language."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import Basis, Ints
from kg2tax.core.segments import numbered
from kg2tax.core.sparse import (
    Edges,
    Features,
    Sparse,
    at,
    behind,
    dots,
    edges_of,
    every_pair,
    ranks,
    strongest,
)
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.language.matches import Vocabulary, matches, ngram_counts
from kg2tax.taxonomy.scoring.language.words import glued_endings

_STEM, _HUBS = 5, 6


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
        "ends inside a word": "the parent's name ends a compound that was parted",
        "words before the ending": "how many the child has beyond the parent's",
        "longer endings": "how many of the child's endings are longer",
        "share of parent's n-grams": "the runs of four letters that the child has too",
        "share of child's n-grams": "the reverse",
        "fullest subset": "no other candidate has more of the child's words",
        "fullest subset with its head": "the same among those with its head noun",
        "same head, other words": "one head noun, and the parent has words of its own",
        "same head": "one head noun",
        "same core": "the same words before any preposition",
        "shared words, other head": "the share of the parent's words, if the head nouns differ",
        "each has its own words": "the same, if each name has a word that the other lacks",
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
        self.vocabulary = Vocabulary([phrase.words for phrase in phrases])
        self._words = self.vocabulary.words
        self._stems = Vocabulary(
            [[word[:_STEM] for word in phrase.words] for phrase in phrases]
        ).words
        self._heads = Vocabulary([phrase.core[-1:] for phrase in phrases]).words
        self._ngrams = ngram_counts(["".join(phrase.words) for phrase in phrases])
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
        self._acronym = np.array([name.isupper() for name in names])
        self.namesakes = np.bincount(self._head)[self._head] * self.named

        each = list(enumerate(phrases))
        whole = [(at, phrase.words) for at, phrase in each]
        items = [(at, item) for at, phrase in each for item in phrase.alternatives]
        endings = [(at, phrase.endings - {phrase.words}) for at, phrase in each]
        glued = (
            (at, zip(glued_endings("".join(phrase.core[-1:])), strict=True)) for at, phrase in each
        )
        self.ends, self._glued = matches(endings, whole, size), matches(glued, whole, size)
        self._listed = matches(
            ((at, {*keys, phrases[at].words}) for at, keys in endings), items, size
        )
        self._items = matches(((at, phrase.alternatives) for at, phrase in each), whole, size)
        self._inside = self.vocabulary.held_by(self._words)
        self._is_compound = np.array(
            [" " not in name.strip() and name[1:].islower() for name in names]
        )

    def propose(self) -> Iterator[Edges]:
        for relation in (self.ends, self._glued, self._listed, self._inside):
            yield edges_of(strongest(relation, 8))
        if not self.graph.english:
            # Without a dictionary, the names that end most others stand for the general ones.
            endings, children = self.ends.sign().sum(axis=0), self.pool.children
            general = np.argsort(-endings, kind="stable")[:_HUBS]
            yield every_pair(children[self.named[children]], general[endings[general] > 0])

    def by_head(self, values: Sparse) -> Sparse:
        """For each class, the summed rows of all the classes that have its head noun."""
        return self._heads @ strongest(self._heads.T.tocsr() @ values, 12)

    def measure(self, child: Ints, parent: Ints) -> Features:
        named = self.named[child] & self.named[parent]
        shared = dots(self._words, self._words, child, parent)
        shares, ngram_count = self.vocabulary.shares, np.maximum(np.diff(self._ngrams.indptr), 1)
        ngrams = dots(self._ngrams, self._ngrams, child, parent)
        lengths = np.maximum(self._length, 1)
        ends = at(self.ends, child, parent)
        longest = self.ends.max(axis=1).toarray()
        same_head = named & (self._head[child] == self._head[parent])
        extended = np.log1p(np.bincount(self.ends.indices, minlength=len(lengths)))
        within = np.log1p(np.bincount(self._inside.indices, minlength=len(lengths)))
        subset = (shared == lengths[parent]) & (shared < lengths[child])
        return {
            "named": named,
            "ends with it": ends > 0,
            "longest ending": (ends > 0) & (ends == longest[child]),
            "child has an ending": longest[child] > 0,
            "glued ending": at(self._glued, child, parent) > 0,
            "ends with an alternative": at(self._listed, child, parent) > 0,
            "is an alternative": at(self._listed + self._items.T, parent, child) > 0,
            "has its words": subset,
            "has its words and head": subset & same_head,
            "lacks some of its words": (shared == lengths[child]) & (shared < lengths[parent]),
            "is its ending": at(self.ends + self._glued, parent, child) > 0,
            "denies it": self._denied[child] & ~self._denied[parent] & (shared > 0),
            "ends inside a word": (ends > 0) & self._is_compound[child],
            "words before the ending": (ends > 0) * np.log1p(np.maximum(lengths[child] - ends, 0)),
            "longer endings": (ends > 0) * np.minimum(ranks(child, ends), 3),
            "share of parent's n-grams": ngrams / ngram_count[parent],
            "share of child's n-grams": ngrams / ngram_count[child],
            "fullest subset": subset & (behind(child, subset * (shared + same_head)) == 0),
            "fullest subset with its head": subset
            & same_head
            & (behind(child, subset * same_head * shared) == 0),
            "same head, other words": same_head & ~subset,
            "same head": same_head,
            "same core": named & (self._core[child] == self._core[parent]),
            "shared words, other head": ~same_head * shared / lengths[parent],
            "each has its own words": (shared < np.minimum(lengths[child], lengths[parent]))
            * shared
            / lengths[parent],
            "same first word": named & (self._first[child] == self._first[parent]),
            "share of parent's words": dots(self._words, shares, child, parent),
            "share of child's words": dots(shares, self._words, child, parent),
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
