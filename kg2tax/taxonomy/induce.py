"""`induce`: from a source to a taxonomy and clusters."""

from dataclasses import replace
from typing import Unpack

from kg2tax.chat.consultant import ModelReport
from kg2tax.core.errors import UsageError
from kg2tax.export.assembly import Provenance, digest
from kg2tax.export.results import origin_of
from kg2tax.ontology.axioms import BROADER
from kg2tax.options import InduceOptions, SourceLike, takes_options
from kg2tax.rdf.own_results import MARKED_TYPES
from kg2tax.rdf.terms import abbreviated
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.selection import parse_iris
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs, open_inputs, read_dataset
from kg2tax.taxonomy.export import Style
from kg2tax.taxonomy.export.concepts import kept_of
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
    settings = settings_of(options)
    if options["ignore_ontology"] and (options["only_new"] or options["check"]):
        raise UsageError("`ignore_ontology` cannot be combined with `only_new` or `check`.")
    inputs = open_inputs(source, options)
    link = inputs.given.hierarchy_predicate
    style = Style(
        options["axioms_only"],
        options["only_new"],
        options["skos"],
        options["type_memberships"],
        options["add_types"],
        link,
    )
    subjects = options["subjects"]
    subjects = style.add_types or (not style.axioms_only if subjects is None else subjects)
    dataset = read_dataset(inputs, settings, subjects=subjects, concepts=options["skos"])
    advice = advised(inputs, dataset, settings, concepts=options["skos"] or link == BROADER)
    taxonomy = induce_taxonomy(dataset, settings, advice)
    if style.is_thesaurus:
        concepts = taxonomy.naming.terms[: taxonomy.taxonomy.size]
        style = replace(style, kept=kept_of(inputs.describers, dataset, concepts))
    result = Induction(
        taxonomy,
        inputs,
        replace(style, kinds=dataset.existing.property_kinds),
        _provenance(inputs, dataset, settings, style, advice.report),
        origin_of(source, options, inputs.paths | paths_read(*dataset.existing.files)),
    )
    if options["check"]:
        result.check()
    return result


def _provenance(
    inputs: Inputs, dataset: Dataset, settings: Settings, style: Style, model: ModelReport | None
) -> Provenance:
    selection, options = dataset.tagging.selection, inputs.options
    recorded = {
        **vars(settings),
        "scorer": None,
        "min_probability": settings.has_probabilities and f"{settings.min_probability:g}",
        "tags": options["tags"],
        "predicates": " ".join(map(abbreviated, selection.predicates)),
        "graphs": " ".join(map(abbreviated, parse_iris(options["graphs"]))),
        "min_support": selection.min_support,
        **{name: options.get(name) for name in ("language", "split", "sample", "asserted")},
        "columns": ", ".join(options.get("columns", ())),
        "tags_under": selection.tags_under and abbreviated(selection.tags_under),
        "subject_class": selection.subject_class and abbreviated(selection.subject_class),
        "subject_query": selection.subject_query and digest(selection.subject_query),
        "ontology": " ".join(inputs.given.names),
        "hierarchy_predicate": style.hierarchy_predicate and abbreviated(style.hierarchy_predicate),
        "namespaces": " ".join(inputs.namespaces),
        "ignore_ontology": inputs.ignore_ontology,
        "decisions": inputs.decisions.path and inputs.decisions.path.name,
        "model": model and model.answered and (" ".join(model.names) or "unnamed"),
        "add_types": style.add_types and MARKED_TYPES,
        "only_new": style.only_new,
    }
    given = {name.replace("_", "-"): str(value) for name, value in recorded.items() if value}
    return Provenance("taxonomy", public_names(inputs.source), given)
