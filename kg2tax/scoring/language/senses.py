"""Names looked up in the dictionary, and what it says each is a kind of."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from kg2tax.model import Floats, Ints, Mask
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.words import Phrase
from kg2tax.scoring.pairs import Features, Sparse, at, strongest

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
