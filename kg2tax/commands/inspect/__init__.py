"""`inspect`: a first look at a source, and what to run next."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kg2tax.commands.inspect.choosing import MOST_TRIED, candidates, is_promising, sampled_survey
from kg2tax.commands.inspect.findings import TagInfo, describe_tags
from kg2tax.commands.inspect.result import GraphInfo, Inspection, PredicateInfo
from kg2tax.commands.keywords import options_in
from kg2tax.errors import InputError, UsageError
from kg2tax.model import Progress
from kg2tax.ontology.axioms import WIKIDATA_SUBCLASS_OF
from kg2tax.rdf.addresses import public_name
from kg2tax.rdf.terms import abbreviated, checked_language, path_steps, text_of
from kg2tax.rdf.vocabulary import RDFS, SCHEMA_PREDICATES, TYPE, is_reserved
from kg2tax.sources.opening import SourceLike, as_list, is_endpoint, open_source
from kg2tax.sources.options import PathName, SourceOptions, TagOptions, selection_of
from kg2tax.sources.protocol import HasSurvey, PredicateSummary, Source, Survey, prefixes_of
from kg2tax.sources.tagging import read_tagging

# An endpoint with more tag triples than this takes hours to read whole.
_WORTH_SAMPLING, _SAMPLE = 20_000_000, 200


def inspect(
    source: SourceLike,
    *,
    language: str | None = None,
    sample: int | None = None,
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
) -> Inspection:
    """Say what a source holds, and which keywords to give `induce` for it.

    Args:
        source: An endpoint's URL, RDF files, or a graph in memory.
        sample: On an endpoint too large to count, try the usual predicates of tags alone, and draw
            at most this many subjects of each tag.

    The other keywords mean what they do for `induce`.
    """
    options, items = options_in(locals(), SourceOptions), as_list(source)
    language, opened = checked_language(language), open_source(items, options)
    if not isinstance(opened, HasSurvey):
        raise UsageError("This source has only tags, so there is nothing to choose.", "Induce it.")
    sample = selection_of({"sample": sample}).sample
    survey = sampled_survey(opened, sample) if sample else opened.survey()
    if not survey.predicates:
        what = "none of the usual predicates of tags" if sample else "no data"
        raise InputError(f"{', '.join(opened.names)} holds {what}.", source=opened.names[0])
    at_endpoint = is_endpoint(items[0])
    prefixes = prefixes_of(opened)
    found = candidates(opened, survey, is_sampled=bool(sample))
    others = [p for p in survey.predicates if p.predicate not in {c.predicate for c in found}]
    others.sort(key=lambda summary: (-summary.triples, summary.predicate))
    best = found[0] if found and is_promising(found[0]) else None
    given = {name: value for name, value in [("language", language), ("sample", sample)] if value}
    keywords, tags, warnings = _suggestion(opened, survey, best, given, at_endpoint)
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
    given: Mapping[str, Any],
    at_endpoint: bool,
) -> tuple[dict[str, Any], TagInfo | None, tuple[str, ...]]:
    """The keywords, what the tags are like under them, and what a run would warn of."""
    keywords = dict(given)
    if best is None:
        has_properties = not all(is_reserved(each.predicate) for each in survey.predicates)
        return keywords | ({"tags": "predicates"} if has_properties else {}), None, ()
    if best.predicate != TYPE:
        keywords["predicates"] = abbreviated(best.predicate, prefixes_of(source))
    if at_endpoint and best.triples > MOST_TRIED and "sample" not in given:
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
    tags = describe_tags(source, tagging, given.get("language"))
    if tags.concepts and best.predicate != TYPE:
        keywords["skos"] = True
    elif tags.hierarchy_predicate == text_of(WIKIDATA_SUBCLASS_OF):
        keywords["hierarchy_predicate"] = abbreviated(WIKIDATA_SUBCLASS_OF)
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
