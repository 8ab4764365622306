"""Names looked up in the dictionary, and what it says each is a kind of."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import Floats, Ints, Mask
from kg2tax.core.sparse import Features, Sparse, at, dots, strongest
from kg2tax.taxonomy.scoring.language.english import English, is_present
from kg2tax.taxonomy.scoring.language.words import Phrase
from kg2tax.taxonomy.scoring.network import forward

# The log of the concepts below a noun that stands for anything at all, such as "entity".
_EVERYTHING = 10
# A noun may name a group if it is this likely a hypernym of each member, and no wider than this.
_LIKELY_SENSE, _WIDEST_LABEL = 0.3, 9.5
# So few names share some hypernym by chance.
_TOO_FEW = 2


class Senses:
    """`whole` has the senses of each name, and `ending` those of its ending where it has none."""

    FEATURES: ClassVar = {
        "hypernym": "the weight of the parent's senses among the child's hypernyms",
        "hypernym of head": "the same for the longest ending that the dictionary has",
        "hyponym": "the first, with the two names swapped",
    }

    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        self._english, lexicon = english, english.lexicon
        self.whole, self.ending = whole, ending = lexicon.look_up(phrases)
        # From concepts to names. A parent may be meant in a rare sense, if the child points to it.
        self.named = strongest(whole.sqrt().T.tocsr(), 4)
        of_whole, of_ending = lexicon.above(whole), lexicon.above(ending)
        self.hypernyms = of_whole + of_ending
        self.above, self.above_head = of_whole @ self.named, (ending + of_ending) @ self.named

    @cached_property
    def breadth(self) -> Floats:
        """How general each name is, going by its head noun if the dictionary lacks the whole."""
        return self._english.lexicon.breadth(self.whole + self.ending)

    @cached_property
    def own_breadth(self) -> Floats:
        return self._english.lexicon.breadth(self.whole)

    @cached_property
    def is_everything(self) -> Mask:
        return self.own_breadth > _EVERYTHING

    @cached_property
    def _lineages(self) -> Sparse:
        return self.hypernyms + self.whole + self.ending

    def profiles(self) -> Floats:
        """A vector for each name, over the concepts that any of them is a kind of."""
        return np.sqrt(self._lineages[:, np.unique(self._lineages.indices)].toarray())

    def in_common(self, members: Ints, others: Ints) -> Iterator[tuple[str, float, Ints]]:
        """The nouns for most of the members and few of the others, the narrowest first.

        Each comes with its breadth, and with the members that it fits.
        """
        lexicon, likely = self._english.lexicon, self._lineages >= _LIKELY_SENSE
        inside, outside = (likely[rows].sum(axis=0) for rows in (members, others))
        fitting = (inside > max(_TOO_FEW, len(members) / 2)) & (2 * outside <= inside)
        concepts = np.flatnonzero(fitting & (lexicon.below < _WIDEST_LABEL))
        for concept in concepts[np.argsort(lexicon.below[concepts], kind="stable")]:
            holders = likely[members][:, [concept]].toarray()[:, 0]
            yield self._english.titles[concept], lexicon.below[concept], members[holders]

    def measure(self, child: Ints, parent: Ints) -> Features:
        return {
            "hypernym": root_share(self.above, child, parent),
            "hypernym of head": root_share(self.above_head, child, parent),
            "hyponym": root_share(self.above, parent, child),
        }


def root_share(weights: Sparse, rows: Ints, columns: Ints) -> Floats:
    return np.sqrt(np.minimum(at(weights, rows, columns), 1))


# MERGED: Names as vectors: of their meaning, and of the bi-encoder's two sides.

# The bi-encoder was trained on vectors of this length.
INPUT_LENGTH = 8


class Embedding:
    FEATURES: ClassVar = {
        "understood": "both names have a vector",
        "likeness": "the cosine of the two",
        "fit": "the bi-encoder's score for the child under the parent",
        "reverse fit": "its score for the reverse",
    }

    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        self.vectors, self.heads = english.vectors.of_phrases(phrases)
        self.present = is_present(self.vectors)
        inputs = np.hstack([self.vectors, self.heads]) * INPUT_LENGTH
        self.as_child, as_parent = (
            forward(side, inputs) * self.present[:, np.newaxis]
            for side in (english.as_child, english.as_parent)
        )
        self.as_parent, self.breadth = as_parent[:, :-1], as_parent[:, -1]

    def measure(self, child: Ints, parent: Ints) -> Features:
        return {
            "understood": self.present[child] & self.present[parent],
            "likeness": dots(self.vectors, self.vectors, child, parent),
            "fit": dots(self.as_child, self.as_parent, child, parent),
            "reverse fit": dots(self.as_child, self.as_parent, parent, child),
        }
