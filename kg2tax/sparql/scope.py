"""The graphs that a store has, and those in which a query's data patterns are matched."""

import re
from dataclasses import dataclass, replace

from kg2tax.core.datatypes import Term
from kg2tax.rdf.own_results import OWN
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sparql.address import Parameters
from kg2tax.sparql.binding import Query, Value, bind, checked, placed
from kg2tax.sparql.reader import Reader, Table, numbers

_MOST_UNIONS = 8


@dataclass(frozen=True)
class Scope:
    """The graphs to read. A triple that several of them state matches once in each."""

    default: bool
    named: tuple[Term, ...]
    # If given, every named graph is read but these, kg2tax's own and the `system_graphs`.
    others: tuple[Term, ...] | None = None
    system_graphs: str = ""
    default_name: Term | None = None  # see `Dialect.default_graph_name`
    # Whether the default graph seems to be a view of the named ones, whose triples it must skip.
    default_is_union: bool = False
    # The graphs that hold a result among their data. None is the default graph.
    merged: tuple[Term | None, ...] = ()
    shown_results: tuple[Term, ...] = ()  # the result graphs that the default graph shows too
    asserted_only: Parameters = ()  # see `Dialect.asserted_on_demand`

    def bind(self, name: str, /, **values: Value) -> Query:
        return replace(bind(name, self._placed, **values), parameters=self.asserted_only)

    def match(self, pattern: str) -> Query:
        """One triple pattern, in any of the graphs."""
        return replace(placed(pattern, self._placed), parameters=self.asserted_only)

    @property
    def unsifted(self) -> "Scope":
        """The same graphs, with the triples of merged results."""
        return replace(self, merged=())

    def narrowed_to(self, *graphs: Term | None) -> "Scope":
        """None is the default graph."""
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

    def _placed(self, pattern: str, number: int) -> str:
        graph = f"?graph{number}"

        def within(name: Term | None) -> str:
            body = _without_results(pattern, number) if name in self.merged else pattern
            if self.asserted_only:  # any filter keeps the store from answering from an index alone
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
            passed_over = "|".join(filter(None, [f"{OWN[1:]}.*", self.system_graphs]))
            tests.append(f'!REGEX(COALESCE(STR({graph}), ""), "^({passed_over})$")')
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({' && '.join(tests)})")
        elif len(plain) > _MOST_UNIONS:
            listed = ", ".join(map(checked, plain))
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({graph} IN ({listed}))")
        else:
            places += map(within, plain)
        # The default graph comes last, since a LIMIT would not stop the scan of a union's copy.
        places += map(within, [*apart, *[None] * self.default])
        if len(places) == 1 and "FILTER" not in places[0]:
            return places[0]
        return " UNION ".join(f"{{ {place} }}" for place in places)


def _without_results(pattern: str, number: int) -> str:
    subject, predicate, value = pattern.removesuffix(" .").split(" ", 2)
    terms = {"subject": subject, "predicate": TYPE if predicate == "a" else predicate}
    terms["object"] = value
    text = bind("graphs/without_results").pattern.text[1:-1]
    return re.sub(r"\?(\w+)", lambda name: terms.get(name[1], f"{name[0]}{number}"), text)


def only(graph: Term | None) -> Scope:
    """One named graph, or the default graph."""
    return Scope(default=False, named=(graph,)) if graph else Scope(default=True, named=())


def scanning(reader: Reader, query: Query) -> Query:
    """The same query or update, marked as one that goes through a whole graph."""
    return replace(query, prologue=reader.dialect.scan_prologue)


def has_triples(reader: Reader, graph: Term | None) -> bool:
    return reader.client.finds(only(graph).bind("graphs/has_triples"))


def size_of(reader: Reader, graph: Term | None, up_to: int | None = None) -> int:
    return reader.count(scanning(reader, only(graph).bind("graphs/triples")), up_to)


def named_graphs(reader: Reader) -> list[Term]:
    if reader.dialect.graph_names:
        listed = reader.read_raw(Table(bind(reader.dialect.graph_names), ["graph"]))["graph"]
        if len(listed):
            return list(listed)
    # Not every store lists its graphs for an empty pattern, but each can count them.
    return list(graph_sizes(reader))


def graph_sizes(reader: Reader) -> dict[Term, int]:
    rows = reader.read_raw(Table(bind("graphs/sizes"), ["graph", "triples"]))
    return dict(zip(rows["graph"], numbers(rows["triples"]), strict=True))
