"""`induce`: from a source to a taxonomy and clusters."""

from typing import Unpack

from kg2tax.core.errors import UsageError
from kg2tax.export.assembly import Provenance, provenance_of
from kg2tax.options import InduceOptions, SourceLike
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.minting import digest
from kg2tax.rdf.own_results import MARKED_TYPES
from kg2tax.rdf.terms import abbreviated
from kg2tax.review.decisions import Decisions, load_decisions
from kg2tax.sources.opening import public_names
from kg2tax.sources.selection import listed
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.merging import with_decisions
from kg2tax.taxonomy.dataset.reading import Inputs, open_inputs, read_undecided
from kg2tax.taxonomy.defined.discovering import search_for, with_discovery
from kg2tax.taxonomy.export import Style
from kg2tax.taxonomy.namespace import iris_in
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.result import Induction
from kg2tax.taxonomy.settings import Settings, settings_of
from kg2tax.taxonomy.stages import induce_taxonomy


@takes_options
def induce(source: SourceLike, **options: Unpack[InduceOptions]) -> Induction:
    """Induce a class taxonomy and clusters. Nothing is written until you ask the result to.

    >>> from kg2tax.core.resources import ONTOLOGIES
    >>> result = induce(ONTOLOGIES / "example.ttl")
    >>> violin = result.classes["http://example.org/music#Violin"]
    >>> [result.classes[parent].label for parent in violin.parents]
    ['Bowed instrument']

    Args:
        source: An endpoint's URL, RDF files, a spreadsheet, a graph in memory, or pairs of subject
            and tag.
    """
    settings = settings_of(options, finds_classes=not options["only_new"])
    if options["ignore_ontology"] and (options["only_new"] or options["check"]):
        raise UsageError("`ignore_ontology` cannot be combined with `only_new` or `check`.")
    inputs = open_inputs(source, options)
    style = Style(options, inputs.given.hierarchy_predicate)
    has_members = not (options["axioms_only"] or options["only_accepted"])
    subjects = has_members if options["subjects"] is None else options["subjects"]
    taxonomy = read_and_induce(inputs, settings, options["skos"], subjects or options["add_types"])
    result = Induction(taxonomy, inputs, style, _provenance(taxonomy, inputs, options))
    if options["check"]:
        result.check()
    return result


def read_and_induce(
    inputs: Inputs, settings: Settings, skos: bool, subjects: bool
) -> ReconciledTaxonomy:
    """The steps that `explain` must take exactly as `induce` does."""
    search = search_for(inputs, settings, skos)
    plain = read_undecided(inputs, settings, subjects=subjects, concepts=skos, search=search)
    if search:
        plain = with_discovery(plain, search, inputs, settings)
    dataset = with_decisions(plain, _by_own_iris(inputs, plain))
    return induce_taxonomy(dataset, settings, advised(inputs, dataset, settings, concepts=skos))


def _by_own_iris(inputs: Inputs, plain: Dataset) -> Decisions:
    """A decision may name a class by the IRI that `new_namespace` gives it."""
    if not (inputs.new_namespace and inputs.decisions.path):
        return inputs.decisions
    names = {term: each.name for term, each in plain.discovery.classes.items()}
    for term, made in inputs.decisions.classes.items():
        names |= {term: made.name} if made.name and term in names else {}
    naming = plain.naming.of(plain.naming.name_of | names)
    iris = iris_in(inputs.new_namespace, naming, len(naming.terms))
    return load_decisions(inputs.decisions.path, {iri: term for term, iri in iris.items()})


def _provenance(result: ReconciledTaxonomy, inputs: Inputs, options: InduceOptions) -> Provenance:
    """Options are recorded as the run understood them, and without any folder or secret."""
    settings, selection = result.settings, result.dataset.tagging.selection
    model, link = result.advice.report, inputs.given.hierarchy_predicate
    as_given = ("tags", "language", "split", "sample", "asserted", "ignore_ontology", "only_new")
    recorded = {
        **vars(settings),
        "scorer": None,
        "finds_classes": None,
        "no_new_classes": options["new_classes"] is False,
        "kinds_by": " ".join(listed(options["kinds_by"])),
        "new_namespace": inputs.new_namespace,
        "min_probability": settings.has_probabilities and f"{settings.min_probability:g}",
        "predicates": " ".join(map(abbreviated, selection.predicates)),
        **inputs.recorded,
        "min_support": selection.min_support,
        **{name: value for name, value in options.items() if name in as_given},
        "columns": ", ".join(options["columns"]),
        "path_separator": options["path_separator"],
        "tags_under": selection.tags_under and abbreviated(selection.tags_under),
        "subject_class": selection.subject_class and abbreviated(selection.subject_class),
        "subject_query": selection.subject_query and digest(selection.subject_query),
        "hierarchy_predicate": link and abbreviated(link),
        "namespaces": " ".join(inputs.namespaces),
        "model": model and model.answered and (" ".join(model.names) or "unnamed"),
        "add_types": options["add_types"] and MARKED_TYPES,
    }
    return provenance_of("taxonomy", public_names(inputs.source), recorded)
