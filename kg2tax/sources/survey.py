"""Finds the predicates of a source that could give tags."""

import math
from contextlib import suppress

from kg2tax.core.errors import EndpointError, InputError, LimitError
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, TYPE, is_reserved
from kg2tax.sources import protocol
from kg2tax.sources.protocol import PredicateSummary, Selection, Source, Survey


class NoTagsError(InputError):
    """The source has nothing under the chosen predicates."""


def survey_for_advice(source: Source) -> Survey:
    """Empty for a source that has no survey or is too large, whose user still needs the error."""
    with suppress(EndpointError, LimitError):
        if isinstance(source, protocol.HasSurvey):
            return source.survey()
    return Survey((), 0, ())


def no_tags_error(source: Source, selection: Selection, *, subjects: int) -> InputError:
    """Says why nothing was found, and what the source has to offer instead."""
    name, prefixes = ", ".join(source.names), protocol.prefixes_of(source)
    if subjects and selection.min_support > 1:
        cause = f"No tag in {name} has {selection.min_support} subjects."
        return InputError(cause, "Lower `min_support`.", source=name)
    survey = survey_for_advice(source)

    given, lines = ", ".join(abbreviated(term, prefixes) for term in selection.predicates), []
    used = {each.predicate for each in survey.predicates}
    labels = [abbreviated(term, prefixes) for term in LABEL_PREDICATES if term in used]
    if labels and TYPE not in selection.predicates and used.intersection(selection.predicates):
        lines.append(f"Blank nodes are no tags. To read their labels, use {given}/{labels[0]}.")
    usable = [each for each in tag_predicates(survey) if each.predicate not in selection.predicates]
    others = [each for each in survey.predicates if not is_reserved(each.predicate)]
    if usable or others:
        lines.append("These could serve as `predicates`, or together as `tags='predicates'`:")
    for each in (usable or sorted(others, key=lambda other: -other.subjects))[:10]:
        lines.append(f"  {abbreviated(each.predicate, prefixes)} ({each.subjects:,} subjects)")
    if graphs := [text_of(g.name) for g in survey.graphs if g.name and g.kind == "data"]:
        lines.append(f"Graphs with data: {', '.join(graphs[:20])}")
    whose = " for the chosen subjects" if selection.subject_class or selection.subject_query else ""
    cause = f"{name} has no tags under {given or 'any predicate'}{whose}."
    return NoTagsError(cause, "\n".join(lines), source=name)


def tag_predicates(survey: Survey) -> list[PredicateSummary]:
    """The predicates with several values that two subjects share on average, the best first.

    Only a subject with several values can show a hierarchy, so it counts 11 times as much as one
    with a single value. That sum is multiplied by log(subjects for each value).
    """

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
