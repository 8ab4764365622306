"""Names as vectors: of their meaning, and of the bi-encoder's two sides."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from kg2tax.model import Ints
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.vectors import is_present
from kg2tax.scoring.language.words import Phrase
from kg2tax.scoring.network import forward
from kg2tax.scoring.pairs import Features, dots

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
