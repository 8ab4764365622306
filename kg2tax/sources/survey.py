"""Finds the predicates of a source that could give tags."""

import math
from contextlib import suppress

from kg2tax.core.errors import EndpointError, InputError, LimitError
from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, TYPE, is_reserved
from kg2tax.sources.protocol import (
    HasSurvey,
    PredicateSummary,
    Selection,
    Source,
    Survey,
    prefixes_of,
)


class NoTagsError(InputError):
    """The source has nothing under the chosen predicates."""


def no_tags_error(source: Source, selection: Selection, *, subjects: int) -> InputError:
    """Says why nothing was found, and what the source has to offer instead."""
    name, prefixes = ", ".join(source.names), prefixes_of(source)
    if subjects and selection.min_support > 1:
        cause = f"No tag in {name} has {selection.min_support} subjects."
        return InputError(cause, "Lower `min_support`.", source=name)
    given = ", ".join(abbreviated(term, prefixes) for term in selection.predicates)
    restricted = selection.subject_class or selection.subject_query
    whose = " for the chosen subjects" if restricted else ""
    lines = []
    # A source too large to survey still deserves the cause.
    with suppress(EndpointError, LimitError):
        survey = source.survey() if isinstance(source, HasSurvey) else Survey((), 0, ())
        others = [each for each in survey.predicates if not is_reserved(each.predicate)]
        usable = [p for p in tag_predicates(survey) if p.predicate not in selection.predicates]
        for each in (usable or sorted(others, key=lambda p: -p.subjects))[:10]:
            lines.append(f"  {abbreviated(each.predicate, prefixes)} ({each.subjects:,} subjects)")
        if lines:
            lines.insert(
                0, "These could serve as `predicates`, or together as `tags='predicates'`:"
            )
        used = {each.predicate for each in survey.predicates}
        labels = [abbreviated(term, prefixes) for term in LABEL_PREDICATES if term in used]
        if labels and TYPE not in selection.predicates and used.intersection(selection.predicates):
            lines.insert(
                0, f"Blank nodes are no tags. To read their labels, use {given}/{labels[0]}."
            )
        if graphs := [text_of(g.name) for g in survey.graphs if g.name and g.kind == "data"]:
            lines.append(f"Graphs with data: {', '.join(graphs[:20])}")
    cause = f"{name} has no tags under {given or 'any predicate'}{whose}."
    return NoTagsError(cause, "\n".join(lines), source=name)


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
