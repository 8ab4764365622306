"""What a dictionary says that a name, or its head noun, is a kind of."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from kg2tax.model import Floats, Ints, Mask
from kg2tax.taxonomy.pairs import (
    Edges,
    Features,
    Weights,
    at,
    behind,
    dots,
    edges_of,
    every_pair,
    strongest,
)
from kg2tax.taxonomy.vectors import unit
from kg2tax.taxonomy.weights import English
from kg2tax.taxonomy.words import Phrase

# The log of the concepts below a noun that stands for anything at all, such as "entity".
_EVERYTHING = 10
# A noun may name a group if it is this likely a hypernym of each member, and no wider than this.
_LIKELY_SENSE, _WIDEST_LABEL = 0.3, 9.5


class Hypernyms:
    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        self._english, lexicon = english, english.lexicon
        self._whole, self._ending = whole, ending = lexicon.look_up(phrases)
        # A parent may well be meant in a rare sense, if the child points to that.
        self._named = strongest(whole.sqrt().T.tocsr(), 4)
        of_whole, of_ending = lexicon.above(whole), lexicon.above(ending)
        self._concepts = of_whole + of_ending
        self._above, self._above_head = of_whole @ self._named, (ending + of_ending) @ self._named

    @cached_property
    def breadth(self) -> Floats:
        """How general each name is, going by its head noun if the dictionary lacks the whole."""
        return self._english.lexicon.breadth(self._whole + self._ending)

    @cached_property
    def _own_breadth(self) -> Floats:
        return self._english.lexicon.breadth(self._whole)

    @cached_property
    def _called(self) -> Floats:
        """The vector of what each name's nearest hypernyms are called."""
        lexicon, senses = self._english.lexicon, self._whole + self._ending
        first = senses @ lexicon.broader
        called = strongest((senses + first + first @ lexicon.broader / 2) @ lexicon.called, 8)
        used = np.unique(called.indices)
        texts = [lexicon.entries[row].split() for row in used]
        return unit(called[:, used] @ self._english.vectors.of(texts))

    @cached_property
    def _relatives(self) -> tuple[Floats, Weights, Weights]:
        """The log of the names below each name, its direct hypernyms, and its synonyms."""
        below = np.log1p((self._above + self._above_head).sum(axis=0))
        directly = self._whole @ self._english.lexicon.broader @ self._named
        return below, directly, self._whole @ self._named

    @property
    def is_everything(self) -> Mask:
        return self._own_breadth > _EVERYTHING

    @cached_property
    def _lineages(self) -> Weights:
        return self._concepts + self._whole + self._ending

    def profiles(self) -> Floats:
        """A vector for each name, over the concepts that any of them is a kind of."""
        return np.sqrt(self._lineages[:, np.unique(self._lineages.indices)].toarray())

    def in_common(self, members: Ints, others: Ints) -> list[str]:
        """The nouns for all of the members and for few of the others, the narrowest first."""
        lexicon, likely = self._english.lexicon, self._lineages >= _LIKELY_SENSE
        inside, outside = (likely[rows].sum(axis=0) for rows in (members, others))
        fitting = (inside == len(members)) & (2 * outside <= inside)
        concepts = np.flatnonzero(fitting & (lexicon.below < _WIDEST_LABEL))
        concepts = concepts[np.argsort(lexicon.below[concepts], kind="stable")]
        return [self._english.titles[concept] for concept in concepts]

    def proposals(self, asking: Ints) -> Iterator[Edges]:
        yield edges_of(strongest(self._above + self._above_head, 10))
        widest = np.argsort(-self._own_breadth, kind="stable")[:3]
        yield every_pair(asking, widest[self._own_breadth[widest] > 0])

    def features(self, child: Ints, parent: Ints) -> Features:
        return {
            "hypernym": _share(self._above, child, parent),
            "hypernym of head": _share(self._above_head, child, parent),
            "hyponym": _share(self._above, parent, child),
        }

    def further_features(self, child: Ints, parent: Ints, vectors: Floats) -> Features:
        plain = self.features(child, parent)
        either = plain["hypernym"] ** 2 + plain["hypernym of head"] ** 2
        senses, breadth = np.diff(self._whole.indptr), self._own_breadth[parent]
        below, directly, synonyms = self._relatives
        return {
            **plain,
            "is a hypernym": plain["hypernym"] > 0,
            "direct hypernym": _share(directly, child, parent),
            "nearest hypernym": (either > 0)
            & (behind(child, (either > 0.1) * (20 - breadth)) == 0),
            "child has a hypernym": np.minimum(behind(child, either) + either, 1),
            "parent's head is a hypernym": np.sqrt(
                np.minimum(dots(self._concepts, self._ending, child, parent), 1)
            ),
            "synonym": _share(synonyms, child, parent),
            "likeness to hypernyms": dots(self._called, vectors, child, parent),
            "likeness to parent's hypernyms": dots(vectors, self._called, child, parent),
            "child in dictionary": senses[child] > 0,
            "parent in dictionary": senses[parent] > 0,
            "child's senses": np.log1p(senses[child]),
            "parent's senses": np.log1p(senses[parent]),
            "parent's breadth in dictionary": breadth,
            "parent is everything": self.is_everything[parent],
            "breadth of parent's head": self.breadth[parent],
            "breadth of child's head": self.breadth[child],
            "parent's hyponyms": np.minimum(below[parent], 6),
            "child's hyponyms": np.minimum(below[child], 6),
        }


def _share(weights: Weights, rows: Ints, columns: Ints) -> Floats:
    return np.sqrt(np.minimum(at(weights, rows, columns), 1))
