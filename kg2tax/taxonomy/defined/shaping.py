"""Chooses the subjects among which shapes are looked for, and names the classes that are found."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from kg2tax.core.arrays import best_of_runs, edges_of, row_of
from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.rdf.terms import local_name, steps_of
from kg2tax.rdf.vocabulary import INCOMING, THING
from kg2tax.taxonomy.defined import Defined
from kg2tax.taxonomy.defined.counting import LARGE, Counting
from kg2tax.taxonomy.defined.labelling import is_adjective
from kg2tax.taxonomy.defined.shapes import MOSTLY, shapes_among
from kg2tax.taxonomy.defined.values import Values, having, key_of
from kg2tax.taxonomy.defined.wording import Hint, capitalised, in_words, is_nameless
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.words import PREPOSITIONS

_HAS = re.compile(r"^(?:has or had|has|had|hat|heeft|ha) (?=.)")
_IS = re.compile(r"^(?:is or was|is|was) (?=.)")
_KIND_OF = re.compile(r"(\w+) (?:type|class|kind)$")


def shaped(counting: Counting, split: Collection[Term]) -> Iterator[tuple[Defined, list[Tag]]]:
    """The classes without their names, each with its most typical links.

    A subject is open within its smallest class, unless kinds have `split` that, or else within
    owl:Thing. So shapes do not find the subclasses again that the graph has as types.
    """
    values, bases = counting.values, counting.values.bases
    links = having(values.read, [values.clauses[key] for key in values.links])
    rank = np.full(len(bases), len(bases))
    rank[list(counting.preferred)] = np.arange(len(counting.preferred))
    row, base = edges_of(values.types)
    best, smallest = (
        best_of_runs(row, -counting.sizes[base], -rank[base]),
        np.full(links.shape[0], -1),
    )
    smallest[row[best]] = base[best]
    of_base = values.types.T.tocsr()
    incoming = {at for at, key in enumerate(values.links) if steps_of(key.predicate)[0].incoming}
    for at in np.unique(smallest).tolist():
        term, rows = (
            (THING, np.arange(len(smallest))) if at < 0 else (bases[at], row_of(of_base, at))
        )
        weights, is_open = values.read.weights[rows], smallest[rows] == at
        if term in split or weights[is_open].sum() < LARGE or (at >= 0 and rank[at] == len(bases)):
            continue
        shapes = list(shapes_among(links[rows], weights, is_open))
        # A class of the graph's own is split as a whole, and loses no splinter.
        parts = [shape.subjects for shape in shapes if not shape.clauses[1:]]
        if at >= 0 and (len(parts) < 2 or sum(parts) < MOSTLY * weights[is_open].sum()):
            continue
        # Nor is it a structure that all subjects are alike, and differ only from their values.
        marks = ({*shape.clauses[-1], *shape.typical} for shape in shapes)
        if not bases and sum(not each <= incoming for each in marks) < 2:
            continue
        fits = sorted((fit, link) for shape in shapes for link, fit in shape.typical.items())
        best_fit = {link: fit for fit, link in fits}
        for shape in sorted(shapes, key=lambda shape: len(shape.clauses)):
            clauses = [tuple(values.links[link] for link in sorted(c)) for c in shape.clauses]
            made = values.defined(term, *clauses, subjects=shape.subjects)
            parents = (values.defined(term, *clauses[:-1]).term,) if clauses[1:] else ()
            typical = [link for link, fit in shape.typical.items() if fit == best_fit[link]]
            typical.sort(key=lambda link: (-round(best_fit[link], 2), link))
            telling = [values.links[link] for link in (*typical, shape.clauses[-1][0])]
            yield replace(made, parents=parents), telling


def gives_types(values: Values, hints: Mapping[Term, Hint]) -> bool:
    """Whether a property plainly does: "instance of", or a bare "type" that nearly all have."""
    read = values.read
    is_own = np.array([tag.value != INCOMING for tag in read.tags], dtype=np.bool_)
    subjects = read.weights @ (read.sets @ is_own > 0)
    for tag, count in compress(zip(read.tags, read.counts, strict=True), is_own):
        hint = hints.get(tag.predicate, Hint())
        is_instance_of = tag.predicate.endswith("/direct/P31>") or hint.word == "instance"
        is_type = hint.is_sure and all(len(word) < 4 for word in hint.others)
        if count >= subjects * (0.1 if is_instance_of else NEARLY_ALL if is_type else 2):
            return True
    return False


@dataclass(frozen=True)
class ShapeNames:
    names: Mapping[Term, str]  # of the properties and the classes
    english: English | None

    def named(
        self, found: Sequence[tuple[Defined, list[Tag]]], taken: Collection[str]
    ) -> list[Defined]:
        """A class gets a noun from one of its links, or else a phrase. Parents must come first."""
        used, classes = {name.casefold() for name in taken}, []
        naming: dict[Term, tuple[str, str]] = {}  # the noun and the whole name
        for each, links in found:
            base = in_words(self.names.get(each.base, "Thing"))
            noun, parent = naming[each.parents[0]] if each.parents else (base, base)
            offered = sorted(filter(None, map(self._noun, links[:-1])), key=lambda pair: pair[0])
            own = next((text for _, text in offered if text.casefold() not in used), None)
            outgoing = [link for link in links if not steps_of(link.predicate)[0].incoming]
            known = *outgoing, *links, *map(key_of, each.clauses[-1])
            phrases = [f"{noun} {self.phrase(link)}" for link in known]
            if noun != parent:
                phrases.append(f"{parent} and {self.phrase(links[-1])}")
            phrases = [phrase.removeprefix("Thing as the ") for phrase in phrases]
            # Two properties may have one name, as P1_is_identified_by and P131_is_identified_by.
            spelt = f"{phrases[-1]} ({local_name(steps_of(links[-1].predicate)[0].predicate)})"
            name = own or next((text for text in phrases if text.casefold() not in used), spelt)
            used.add(name.casefold())
            naming[each.term] = own or noun, name
            classes.append(replace(each, name=capitalised(name)))
        return classes

    def phrase(self, link: Tag) -> str:
        """Such as "with price", "that takes course" or "as the object of located in"."""
        words, is_incoming = self._words(link)
        if is_incoming:
            return f"as the object of {words}"
        if self._is_verb(words):
            return f"that {words}"
        if words.split()[0] in PREPOSITIONS:
            return words
        is_participle = words.split()[-1] in PREPOSITIONS and not self._is_noun(words.split()[0])
        return f"that is {words}" if is_participle else f"with {_HAS.sub('', words)}"

    def _noun(self, link: Tag) -> tuple[int, str] | None:
        """What a link says that its subject is, and a rank that is low if it says so plainly.

        The object of "has title" is a title, and that of "takes course" a course. The subject of
        "teacher of" is a teacher, and that of "place type" a place.
        """
        words, is_incoming = self._words(link)
        bare, (*rest, last) = _IS.sub("", _HAS.sub("", words)), words.split()
        if is_nameless(words):
            return None
        if not is_incoming:
            if kind_of := _KIND_OF.fullmatch(bare):
                return 1, kind_of[1]
            is_role = last == "of" and self._is_noun(bare[:-3]) and not self._is_verb(bare)
            return (0, bare[:-3]) if is_role else None
        if last in PREPOSITIONS or not self._is_noun(last):
            return None
        if self._is_verb(words):
            return (2, " ".join([*rest[1:], last])) if rest and not _IS.match(words) else None
        first, _, noun = bare.partition(" ")
        is_idle = noun and (first in PREPOSITIONS or is_adjective(first, self.english))
        return 1, noun if is_idle else bare

    def _words(self, link: Tag) -> tuple[str, bool]:
        ((predicate, is_incoming),) = steps_of(link.predicate)
        words = in_words(self.names[predicate]) or "link"
        return (words if words[1:2].isupper() else words[0].lower() + words[1:]), is_incoming

    def _is_verb(self, words: str) -> bool:
        """Whether it starts with one in the third person, other than "has"."""
        first, shares = words.split()[0], self.english.verb_shares if self.english else {}
        # No noun in the plural stands first among three words, as "forms" does in "forms part of".
        least = 0 if len(words.split()) > 2 else 0.5
        is_third = first.endswith("s") and max(shares.get(first[:-n], 0) for n in (1, 2)) > least
        return bool(_IS.match(words)) or (is_third and not _HAS.match(words))

    def _is_noun(self, words: str) -> bool:
        """Of a word that the dictionary lacks, only the ending can tell."""
        last = "".join(words.split()[-1:]).lower()
        is_known = self.english is not None and self.english.lexicon.has([last])
        return len(last) > 1 and (is_known or not last.endswith(("ed", "er", "ing", "ts")))
