"""The first stage, and the only one that asks a source anything."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from kg2tax.chat.consultant import Consultant, ModelOptions
from kg2tax.decisions import Decisions, load_decisions
from kg2tax.errors import UsageError
from kg2tax.model import Counts, Progress, PropertyUse, TagSets, Term, no_progress
from kg2tax.ontology.axioms import ClassAxioms, read_axioms
from kg2tax.ontology.indexed import IndexedAxioms, index_axioms
from kg2tax.pipeline.constraints import accepted_classes, decided_terms
from kg2tax.pipeline.describing import class_table
from kg2tax.pipeline.naming import Naming, name_tags, names_of, read_classes, read_labels
from kg2tax.pipeline.ontology import ExistingOntology, open_ontology, with_source_axioms
from kg2tax.pipeline.retagging import Retagging, merged_table
from kg2tax.pipeline.settings import Settings
from kg2tax.pipeline.synonyms import Synonym, find_synonyms
from kg2tax.rdf.vocabulary import PREFIXES, TYPE
from kg2tax.scoring.classes import ClassTable
from kg2tax.scoring.observations import has_one_type_each
from kg2tax.sources.opening import SourceLike, open_source, paths_read, resolve_iri
from kg2tax.sources.options import PathName, TagOptions, option_files
from kg2tax.sources.protocol import ReadsFiles, Source, prefixes_of
from kg2tax.sources.tagging import Tagging, no_tagging, read_tagging
from kg2tax.taxonomy.cooccurrence import Cooccurrence


@dataclass(frozen=True)
class Inputs:
    """What a run was given. The small files are read, so that their mistakes show first."""

    source: Source
    given: ExistingOntology  # from files alone
    ignore_ontology: bool
    decisions: Decisions
    consultant: Consultant | None
    options: TagOptions = field(repr=False)  # may hold a password
    namespaces: tuple[str, ...] = ()

    @property
    def progress(self) -> Progress:
        return self.options.get("progress") or no_progress

    @property
    def describers(self) -> list[Source]:
        """Where labels come from."""
        return [self.source, *self.given.files]

    @property
    def paths(self) -> frozenset[Path]:
        answers = self.consultant.file.path if self.consultant else None
        named = filter(None, [self.decisions.path, answers, *option_files(self.options)])
        return paths_read(*self.describers).union(named)


@dataclass(frozen=True)
class Dataset:
    """All that the later stages may know.

    Classes are numbered as the tags, and then the ontology's others, then any that only
    decisions name.
    """

    tagging: Tagging
    naming: Naming
    properties: PropertyUse | None  # only where the tags say too little, or domains may place them
    property_names: list[str]  # of each link in `properties`
    existing: ExistingOntology
    ontology: ClassAxioms  # with any that the decisions reject
    decisions: Decisions
    warnings: tuple[str, ...]
    merged: pl.DataFrame  # as in `Hierarchy`
    namespaces: tuple[str, ...] = ()  # the user's own, if they were given

    @property
    def tag_sets(self) -> TagSets:
        return self.tagging.tag_sets

    @property
    def members(self) -> pl.DataFrame | None:
        return self.tagging.members

    @property
    def tag_count(self) -> int:
        return len(self.tag_sets.tags)

    @property
    def real_classes(self) -> list[Term]:
        """Those of the data and the ontology."""
        terms, tags = self.naming.terms, self.tag_count
        return terms[:tags] + [term for term in terms[tags:] if term in self.ontology.classes]

    @cached_property
    def classes(self) -> ClassTable:
        return class_table(self.naming, len(self.real_classes))

    @cached_property
    def synonyms(self) -> list[Synonym]:
        return find_synonyms(
            self.naming, self.classes, self.tag_sets.counts, self.asserted, self.decisions
        )

    @cached_property
    def cooccurrence(self) -> Cooccurrence:
        return Cooccurrence(self.tag_sets)

    @cached_property
    def asserted(self) -> IndexedAxioms:
        """The ontology's axioms that no decision rejects."""
        return self.asserted_among(self.naming)

    def asserted_among(self, naming: Naming) -> IndexedAxioms:
        rejected = decided_terms(self.decisions, accept=False)
        return index_axioms(self.ontology.without(rejected), naming.terms)

    @cached_property
    def instances(self) -> Counts:
        """The tag sets with only those tags that are rdf:type facts."""
        is_type = np.array([tag.predicate == TYPE for tag in self.tag_sets.tags])
        if is_type.all():
            return self.tag_sets.sets
        sets = self.tag_sets.sets.copy()
        sets.data *= is_type[sets.indices]
        sets.eliminate_zeros()
        return sets


class Knowledge(ModelOptions, total=False):
    """What a run is told beside its source."""

    ontology: SourceLike
    ignore_ontology: bool
    hierarchy_predicate: str | None
    decisions: PathName | None
    namespaces: str | Iterable[str]


def open_inputs(source: SourceLike, options: TagOptions, **given: Unpack[Knowledge]) -> Inputs:
    ontology, ignore_ontology = given.get("ontology"), given.get("ignore_ontology", False)
    if ignore_ontology and ontology is not None:
        raise UsageError("`ignore_ontology` cannot be combined with `ontology`.")
    decided, predicate = load_decisions(given.get("decisions")), given.get("hierarchy_predicate")
    consultant = Consultant.of(given, options.get("progress") or no_progress)
    opened = open_source(source, options, options.get("scheduler"))
    link = resolve_iri(predicate, opened) if predicate else None
    own = given.get("namespaces", ())
    return Inputs(
        opened,
        open_ontology(ontology, options, link),
        ignore_ontology,
        decided,
        consultant,
        options,
        tuple(_namespace(each, opened) for each in ([own] if isinstance(own, str) else own)),
    )


def _namespace(text: str, source: Source) -> str:
    """An IRI, or a prefix with or without its colon."""
    found = (PREFIXES | dict(prefixes_of(source))).get(text.removesuffix(":"))
    return found or resolve_iri(text, source)[1:-1]


def read_dataset(
    inputs: Inputs,
    settings: Settings,
    *,
    subjects: bool,
    concepts: bool = False,
    tagless: bool = False,
) -> Dataset:
    """With `concepts`, every tag keeps its IRI, even if the source types it as no class.

    A `tagless` dataset has the ontology alone.
    """
    source, options, existing = inputs.source, inputs.options, inputs.given
    # Only a store has a use for them, and a large ontology takes a while.
    given = None if isinstance(source, ReadsFiles) else read_axioms(existing.of_files)
    retagging = Retagging(source, existing, inputs.decisions)
    if tagless:
        tagging = no_tagging()
    else:
        tagging = read_tagging(
            source, options, subjects=subjects, ontology=given, rewrite=retagging
        )
    if not inputs.ignore_ontology:
        existing = with_source_axioms(existing, source, options)

    tags, describers = tagging.tag_sets.tags, [source, *existing.files]
    named_tags = partial(
        name_tags,
        sources=describers,
        pairs=options.get("tags") == "pairs",
        concepts=concepts or existing.hierarchy_predicate is not None,
        language=options.get("language") or tagging.language,
    )
    naming = named_tags(tags)
    merged = merged_table(retagging.merged, named_tags, tags, naming)
    ontology = existing.axioms_for(tags, naming.terms, naming.facts)
    ontology = ontology.with_equivalents(merged.select("term", "other").rows())
    if named := ontology.classes | accepted_classes(inputs.decisions):
        others = sorted(
            named.difference(naming.terms), key=lambda t: (t not in ontology.classes, t)
        )
        labels, facts = read_classes(describers, others, naming.language)
        naming = naming.plus(others, names_of(others, labels), labels, facts)

    use, property_names = None, []
    is_new = ontology.domains and not set(naming.terms[: len(tags)]) <= ontology.linked
    if settings.has_probabilities and tags and (is_new or has_one_type_each(tagging.tag_sets)):
        use = tagging.property_use(source)
        predicates = [link.predicate for link in use.links]
        labels = read_labels([source], sorted(set(predicates)), naming.language)
        property_names = names_of(predicates, labels)
    warnings = (*source.warnings, *tagging.warnings, *retagging.warnings, *existing.warnings)
    inputs.progress("Inducing", 0, None)
    return Dataset(
        tagging,
        naming,
        use,
        property_names,
        existing,
        ontology,
        inputs.decisions,
        warnings,
        merged,
        inputs.namespaces,
    )
