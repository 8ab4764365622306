"""`types`: from a graph's typed subjects to the types that others lack."""

from collections.abc import Callable, Iterable, Mapping

from kg2tax.core.datatypes import Progress
from kg2tax.core.errors import UsageError
from kg2tax.core.keywords import options_in
from kg2tax.export.assembly import Provenance
from kg2tax.export.results import origin_of
from kg2tax.rdf.own_results import MARKED_TYPES
from kg2tax.rdf.terms import abbreviated, path_steps
from kg2tax.sources.opening import SourceLike, paths_read, public_names
from kg2tax.sources.protocol import HasLinks
from kg2tax.sources.selection import PathName, TagOptions, parse_iris, selection_of
from kg2tax.taxonomy.dataset.reading import Knowledge, open_inputs, read_dataset
from kg2tax.taxonomy.scoring.decode import DEFAULT_MIN_PROBABILITY
from kg2tax.taxonomy.settings import Settings, settings_of
from kg2tax.taxonomy.stages import induce_taxonomy
from kg2tax.type_prediction.features import read_subjects
from kg2tax.type_prediction.predicting import predict
from kg2tax.type_prediction.result import Types


def types(
    source: SourceLike,
    *,
    min_probability: float = DEFAULT_MIN_PROBABILITY,
    predicates: str | Iterable[str] = (),
    ontology: SourceLike = None,
    ignore_ontology: bool = False,
    hierarchy_predicate: str | None = None,
    decisions: PathName | None = None,
    language: str | None = None,
    split: str | None = None,
    asserted: bool = False,
    graphs: str | Iterable[str] = (),
    skip_invalid: bool = False,
    contexts: Mapping[str, PathName] | None = None,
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
) -> Types:
    """Predict the types that subjects lack. Nothing is written until you ask the result to.

    Args:
        source: An endpoint's URL, RDF files, or a graph in memory.
        min_probability: Write the types that are at least this likely. Below a half, only a
            subject's likeliest one is written.
        predicates: Whose objects are predicted. By default rdf:type. A path is refused.
        decisions: A file of accepted and rejected types and axioms.

    The other keywords mean what they do for `induce`.
    """
    options = options_in(locals(), TagOptions)
    settings_of({"min_probability": min_probability})
    inputs = open_inputs(source, options, **options_in(locals(), Knowledge))
    if not isinstance(inputs.source, HasLinks):
        raise UsageError("This source has only tags, and `types` needs the subjects' properties.")
    selected = selection_of(options, inputs.source).predicates
    if any(map(path_steps, selected)):
        raise UsageError(
            "`types` writes one triple for each type, so it cannot follow a path.",
            "Give the last step alone, to predict it for the nodes that the path leads through.",
        )
    # These come first, so that files are read only once.
    links = inputs.source.links()
    dataset = read_dataset(inputs, Settings(), subjects=True, concepts=True)
    subjects = read_subjects(inputs.source, links, dataset)
    del links
    taxonomy = induce_taxonomy(dataset, Settings())
    inputs.progress("Predicting", 0, None)
    recorded = {
        "min-probability": f"{min_probability:g}",
        "predicates": " ".join(map(abbreviated, selected)),
        "graphs": " ".join(map(abbreviated, parse_iris(graphs))),
        "ontology": " ".join(inputs.given.names),
        "decisions": inputs.decisions.path and inputs.decisions.path.name,
        "add-types": MARKED_TYPES,
    }
    settings = {name: str(value) for name, value in recorded.items() if value}
    return Types(
        predict(subjects, taxonomy),
        min_probability,
        Provenance("types", public_names(inputs.source), settings),
        origin_of(source, options, inputs.paths | paths_read(*dataset.existing.files)),
    )
