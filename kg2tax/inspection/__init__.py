"""`inspect`: a first look at a source, and what to run next."""

from collections.abc import Mapping
from typing import Any, Unpack

from kg2tax.core.errors import InputError, UsageError
from kg2tax.inspection.choosing import (
    MOST_TRIED,
    candidates,
    is_promising,
    is_topical,
    sampled_survey,
    untagged,
)
from kg2tax.inspection.result import GraphInfo, Inspection, PredicateInfo, TagInfo, describe_tags
from kg2tax.ontology.axioms import BROADER, NARROWER, WIKIDATA_SUBCLASS_OF
from kg2tax.options import InspectOptions, SourceLike, TagOptions, takes_options, with_defaults
from kg2tax.rdf.addresses import public_name
from kg2tax.rdf.terms import abbreviated, checked_language, path_steps, text_of
from kg2tax.rdf.vocabulary import (
    ISO_BROADER,
    RDFS,
    SCHEMA_PREDICATES,
    SUBCLASS_OF,
    TOPIC_PREDICATES,
    TYPE,
    is_reserved,
)
from kg2tax.sources.opening import as_list, is_endpoint, open_source
from kg2tax.sources.protocol import HasSurvey, PredicateSummary, Source, Survey, prefixes_of
from kg2tax.sources.selection import selection_of
from kg2tax.sources.sheets import SheetSource
from kg2tax.sources.tagging import read_tagging

# An endpoint with more tag triples than this takes hours to read whole.
_WORTH_SAMPLING, _SAMPLE = 20_000_000, 200
_LINKS = (SUBCLASS_OF, BROADER, NARROWER, *ISO_BROADER)


@takes_options
def inspect(source: SourceLike, **options: Unpack[InspectOptions]) -> Inspection:
    """Say what a source holds, and which keywords to give `induce` for it.

    Args:
        source: An endpoint's URL, RDF files, or a graph in memory.
    """
    reading, items = with_defaults(options, TagOptions), as_list(source)
    language, opened = checked_language(options["language"]), open_source(items, reading)
    if isinstance(opened, SheetSource):
        return _of_sheet(opened, language)
    if not isinstance(opened, HasSurvey):
        raise UsageError("This source has only tags, so there is nothing to choose.", "Induce it.")
    sample = selection_of(reading).sample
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
    is_thesaurus = _is_thesaurus(survey, best)
    best = None if is_thesaurus else best
    given = {name: value for name, value in [("language", language), ("sample", sample)] if value}
    keywords, tags, warnings = (
        (given, None, ()) if is_thesaurus else _suggestion(opened, survey, best, given, at_endpoint)
    )
    is_ontology = is_thesaurus or _is_ontology(survey, best)
    return Inspection(
        tuple(map(public_name, opened.names)) if at_endpoint else opened.names,
        survey.subjects,
        tuple(GraphInfo(g.name and text_of(g.name), g.triples, g.kind) for g in survey.graphs),
        tuple(_info(summary, survey, prefixes) for summary in found),
        tuple(_info(summary, survey, prefixes) for summary in others),
        tags,
        is_ontology,
        keywords,
        _as_options(keywords),
        (*opened.warnings, *warnings),
        sum(each.triples for each in survey.predicates if each.predicate in _LINKS),
        untagged(opened, survey, best, tags)
        if best and tags and not (sample or is_ontology)
        else 0,
    )


def _of_sheet(sheet: SheetSource, language: str | None) -> Inspection:
    columns = sheet.choose_columns()
    tagging = read_tagging(sheet, {}, subjects=False)
    tags = describe_tags(sheet, tagging, language)
    keywords: dict[str, Any] = {**({"columns": columns} if columns else {}), "skos": True}
    notes = (*sheet.warnings, *tagging.warnings)
    return Inspection(
        sheet.names, tags.subjects, (), (), (), tags, False, keywords, _as_options(keywords), notes
    )


def _is_thesaurus(survey: Survey, best: PredicateSummary | None) -> bool:
    """Whether the subjects are mostly concepts with a parent, and nothing else classifies."""
    placed = max(
        (each.subjects for each in survey.predicates if each.predicate in _LINKS[1:]), default=0
    )
    is_indexed = any(
        each.predicate in TOPIC_PREDICATES and each.values > 1 for each in survey.predicates
    )
    return (
        placed > survey.subjects / 6
        and not is_indexed
        and not (best and is_topical(best.predicate))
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
        tagging = read_tagging(source, with_defaults(keywords, TagOptions), subjects=False)
    except InputError as error:
        if error.line is None:
            raise
        return keywords | {"skip_invalid": True}, None, (error.cause,)
    if tagging.separator:
        keywords["split"] = tagging.separator
        tagging = read_tagging(source, with_defaults(keywords, TagOptions), subjects=False)
    tags = describe_tags(source, tagging, given.get("language"))
    if best.predicate != TYPE and (
        tags.concepts or is_topical(best.predicate) or 2 * tags.literals > tags.tags
    ):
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
    words: list[str] = []
    for name, value in keywords.items():
        flag = "--" + {"predicates": "predicate", "columns": "column"}.get(name, name).replace(
            "_", "-"
        )
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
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
