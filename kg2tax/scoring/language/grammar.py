"""Brings the names of any language into one form: narrowing words first, and the head noun last.

It needs a dictionary only to find English verbs. The names of the graph itself show where compounds
part, and, unless their language is known, on which side the head noun stands.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from kg2tax.model import Ints, Mask
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.matches import Vocabulary
from kg2tax.scoring.language.negation import negated_stems, with_negations_joined
from kg2tax.scoring.language.verbs import with_commands
from kg2tax.scoring.language.words import Phrase, phrases_of
from kg2tax.scoring.pairs import Sparse, dots

ENGLISH = "en"
_HEAD_FIRST = frozenset("es fr it pt ca ro gl oc vi id ms he ar fa ga cy sw".split())
_HEAD_LAST = frozenset("en de nl sv da no nb nn is fi et hu tr zh ja ko ru uk cs sk".split())
_INVERTED = re.compile(r"([^,(]+), ([^,&(]+)(\(.*)?")
_SHORTEST_PART = 4


class Grammar:
    def __init__(self, names: Sequence[str], language: str, english: English | None = None) -> None:
        """`language` is a main language tag, or empty if it is not known."""
        plain = phrases_of(_in_natural_order(names))
        if english:
            plain = with_commands(plain, english)
        self.head_first = language in _HEAD_FIRST or (
            language not in _HEAD_LAST and _is_head_first(plain)
        )
        self._compounds = language != ENGLISH and not self.head_first
        self._nouns = {phrase.core[-1] for phrase in plain if phrase.core}
        self._parts = cache(self._parts_of)
        self.phrases = list(map(self.regular, plain))

    def regular(self, phrase: Phrase) -> Phrase:
        words, core, alternatives, *_ = phrase
        if self.head_first:
            return Phrase(words[::-1], core[::-1], tuple(each[::-1] for each in alternatives), True)
        if self._compounds and core:
            parted = core[:-1] + with_negations_joined(self._parts(core[-1]))
            return Phrase(parted + words[len(core) :], parted, alternatives)
        return phrase

    def rules_out(self, child: Ints, parent: Ints) -> Mask:
        """Whether each child's name, however like the parent's, says that it is no kind of that.

        One may negate a word of the other, as "illegal drug" does for "legal drug". Or the parent's
        head noun is only what the child is about, as "file" is in "Upload file" and "File type".
        """
        words, negated, topics, heads = self._word_matrices
        clashes = dots(negated, words, child, parent) + dots(words, negated, child, parent)
        return clashes + dots(topics, heads, child, parent) > 0

    @cached_property
    def _word_matrices(self) -> tuple[Sparse, Sparse, Sparse, Sparse]:
        vocabulary = Vocabulary([phrase.words for phrase in self.phrases])
        return (
            vocabulary.words,
            vocabulary.bags([list(negated_stems(phrase.words)) for phrase in self.phrases]),
            vocabulary.bags([list(phrase.topics) for phrase in self.phrases]),
            vocabulary.bags([phrase.core[-1:] for phrase in self.phrases]),
        )

    def _parts_of(self, word: str) -> tuple[str, ...]:
        """A compound is parted before the longest noun of the graph that ends it."""
        for at in range(3, len(word) - _SHORTEST_PART + 1):
            if word[at:] in self._nouns:
                return word[:at], *self._parts(word[at:])
        return (word,)


def _in_natural_order(names: Sequence[str]) -> Sequence[str]:
    """A library inverts "Roman pottery", so that it is filed with other pottery.

    >>> _in_natural_order(["Pottery", "Pottery, Roman", "Loans, credit"])
    ['Pottery', 'Roman Pottery', 'Loans, credit']
    """
    found = {
        at: heading
        for at, name in enumerate(names)
        if ", " in name and " and " not in name and " or " not in name
        if (heading := _INVERTED.fullmatch(name))
    }
    if not found:
        return names
    uses = Counter([*names, *(heading[1] for heading in found.values())])
    return [
        found[at].expand(r"\2 \1\3") if at in found and uses[found[at][1]] > 1 else name
        for at, name in enumerate(names)
    ]


def _is_head_first(phrases: Sequence[Phrase]) -> bool:
    """Where the head noun comes last, it is a class at least as often as the first word is."""
    known = {phrase.words for phrase in phrases}
    cores = [phrase.core for phrase in phrases if len(phrase.core) > 1]
    first, last = (
        sum(core[part] in known for core in cores) for part in (slice(1), slice(-1, None))
    )
    return first > 2 * last + 3
