"""Builds the patterns that bind `?s`, `?p` and `?o` to the triples that give tags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import UsageError
from kg2tax.rdf.terms import is_iri, path_steps, steps_of, text_of
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.binding import Query, Value, checked, not_reserved, stacked, union
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import Scope

# The queries put this in place of an object under `--tags predicates`.
BARE = "<urn:kg2tax:marker:bare>"

# The comments and declarations at the start of a query.
_PROLOGUE = re.compile(r"(?:\s|#[^\r\n]*|(?:PREFIX\s*[^\s:]*:|BASE)\s*<[^>]*>)*", re.IGNORECASE)


@dataclass(frozen=True)
class TagTriples:
    """The triples that give the selected subjects their tags."""

    scope: Scope
    selection: Selection

    @property
    def reader(self) -> Reader:
        return self.scope.reader

    @cached_property
    def chosen(self) -> Query:
        """Binds `?s` to the subjects of `subject_class` and `subject_query`, or is empty."""
        parts = []
        if classes := self.selection.subject_classes:
            parts.append(self.scope.bind("tags/subjects_of_class", subject_class=classes).nested)
        if self.selection.subject_query:
            parts.append(_subquery(self.selection.subject_query, self.scope))
        return stacked(*parts)

    @property
    def whole(self) -> Query:
        return self.of_subjects(self.chosen)

    @property
    def is_plain(self) -> bool:
        """Whether every tag is the object of one triple, and every subject is wanted."""
        has_paths = any(map(path_steps, self.selection.predicates))
        return not (self.selection.bare or self.chosen.text or self.selection.links or has_paths)

    @property
    def is_link(self) -> Query:
        """Passes the properties that are neither reserved nor give tags."""
        giving = set(self.selection.predicates).difference(self.selection.value_paths)
        selected = (f"?p != {checked(name)}" for name in sorted(giving))
        return Query(f"FILTER({' && '.join([not_reserved('p'), *selected])})")

    def of_subjects(self, subjects: Query) -> Query:
        """`subjects` is a pattern that binds `?s`."""
        scope, predicates, dialect = self.scope, self.selection.predicates, self.reader.dialect
        is_list = subjects.text.startswith("VALUES")
        subjects = subjects if is_list else subjects.after(dialect.subquery_first)
        parts = [path_triples(scope, path, subjects) for path in predicates if path_steps(path)]
        # The IRI that stands for a path stays in this list, although it matches nothing, because
        # Virtuoso cannot group a union in which `?p` has only one value.
        wanted: Value = predicates
        if not predicates:
            wanted = Query(f"FILTER(?p = {TYPE} || {not_reserved('p')})")
        elif is_list or (subjects.text and dialect.subquery_first):
            wanted = one_of(predicates)
        plain = scope.bind("tags/triples", subjects=subjects, p=wanted)
        is_nested = dialect.unions_need_subqueries and (parts or self.selection.links)
        if len(predicates) != 1 or not parts:
            parts.append(plain.nested if is_nested else plain.pattern)
        triples = union(parts)
        if self.selection.bare:
            triples = scope.bind("tags/bare_triples", triples=triples).pattern
        if not self.selection.links:
            return triples
        links = {"subjects": subjects, "is_link": self.is_link}
        return scope.bind("tags/with_links", triples=triples, **links).pattern


def subject_list(subjects: Sequence[Term], variable: str = "s") -> Query:
    return Query(f"VALUES ?{variable} {{ {' '.join(map(checked, subjects))} }}")


def one_of(predicates: Sequence[Term], variable: str = "p") -> Query:
    """A filter for use beside `subject_list`.

    Blazegraph gets a second VALUES clause wrong, and Oxigraph scans the store for it.
    """
    return Query(f"FILTER(?{variable} IN ({', '.join(map(checked, predicates))}))")


def steps(scope: Scope, predicate: Term, end: str = "?o", name: str = "step") -> Query:
    """Leads from `?s` to `end`, along a predicate or a path. Each step may be in any graph."""
    links = steps_of(predicate)
    nodes = ["?s", *(f"?{name}{number}" for number in range(1, len(links))), end]
    patterns = [
        scope.match(f"{b} {checked(link)} {a} ." if incoming else f"{a} {checked(link)} {b} .")
        for (link, incoming), a, b in zip(links, nodes, nodes[1:], strict=False)
    ]
    # The end that is known comes first, for engines that join in the order given.
    return stacked(*(patterns if end.startswith("?") else patterns[::-1]))


def path_triples(scope: Scope, path: Term, subjects: Query) -> Query:
    along = steps(scope, path)
    return scope.bind("tags/path_triples", p=path, subjects=subjects, steps=along).pattern


def _subquery(text: str, scope: Scope) -> Query:
    """The user's query as a pattern that binds `?s`."""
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
