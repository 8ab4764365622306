"""Finds the predicates of a source that could give tags."""

import math
from contextlib import suppress

from kg2tax.errors import EndpointError, InputError, LimitError
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.rdf.vocabulary import TYPE, is_reserved
from kg2tax.sources.protocol import PredicateSummary, Selection, Source, Survey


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
        usable = tag_predicates(survey) or sorted(survey.predicates, key=lambda p: -p.subjects)
        if usable:
            lines.append("These could serve as --predicate, or all together as --tags predicates:")
        lines += [f"  {abbreviated(p.predicate)} ({p.subjects:,} subjects)" for p in usable[:10]]
        graphs = [
            text_of(graph.name) for graph in survey.graphs if graph.name and graph.kind == "data"
        ]
        if graphs:
            lines.append(f"Graphs with data: {', '.join(graphs[:20])}")
    return InputError("\n".join(lines))


def tag_predicates(survey: Survey) -> list[PredicateSummary]:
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
