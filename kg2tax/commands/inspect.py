"""`inspect`: a first look at a source, and what to run next."""

from dataclasses import asdict, dataclass
from typing import Any, Unpack

from kg2tax.errors import InputError
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.opening import SourceLike, open_source
from kg2tax.sources.options import SourceOptions, check_names
from kg2tax.sources.protocol import PredicateSummary, Survey
from kg2tax.sources.survey import tag_predicates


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
    candidates = tag_predicates(survey)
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
