"""Chooses the paths whose values may be kinds, and reads those values together with the types.

Names come first, because they cost next to nothing. A store is then asked to count the values of
a few properties, and not those of all.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Link, Term
from kg2tax.core.errors import EndpointError, LimitError
from kg2tax.core.regime import WELL_ATTESTED
from kg2tax.rdf.terms import language_of, local_name, main_language, path_steps, steps_of, text_of
from kg2tax.rdf.vocabulary import ANNOTATION_PREDICATES, SCHEMA_PREDICATES, TYPE, is_reserved
from kg2tax.sources.labels import read_labels
from kg2tax.sources.protocol import HasValues, Reading, Selection, Source
from kg2tax.taxonomy.defined import wording
from kg2tax.taxonomy.defined.iris import path_of
from kg2tax.taxonomy.defined.wording import Hint, hint_of, is_nameless

# A property with more values than this gives no kinds, unless the user asks for it.
MOST_VALUES = 5000
# The nodes that a property leads to are its subjects' own if so many have but one subject.
_OWN = 0.8
# Wikibase spells one property in several ways, and labels only its entity.
_WIKIBASE_PROPERTY = re.compile(r"/prop/(?:[a-z-]+/)*(?=P\d+>$)")
_NEVER_KINDS = (*ANNOTATION_PREDICATES, *SCHEMA_PREDICATES)


@dataclass
class Search:
    """Call it as the `read_valued` of `read_tagging`. It keeps what it has learnt on the way."""

    source: Source
    describers: Sequence[Source]
    looks: bool  # whether to find paths of its own
    is_thorough: bool  # whether to read a property whatever its name, for a model to judge
    required: Sequence[Term] = ()  # the paths that options and decisions name
    language: str | None = None
    # Whether to read the links although the subjects have types, and whether a decision needs them.
    wants_links: bool = False
    needs_links: bool = False

    found: list[Term] = field(default_factory=list)  # the paths of its own
    predicates: list[Term] = field(default_factory=list)  # all that the source has
    names: dict[Term, str] = field(default_factory=dict)
    hints: dict[Term, Hint] = field(default_factory=dict)
    failure: str = ""
    is_untyped: bool = False

    def __call__(self, selection: Selection, subjects: bool) -> Reading | None:
        source = self.source
        if selection.predicates != (TYPE,) or selection.bare or not isinstance(source, HasValues):
            return None
        self.name([step.predicate for path in self.required for step in steps_of(path)])
        try:
            if self.looks or self.required:
                self.predicates = source.predicates(selection, _is_expected)
            if self.looks and TYPE in self.predicates:
                self.found = self._paths(source, selection)
            reading = self._read(selection, subjects) if self.found or self.wants_links else None
        except (EndpointError, LimitError) as error:
            # A fault of the connection or the login comes again, and then ends the run.
            self.found, self.wants_links, self.failure = [], self.needs_links, error.cause
            reading = None
        reading = reading or self._read(selection, subjects)
        return self._without_types(reading, selection, subjects) if self.looks else reading

    def path_name(self, path: Term) -> str:
        return " / ".join(
            "^" * back + wording.in_words(self.names[step]) for step, back in steps_of(path)
        )

    def _read(self, selection: Selection, subjects: bool) -> Reading:
        paths = tuple(sorted({*self.found, *self.required}))
        wider = replace(selection, value_paths=paths, links=selection.links or self.wants_links)
        reading = self.source.read_tags(wider, subjects=subjects)
        linking = {tag.predicate for tag in reading.tag_sets.tags} - {TYPE} if wider.links else ()
        self.name([term for term in linking if term not in self.names and not path_steps(term)])
        return reading

    def _without_types(self, typed: Reading, selection: Selection, subjects: bool) -> Reading:
        """The subjects by their links, if hardly any has a type, as when only a header has."""
        tags = typed.tag_sets
        count = tags.weights @ (
            tags.sets @ np.array([t.predicate == TYPE for t in tags.tags], bool) > 0
        )
        if (
            count >= WELL_ATTESTED
            or selection.sample
            or not any(map(_may_give_kinds, self.predicates))
        ):
            return typed
        linked = typed if self.wants_links else self._read(replace(selection, links=True), subjects)
        self.is_untyped = linked.tag_sets.subject_count >= 20 * max(count, 1)
        return linked if self.is_untyped else typed

    def _paths(self, source: HasValues, selection: Selection) -> list[Term]:
        own = [term for term in self.predicates if _may_give_kinds(term)]
        self.name(own)
        hints = {term: self.hints[term] for term in own}
        lasts = [term for term in own if hints[term].word or is_nameless(self.names[term])]
        firsts = [term for term in own if _leads_on(hints[term])]
        outcomes = [term for term in own if firsts and wording.OUTCOMES & {*hints[term].others}]
        counted = own if self.is_thorough else sorted({*lasts, *firsts, *outcomes})
        if not counted:
            return []
        counts = source.value_counts(selection, counted)
        objects = pl.col("objects")
        is_shared = objects.is_between(2, MOST_VALUES) & (2 * objects <= pl.col("triples"))
        few = set(counts.filter(is_shared, pl.col("triples") >= 2 * WELL_ATTESTED)["p"])
        # A property that leads to few nodes, as "type" mostly does, has the kinds themselves.
        firsts = [term for term in firsts if term not in few]
        ends = [term for term in (*lasts, *outcomes) if term in few]
        roles = [term for term in ends if hints[term].word in wording.ROLES | wording.POSTS]
        pairs = set(source.paths(selection, firsts, ends) if firsts and ends else ())
        pairs.update(source.paths(selection, None, roles) if roles else ())
        if further := sorted({first for first, _ in pairs if first in hints}.difference(counted)):
            counts = pl.concat([counts, source.value_counts(selection, further)])
        to_own_nodes = set(counts.filter(objects >= _OWN * pl.col("triples"))["p"])
        longer = (pair for pair in pairs if pair[0] in to_own_nodes)
        plain = few if self.is_thorough else few.intersection(lasts)
        return sorted([*plain, *(path_of([Link(step, False) for step in pair]) for pair in longer)])

    def name(self, predicates: Sequence[Term]) -> None:
        """A property goes by its label, or by its IRI if only that speaks of kinds."""
        entity = {term: _WIKIBASE_PROPERTY.sub("/entity/", term) for term in predicates}
        if not entity:
            return
        labels = read_labels(self.describers, sorted({*entity, *entity.values()}), self.language)
        label_of = dict(labels.unique("term", keep="first").select("term", "label").rows())
        for term in predicates:
            self.names[term], self.hints[term] = local_name(term), hint_of(local_name(term))
            if label := label_of.get(term) or label_of.get(entity[term]):
                hint = hint_of(text_of(label), main_language(language_of(label)))
                self.names[term] = text_of(label)
                if hint.is_sure or not self.hints[term].is_sure:
                    self.hints[term] = hint


def _may_give_kinds(predicate: Term) -> bool:
    """Wikibase's own terms, such as the rank of a statement, are its bookkeeping."""
    is_bookkeeping = predicate.startswith(("<http://wikiba.se/", "<urn:kg2tax:"))
    return not (is_reserved(predicate) or is_bookkeeping or predicate in _NEVER_KINDS)


def _leads_on(hint: Hint) -> bool:
    """Whether it may lead to a node that classifies its subject, or that gives it a role."""
    return hint.is_sure or not (wording.CLASSIFYING | wording.HOLDING).isdisjoint(hint.others)


@cache
def _is_expected(predicate: Term) -> bool:
    hint = hint_of(local_name(predicate))
    return bool(hint.word or _leads_on(hint) or wording.OUTCOMES.intersection(hint.others))
