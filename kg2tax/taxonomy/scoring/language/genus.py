"""Finds the *genus* of a definition: the "bowed instrument" in "a bowed instrument that …"."""

import re
from itertools import takewhile

from kg2tax.taxonomy.scoring.language.words import (
    IDEOGRAPH,
    KINDS,
    PREPOSITIONS,
    REMARK,
    plain_words,
    singular,
)

_READ = 240
_CLAUSE_END = re.compile(r"[.,;:，。；]\s|[，。；]| [-–—] ")
_FILLERS = frozenset(
    "a an the any some one is are was this it ein eine einer der die das ist un una une "
    "el la le les los las es est l il lo o um uma een het".split()
)
_AFTER_NOUN = PREPOSITIONS | frozenset("who whose where used typically usually such die".split())


def read_definition(text: str, name: str) -> tuple[list[str], str]:
    """Its words without any opening that only repeats the name, and its genus.

    >>> read_definition("A viola is a kind of bowed instrument that is held up.", "Viola")[1]
    'bowed instrument'
    """
    clause, *rest = _CLAUSE_END.split(REMARK.sub(" ", text[:_READ]), 1)
    words = list(map(singular, plain_words(clause)))
    own = list(map(singular, plain_words(name)))
    start = len(list(takewhile(_FILLERS.__contains__, words)))
    if words[start : start + len(own) + 1] in ([*own, verb] for verb in ("is", "are", "ist", "es")):
        start += len(own)
    while start < len(words) - 1:
        # "A kind of fish" defines a fish, unless the name itself is "Fish kind".
        if words[start] in KINDS and words[start] not in own and words[start + 1] in PREPOSITIONS:
            start += 1
        elif words[start] not in _FILLERS:
            break
        start += 1
    words = words[start:]
    if words and IDEOGRAPH.match(words[-1]):
        # The noun comes last, after all that narrows it.
        return words[::-1], "".join(words[-6:])
    genus = list(takewhile(lambda word: word not in _AFTER_NOUN, words))
    # A participle after the noun starts to narrow it, as in "instrument played with a bow".
    while len(genus) > 1 and genus[-1].endswith("ed") and len(genus) < len(words):
        genus.pop()
    return words + list(map(singular, plain_words("".join(rest)))), " ".join(genus[:6])
