"""Names the class for each value."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kg2tax.core.datatypes import Term
from kg2tax.taxonomy.defined import Defined, Division, wording
from kg2tax.taxonomy.defined.wording import capitalised, in_words, is_nameless, words_in
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.words import phrase_of

_ADJECTIVE = re.compile(".{3,}(al|ic|ive|ous|ary|ory|ed|ble|ful|ate|ent|ant|an|ar)")
# The dictionary's names for what "physics" is, and what no prize or department can be.
_FIELDS = ("field of study", "knowledge domain")


def labelled(
    division: Division, path_name: str, names: Mapping[Term, str], english: English | None
) -> Division:
    """A value is the name of its class, unless it needs the noun of the class that it splits.

    A code needs it, as in "Identifier (has type 300404621)". So do an adjective and a field of
    study, as in "Residential building" and "Physics prize".
    """
    base = capitalised(in_words(names[division.base]))
    texts = [in_words(names[each.value]) for each in division.classes]
    noun = "".join(phrase_of(base).core[-1:])
    needs_noun = [False] * len(texts)
    if english and noun not in wording.VAGUE and english.understands([base, *texts]):
        needs_noun = (
            _are_no_nouns_for(texts, english) if english.lexicon.has([noun]) else needs_noun
        )
    spelt = next((word for word in base.lower().split() if words_in(word) == (noun,)), noun)
    classes = []
    for each, text, is_bare in zip(division.classes, texts, needs_noun, strict=True):
        if is_nameless(text):
            text = f"{base} ({path_name.rpartition(' / ')[2]} {text})"
        elif is_bare and noun not in words_in(text):
            text = f"{text} {spelt}"
        classes.append(replace(each, name=capitalised(text)))
    return replace(division, classes=tuple(classes))


def _are_no_nouns_for(texts: Sequence[str], english: English) -> list[bool]:
    """If half are fields of study, so are the rest: "peace" beside "physics" and "chemistry"."""
    lexicon, phrases = english.lexicon, list(map(phrase_of, texts))
    senses, _ = lexicon.look_up(phrases)
    fields, _ = lexicon.look_up([phrase_of(name)._replace(core=()) for name in _FIELDS])
    is_field = np.asarray((lexicon.above(senses) @ fields.T).sum(axis=1)) > 0.1
    if is_field.mean() >= 0.5:
        return [True] * len(texts)
    return [is_adjective(" ".join(phrase.words), english) for phrase in phrases]


def is_adjective(word: str, english: English | None) -> bool:
    """An English word that ends like one, and that the dictionary does not have as a noun."""
    if not (english and _ADJECTIVE.fullmatch(word)):
        return False
    return word in english.vectors.number and not english.lexicon.has([word])


def told_apart(classes: Sequence[Defined], names: Mapping[Term, str]) -> dict[Term, str]:
    """The name of each class, with that of its base if a class of another base has the same."""
    bases = Counter(name for name, _ in {(each.name.casefold(), each.base) for each in classes})
    return {
        each.term: each.name
        + f" ({in_words(names.get(each.base, 'Thing')).lower()})"
        * (bases[each.name.casefold()] > 1)
        for each in classes
    }
