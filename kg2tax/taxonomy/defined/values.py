"""The values that were read, in the form that a class can be defined by."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.core.arrays import matrix_of
from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Counts, Ints, Link, Tag, TagSets, Term
from kg2tax.rdf.terms import (
    is_iri,
    is_literal,
    language_of,
    literal,
    main_language,
    steps_of,
    text_of,
)
from kg2tax.rdf.vocabulary import (
    ALTERNATIVE,
    HIDDEN,
    INCOMING,
    LINK_MARKS,
    OWL,
    PREFERRED,
    TO_LITERAL,
    TYPE,
    XSD,
    is_reserved,
)
from kg2tax.sources.keywords import folded
from kg2tax.taxonomy.defined import Clause, Defined
from kg2tax.taxonomy.defined.iris import class_iri, path_of

OBJECT, DATATYPE, ANNOTATION = OWL.all("ObjectProperty DatatypeProperty AnnotationProperty")
# OWL 2 has no datatype for dates and durations, nor for a publisher's own.
_OWL_DATATYPES = XSD.all(
    "integer int long short byte nonNegativeInteger positiveInteger decimal double float boolean "
    "anyURI token normalizedString language Name NCName dateTime"
)
_LONGEST_TEXT = 200


def property_kinds(
    tags: Sequence[Tag], counts: Ints, declared: Mapping[Term, Term]
) -> dict[Term, Term]:
    """OWL gives a property one kind: the `declared` one, or else that of most of its values."""
    votes: dict[Term, Counter[Term]] = defaultdict(Counter)
    links: set[Term] = set()
    for (path, value), count in zip(tags, counts.tolist(), strict=True):
        *before, (last, is_backwards) = steps_of(path)
        links.update(step.predicate for step in before)
        is_text = (is_literal(value) or value == TO_LITERAL) and not is_backwards
        votes[last][DATATYPE if is_text else OBJECT] += count * (value != INCOMING)
    kinds = {term: max(OBJECT, DATATYPE, key=votes[term].__getitem__) for term in votes}
    given = dict.fromkeys((PREFERRED, ALTERNATIVE, HIDDEN), ANNOTATION) | dict(declared)
    kinds |= dict.fromkeys(links, OBJECT)
    return {
        term: ANNOTATION if is_reserved(term) else given.get(term, kinds[term]) for term in kinds
    }


def can_define(tag: Tag, kinds: Mapping[Term, Term]) -> bool:
    """Whether OWL 2 DL allows a restriction to this value."""
    *before, last = (kinds.get(step.predicate, OBJECT) for step in steps_of(tag.predicate))
    if any(kind != OBJECT for kind in before):
        return False
    if not is_literal(tag.value):
        return last == (DATATYPE if tag.value == TO_LITERAL else OBJECT)
    datatype = tag.value.rpartition('"')[2]
    is_known = not datatype.startswith("^^") or datatype[2:] in _OWL_DATATYPES
    return last == DATATYPE and is_known and "--" not in datatype


def is_text(term: Term) -> bool:
    return is_literal(term) and not term.endswith(">")


def key_of(tag: Tag) -> Tag:
    """One for all spellings of a text, in any language. That of a link has no value."""
    if tag.value in LINK_MARKS:
        return Tag(path_of([Link(tag.predicate, tag.value == INCOMING)]))
    return Tag(tag.predicate, literal(folded(text_of(tag.value)))) if is_text(tag.value) else tag


@dataclass(frozen=True)
class Values:
    """Rows are the tag sets of the source's reading, and so tell all values apart."""

    read: TagSets
    types: Counts  # a column for each of the `bases`, with those that the ontology entails
    bases: Sequence[Term]
    kinds: Mapping[Term, Term]  # as `property_kinds` gives them
    broader: pl.DataFrame  # `child` and `parent`, among any values
    language: str | None

    @cached_property
    def spellings(self) -> dict[Tag, list[Tag]]:
        """The values that were read for each key, the commonest first."""
        found = defaultdict(list)
        for at in np.argsort(-self.read.counts, kind="stable").tolist():
            tag = self.read.tags[at]
            is_unknown = "/.well-known/genid/" in tag.value
            if tag.predicate != TYPE and can_define(tag, self.kinds) and not is_unknown:
                found[key_of(tag)].append(tag)
        return dict(found)

    @cached_property
    def above(self) -> dict[Tag, set[Tag]]:
        """The broader values of each, and of those in turn."""
        reach = reacher(zip(self.broader["child"], self.broader["parent"], strict=True))
        found: dict[Tag, set[Tag]] = {}
        waiting = list(self.spellings)
        for key in waiting:
            if key not in found:
                higher = filter(is_iri, reach([key.value]) if len(self.broader) else ())
                found[key] = {Tag(key.predicate, value) for value in higher} - {key}
                waiting += found[key]
        return found

    @cached_property
    def clauses(self) -> dict[Tag, Clause]:
        """What gives each key: itself in any spelling, or a narrower value."""
        lower: dict[Tag, list[Tag]] = defaultdict(list)
        for key in sorted(self.spellings):
            for higher in self.above[key]:
                lower[higher] += self.spellings[key]
        return {key: (*sorted(self.spellings.get(key, [key])), *lower[key]) for key in self.above}

    @cached_property
    def keys(self) -> list[Tag]:
        """Those that may name a class. Of translations, that is only the one in one language."""
        uses: dict[Term, Counter[str]] = defaultdict(Counter)
        for tag, count in zip(self.read.tags, self.read.counts.tolist(), strict=True):
            uses[tag.predicate][_language(tag)] += count
        asked = main_language(self.language or "en")

        def fits(key: Tag) -> bool:
            used = uses[key.predicate]
            best = max(sorted(used), key=lambda tag: used[tag] * (2 if tag == asked else bool(tag)))
            return any(_language(tag) in ("", best) for tag in self.spellings.get(key, [key]))

        return [
            key for key in sorted(self.above) if 0 < len(key.value) < _LONGEST_TEXT and fits(key)
        ]

    @cached_property
    def links(self) -> list[Tag]:
        """The keys of the properties that leave or reach the subjects, if those were read.

        Attributes come last, since "teacher of" makes a better definition than "office number".
        """
        keys = (key for key in self.spellings if not key.value)
        return sorted(keys, key=lambda key: (self.kinds.get(key.predicate) == DATATYPE, key))

    @cached_property
    def holders(self) -> Counts:
        """Ones from each row to the `keys` that it has."""
        return having(self.read, [self.clauses[key] for key in self.keys])

    def spelt(self, key: Tag) -> Term:
        """Its value in the commonest spelling."""
        return key.value and self.spellings.get(key, [key])[0].value

    def defined(self, base: Term, *clauses: Clause, subjects: int = 0) -> Defined:
        """For clauses of keys, without its name and its parents."""
        met = (tuple(tag for key in c for tag in self.clauses.get(key, (key,))) for c in clauses)
        term, value = class_iri(base, *clauses), self.spelt(clauses[-1][0])
        return Defined(term, "", base, tuple(met), subjects, (), value)


def _language(tag: Tag) -> str:
    return main_language(language_of(tag.value)) if is_literal(tag.value) else ""


def having(read: TagSets, clauses: Sequence[Clause]) -> Counts:
    """Ones from each tag set to the clauses that it meets."""
    pairs = [(tag, at) for at, clause in enumerate(clauses) for tag in clause]
    return (read.sets @ matrix_of(pairs, read.tags, range(len(clauses)))).sign().tocsr()
