"""`induce`: from a source to a taxonomy and clusters."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal

from kg2tax.chat.consultant import (
    CONTEXT,
    REQUESTS,
    ModelReport,
)
from kg2tax.core.datatypes import Progress
from kg2tax.core.errors import UsageError
from kg2tax.core.keywords import options_in
from kg2tax.export.assembly import Provenance, digest
from kg2tax.export.results import origin_of
from kg2tax.ontology.axioms import BROADER
from kg2tax.rdf.own_results import MARKED_TYPES
from kg2tax.rdf.terms import abbreviated
from kg2tax.sources.opening import SourceLike, paths_read, public_names
from kg2tax.sources.selection import PathName, TagOptions, parse_iris
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs, Knowledge, open_inputs, read_dataset
from kg2tax.taxonomy.export import Style
from kg2tax.taxonomy.export.concepts import kept_of
from kg2tax.taxonomy.result import Induction
from kg2tax.taxonomy.scoring.decode import DEFAULT_MIN_PROBABILITY
from kg2tax.taxonomy.settings import MethodName, Settings, settings_of
from kg2tax.taxonomy.stages import induce_taxonomy


def induce(
    source: SourceLike,
    *,
    method: MethodName | None = None,
    alpha: float | None = None,
    min_probability: float = DEFAULT_MIN_PROBABILITY,
    new_classes: bool = False,
    strict_tree: bool = False,
    min_confidence: float = 0.0,
    ontology: SourceLike = None,
    ignore_ontology: bool = False,
    hierarchy_predicate: str | None = None,
    decisions: PathName | None = None,
    namespaces: str | Iterable[str] = (),
    model: str | None = None,
    model_url: str | None = None,
    answers: PathName | None = None,
    model_context: int = CONTEXT,
    model_requests: int = REQUESTS,
    dry_run: bool = False,
    check: bool = False,
    axioms_only: bool = False,
    only_new: bool = False,
    skos: bool = False,
    add_types: bool = False,
    type_memberships: bool = False,
    subjects: bool | None = None,
    predicates: str | Iterable[str] = (),
    tags: Literal["values", "predicates", "pairs"] = "values",
    min_support: int | None = None,
    language: str | None = None,
    split: str | None = None,
    columns: Iterable[str] = (),
    subject_class: str | None = None,
    subject_query: PathName | None = None,
    sample: int | None = None,
    tags_under: str | None = None,
    asserted: bool = False,
    graphs: str | Iterable[str] = (),
    skip_invalid: bool = False,
    contexts: Mapping[str, PathName] | None = None,
    scheduler: str | None = None,
    user: str | None = None,
    password: str | Callable[[], str] | None = None,
    token: str | None = None,
    timeout: float | None = None,
    ca_file: PathName | None = None,
    client_cert: PathName | None = None,
    client_key: PathName | None = None,
    headers: Mapping[str, str] | None = None,
    update_endpoint: str | None = None,
    progress: Progress | None = None,
) -> Induction:
    """Induce a class taxonomy and clusters. Nothing is written until you ask the result to.

    >>> from kg2tax.core.resources import ONTOLOGIES
    >>> result = induce(ONTOLOGIES / "example.ttl")
    >>> violin = result.classes["http://example.org/music#Violin"]
    >>> [result.classes[parent].label for parent in violin.parents]
    ['Bowed instrument']

    Args:
        source: An endpoint's URL, RDF files, a spreadsheet, a graph in memory, or pairs of subject
            and tag.
        method: "auto", the default, or "smict", the published method that goes by counts alone.
        alpha: The decay of smict, 0.7 by default. Giving it chooses that method.
        min_probability: Write the axioms that are at least this likely. 0 gives the best guess.
        new_classes: Also write parent classes that kg2tax invents.
        strict_tree: Give each class one parent at most.
        min_confidence: Write no axiom that a smaller share of the child's subjects bears out.
        ontology: An existing ontology to build on, beside any axioms in the source.
        ignore_ontology: Disregard the axioms in the source.
        hierarchy_predicate: Read and write the hierarchy with this predicate, child first.
        decisions: A file of accepted and rejected axioms.
        namespaces: Those of your own classes. By default all but the well-known vocabularies.
        model: The name of a language model to ask about the classes that are left open.
        model_url: The base URL of its chat-completions server. A key comes from KG2TAX_MODEL_KEY.
        answers: A table of the model's answers. With `model`, what it lacks is asked and added.
        model_context: The tokens that one request and its reply may take together.
        model_requests: How many requests are sent at a time.
        dry_run: Ask the model nothing. The result's `model` holds the requests instead.
        check: Run HermiT, and raise `InconsistentError` if the result contradicts the ontology.
        axioms_only: Write no clusters or memberships.
        only_new: Write no axiom that the ontology already gives.
        skos: Write SKOS concepts in place of classes.
        add_types: Write the tag triples that the taxonomy entails and the source lacks.
        type_memberships: Write each membership as rdf:type too.
        subjects: Whether to fetch the subjects, which memberships and examples need. By default
            they are fetched unless `axioms_only` is set without `add_types`.
        predicates: Whose objects are the tags. By default rdf:type. A path such as a/b works too.
        tags: Whether a tag is one of those values, a property that the subject has, or a pair.
        min_support: Leave out tags with fewer subjects. By default 1, or 2 for pairs.
        language: The language of labels and of literal tags. By default the commonest.
        split: Split literal tags, or a spreadsheet's cells, at this separator.
        columns: In a spreadsheet, the heading of the subjects, and then those of their tags.
        subject_class: Read only the subjects with this rdf:type.
        subject_query: Read only the subjects that the SELECT in this file gets from the endpoint.
        sample: Draw at most this many subjects of each tag from an endpoint, and estimate counts.
        tags_under: With `sample`, take only this class and its subclasses as tags.
        asserted: Vouch that no reasoner, and no earlier result, has added to the types.
        graphs: Read only these named graphs. By default all your data is read.
        skip_invalid: Skip and count bad statements in files.
        contexts: The local file for the URL of each remote JSON-LD context.
        scheduler: Read N-Triples or N-Quads shards on Dask: "local", or a scheduler's address.
        user: The name to log in to an endpoint with.
        password: The password, or a function that returns it. By default KG2TAX_PASSWORD.
        token: A bearer token. By default KG2TAX_TOKEN.
        timeout: The longest wait for one answer, in seconds. By default 300.
        ca_file: A certificate authority to trust for TLS.
        client_cert: A PEM certificate to log in with, which may hold its key too.
        client_key: The key of that certificate, in a file of its own.
        headers: Further HTTP headers, such as an API key. They join those of KG2TAX_HEADERS.
        update_endpoint: Where updates go, if not the store's usual place.
        progress: Called with the name of a step, the work done and the total, if that is known.
    """
    options, settings = options_in(locals(), TagOptions), settings_of(locals())
    if ignore_ontology and (only_new or check):
        raise UsageError("`ignore_ontology` cannot be combined with `only_new` or `check`.")
    inputs = open_inputs(source, options, **options_in(locals(), Knowledge))
    link = inputs.given.hierarchy_predicate
    style = Style(axioms_only, only_new, skos, type_memberships, add_types, link)
    subjects = add_types or (not axioms_only if subjects is None else subjects)
    dataset = read_dataset(inputs, settings, subjects=subjects, concepts=skos)
    advice = advised(inputs, dataset, settings, concepts=skos or link == BROADER)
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
    if check:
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
