"""From the values that a search has read to the splits, their verdicts and their classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.chat.answers_file import SPLIT
from kg2tax.core.arrays import row_of
from kg2tax.core.datatypes import Counts, Tag, Term
from kg2tax.core.errors import InputError, LimitError, UsageError
from kg2tax.core.regime import WELL_ATTESTED
from kg2tax.ontology.axioms import links_of
from kg2tax.rdf.terms import abbreviated, is_iri, local_name, parse_predicate, steps_of, text_of
from kg2tax.rdf.vocabulary import THING, TYPE
from kg2tax.review.decisions import Decisions
from kg2tax.sources.labels import names_of, read_classes
from kg2tax.sources.protocol import statements_of
from kg2tax.sources.selection import listed, prefixes_for
from kg2tax.sources.survey import no_tags_error
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined import Clause, Defined, Discovery, Division, wording
from kg2tax.taxonomy.defined.consulting import Consultation
from kg2tax.taxonomy.defined.counting import Counting
from kg2tax.taxonomy.defined.iris import definition_in
from kg2tax.taxonomy.defined.judging import ATTRIBUTE, DOUBTFUL, KIND, Judge, Overlaps, compared
from kg2tax.taxonomy.defined.labelling import labelled, told_apart
from kg2tax.taxonomy.defined.members import members_of
from kg2tax.taxonomy.defined.ordering import ordered
from kg2tax.taxonomy.defined.recognising import without_doubles
from kg2tax.taxonomy.defined.search import MOST_VALUES, Search
from kg2tax.taxonomy.defined.shaping import ShapeNames, gives_types, shaped
from kg2tax.taxonomy.defined.values import Values, can_define, property_kinds
from kg2tax.taxonomy.settings import Settings

_Definitions = dict[Term, tuple[Term, tuple[Clause, ...]]]  # the base and the clauses of each

_NEEDS_TYPES = (
    "`kinds_by` needs RDF whose tags are its types, written as classes by the auto method."
)


def search_for(inputs: Inputs, settings: Settings, concepts: bool) -> Search | None:
    """None if the result is no hierarchy of classes."""
    asked, consultant = _asked_paths(inputs), inputs.consultant
    is_of_classes = not (concepts or inputs.given.hierarchy_predicate)
    if asked and not (is_of_classes and settings.has_probabilities):
        raise UsageError(_NEEDS_TYPES)
    decided = [path for (_, path), (accept, _) in inputs.decisions.splits.items() if accept]
    conditions = _conditions_of(_decided_definitions(inputs.decisions))
    decided += (tag.predicate for tag in conditions if tag.value)
    is_thorough = bool(consultant and (consultant.model or len(consultant.file.rows(SPLIT))))
    required, language = [*sum(asked.values(), ()), *decided], inputs.options["language"]
    search = Search(
        inputs.source, inputs.describers, settings.finds_classes, is_thorough, required, language
    )
    search.needs_links = not all(tag.value for tag in conditions)
    search.wants_links = settings.new_classes or search.needs_links
    search.name([step.predicate for tag in conditions for step in steps_of(tag.predicate)])
    return search if is_of_classes else None


def _asked_paths(inputs: Inputs) -> dict[str, tuple[Term, ...]]:
    """The spellings of each path of `kinds_by`."""
    given = listed(inputs.options["kinds_by"])
    return {text: parse_predicate(text, prefixes_for(given, inputs.source)) for text in given}


def _decided_definitions(decisions: Decisions) -> _Definitions:
    """Of the defined classes that a line accepts, names, merges, or has in an accepted axiom."""
    terms = {term for term, made in decisions.classes.items() if made.accept}
    terms.update(*(pair for pair, (accept, _) in decisions.axioms.items() if accept))
    spelt = {term: definition_in(term) for term in sorted(terms.union(*decisions.merges.items()))}
    return {term: definition for term, definition in spelt.items() if definition}


def _conditions_of(definitions: _Definitions) -> list[Tag]:
    return [tag for _, clauses in definitions.values() for clause in clauses for tag in clause]


def with_discovery(plain: Dataset, search: Search, inputs: Inputs, settings: Settings) -> Dataset:
    """Raises `NoTagsError` if the source has no types, and no class is found either."""
    if inputs.options["kinds_by"] and not plain.tagging.valued:
        raise UsageError(_NEEDS_TYPES)
    found = replace(plain, discovery=Discovery(failure=search.failure))
    if plain.tagging.valued and (search.found or search.required or plain.tagging.has_links):
        found = _Discovering(plain, search, inputs, settings).dataset()
    if not (plain.tag_count or found.discovery.classes):
        raise no_tags_error(inputs.source, plain.tagging.selection, subjects=0)
    return found


@dataclass(frozen=True)
class _Discovering:
    plain: Dataset
    search: Search
    inputs: Inputs
    settings: Settings

    def dataset(self) -> Dataset:
        plain, search, consultant = self.plain, self.search, self.inputs.consultant
        model = Consultation(consultant, self.judge) if consultant else None
        divisions = self._divisions(model)
        kinds = [each for each in divisions if each.verdict == KIND]
        shapes = self._shapes({each.base for each in kinds})
        having = {
            made: f"{search.path_name(each.path)}: {self.names[made.value]}"
            for each in kinds
            for made in each.classes
        }
        given = model.named(having | shapes) if model else {}
        names = told_apart(_renamed([*having, *shapes], given), self.names)
        divisions = [replace(each, classes=_renamed(each.classes, names)) for each in divisions]
        divisions = without_doubles(divisions, plain, self.inputs)

        decided = self.inputs.decisions.splits
        offered = (each for each in divisions if each.verdict != ATTRIBUTE or each.key in decided)
        listed = [*(made for each in offered for made in each.classes), *_renamed(shapes, names)]
        classes = {each.term: each for each in listed}
        classes = {each.term: each for each in self._kept(classes)} | classes
        written = [made for each in divisions if each.verdict == KIND for made in each.classes]
        asking = (
            self.inputs if model and model.is_capable else replace(self.inputs, consultant=None)
        )
        members = self._members(written)
        scored = ordered(written, members, self.values, self.facts, asking, self.settings)
        paths = {each.path: search.path_name(each.path) for each in divisions}
        found = Discovery(
            divisions,
            classes,
            [each.term for each in shapes],
            self.names
            | paths
            | {term: wording.in_words(name) for term, name in search.names.items()},
            self.values.kinds,
            scored,
            [each.term for each in written],
            search.failure,
        )
        # An accepted class outlives the last member of the class that it splits.
        lost = {each.base for each in classes.values()}.difference([THING], plain.naming.terms)
        naming = plain.naming.of(plain.naming.name_of | {t: local_name(t) for t in sorted(lost)})
        return replace(plain, naming=naming, discovery=found)

    def _divisions(self, model: Consultation | None) -> list[Division]:
        least = max(WELL_ATTESTED, self.plain.tagging.selection.min_support)
        asked = list(self._asked())
        unasked = sorted(set(self.search.found) - {each.path for each in asked})
        counted = (self.counting.divisions(path, least, is_asked=False) for path in unasked)
        found = [self.judge.judged(each) for some in counted for each in some]
        if model:
            found = model.judged(found, has_shapes=self._wants_shapes)
        found = self._compared([*asked, *found])
        found += self._accepted({each.key for each in found})
        return [self._labelled(each) for each in found]

    @property
    def _wants_shapes(self) -> bool:
        if self.settings.new_classes and self.plain.tag_count:
            return self.plain.tagging.has_links
        return self.search.is_untyped and not gives_types(self.values, self.search.hints)

    def _shapes(self, split: set[Term]) -> dict[Defined, str]:
        """Each with what its members have, in words."""
        found = list(shaped(self.counting, split)) if self._wants_shapes else []
        named = self._shape_names.named(found, self.plain.naming.names[: self.plain.tag_count])
        phrases = (dict.fromkeys(map(self._shape_names.phrase, links[-8:])) for _, links in found)
        return dict(zip(named, map("; ".join, phrases), strict=True))

    @cached_property
    def _shape_names(self) -> ShapeNames:
        return ShapeNames(self.names | self.search.names, self.settings.scorer.model.english)

    @cached_property
    def values(self) -> Values:
        plain, tagging = self.plain, self.plain.tagging
        assert tagging.valued
        read, tags = tagging.valued.tag_sets, plain.tag_count
        types = plain.asserted.closure(plain.tag_sets.sets)[:, :tags][tagging.set_of_read_set]
        is_value = np.array([tag.predicate != TYPE for tag in read.tags], dtype=np.bool_)
        used = [*(tag for tag in read.tags if tag.predicate != TYPE), *self._decided_conditions]
        counts = np.append(read.counts[is_value], np.ones(len(self._decided_conditions), np.int64))
        kinds = property_kinds(used, counts, plain.existing.property_kinds)
        # A vocabulary may have a property of its own for this, as CIDOC CRM has.
        own = [
            term for term in self.search.predicates if local_name(term).endswith("_broader_term")
        ]
        stated = statements_of(self.inputs.source, own, None) if own else plain.existing.triples[:0]
        links = links_of(plain.existing.triples).select("child", "parent")
        broader = pl.concat([links, stated.select(child="s", parent="o")])
        partitive = pl.DataFrame(list(plain.ontology.partitive), broader.schema, orient="row")
        broader = broader.join(partitive, on=["child", "parent"], how="anti")
        return Values(read, types, plain.naming.terms[:tags], kinds, broader, plain.naming.language)

    @cached_property
    def _decided(self) -> _Definitions:
        return _decided_definitions(self.inputs.decisions)

    @cached_property
    def _decided_conditions(self) -> list[Tag]:
        return _conditions_of(self._decided)

    @cached_property
    def _described(self) -> tuple[dict[Term, str], pl.DataFrame]:
        values = self.values
        counts = np.asarray(values.holders.T @ values.read.weights)
        keys = [*self._decided_conditions]
        for key, count in zip(values.keys, counts, strict=True):
            if count >= WELL_ATTESTED or key.predicate in self.search.required:
                keys.append(key)
        terms = sorted({values.spelt(key) for key in keys if key.value})
        language = self.inputs.options["language"] or values.language
        labels, facts = read_classes(self.inputs.describers, list(filter(is_iri, terms)), language)
        bases = {base: local_name(base) for base, _ in self._decided.values()}
        names = dict(zip(terms, names_of(terms, labels), strict=True))
        return names | bases | self.plain.naming.name_of, facts

    @property
    def names(self) -> dict[Term, str]:
        """Of the classes, and of the values that may get one."""
        return self._described[0]

    @property
    def facts(self) -> pl.DataFrame:
        """Definitions and other names of those values."""
        return self._described[1]

    @cached_property
    def counting(self) -> Counting:
        values, plain = self.values, self.plain
        depths = np.diff(plain.asserted.strictly_above.indptr)
        is_vague = [wording.VAGUE.intersection(words[-1:]) for words in self._words]
        usable = (at for at, tag in enumerate(plain.tag_sets.tags) if is_iri(tag.value))
        bases = [at for at in usable if not plain.asserted.deprecated[at]]
        bases.sort(key=lambda at: (-depths[at], bool(is_vague[at])))
        named = ((key, self.names.get(values.spelt(key))) for key in values.keys)
        return Counting(
            values, bases, {key for key, name in named if not name or wording.is_no_kind(name)}
        )

    @cached_property
    def _words(self) -> list[tuple[str, ...]]:
        return list(map(wording.words_in, self.plain.naming.names[: self.plain.tag_count]))

    @cached_property
    def judge(self) -> Judge:
        def strangers(base: Term) -> set[tuple[str, ...]]:
            met = row_of(self.plain.cooccurrence.matrix, self.plain.naming.number[base])
            return set(self._words).difference(self._words[at] for at in met)

        sizes = dict(zip(self.values.bases, self.counting.sizes.tolist(), strict=True))
        return Judge(self.search, self.names, sizes, strangers)

    def _asked(self) -> Iterator[Division]:
        least = self.plain.tagging.selection.min_support
        for text, paths in _asked_paths(self.inputs).items():
            if sum(key.predicate in paths for key in self.values.keys) > MOST_VALUES:
                cause = f"{text} has over {MOST_VALUES:,} values, which is the limit for a split."
                raise LimitError(cause, limit=MOST_VALUES)
            found = [
                e for path in paths for e in self.counting.divisions(path, least, is_asked=True)
            ]
            if not found:
                raise InputError(
                    f"{text} splits no class. {self._why_not(paths)}", "Check `kinds_by`."
                )
            reason = "You asked for this split."
            yield from (replace(each, verdict=KIND, reason=reason, is_open=False) for each in found)

    def _why_not(self, paths: Sequence[Term]) -> str:
        tags = [tag for tag in self.values.read.tags if tag.predicate in paths]
        if tags and not any(can_define(tag, self.values.kinds) for tag in tags):
            return (
                "OWL 2 DL cannot define a class by an annotation property, by one of RDF's own, or "
                "by a date."
            )
        if tags:
            return "No value of it tells the members of a class apart."
        return "No subject with a type has a value for it, other than a blank node."

    def _accepted(self, found: set[tuple[Term, Term]]) -> Iterator[Division]:
        """The splits that only a decision asks for."""
        number, reason = self.plain.naming.number, "Only a decision asks for this split."
        for (base, path), (accept, _) in sorted(self.inputs.decisions.splits.items()):
            at = number.get(base, self.plain.tag_count)
            is_wanted = accept and (base, path) not in found and at < self.plain.tag_count
            if is_wanted and (division := self.counting.division(at, path)).classes:
                yield replace(division, verdict=DOUBTFUL, reason=reason)

    def _kept(self, offered: Mapping[Term, Defined]) -> Iterator[Defined]:
        """The classes that decisions name, however few members they have by now."""
        values = self.values
        for term, (base, clauses) in self._decided.items():
            if term in offered:
                continue
            made, key = values.defined(base, *clauses), clauses[-1][0]
            for tag in (
                tag for c in made.clauses for tag in c if not can_define(tag, values.kinds)
            ):
                raise InputError(
                    f"The accepted class {text_of(term)} cannot be defined in OWL 2 DL, since "
                    f"{abbreviated(tag.predicate)} is another kind of property by now.",
                    "Take its lines out of `decisions`.",
                )
            broader: list[list[Clause]] = [[(up,)] for up in sorted(values.above.get(key, ()))]
            wider = [list(clauses[:end]) for end in range(len(clauses) - 1, 0, -1)]
            higher = (values.defined(base, *each).term for each in (*broader, *wider))
            parents = tuple(up for up in higher if up in offered or up in self._decided)
            if key.value:
                (made,) = self._labelled(Division(base, key.predicate, (made,), 0)).classes
            else:
                (made,) = self._shape_names.named([(made, [key, key])], ())
            yield replace(made, parents=parents)

    def _labelled(self, division: Division) -> Division:
        english = None if division.verdict == ATTRIBUTE else self.settings.scorer.model.english
        return labelled(division, self.search.path_name(division.path), self.names, english)

    def _members(self, classes: Sequence[Defined]) -> Counts:
        column = {term: at for at, term in enumerate(self.values.bases)}
        return members_of(classes, self.values.read, self.values.types, column)

    def _compared(self, divisions: Sequence[Division]) -> list[Division]:
        """The most telling come first: kinds of the things themselves, with names, and large."""

        def unnamed(division: Division) -> bool:
            codes = [wording.is_nameless(self.names[each.value]) for each in division.classes]
            return 2 * sum(codes) > len(codes)

        found: list[Division] = []
        by_base = sorted(
            divisions, key=lambda e: (e.base, e.is_open, unnamed(e), len(steps_of(e.path)))
        )
        for _, group in groupby(by_base, key=lambda each: each.base):
            rivals = list(group)
            classes = [c for each in rivals if each.verdict != ATTRIBUTE for c in each.classes]
            members, weights = self._members(classes), self.values.read.weights
            shared = csr_array(members.multiply(weights[:, None]).T @ members)
            overlaps = Overlaps(shared, {each.term: at for at, each in enumerate(classes)})
            found += compared(rivals, overlaps, self.search)
        found = [replace(each, is_minor=each.is_minor or unnamed(each)) for each in found]
        ranks = {KIND: 0, DOUBTFUL: 1, ATTRIBUTE: 2}
        return sorted(found, key=lambda e: (ranks[e.verdict], e.is_minor, -e.subjects, e.key))


def _renamed(classes: Iterable[Defined], names: Mapping[Term, str]) -> tuple[Defined, ...]:
    return tuple(replace(each, name=names.get(each.term, each.name)) for each in classes)
