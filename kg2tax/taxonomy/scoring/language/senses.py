"""What English names mean: their senses in the dictionary, and their vectors."""

from collections.abc import Sequence

import numpy as np

from kg2tax.core.arrays import at, strongest
from kg2tax.core.datatypes import Floats, Ints, Sparse
from kg2tax.taxonomy.scoring.language.english import English, is_present
from kg2tax.taxonomy.scoring.language.words import Phrase
from kg2tax.taxonomy.scoring.network import forward

# The log of the concepts below a noun that stands for anything at all, such as "entity".
_EVERYTHING = 10


class Senses:
    """`whole` has the senses of each name, and `ending` those of its ending where it has none.

    `hypernyms` has the concepts above those, and `above` the other names that mean such a concept.
    """

    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        lexicon = english.lexicon
        self.whole, self.ending = lexicon.look_up(phrases)
        # From concepts to names. The root lifts rare senses: "Organ" seldom means the instrument,
        # but it surely does as the parent of "Harmonium".
        self.named = strongest(self.whole.sqrt().T.tocsr(), 4)
        of_whole, of_ending = lexicon.above(self.whole), lexicon.above(self.ending)
        self.hypernyms = of_whole + of_ending
        self.above, self.above_head = of_whole @ self.named, (self.ending + of_ending) @ self.named
        # How general each name is: the log of how many concepts stand below its senses. `breadth`
        # goes by the head noun where the dictionary lacks the whole name.
        self.own_breadth: Floats = np.asarray(self.whole @ lexicon.below)
        self.breadth: Floats = self.own_breadth + self.ending @ lexicon.below
        self.is_everything = self.own_breadth > _EVERYTHING


def root_share(weights: Sparse, rows: Ints, columns: Ints) -> Floats:
    """The square root of these entries, so that a rare sense still shows."""
    return np.sqrt(np.minimum(at(weights, rows, columns), 1))


# The bi-encoder was trained on vectors of this length.
INPUT_LENGTH = 8


class Embedding:
    """Names as vectors. `vectors` are alike for names of like meaning.

    The bi-encoder gives each name two more: the product of one name's `as_child` and another's
    `as_parent` is high if the first tends to name a kind of the second.
    """

    def __init__(self, phrases: Sequence[Phrase], english: English) -> None:
        self.vectors, heads = english.vectors.of_phrases(phrases)
        self.present = is_present(self.vectors)
        inputs = np.hstack([self.vectors, heads]) * INPUT_LENGTH
        self.as_child, as_parent = (
            forward(side, inputs) * self.present[:, np.newaxis]
            for side in (english.as_child, english.as_parent)
        )
        self.as_parent, self.breadth = as_parent[:, :-1], as_parent[:, -1]
