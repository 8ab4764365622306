"""Proposes that two tags are one. Only a decision merges them."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import polars as pl

from kg2tax.core.arrays import dots, edges_of, ends
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Ints
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.vocabulary import SAME_AS, SKOS
from kg2tax.taxonomy.dataset.describing import linked
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.scoring.language.words import singular
from kg2tax.taxonomy.scoring.observations import ClassTable

# More tags of one name than this are homonyms, such as "Other".
_MOST_ALIKE = 4
# Typing errors are looked for only in a graph of at most so many tags, and in names of at least so
# many letters. The right spelling must have so many times the subjects of the wrong one.
_MOST_CHECKED, _SHORTEST_CHECKED, _COMMONER = 5000, 7, 3
# These mean something else than their singulars do.
_ONLY_PLURAL = frozenset("means goods arms customs savings arts".split())
_AMERICAN = {
    r"(\w{3})our\b": "${1}or",
    r"(\w{3}[iy])s(e|ation|ing|ed)\b": "${1}z$2",
    r"(\wt)re\b": "${1}er",
    r"(\w)ae(\w{3})": "${1}e$2",
    r"logue\b": "log",
}


class Synonym(NamedTuple):
    tag: int
    into: int  # the one with more subjects
    evidence: str
    is_likely: bool = True


def find_synonyms(
    naming: Naming, classes: ClassTable, counts: Ints, asserted: IndexedAxioms
) -> list[Synonym]:
    """By stated links, by names that agree in ever looser forms, and by other names."""
    size = len(counts)
    names = pl.Series(classes.names[:size], dtype=pl.String)
    # Signs that belong to a name, as in C++, stay.
    plain = names.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.to_lowercase()
    plain = plain.str.replace_all(r"[\s_-]+", " ").str.strip_chars()
    spelt = single = _in_singular(plain)
    for british, american in _AMERICAN.items():
        spelt = spelt.str.replace_all(british, american)
    # Accents go, and so do spaces, dots and apostrophes unless they follow a digit.
    spelt = spelt.str.normalize("NFKD").str.replace_all(r"(\p{Latin})\p{Mn}+", "$1")
    spelt = spelt.str.replace_all(r"(\D)[ .'’]", "$1")
    found: list[Synonym] = []
    for name, predicate in (("owl:sameAs", SAME_AS), ("skos:exactMatch", SKOS["exactMatch"])):
        pairs = zip(*edges_of(linked(naming, [predicate], size)), strict=True)
        found += (Synonym(one, other, name) for one, other in pairs)
    for evidence, keys in (("the same name", plain), ("a plural", single), ("a spelling", spelt)):
        found += (Synonym(*pair, evidence) for pair in _alike(keys, counts))
    found += _by_other_names(classes, plain)
    for pair in _one_letter_apart(spelt, counts):
        found.append(Synonym(*pair, "one letter differs", is_likely=False))
    return worth_proposing(found, counts, asserted)


def worth_proposing(found: list[Synonym], counts: Ints, asserted: IndexedAxioms) -> list[Synonym]:
    """Each pair once, unless the ontology says how the two relate.

    The likely ones come first, and then those with the most subjects to merge.
    """
    first: dict[tuple[int, int], Synonym] = {}
    for each in found:
        tag, into = sorted(map(int, each[:2]), key=lambda at: (counts[at], -at))
        if tag != into:
            first.setdefault((tag, into), each._replace(tag=tag, into=into))
    one, other = ends(first)
    is_known = asserted.entails(one, other) | asserted.entails(other, one)
    is_known |= has_pairs(asserted.related, one, other)
    is_known |= dots(asserted.disjoint, asserted.disjoint, one, other) > 0
    kept = compress(first.values(), ~is_known)
    return sorted(kept, key=lambda each: (not each.is_likely, -counts[each.tag], *each[:2]))


def _in_singular(names: pl.Series) -> pl.Series:
    words = names.str.extract_all(r"\w+|\W+")
    plurals = set(names.str.extract_all(r"\w+[sx]\b").explode().drop_nulls()) - _ONLY_PLURAL
    singulars = {word: singular(word) for word in plurals}
    return words.list.eval(pl.element().replace(singulars)).list.join("")


def _alike(keys: pl.Series, counts: Ints) -> Iterator[tuple[int, int]]:
    """Each tag with the largest one that has its key."""
    table = keys.to_frame("key").with_row_index().filter(keys.is_duplicated() & (keys != ""))
    for tags in table.group_by("key", maintain_order=True).agg("index")["index"].to_list():
        largest = max(tags, key=lambda at: counts[at])
        yield from ((tag, largest) for tag in tags if len(tags) <= _MOST_ALIKE)


def _by_other_names(classes: ClassTable, plain: pl.Series) -> Iterator[Synonym]:
    """A tag whose name is among the other names of a second one.

    Publishers often list narrower terms as other names. So the two are likely one only if the first
    has neither a definition nor other names of its own.
    """
    if not classes.other_names:
        return
    number = {name: at for at, name in enumerate(plain)}
    pairs = {
        (tag, number[name.lower()])
        for tag, others in enumerate(classes.other_names[: len(plain)])
        for language, name in others
        if language in ("", classes.language) and name.lower() in number
    }
    for tag, other in sorted(pairs):
        is_described = classes.other_names[other] or any(classes.definitions[other : other + 1])
        yield Synonym(tag, other, "another name of it", not is_described)


def _one_letter_apart(keys: pl.Series, counts: Ints) -> Iterator[tuple[int, int]]:
    """A rare name that is a common one with a letter more or less, or two letters swapped."""
    if len(keys) > _MOST_CHECKED:
        return
    number = {key: at for at, key in enumerate(keys) if len(key) >= _SHORTEST_CHECKED}
    for key in filter(str.isalpha, number):
        for at in range(1, len(key) - 1):
            shorter = key[:at] + key[at + 1 :]
            swapped = key[:at] + key[at + 1] + key[at] + key[at + 2 :]
            for other in filter(number.__contains__, (shorter, swapped)):
                rare, common = sorted(counts[[number[key], number[other]]])
                if common >= _COMMONER * rare:
                    yield number[key], number[other]
