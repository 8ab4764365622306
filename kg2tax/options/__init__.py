"""Each option, declared once: its name, type, default and help.

The command line makes its flags from these classes, and the public functions their keywords and
documentation. To add an option, add a field to the class of the commands that take it.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypedDict

from kg2tax.core.errors import UsageError

PathName: TypeAlias = str | os.PathLike[str]
Texts: TypeAlias = str | Iterable[str]
# A URL, a path, an rdflib Graph or Dataset, a SPARQLWrapper, an owlready2 ontology, or a list of
# them. Or else pairs of a subject and a tag, a frame of two such columns, or a `Source`.
SourceLike: TypeAlias = Any
# Called with the step's name, the work done and the total, if that is known.
Progress: TypeAlias = Callable[[str, int, int | None], None]

DEFAULT_MIN_PROBABILITY = 0.8

# The sections of a command's help, in order. Its own options, which have none, come first.
SECTIONS = (
    OWN,
    WHERE,
    WHAT,
    CLASSES,
    AXIOMS,
    ONTOLOGY,
    MODEL,
    TAGS,
    READING,
    ENDPOINTS,
    PRINTING,
) = (
    "Options",
    "Where to write",
    "What to write",
    "New classes",
    "Which axioms",
    "Existing ontology",
    "Language model",
    "Which tags",
    "Reading",
    "Endpoints",
    "Printing",
)
PYTHON_ONLY = ""
SMALLEST_CONTEXT = 1500  # in tokens


class Option(NamedTuple):
    section: str
    help: str  # another option is named by its keyword in backticks, which becomes a flag
    metavar: str | None = None
    default: Any = None  # False for a switch, and () for one that can be repeated
    flag: str | None = None  # if it is not the keyword with hyphens


class ConnectionOptions(TypedDict, total=False):
    user: Annotated[
        str | None,
        Option(
            ENDPOINTS,
            "Log in. The password comes from KG2TAX_PASSWORD or a prompt, and a bearer token from "
            "KG2TAX_TOKEN.",
            "NAME",
        ),
    ]
    password: Annotated[
        str | Callable[[], str] | None,
        Option(PYTHON_ONLY, "The password, or a function that returns it."),
    ]
    token: Annotated[str | None, Option(PYTHON_ONLY, "A bearer token.")]
    timeout: Annotated[
        float | None,
        Option(
            ENDPOINTS,
            "The longest wait for a store to speak, by default 300 seconds, or for a model to "
            "finish, by default 1,800.",
            "SECONDS",
        ),
    ]
    ca_file: Annotated[
        PathName | None, Option(ENDPOINTS, "A certificate authority to trust, also for the model.")
    ]
    client_cert: Annotated[PathName | None, Option(ENDPOINTS, "A PEM certificate to log in with.")]
    client_key: Annotated[PathName | None, Option(ENDPOINTS, "Its key, if that is apart.")]
    headers: Annotated[
        Mapping[str, str] | None,
        Option(
            ENDPOINTS,
            "HTTP headers to send beside those of KG2TAX_HEADERS, where secret ones belong.",
            "'NAME: VALUE'",
            flag="--header",
        ),
    ]
    update_endpoint: Annotated[
        str | None, Option(ENDPOINTS, "Where updates go, if not the store's usual place.", "URL")
    ]
    progress: Annotated[
        Progress | None,
        Option(PYTHON_ONLY, "Called with the name of a step, the work done and any total."),
    ]


def progress_of(options: ConnectionOptions) -> Progress:
    return options.get("progress") or (lambda step, done, total: None)


class DryRunOption(TypedDict, total=False):
    dry_run: Annotated[bool, Option(WHERE, "Say what would be sent or changed, and do neither.")]


class ReadingOptions(ConnectionOptions, total=False):
    graphs: Annotated[
        Texts,
        Option(READING, "Named graphs to read. By default all your data.", "IRI", flag="--graph"),
    ]
    skip_invalid: Annotated[bool, Option(READING, "Skip and count bad statements in files.")]
    contexts: Annotated[
        Mapping[str, PathName] | None,
        Option(READING, "Local files for remote JSON-LD contexts.", "URL=FILE", flag="--context"),
    ]
    language: Annotated[
        str | None,
        Option(TAGS, "The language of labels and literal tags. By default the commonest.", "TAG"),
    ]


class InspectOptions(ReadingOptions, total=False):
    sample: Annotated[
        int | None,
        Option(READING, "Draw at most N subjects of each tag from an endpoint, and estimate.", "N"),
    ]


class PredicateOptions(ReadingOptions, total=False):
    predicates: Annotated[
        Texts,
        Option(
            TAGS,
            "Whose objects are the tags, by default rdf:type. 'ex:a/ex:b' and '^ex:a' are paths.",
            "IRI",
            flag="--predicate",
        ),
    ]
    split: Annotated[
        str | None, Option(TAGS, "Split literal tags, or cells, at this separator.", "TEXT")
    ]
    asserted: Annotated[
        bool, Option(READING, "Vouch that no reasoner or earlier result has added to the types.")
    ]


class TagOptions(PredicateOptions, InspectOptions, total=False):
    tags: Annotated[
        Literal["values", "predicates", "pairs"],
        Option(
            TAGS,
            "A tag is an object of `predicates`, a property of the subject, or both as a pair.",
            default="values",
        ),
    ]
    columns: Annotated[
        Texts,
        Option(
            TAGS,
            "In a spreadsheet: first the heading of the subjects, or # for each row, and then "
            "those of their tags.",
            "HEADING",
            flag="--column",
        ),
    ]
    path_separator: Annotated[
        str | None,
        Option(
            TAGS, "In a spreadsheet: what stands between the steps of a path, if not >.", "TEXT"
        ),
    ]
    min_support: Annotated[
        int | None,
        Option(TAGS, "Leave out tags with fewer subjects. By default 1, or 2 for pairs.", "N"),
    ]
    subject_class: Annotated[str | None, Option(TAGS, "Only subjects with this rdf:type.", "IRI")]
    subject_query: Annotated[
        PathName | None,
        Option(TAGS, "Only the subjects that this SELECT gets from the endpoint.", "FILE.rq"),
    ]
    tags_under: Annotated[
        str | None, Option(READING, "With `sample`, take only this class and those below.", "IRI")
    ]
    scheduler: Annotated[
        str | None,
        Option(READING, "Read N-Triples or N-Quads shards on a Dask cluster.", "local|ADDRESS"),
    ]


class ModelOptions(DryRunOption, ConnectionOptions, total=False):
    model: Annotated[str | None, Option(MODEL, "Ask this language model.", "NAME")]
    model_url: Annotated[
        str | None,
        Option(
            MODEL,
            "Its chat-completions base URL, such as http://localhost:11434/v1. A key comes from "
            "KG2TAX_MODEL_KEY.",
            "URL",
        ),
    ]
    answers: Annotated[
        PathName | None,
        Option(MODEL, "The model's answers. With `model`, what it lacks is added.", "FILE.tsv"),
    ]
    model_context: Annotated[
        int, Option(MODEL, "What one request and its reply may take together.", "TOKENS", 8000)
    ]
    model_requests: Annotated[int, Option(MODEL, "How many are sent at a time.", "N", 4)]
    model_headers: Annotated[
        Mapping[str, str] | None,
        Option(
            MODEL,
            "HTTP headers for it, beside those of KG2TAX_MODEL_HEADERS, where secret ones belong.",
            "'NAME: VALUE'",
            flag="--model-header",
        ),
    ]
    model_parameters: Annotated[
        Mapping[str, object] | None,
        Option(
            MODEL,
            "Fields for each request, such as temperature=0.2. A value of null leaves one out.",
            "NAME=JSON",
            flag="--model-parameter",
        ),
    ]


class DecisionsOption(TypedDict, total=False):
    decisions: Annotated[
        PathName | None, Option(ONTOLOGY, "What you decided, as the review page saves it.")
    ]


class OntologyOptions(DecisionsOption, total=False):
    ontology: Annotated[
        SourceLike, Option(ONTOLOGY, "An existing ontology, beside any in the source.", "FILE")
    ]
    hierarchy_predicate: Annotated[
        str | None,
        Option(ONTOLOGY, "Read and write the hierarchy with this predicate, child first.", "IRI"),
    ]


class EnrichingOptions(OntologyOptions, total=False):
    ignore_ontology: Annotated[bool, Option(ONTOLOGY, "Disregard the source's own axioms.")]


class MethodOptions(TypedDict, total=False):
    min_probability: Annotated[
        float,
        Option(
            AXIOMS,
            "Write the axioms that are at least this likely to be true. 0 gives the best guess.",
            "P",
            DEFAULT_MIN_PROBABILITY,
        ),
    ]
    strict_tree: Annotated[bool, Option(AXIOMS, "Give each class one parent at most.")]
    method: Annotated[
        Literal["auto", "smict"] | None,
        Option(AXIOMS, "auto, the default, weighs all evidence. smict is the published method."),
    ]
    alpha: Annotated[
        float | None,
        Option(AXIOMS, "The decay of smict, by default 0.7. It chooses that method.", "A"),
    ]


class TaxonomyOptions(TagOptions, MethodOptions, EnrichingOptions, ModelOptions, total=False):
    min_confidence: Annotated[
        float,
        Option(
            AXIOMS,
            "Leave out axioms that a smaller share of the child's subjects bears out.",
            "SHARE",
            0.0,
        ),
    ]
    namespaces: Annotated[
        Texts,
        Option(
            AXIOMS,
            "Those of your own classes. By default all but the well-known ones.",
            "IRI",
            flag="--namespace",
        ),
    ]
    new_classes: Annotated[
        bool | None,
        Option(
            CLASSES,
            "Also invent parents, split classes by their members' properties, and group subjects "
            "that lack a type. Turn it off to write no new class that you have not accepted.",
        ),
    ]
    kinds_by: Annotated[
        Texts, Option(CLASSES, "Also split classes by the values of this property or path.", "PATH")
    ]
    new_namespace: Annotated[
        str | None, Option(CLASSES, "Give the new classes IRIs here, made from their names.", "IRI")
    ]
    skos: Annotated[bool, Option(WHAT, "Take the tags as SKOS concepts, and not as classes.")]


class InduceOptions(TaxonomyOptions, total=False):
    axioms_only: Annotated[bool, Option(WHAT, "Write no clusters or memberships.")]
    only_new: Annotated[bool, Option(WHAT, "Write no axiom that the ontology already gives.")]
    only_accepted: Annotated[
        bool, Option(WHAT, "Write a module with only what the `decisions` accept, and no counts.")
    ]
    add_types: Annotated[bool, Option(WHAT, "Write the entailed tags that the source lacks.")]
    type_memberships: Annotated[bool, Option(WHAT, "Write each membership as rdf:type too.")]
    check: Annotated[bool, Option(WHAT, "Fail if HermiT finds that it contradicts the ontology.")]
    subjects: Annotated[
        bool | None,
        Option(
            PYTHON_ONLY,
            "Whether to fetch the subjects, which memberships and examples need. By default they "
            "are fetched unless `axioms_only` is set without `add_types`.",
        ),
    ]


class ExplainOptions(TaxonomyOptions, total=False):
    parent: Annotated[
        str | None, Option(OWN, "Also say why the tag is, or is not, under this class.", "IRI")
    ]


class EvaluateOptions(TagOptions, MethodOptions, ModelOptions, total=False):
    new_classes: Annotated[bool, Option(AXIOMS, "Also write parents that kg2tax invents.")]
    sweep: Annotated[bool, Option(OWN, "Also score smict at each α, in steps of 0.05.")]


class AuditOptions(TagOptions, OntologyOptions, ModelOptions):
    pass


class TypesOptions(PredicateOptions, EnrichingOptions, total=False):
    predicates: Annotated[
        Texts,
        Option(
            OWN,
            "Whose objects are predicted, by default rdf:type. No path.",
            "IRI",
            flag="--predicate",
        ),
    ]
    min_probability: Annotated[
        float,
        Option(
            OWN,
            "Write the types that are at least this likely. Below a half, only a subject's "
            "likeliest one is written.",
            "P",
            DEFAULT_MIN_PROBABILITY,
        ),
    ]


class RelationsOptions(ReadingOptions, DecisionsOption, ModelOptions, total=False):
    predicate: Annotated[str | None, Option(OWN, "The predicate to split. Text needs none.", "IRI")]
    method: Annotated[
        Literal["auto", "elongated"],
        Option(OWN, "auto has nothing to tune. elongated is the published method.", default="auto"),
    ]
    spacy: Annotated[
        str | None, Option(OWN, "For text, add syntax from this spaCy pipeline.", "PIPELINE")
    ]
    gold: Annotated[PathName | None, Option(OWN, "Score the result against these relations.")]


class RemoveOptions(ConnectionOptions, DryRunOption):
    pass


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    """From lines such as `X-Api-Key: 123`. The error repeats none, as they hold secrets."""
    halves = [line.partition(":") for line in lines if line.strip()]
    if not all(colon for _, colon, _ in halves):
        raise UsageError("Give each header, also in the environment, as NAME: VALUE.")
    return {name.strip(): value.strip() for name, _, value in halves}
