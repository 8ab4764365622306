"""Splits the name of a class or property into words, and finds the noun that heads it.

A negation and the word after it are read as one word, in English, French, German, Dutch and
Spanish. So "non-ferrous metal" ends in "metal", and not in "ferrous metal".
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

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
            # "Not for profit" is "nonprofit".
            joined[-1] = NON if word == "for" else NON + word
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


# An acronym, or a letter and those after it that are not Latin capitals.
# An ideograph is a word of its own.
_HAN = "\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[A-Z]{{2,}}s?(?![a-z])|[{_HAN}]|[^\W\d_][^\W\d_A-ZÀ-Þ{_HAN}]*")
IDEOGRAPH = re.compile(f"[{_HAN}]")
REMARK = re.compile(r"[(\[（].*?[)\]）]")
_NUMBER = re.compile(r"\d(?<![^\W_]\d)\d{0,3}(?![^\W_])")
_ACCENTS = re.compile("[\u0300-\u036f]")
# What follows one of these only qualifies the noun before it.
PREPOSITIONS = frozenset(
    "of in by for with from to on at about between without under within as that which de "
    "du des del di da do en pour para von van der fur mit voor im zur zum aus bei con por "
    "sur avec dans della per com que qui che d sans ohne zonder met".split()
)
_WITHOUT = frozenset({"without", "sans", "ohne", "zonder", "sin"})
# Nouns for a class of classes. A product category is no product.
KINDS = frozenset(
    "type kind form sort class category variety subtype subclass subcategory classification genre "
    "group art typ klasse kategorie soort categorie classe forme sorte tipo clase forma "
    "categoria".split()
)
_CONJUNCTION = re.compile(r"[,;/&:]|(?<![a-z])(?:and|or)(?![a-z])|(?<=[a-z])(?:And|Or)(?=[A-Z])")
# Letters and digits in turn, as in a hash.
_IDENTIFIER = re.compile(r"\d[a-zA-Z]+\d+[a-zA-Z]+\d|^[a-zA-Z]{0,2}[_:-]?\d{2,}$")
# This many names with the same words and a number, such as "Class 1" to "Class 5", are identifiers.
_NUMBERED = 5
_MOST_WORDS = 12
# A shorter ending is too often an accident, as "ant" is in "plant".
_SHORTEST_ENDING, _LONGEST_ENDING = 4, 24
# A former capital is no capital.
_DENIALS = frozenset(
    {"anti", "former", "ex", "fictional", "pseudo", "quasi", "semi"}
    | {"false", "fake", "toy", "proposed", "vice", "deputy", "sub", "pre", "post", "counter"}
)
_NOT_PLURAL = ("ss", "us", "is", "ics", "news")
# Endings that lose "es": classes, boxes, churches and viruses, but not houses or causes.
_ADDS_ES = re.compile(r"(ss|x|ch|sh|[^aeof]us)es$")


class Phrase(NamedTuple):
    """A name in singular, unaccented, lower-case words, without any remark in brackets."""

    words: tuple[str, ...]
    core: tuple[str, ...]  # the words before the first preposition; the last is the head noun
    alternatives: tuple[tuple[str, ...], ...]  # the parts of a list such as "loan or credit"

    # Whether the words were reversed, as `Grammar` does in languages such as French. The core is
    # then at the end of the words, and not at their start.
    is_turned: bool = False
    is_command: bool = False  # whether the core is a verb, and the other words are its object

    @property
    def endings(self) -> set[tuple[str, ...]]:
        """The names of broader classes that this one may be made from, and its own.

        For "modern art museum in Rome" they include "museum", "art museum" and "museum in Rome".
        """
        words, core = self.words, self.core
        starts = range(len(words) - len(core) + 1 if self.is_turned else len(core))
        found = {core[at:] for at in range(len(core))} | {words[at:] for at in starts}
        if core != words and not self.is_turned:
            # "Museum of art in Rome" narrows "museum of art".
            found |= {words[:at] for at, word in enumerate(words) if at and word in PREPOSITIONS}
        return found

    @property
    def is_denial(self) -> bool:
        """Whether a word says that this is no instance of its head noun."""
        return any(word in _DENIALS or word.startswith(NON) for word in self.core[:-1])

    @property
    def topics(self) -> set[str]:
        """The nouns that it is about and is no kind of: "file" in "Upload file" or "File type"."""
        is_about = self.is_command or not KINDS.isdisjoint(self.core[-1:])
        if is_about or not _WITHOUT.isdisjoint(self.words):
            return set(self.words).difference(self.core[-1:])
        return set()


def words_of(name: str) -> tuple[str, ...]:
    """The runs of letters in a name, in lower case. Digits are dropped: they are identifiers.

    >>> words_of("HVACZone_sensor0042")
    ('hvac', 'zone', 'sensor')
    """
    return tuple(map(str.lower, _WORD.findall(name)))


def plain_words(name: str) -> tuple[str, ...]:
    """The words without their accents."""
    if not name.isascii():
        name = _ACCENTS.sub("", unicodedata.normalize("NFKD", name))
    return words_of(name)


@lru_cache(1 << 16)
def singular(word: str) -> str:
    """By regular endings alone. A word only has to come out like its plural, so "movy" will do.

    >>> [singular(word) for word in ("cities", "boxes", "cats", "physics", "movie", "movies")]
    ['city', 'box', 'cat', 'physics', 'movy', 'movy']
    >>> [singular(word) for word in ("virus", "viruses", "houses", "bateaux")]
    ['virus', 'virus', 'house', 'bateau']
    """
    if len(word) < 4:
        return word
    if word.endswith(("ies", "ie")):
        return word.removesuffix("s").removesuffix("ie") + "y"
    if word.endswith(("aux", "eux")):
        return word.removesuffix("x")
    if _ADDS_ES.search(word):
        return word.removesuffix("es")
    return word if word.endswith(_NOT_PLURAL) else word.removesuffix("s")


def phrase_of(name: str) -> Phrase:
    """
    >>> phrase_of("Rural districts of Perú (historical)").core
    ('rural', 'district')
    """
    if name.isascii() and name.isalpha() and name[1:].islower():
        word = (singular(name.lower()),)
        return Phrase(word, word, ())
    numbers = _NUMBER.findall(name)
    name = REMARK.sub(" ", name).strip(" _") or name
    plain = plain_words(name)
    kept = plain[-_MOST_WORDS:] if plain and IDEOGRAPH.match(plain[-1]) else plain[:_MOST_WORDS]
    words = tuple(map(singular, kept))
    if name.isupper() or not ACRONYM.search(name):
        words = with_negations_joined(words)
    if words:
        # They go first, so that "Level 2" narrows "Level", and no other name extends it.
        words = (*numbers[:2], *words)
    end = len(words)
    if not PREPOSITIONS.isdisjoint(words[1:]):
        end = next(at for at, word in enumerate(words) if at and word in PREPOSITIONS)
    parts = _CONJUNCTION.split(name)
    listed = (tuple(map(singular, plain_words(part))) for part in parts) if parts[1:] else ()
    return Phrase(words, words[:end], tuple(filter(None, listed)))


def glued_endings(word: str) -> list[str]:
    """What could be the last part of a compound.

    >>> glued_endings("gamepad")
    ['epad', 'mepad']
    """
    return [word[-size:] for size in range(_SHORTEST_ENDING, min(len(word) - 1, _LONGEST_ENDING))]


def extends(narrow: tuple[str, ...], broad: tuple[str, ...]) -> bool:
    """Whether the first name has all the words of the second and more, or ends in its one word."""
    if is_opposite(with_negations_joined(narrow), broad):
        return False
    if len(broad) == 1 and narrow and broad[0] in glued_endings(narrow[-1]):
        return True
    return len(narrow) > len(broad) > 0 and set(broad).issubset(narrow)


def ending_as_spelt(name: str, count: int) -> str:
    """The last words of a name's core, as a label.

    >>> ending_as_spelt("Zone_Air_TemperatureSensor", 2), ending_as_spelt("Rooftop HVAC units", 2)
    ('Temperature sensor', 'HVAC units')
    """
    phrase = phrase_of(name)
    words = _WORD.findall(REMARK.sub(" ", name))[:_MOST_WORDS] or _WORD.findall(name)
    core = words[: len(words) - len(phrase.words) + len(phrase.core)]
    label = " ".join(word if word[1:2].isupper() else word.lower() for word in core[-count:])
    return label[:1].upper() + label[1:]


def phrases_of(names: Sequence[str]) -> list[Phrase]:
    """A name that is only an identifier, such as Q5 or GO_0008150, has no words."""
    nameless = Phrase((), (), ())
    phrases = [nameless if _IDENTIFIER.search(name) else phrase_of(name) for name in names]
    numbered = Counter(
        phrase.words for name, phrase in zip(names, phrases, strict=True) if name[-1:].isdigit()
    )
    return [nameless if numbered[phrase.words] >= _NUMBERED else phrase for phrase in phrases]
