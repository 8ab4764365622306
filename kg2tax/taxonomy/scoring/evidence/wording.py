"""What the words of two names have in common, in any language."""

from collections.abc import Iterator

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, every_pair, numbered, ranks, strongest
from kg2tax.core.datatypes import Basis, Edges, Features, Ints, Sparse
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.language.matches import Vocabulary, ending_with, matches, ngram_counts
from kg2tax.taxonomy.scoring.language.words import glued_endings

# Words with the same first five letters count as forms of one stem.
_STEM = 5
# So many general names are proposed for every class.
_HUBS = 6


class Wording(Evidence):
    """In the names of features, "it" is the parent and "its" the parent's.

    "Desk lamp" *ends with* "Lamp", and "gamepad" has "pad" as a *glued* ending. "Loan or credit" is
    a list of two *alternatives*. A name is *qualified* if it has a preposition, as "Museum of art"
    does, and its *core* is what comes before that. *Namesakes* have the same head noun.
    """

    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        names, phrases = pool.table.names, pool.table.phrases
        size = len(phrases)
        self.vocabulary = Vocabulary([phrase.words for phrase in phrases])
        self._words = self.vocabulary.words
        stems = [[word[:_STEM] for word in phrase.words] for phrase in phrases]
        self._stems = Vocabulary(stems).words
        self._ngrams = ngram_counts(["".join(phrase.words) for phrase in phrases])
        self._heads = Vocabulary([phrase.core[-1:] for phrase in phrases]).words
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
        self._one_word = np.array([" " not in name and name[1:].islower() for name in names])
        self.namesakes = np.bincount(self._head)[self._head] * self.named

        each = list(enumerate(phrases))
        whole = [(at, phrase.words) for at, phrase in each]
        items = [(at, item) for at, phrase in each for item in phrase.alternatives]
        glued = ((at, zip(glued_endings("".join(phrase.core[-1:])))) for at, phrase in each)
        self.ends, self._glued = ending_with(each, each, size), matches(glued, whole, size)
        self._listed = matches(((at, phrase.endings) for at, phrase in each), items, size)
        self._items = matches(((at, phrase.alternatives) for at, phrase in each), whole, size)
        self._inside = self.vocabulary.held_by(self._words)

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
        shares, lengths = self.vocabulary.shares, np.maximum(self._length, 1)
        of_parent, stems = shared / lengths[parent], dots(self._stems, self._stems, child, parent)
        ngrams = dots(self._ngrams, self._ngrams, child, parent)
        ngram_count = np.maximum(np.diff(self._ngrams.indptr), 1)
        ends = at(self.ends, child, parent)
        longest = self.ends.max(axis=1).toarray()
        same_head = named & (self._head[child] == self._head[parent])
        extended = np.log1p(np.bincount(self.ends.indices, minlength=len(lengths)))
        within = np.log1p(np.bincount(self._inside.indices, minlength=len(lengths)))
        subset = (shared == lengths[parent]) & (shared < lengths[child])
        headed, crossed = subset & same_head, shared < np.minimum(lengths[child], lengths[parent])
        return {
            "named": named,
            "ends with it": ends > 0,
            "longest ending": (ends > 0) & (ends == longest[child]),
            "child has an ending": longest[child] > 0,
            "glued ending": at(self._glued, child, parent) > 0,
            "ends with an alternative": at(self._listed, child, parent) > 0,
            "is an alternative": at(self._listed + self._items.T, parent, child) > 0,
            "has its words": subset,
            "has its words and head": headed,
            "lacks some of its words": (shared == lengths[child]) & (shared < lengths[parent]),
            "is its ending": at(self.ends + self._glued, parent, child) > 0,
            "denies it": self._denied[child] & ~self._denied[parent] & (shared > 0),
            "ends inside a word": (ends > 0) & self._one_word[child],
            "words before the ending": (ends > 0) * np.log1p(np.maximum(lengths[child] - ends, 0)),
            "longer endings": (ends > 0) * np.minimum(ranks(child, ends), 3),
            "fullest subset": subset & (behind(child, subset * (shared + same_head)) == 0),
            "fullest subset with its head": headed & (behind(child, headed * shared) == 0),
            "same head": same_head,
            "same head, other words": same_head & ~subset,
            "same core": named & (self._core[child] == self._core[parent]),
            "same first word": named & (self._first[child] == self._first[parent]),
            "shared words": np.minimum(shared, 3),
            "shared words, other head": ~same_head * of_parent,
            "each has its own words": crossed * of_parent,
            "share of parent's stems": stems / lengths[parent],
            "share of parent's n-grams": ngrams / ngram_count[parent],
            "share of child's n-grams": ngrams / ngram_count[child],
            "share of parent's words": dots(self._words, shares, child, parent),
            "share of child's words": dots(shares, self._words, child, parent),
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
