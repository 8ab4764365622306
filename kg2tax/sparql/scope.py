"""The graphs that a store has, and those in which a query's data patterns are matched."""

import itertools
import re
from dataclasses import dataclass, field, replace

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.own_results import OWN
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sparql.address import Parameters
from kg2tax.sparql.binding import Query, Value, bind, checked
from kg2tax.sparql.reader import Reader, numbers

# Up to so many graphs get a branch of a UNION each. More are listed in a filter.
_MOST_UNIONS = 8
# Each pattern of a query needs variables of its own, such as ?graph7.
_pattern_numbers = itertools.count()


@dataclass(frozen=True)
class Scope:
    """The graphs to read. A triple that several of them state matches once in each."""

    reader: Reader = field(repr=False)
    default: bool = False
    named: tuple[Term, ...] = ()
    # If given, every named graph is read but these, kg2tax's own and the store's own.
    others: tuple[Term, ...] | None = None
    default_name: Term | None = None  # see `Dialect.default_graph_name`
    # Whether the default graph seems to be a view of the named ones, whose triples it must skip.
    default_is_union: bool = False
    # The graphs that hold a result among their data. None is the default graph.
    merged: tuple[Term | None, ...] = ()
    shown_results: tuple[Term, ...] = ()  # the result graphs that the default graph shows too
    asserted_only: Parameters = ()  # see `Dialect.asserted_on_demand`

    def bind(self, name: str, /, **values: Value) -> Query:
        return replace(bind(name, self._placed, **values), parameters=self.asserted_only)

    def read(self, name: str, /, **values: Value) -> pl.DataFrame:
        return self.reader.read(self.bind(name, **values))

    def finds(self, name: str, /, **values: Value) -> bool:
        return self.reader.client.finds(self.bind(name, **values))

    def match(self, pattern: str) -> Query:
        """One triple pattern, in any of the graphs."""
        return Query(self._placed(pattern), parameters=self.asserted_only)

    @property
    def with_results(self) -> "Scope":
        """The same graphs, with the triples of merged results."""
        return replace(self, merged=())

    def narrowed_to(self, *graphs: Term | None) -> "Scope":
        """Only these graphs, of which None is the default graph."""
        merged = tuple(graph for graph in self.merged if graph in graphs)
        named = tuple(filter(None, graphs))
        return replace(self, default=None in graphs, named=named, others=None, merged=merged)

    @property
    def without_merged(self) -> "Scope | None":
        """The graphs that hold no result, if there are any."""
        default = self.default and None not in self.merged
        named = tuple(graph for graph in self.named if graph not in self.merged)
        others = None if self.others is None else (*self.others, *filter(None, self.merged))
        rest = replace(self, default=default, named=named, others=others, merged=())
        return rest if default or named or others is not None else None

    def _placed(self, pattern: str) -> str:
        """For two graphs, `?s a ?o .` becomes `{ GRAPH <a> { ?s a ?o . } } UNION { GRAPH <b> …`."""
        number = next(_pattern_numbers)
        graph = f"?graph{number}"

        def within(name: Term | None) -> str:
            body = _without_results(pattern, number) if name in self.merged else pattern
            if self.asserted_only:
                # With that parameter, Blazegraph fails on a query that it would answer from an
                # index alone. Any filter prevents that.
                variable = next(word for word in pattern.split() if word.startswith("?"))
                body += f" FILTER(BOUND({variable}))"
            if name is None and self.default_is_union:
                return f"{body} FILTER NOT EXISTS {{ GRAPH {graph} {{ {pattern} }} }}"
            name = name or self.default_name
            return f"GRAPH {checked(name)} {{ {body} }}" if name else body

        places = []
        # The graphs that need a pattern of their own, and those that can share one.
        apart = [name for name in self.named if name in self.merged]
        plain = [name for name in self.named if name not in apart]
        if self.others is not None:
            tests = [f"{graph} != {checked(other)}" for other in (*self.others, *apart)]
            patterns = [f"{OWN[1:]}.*", self.reader.dialect.system_graphs]
            passed_over = "|".join(filter(None, patterns))
            tests.append(f'!REGEX(COALESCE(STR({graph}), ""), "^({passed_over})$")')
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({' && '.join(tests)})")
        elif len(plain) > _MOST_UNIONS:
            listed = ", ".join(map(checked, plain))
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({graph} IN ({listed}))")
        else:
            places += map(within, plain)
        # The default graph comes last. If it is a union of the others, its filter passes nothing,
        # so a query with a LIMIT would scan all of it before it came to a named graph.
        places += map(within, [*apart, *[None] * self.default])
        if len(places) == 1 and "FILTER" not in places[0]:
            return places[0]
        return " UNION ".join(f"{{ {place} }}" for place in places)


def _without_results(pattern: str, number: int) -> str:
    """The pattern of `without_results.rq`, with the three terms of this one filled in."""
    subject, predicate, value = pattern.removesuffix(" .").split(" ", 2)
    terms = {"subject": subject, "predicate": TYPE if predicate == "a" else predicate}
    terms["object"] = value
    text = bind("graphs/without_results").pattern.text[1:-1]
    return re.sub(r"\?(\w+)", lambda name: terms.get(name[1], f"{name[0]}{number}"), text)


def only(reader: Reader, graph: Term | None) -> Scope:
    """One named graph, or the default graph."""
    return Scope(reader).narrowed_to(graph)


def scanning(reader: Reader, query: Query) -> Query:
    """The same query or update, marked as one that goes through a whole graph."""
    return replace(query, prologue=reader.dialect.scan_prologue)


def has_triples(reader: Reader, graph: Term | None) -> bool:
    return only(reader, graph).finds("graphs/has_triples")


def size_of(reader: Reader, graph: Term | None, up_to: int | None = None) -> int:
    return reader.count(scanning(reader, only(reader, graph).bind("graphs/triples")), up_to)


def named_graphs(reader: Reader) -> list[Term]:
    query = reader.dialect.graph_names
    names = list(reader.read_raw(bind(query))["graph"]) if query else []
    # Not every store lists its graphs for an empty pattern, but each can count their triples.
    return names or list(graph_sizes(reader))


def graph_sizes(reader: Reader) -> dict[Term, int]:
    return dict(reader.read_raw(bind("graphs/sizes")).select("graph", numbers("triples")).rows())
