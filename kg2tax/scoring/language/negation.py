"""Negation in English, French, German, Dutch and Spanish names.

A negation and the word after it are read as one word, so "non-ferrous metal" ends in "metal" and
not in "ferrous metal".
"""

import re
from collections.abc import Sequence

NON = "non"
_NEGATIONS = frozenset({NON, "not", "no", "un", "nicht", "niet"})
# In capitals these two are the United Nations and nitric oxide.
ACRONYM = re.compile(r"(?<![A-Za-z])(UN|NO)(?![A-Za-z])")
# Finds the few names that are worth splitting into words, in a search for `is_opposite`.
MAY_NEGATE = re.compile(
    r"(?:(?<![a-z])[nN]|N)(?:o[nt]|o(?![a-z])|icht|iet|O[NT])|(?:(?<![a-z])u|U)n"
)
# These prefixes negate a word only at times: compare "invertebrate" and "inpatient".
_PREFIXES = tuple("non nicht niet un on in im il ir dis des de anti an a".split())
_SHORTEST_STEM = 4


def with_negations_joined(words: Sequence[str]) -> tuple[str, ...]:
    """
    >>> with_negations_joined(["niet", "ingediende", "aangiften"])
    ('noningediende', 'aangiften')
    """
    if _NEGATIONS.isdisjoint(words[:-1]):
        return tuple(words)
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in _NEGATIONS:
            joined[-1] = NON + word
        else:
            joined.append(word)
    return tuple(joined)


def negated_stems(words: Sequence[str]) -> set[str]:
    """The words whose opposites these may be.

    >>> negated_stems(["illegal", "drug"])
    {'legal'}
    """
    return {
        word[len(prefix) :]
        for word in words
        if word.startswith(_PREFIXES)
        for prefix in _PREFIXES
        if word.startswith(prefix) and (prefix == NON or len(word) >= len(prefix) + _SHORTEST_STEM)
    }.difference(words)


def is_opposite(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether the first name plainly negates a word that the second has.

    >>> is_opposite(["nonferrous", "metal"], ["ferrous", "metal"])
    True
    """
    return any(
        word not in words and any(prefix + word in words for prefix in (NON, "un", "nicht"))
        for word in others
    )
