"""`inspect`: a first look at a source, and what to run next."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from kg2tax.api.options import SourceOptions, check_names
from kg2tax.api.sources import SourceLike, open_source
from kg2tax.errors import EndpointError, InputError, LimitError
from kg2tax.source import PredicateSummary, Selection, Source, Survey
from kg2tax.terms import abbreviated, text_of
from kg2tax.vocabulary import TYPE, is_reserved


@dataclass(frozen=True)
class GraphInfo:
    iri: str | None  # None for the default graph
    triples: int
    kind: str  # "data", "result" or "system"


@dataclass(frozen=True)
class PredicateInfo:
    iri: str
    triples: int
    subjects: int
    values: int
    coverage: float  # the share of all subjects that have it
    cooccurrence: float  # the share of its subjects with several values


@dataclass(frozen=True)
class Inspection:
    sources: tuple[str, ...]
    subjects: int
    graphs: tuple[GraphInfo, ...]
    candidates: tuple[PredicateInfo, ...]  # predicates that could give tags, the best first
    other_predicates: tuple[PredicateInfo, ...]
    suggested_options: tuple[str, ...]  # for `kg2tax induce`
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def inspect(source: SourceLike, **options: Unpack[SourceOptions]) -> Inspection:
    """List a source's graphs, and the predicates whose objects could serve as tags."""
    check_names(options, SourceOptions)
    opened = open_source(source, options)
    survey = opened.survey()
    if not survey.predicates:
        raise InputError(f"{', '.join(opened.names)} holds no data.")
    candidates = _candidates(survey)
    others = sorted(
        set(survey.predicates) - set(candidates), key=lambda p: (-p.triples, p.predicate)
    )
    return Inspection(
        opened.names,
        survey.subjects,
        tuple(
            GraphInfo(graph.name and text_of(graph.name), graph.triples, graph.kind)
            for graph in survey.graphs
        ),
        tuple(_info(summary, survey) for summary in candidates),
        tuple(_info(summary, survey) for summary in others),
        _suggestion(candidates, survey),
        tuple(opened.warnings),
    )


def no_tags_error(source: Source, selection: Selection, *, subjects: int) -> InputError:
    """Says why nothing was found, and what the source has to offer instead."""
    name = ", ".join(source.names)
    if subjects and selection.min_support > 1:
        return InputError(
            f"No tag in {name} has {selection.min_support} subjects. Lower --min-support."
        )
    predicates = ", ".join(map(abbreviated, selection.predicates)) or "any predicate"
    restricted = selection.subject_class or selection.subject_query
    whose = " for the chosen subjects" if restricted else ""
    lines = [f"{name} has no tags under {predicates}{whose}."]
    # A source too large to survey still deserves the first line.
    with suppress(EndpointError, LimitError):
        survey = source.survey()
        usable = _candidates(survey) or sorted(survey.predicates, key=lambda p: -p.subjects)
        if usable:
            lines.append("These could serve as --predicate, or all together as --tags predicates:")
        lines += [f"  {abbreviated(p.predicate)} ({p.subjects:,} subjects)" for p in usable[:10]]
        graphs = [
            text_of(graph.name) for graph in survey.graphs if graph.name and graph.kind == "data"
        ]
        if graphs:
            lines.append(f"Graphs with data: {', '.join(graphs[:20])}")
    return InputError("\n".join(lines))


def _candidates(survey: Survey) -> list[PredicateSummary]:
    """Tags are values that subjects share. Those that also co-occur can show a hierarchy."""

    def promise(summary: PredicateSummary) -> float:
        reuse = math.log(summary.triples / summary.values)
        return (summary.subjects_with_several + summary.subjects / 10) * reuse

    usable = [
        summary
        for summary in survey.predicates
        if summary.predicate == TYPE
        or (not is_reserved(summary.predicate) and 1 < summary.values <= summary.triples / 2)
    ]
    return sorted(usable, key=lambda summary: (-promise(summary), summary.predicate))


def _suggestion(candidates: list[PredicateSummary], survey: Survey) -> tuple[str, ...]:
    for summary in candidates:
        if (
            summary.predicate == TYPE
            and summary.values > 1
            and summary.subjects >= survey.subjects / 4
        ):
            return ()
    if candidates and candidates[0].subjects_with_several >= candidates[0].subjects / 4:
        best = candidates[0].predicate
        return () if best == TYPE else ("--predicate", abbreviated(best))
    return ("--tags", "predicates")


def _info(summary: PredicateSummary, survey: Survey) -> PredicateInfo:
    return PredicateInfo(
        text_of(summary.predicate),
        summary.triples,
        summary.subjects,
        summary.values,
        summary.subjects / survey.subjects,
        summary.subjects_with_several / summary.subjects,
    )
