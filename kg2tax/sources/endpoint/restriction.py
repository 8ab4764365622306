"""Turns `subject_class` and `subject_query` into a pattern that binds `?s`."""

import re

from kg2tax.errors import UsageError
from kg2tax.rdf.terms import is_iri, text_of
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.binding import Query, joined
from kg2tax.sparql.scope import Scope

_PROLOGUE = re.compile(r"(?:\s|#[^\r\n]*|(?:PREFIX\s*[^\s:]*:|BASE)\s*<[^>]*>)*", re.IGNORECASE)


def restriction(selection: Selection, scope: Scope) -> Query:
    """Empty if every subject is wanted."""
    parts = []
    if selection.subject_class:
        parts.append(
            scope.bind("tags/subjects_of_class", subject_class=selection.subject_classes).nested
        )
    if selection.subject_query:
        parts.append(_subquery(selection.subject_query, scope))
    return joined("\n".join(part.text for part in parts), *parts)


def _subquery(text: str, scope: Scope) -> Query:
    variable = _selected_variable(text)
    prologue = _PROLOGUE.match(text)
    start = prologue.end() if prologue else 0
    renamed = "?s" if variable == "s" else f"(?{variable} AS ?s)"
    # The user's patterns name no graph, so the named graphs being read become the default graph.
    graphs = () if scope.default else tuple(map(text_of, filter(is_iri, scope.named)))
    # The line break ends a comment on the last line.
    body = f"{{ SELECT DISTINCT {renamed} WHERE {{ {{ {text[start:]}\n}} }} }}"
    return Query(body, text[:start] + "\n", graphs)


def _selected_variable(text: str) -> str:
    """Also proves that the text is one whole query, which cannot reach out of its braces."""
    # Slow to import, and only this option needs it.
    from pyparsing import ParseBaseException
    from rdflib.plugins.sparql.parser import parseQuery

    try:
        query = parseQuery(text)[1]
    except (ParseBaseException, ValueError) as error:
        raise UsageError(f"`subject_query` is not a valid SPARQL query: {error}") from None
    if query.name != "SelectQuery" or len(query.projection or ()) != 1:
        raise UsageError("`subject_query` must SELECT one variable, by name: the subjects.")
    if query.datasetClause:
        raise UsageError("`subject_query` cannot have FROM.", "Name the graphs in `graphs`.")
    return str(query.projection[0].var or query.projection[0].evar)
