"""Brings the names of any language into one form: narrowing words first, and the head noun last.

It needs a dictionary only to find English verbs. The names of the graph itself show where compounds
part, and, unless their language is known, on which side the head noun stands.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from kg2tax.core.arrays import dots
from kg2tax.core.datatypes import Ints, Mask, Sparse
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.matches import Vocabulary
from kg2tax.taxonomy.scoring.language.words import (
    Phrase,
    negated_stems,
    phrases_of,
    with_negations_joined,
)

# A verb before one of these only says which it is: a "Buy action" is an action.
_DOINGS = frozenset("action activity operation event request command permission".split())
# A wrong axiom costs more than a missing one, so a name counts as a command from this chance on.
_DOUBT = 0.25
# A word is a plain verb if this share of its uses is as one. About half of all verbs are.
_PLAIN_VERB, _PLAIN_AMONG_VERBS = 0.9, 0.5
# Some noun phrases start with a plain verb too, as "Preheat coil" does.
_PLAIN_BY_CHANCE = 0.02
# Even a list of commands has some noun phrases, such as "Power tool".
_MOST_COMMANDS = 0.75


def with_commands(phrases: Sequence[Phrase], english: English) -> list[Phrase]:
    """The phrases, with the verb as the head of each command.

    "Inspect" is a plain verb, but "clean" is read as one only among other commands. The plain verbs
    show the share c of this graph's first words that begin commands. A word with the share s of its
    uses as a verb then begins one with the chance c·s / (c·s + (1 - c)·(1 - s)).
    """
    first_words = [_possible_verb(phrase, english) for phrase in phrases]
    as_verb = {word: english.verb_shares.get(word, 0) for word in first_words if word}
    verbs = {word for word, share in as_verb.items() if share >= _PLAIN_VERB}
    plain = max(len(verbs) / (len(as_verb) + 1) - _PLAIN_BY_CHANCE, 0)
    commands = min(plain / _PLAIN_AMONG_VERBS, _MOST_COMMANDS)
    verbs |= {
        word
        for word, share in as_verb.items()
        if commands * share > _DOUBT * (commands * share + (1 - commands) * (1 - share))
    }
    return [
        phrase._replace(core=(word,), is_command=True) if word in verbs else phrase
        for phrase, word in zip(phrases, first_words, strict=True)
    ]


def _possible_verb(phrase: Phrase, english: English) -> str:
    """Its first word, unless the name is known to be a noun phrase, as "check valve" is."""
    core = phrase.core
    is_noun = len(core) < 2 or core[-1] in _DOINGS or english.lexicon.has(core[:2])
    return "" if is_noun else core[0]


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
        """With the head noun last, and a compound such as "Wasserpumpe" as two words."""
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
    """Whether the first word of a name is a class far more often than its last, as in French."""
    known = {phrase.words for phrase in phrases}
    cores = [phrase.core for phrase in phrases if len(phrase.core) > 1]
    first, last = (
        sum(core[part] in known for core in cores) for part in (slice(1), slice(-1, None))
    )
    return first > 2 * last + 3
