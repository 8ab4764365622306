"""`inspect`: a first look at a source, and what to run next."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from kg2tax.commands.inspect.choosing import MOST_TRIED, candidates, is_promising
from kg2tax.commands.inspect.findings import TagInfo, describe_tags
from kg2tax.commands.keywords import options_in
from kg2tax.errors import InputError, UsageError
from kg2tax.model import Progress
from kg2tax.ontology.axioms import WIKIDATA_SUBCLASS_OF
from kg2tax.rdf.addresses import public_name
from kg2tax.rdf.terms import abbreviated, checked_language, path_steps, text_of
from kg2tax.rdf.vocabulary import RDFS, SCHEMA_PREDICATES, TYPE, is_reserved
from kg2tax.sources.opening import SourceLike, as_list, is_endpoint, open_source
from kg2tax.sources.options import PathName, SourceOptions, TagOptions
from kg2tax.sources.protocol import HasSurvey, PredicateSummary, Source, Survey, prefixes_of
from kg2tax.sources.tagging import read_tagging
from kg2tax.taxonomy.observations import has_one_type_each

# An endpoint with more tag triples than this takes hours to read whole.
_WORTH_SAMPLING, _SAMPLE = 20_000_000, 200


@dataclass(frozen=True)
class GraphInfo:
    """A graph of the source.

    Attributes:
        iri: Its name, or None for the default graph.
        triples: How many distinct triples it holds.
        kind: "data", or "result" or "system" for one that is not read.
    """

    iri: str | None
    triples: int
    kind: str


@dataclass(frozen=True)
class PredicateInfo:
    """A predicate of the source, or a path of two.

    Attributes:
        iri: Its IRI, or a path as `predicates` takes it.
        name: The same with prefixes.
        triples: How many triples it has.
        subjects: The subjects that have it.
        values: Its distinct objects.
        coverage: The share of all subjects that have it.
        cooccurrence: The share of its subjects with several values.
    """

    iri: str
    name: str
    triples: int
    subjects: int
    values: int
    coverage: float
    cooccurrence: float


@dataclass(frozen=True, repr=False)
class Inspection:
    """What a source holds, and how to induce a taxonomy from it.

    Attributes:
        sources: The names of the files or the endpoint.
        subjects: How many distinct subjects the data has.
        graphs: Its graphs.
        candidates: The predicates and paths that could give tags, the best first.
        other_predicates: The rest, the most used first.
        tags: What the suggested tags are like. None if there are none, or too many to read.
        is_ontology: Whether the source mostly describes classes and properties, not their subjects.
        suggested_keywords: The keywords to give `induce`.
        suggested_options: The same as options of the command line.
        warnings: What you should know about the read.
    """

    sources: tuple[str, ...]
    subjects: int
    graphs: tuple[GraphInfo, ...]
    candidates: tuple[PredicateInfo, ...]
    other_predicates: tuple[PredicateInfo, ...]
    tags: TagInfo | None
    is_ontology: bool
    suggested_keywords: dict[str, Any]
    suggested_options: tuple[str, ...]
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Inspection: {self.subjects:,} subjects; next: {self._call}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{escape(each.name)}<td>{each.values:,}<td>{each.coverage:.0%}"
            f"<td>{each.cooccurrence:.0%}</tr>"
            for each in self.candidates[:10]
        )
        return (
            f"<p>{self.subjects:,} subjects. Next: <code>{escape(self._call)}</code></p><table>"
            f"<tr><th>Could give tags<th>Tags<th>Coverage<th>Co-occurrence</tr>{rows}</table>"
        )

    @property
    def _call(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.suggested_keywords.items())
        return f"induce(source{keywords})"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


def inspect(
    source: SourceLike,
    *,
    language: str | None = None,
    graphs: str | Iterable[str] = (),
    skip_invalid: bool = False,
    contexts: Mapping[str, PathName] | None = None,
    user: str | None = None,
    password: str | Callable[[], str] | None = None,
    token: str | None = None,
    timeout: float | None = None,
    ca_file: PathName | None = None,
    update_endpoint: str | None = None,
    progress: Progress | None = None,
) -> Inspection:
    """Say what a source holds, and which keywords to give `induce` for it.

    Args:
        source: An endpoint's URL, RDF files, or a graph in memory.
        language: The language of labels and of literal tags. By default the commonest.
        graphs: Read only these named graphs. By default all your data is read.
        skip_invalid: Skip and count bad statements in files.
        contexts: The local file for the URL of each remote JSON-LD context.
        user: The name to log in to an endpoint with.
        password: The password, or a function that returns it. By default KG2TAX_PASSWORD.
        token: A bearer token. By default KG2TAX_TOKEN.
        timeout: The longest wait for one answer, in seconds. By default 300.
        ca_file: A certificate authority to trust for TLS.
        update_endpoint: Where updates go, if not the store's usual place.
        progress: Called with the name of a step, the work done and the total, if that is known.
    """
    options, items = options_in(locals(), SourceOptions), as_list(source)
    language, opened = checked_language(language), open_source(items, options)
    if not isinstance(opened, HasSurvey):
        raise UsageError("This source has only tags, so there is nothing to choose.", "Induce it.")
    survey, at_endpoint = opened.survey(), is_endpoint(items[0])
    if not survey.predicates:
        raise InputError(f"{', '.join(opened.names)} holds no data.", source=opened.names[0])
    prefixes = prefixes_of(opened)
    found = candidates(opened, survey)
    others = [p for p in survey.predicates if p.predicate not in {c.predicate for c in found}]
    others.sort(key=lambda summary: (-summary.triples, summary.predicate))
    best = found[0] if found and is_promising(found[0]) else None
    keywords, tags, warnings = _suggestion(opened, survey, best, language, at_endpoint)
    return Inspection(
        tuple(map(public_name, opened.names)) if at_endpoint else opened.names,
        survey.subjects,
        tuple(GraphInfo(g.name and text_of(g.name), g.triples, g.kind) for g in survey.graphs),
        tuple(_info(summary, survey, prefixes) for summary in found),
        tuple(_info(summary, survey, prefixes) for summary in others),
        tags,
        _is_ontology(survey, best),
        keywords,
        _as_options(keywords),
        (*opened.warnings, *warnings),
    )


def _suggestion(
    source: Source,
    survey: Survey,
    best: PredicateSummary | None,
    language: str | None,
    at_endpoint: bool,
) -> tuple[dict[str, Any], TagInfo | None, tuple[str, ...]]:
    """The keywords, what the tags are like under them, and what a run would warn of."""
    keywords: dict[str, Any] = {"language": language} if language else {}
    if best is None:
        has_properties = not all(is_reserved(each.predicate) for each in survey.predicates)
        return keywords | ({"tags": "predicates"} if has_properties else {}), None, ()
    if best.predicate != TYPE:
        keywords["predicates"] = abbreviated(best.predicate, prefixes_of(source))
    if at_endpoint and best.triples > MOST_TRIED:
        return keywords | ({"sample": _SAMPLE} if best.triples > _WORTH_SAMPLING else {}), None, ()
    try:
        tagging = read_tagging(source, options_in(keywords, TagOptions), subjects=False)
    except InputError as error:
        if error.line is None:
            raise
        return keywords | {"skip_invalid": True}, None, (error.cause,)
    if tagging.separator:
        keywords["split"] = tagging.separator
        tagging = read_tagging(source, options_in(keywords, TagOptions), subjects=False)
    tags = describe_tags(source, tagging, language)
    if tags.concepts and best.predicate != TYPE:
        keywords["skos"] = True
    elif tags.hierarchy_predicate == text_of(WIKIDATA_SUBCLASS_OF):
        keywords["hierarchy_predicate"] = abbreviated(WIKIDATA_SUBCLASS_OF)
    elif not tags.with_parent and has_one_type_each(tagging.tag_sets):
        # No tag lies within another, so most parents would have to be new.
        keywords["new_classes"] = True
    return keywords, tags, tagging.warnings


def _is_ontology(survey: Survey, best: PredicateSummary | None) -> bool:
    """Whether more subjects have a parent or a domain than have one of the tags."""
    axioms = (p for p in survey.predicates if p.predicate in SCHEMA_PREDICATES)
    described = sum(each.subjects for each in axioms if each.predicate.startswith(f"<{RDFS.iri}"))
    return described > 0 and (best is None or described > survey.subjects / 6)


def _as_options(keywords: Mapping[str, Any]) -> tuple[str, ...]:
    words = []
    for name, value in keywords.items():
        words.append("--" + name.replace("predicates", "predicate").replace("_", "-"))
        words += [] if value is True else [str(value)]
    return tuple(words)


def _info(summary: PredicateSummary, survey: Survey, prefixes: Mapping[str, str]) -> PredicateInfo:
    steps = path_steps(summary.predicate)
    return PredicateInfo(
        "/".join(step.predicate for step in steps) or text_of(summary.predicate),
        abbreviated(summary.predicate, prefixes),
        summary.triples,
        summary.subjects,
        summary.values,
        summary.subjects / survey.subjects,
        summary.subjects_with_several / summary.subjects,
    )
