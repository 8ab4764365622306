"""The first stage: opens the inputs, and reads the tags, their names and the ontology."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg2tax.chat.consultant import Consultant
from kg2tax.core.errors import UsageError
from kg2tax.export.results import Origin, origin_of
from kg2tax.ontology.axioms import BROADER, read_axioms
from kg2tax.options import Progress, SourceLike, TaxonomyOptions, progress_of
from kg2tax.options.keywords import with_defaults
from kg2tax.rdf.terms import abbreviated
from kg2tax.rdf.vocabulary import ISO_BROADER, PREFIXES, is_reserved
from kg2tax.review.decisions import Decisions, load_decisions
from kg2tax.sources.files.source import Files
from kg2tax.sources.labels import names_of, read_classes
from kg2tax.sources.opening import open_source, paths_read, resolve_iri
from kg2tax.sources.protocol import Source, prefixes_of
from kg2tax.sources.selection import listed, option_files, parse_iris
from kg2tax.sources.tagging import no_tagging, read_tagging
from kg2tax.taxonomy.constraints import accepted_classes
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.merging import with_decisions
from kg2tax.taxonomy.dataset.naming import name_tags
from kg2tax.taxonomy.dataset.ontology import ExistingOntology, open_ontology, with_source_axioms
from kg2tax.taxonomy.dataset.retagging import Retagging
from kg2tax.taxonomy.defined.search import Search
from kg2tax.taxonomy.scoring.observations import has_one_type_each
from kg2tax.taxonomy.settings import Settings

# The predicates of a thesaurus. In a hierarchy of these, a wheel may stand under a car, and
# the Nile under rivers. Any other hierarchy leaves out such links from parts and instances.
_OF_CONCEPTS = (BROADER, *ISO_BROADER[1:])


@dataclass(frozen=True)
class Inputs:
    """What a run was given. The small files are read, so that their mistakes show first."""

    named: SourceLike = field(repr=False)  # the source as the caller gave it
    source: Source
    given: ExistingOntology  # from files alone
    decisions: Decisions
    consultant: Consultant | None
    options: TaxonomyOptions = field(repr=False)  # may hold a password
    namespaces: tuple[str, ...] = ()
    new_namespace: str | None = None

    @property
    def progress(self) -> Progress:
        return progress_of(self.options)

    @property
    def describers(self) -> list[Source]:
        """Where labels come from."""
        return [self.source, *self.given.files]

    def origin(self, dataset: Dataset, *documents: Source) -> Origin:
        """`documents` are any further files that the run has read."""
        answers = self.consultant.file.path if self.consultant else None
        named = filter(None, [self.decisions.path, answers, *option_files(self.options)])
        read = paths_read(*self.describers, *dataset.existing.files, *documents)
        return origin_of(self.named, self.options, read.union(named))

    @property
    def recorded(self) -> dict[str, object]:
        """The settings of any result that say what was read, without a folder or a secret."""
        return {
            "graphs": " ".join(map(abbreviated, parse_iris(self.options["graphs"]))),
            "ontology": " ".join(self.given.names),
            "decisions": self.decisions.path and self.decisions.path.name,
        }


def open_inputs(source: SourceLike, given: Mapping[str, object]) -> Inputs:
    """`given` are the options of any command. Those that it lacks have their defaults."""
    options = with_defaults(given, TaxonomyOptions)
    if options["ignore_ontology"] and options["ontology"] is not None:
        raise UsageError("`ignore_ontology` cannot be combined with `ontology`.")
    decided, predicate = load_decisions(options["decisions"]), options["hierarchy_predicate"]
    consultant = Consultant.of(options)
    opened = open_source(source, options, options.get("scheduler"))
    link = resolve_iri(predicate, opened) if predicate else None
    existing = open_ontology(options["ontology"], options, link)
    namespaces = tuple(_namespace(text, opened) for text in listed(options["namespaces"]))
    new = options["new_namespace"] and _namespace(options["new_namespace"], opened)
    if new and (not new.endswith(tuple("/#:_")) or is_reserved(f"<{new}")):
        raise UsageError("`new_namespace` must be one of your own, and end in /, #, : or _.")
    return Inputs(source, opened, existing, decided, consultant, options, namespaces, new)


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
    plain = read_undecided(inputs, settings, subjects=subjects, concepts=concepts, tagless=tagless)
    return with_decisions(plain, inputs.decisions)


def read_undecided(
    inputs: Inputs,
    settings: Settings,
    *,
    subjects: bool,
    concepts: bool = False,
    tagless: bool = False,
    search: Search | None = None,
) -> Dataset:
    """With `concepts`, every tag keeps its IRI, even if the source types it as no class.

    A `tagless` dataset has the ontology alone.
    """
    source, options, existing = inputs.source, inputs.options, inputs.given
    # A store uses the given axioms to tell inferred types. Files need not wait for them.
    given = None if isinstance(source, Files) else read_axioms(existing.of_files)
    rewrite, tagging = Retagging(source, existing), no_tagging()
    if not tagless:
        tagging = read_tagging(
            source, options, subjects=subjects, ontology=given, rewrite=rewrite, read_valued=search
        )
    if not options["ignore_ontology"]:
        existing = with_source_axioms(existing, source, options)

    tags, describers = tagging.tag_sets.tags, [source, *existing.files]
    naming = name_tags(
        tags,
        describers,
        pairs=options.get("tags") == "pairs",
        concepts=concepts or existing.hierarchy_predicate is not None,
        language=options.get("language") or tagging.language,
    )
    ontology = existing.axioms_for(tags, naming.terms, naming.facts)
    if ontology.partitive and not concepts and existing.hierarchy_predicate not in _OF_CONCEPTS:
        ontology = ontology.without(ontology.partitive)
    if named := ontology.classes | accepted_classes(inputs.decisions):
        unnamed = named.difference(naming.terms)
        others = sorted(unnamed & ontology.classes) + sorted(unnamed - ontology.classes)
        labels, facts = read_classes(describers, others, naming.language)
        naming = naming.plus(others, names_of(others, labels), labels, facts)

    # Properties help where the tags say little, or where domains may place a tag that is new.
    use = None
    is_new = ontology.domains and not set(naming.terms[: len(tags)]) <= ontology.linked
    if settings.has_probabilities and tags and (is_new or has_one_type_each(tagging.tag_sets)):
        use = tagging.property_use(source)
    warnings = (*source.warnings, *tagging.warnings, *rewrite.warnings, *existing.warnings)
    inputs.progress("Inducing", 0, None)
    return Dataset(tagging, naming, use, existing, ontology, warnings, inputs.namespaces)
