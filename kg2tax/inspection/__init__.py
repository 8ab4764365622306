"""`inspect`: a first look at a source, and what to run next."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, Unpack

from kg2tax.core.errors import InputError, UsageError
from kg2tax.inspection import choosing
from kg2tax.inspection.result import (
    ColumnInfo,
    GraphInfo,
    Inspection,
    PredicateInfo,
    TagInfo,
    describe_tags,
)
from kg2tax.ontology.axioms import WIKIDATA_SUBCLASS_OF
from kg2tax.options import InspectOptions, SourceLike, TagOptions
from kg2tax.options.keywords import as_arguments, takes_options, with_defaults
from kg2tax.rdf.addresses import public_name
from kg2tax.rdf.terms import abbreviated, checked_language, path_steps, text_of
from kg2tax.rdf.vocabulary import TYPE, is_reserved
from kg2tax.sources.opening import as_list, is_endpoint, open_source
from kg2tax.sources.protocol import HasSurvey, PredicateSummary, Source, Survey, prefixes_of
from kg2tax.sources.selection import selection_of
from kg2tax.sources.sheets import SheetSource, columns
from kg2tax.sources.sheets.taxonomies import has_parents
from kg2tax.sources.tagging import read_tagging
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import open_inputs, read_undecided
from kg2tax.taxonomy.defined.discovering import with_discovery
from kg2tax.taxonomy.defined.reporting import splits_of
from kg2tax.taxonomy.defined.search import Search
from kg2tax.taxonomy.settings import Settings

# An endpoint with more tag triples than this takes hours to read whole.
_WORTH_SAMPLING, _SAMPLE = 20_000_000, 200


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
    survey = choosing.sampled_survey(opened, sample) if sample else opened.survey()
    if not survey.predicates:
        what = "none of the usual predicates of tags" if sample else "no data"
        raise InputError(f"{', '.join(opened.names)} holds {what}.", source=opened.names[0])
    at_endpoint, prefixes = is_endpoint(items[0]), prefixes_of(opened)
    found = choosing.candidates(opened, survey, is_sampled=bool(sample))
    others = [p for p in survey.predicates if p.predicate not in {c.predicate for c in found}]
    others.sort(key=lambda summary: (-summary.triples, summary.predicate))
    best = found[0] if found and choosing.is_promising(found[0]) else None

    given = {"language": language, "sample": sample}
    keywords: dict[str, Any] = {name: value for name, value in given.items() if value}
    tags, untagged = None, 0
    warnings: tuple[str, ...] = ()
    is_thesaurus = choosing.is_thesaurus(survey, best)
    is_ontology = is_thesaurus or choosing.is_ontology(survey, best)
    dataset = None if is_thesaurus else _discovered(opened, survey, reading, at_endpoint)
    splits = splits_of(dataset, dataset.discovery.ordered) if dataset else ()
    shapes = (
        [dataset.discovery.classes[term].name for term in dataset.discovery.shapes]
        if dataset
        else []
    )
    if best and not is_thesaurus:
        keywords, tags, warnings = _suggestion(opened, best, keywords, at_endpoint)
        if tags and not (sample or is_ontology):
            untagged = choosing.untagged(opened, survey, best, tags)
    elif not (is_thesaurus or shapes) and not all(
        is_reserved(each.predicate) for each in survey.predicates
    ):
        keywords["tags"] = "predicates"
    return Inspection(
        tuple(map(public_name, opened.names)) if at_endpoint else opened.names,
        survey.subjects,
        tuple(GraphInfo(g.name and text_of(g.name), g.triples, g.kind) for g in survey.graphs),
        tuple(_info(summary, survey, prefixes) for summary in found),
        tuple(_info(summary, survey, prefixes) for summary in others),
        tags,
        is_ontology,
        keywords,
        tuple(as_arguments(keywords)),
        (*opened.warnings, *warnings),
        sum(each.triples for each in survey.predicates if each.predicate in choosing.LINKS),
        untagged,
        splits,
        tuple(shapes),
    )


def _discovered(
    source: Source, survey: Survey, options: TagOptions, at_endpoint: bool
) -> Dataset | None:
    """With the classes that `induce` would find. A small source is searched for attributes too."""
    triples = {each.predicate: each.triples for each in survey.predicates}
    is_large = not options["sample"] and sum(triples.values()) > choosing.MOST_TRIED
    if at_endpoint and is_large and triples.get(TYPE, inf) > choosing.MOST_TRIED:
        return None
    inputs = open_inputs(source, {**options, "graphs": ()})
    search = Search(
        source, [source], True, not (is_large or options["sample"]), (), options["language"]
    )
    with suppress(InputError):
        # smict has no use for the properties of each class, which are slow to read.
        plain = read_undecided(inputs, Settings("smict"), subjects=False, search=search)
        return with_discovery(plain, search, inputs, Settings())
    return None


def _of_sheet(sheet: SheetSource, language: str | None) -> Inspection:
    table, *others = sheet.tables[0]
    bare = Inspection(sheet.names, table.rows, (), (), (), None, has_parents(table), {}, (), ())
    if bare.is_ontology:
        return bare
    keywords: dict[str, Any] = {"skos": True}
    if others or not columns.only_choice(table):
        keywords["columns"] = sheet.columns = columns.choices(table)[0].names
    tagging = read_tagging(sheet, {}, subjects=False)
    found = (
        ColumnInfo(tuple(c.name for c in each.columns), each.tags, each.coverage, each.examples)
        for each in columns.candidates(table)
    )
    return replace(
        bare,
        subjects=tagging.tag_sets.subject_count,
        tags=describe_tags(sheet, tagging, language),
        suggested_keywords=keywords,
        suggested_options=tuple(as_arguments(dict(sorted(keywords.items())))),
        warnings=(*sheet.warnings, *tagging.warnings),
        columns=tuple(found),
        sheets=tagging.sheets,
    )


def _suggestion(
    source: Source, best: PredicateSummary, given: Mapping[str, Any], at_endpoint: bool
) -> tuple[dict[str, Any], TagInfo | None, tuple[str, ...]]:
    """The keywords, what the tags are like under them, and what a run would warn of."""
    keywords = dict(given)
    if best.predicate != TYPE:
        keywords["predicates"] = abbreviated(best.predicate, prefixes_of(source))
    if at_endpoint and best.triples > choosing.MOST_TRIED and "sample" not in given:
        return keywords | ({"sample": _SAMPLE} if best.triples > _WORTH_SAMPLING else {}), None, ()
    try:
        tagging = read_tagging(source, with_defaults(keywords, TagOptions), subjects=False)
    except InputError as error:
        # With a line, it is an invalid statement, which the user can skip.
        if error.line is None:
            raise
        return keywords | {"skip_invalid": True}, None, (error.cause,)
    if tagging.separator:
        keywords["split"] = tagging.separator
        tagging = read_tagging(source, with_defaults(keywords, TagOptions), subjects=False)
    tags = describe_tags(source, tagging, given.get("language"))
    are_topics = tags.concepts or choosing.is_topical(best.predicate)
    if best.predicate != TYPE and (are_topics or 2 * tags.literals > tags.tags):
        keywords["skos"] = True
    elif tags.hierarchy_predicate == text_of(WIKIDATA_SUBCLASS_OF):
        keywords["hierarchy_predicate"] = abbreviated(WIKIDATA_SUBCLASS_OF)
    return keywords, tags, tagging.warnings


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
