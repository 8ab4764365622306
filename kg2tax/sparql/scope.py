"""The graphs that a store has, and those in which a query's data patterns are matched."""

import re
from dataclasses import dataclass, replace

from kg2tax.errors import EndpointError
from kg2tax.model import Term
from kg2tax.rdf.own_results import OWN
from kg2tax.sparql.binding import Query, Value, bind, checked
from kg2tax.sparql.reader import Reader, Table, numbers

_MOST_UNIONS = 8
# How Blazegraph without quads, as at Wikidata, and an rdflib graph turn down the word GRAPH.
_NO_NAMED_GRAPHS = re.compile("TriplesMode|on a single graph")


@dataclass(frozen=True)
class Scope:
    """The graphs to read. A triple that several of them state matches once in each."""

    default: bool
    named: tuple[Term, ...]
    # If given, all other graphs: the shorter way to say it when the data is in thousands.
    others: tuple[Term, ...] | None = None

    def bind(self, name: str, /, **values: Value) -> Query:
        return bind(name, self._placed, **values)

    def _placed(self, pattern: str, number: int) -> str:
        places = [pattern] if self.default else []
        graph = f"?graph{number}"
        if self.others is not None:
            tests = [f"{graph} != {checked(other)}" for other in self.others]
            tests.append(f'!STRSTARTS(COALESCE(STR({graph}), ""), "{OWN[1:]}")')
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({' && '.join(tests)})")
        elif len(self.named) > _MOST_UNIONS:
            listed = ", ".join(map(checked, self.named))
            places.append(f"GRAPH {graph} {{ {pattern} }} FILTER({graph} IN ({listed}))")
        else:
            places += [f"GRAPH {checked(name)} {{ {pattern} }}" for name in self.named]
        if len(places) == 1 and "FILTER" not in places[0]:
            return places[0]
        return " UNION ".join(f"{{ {place} }}" for place in places)


def only(graph: Term | None) -> Scope:
    """One named graph, or the default graph."""
    return Scope(default=False, named=(graph,)) if graph else Scope(default=True, named=())


def scanning(reader: Reader, query: Query) -> Query:
    """The same query or update, marked as one that goes through a whole graph."""
    return replace(query, prologue=reader.dialect.scan_prologue)


def has_triples(reader: Reader, graph: Term | None) -> bool:
    return reader.client.finds(only(graph).bind("graphs/has_triples"))


def size_of(reader: Reader, graph: Term | None) -> int:
    return reader.count(scanning(reader, only(graph).bind("graphs/triples")))


def named_graphs(reader: Reader) -> list[Term]:
    if reader.dialect.lists_graphs:
        try:
            listed = reader.read_raw(Table(bind("graphs/names"), ["graph"]))["graph"]
        except EndpointError as error:
            if _NO_NAMED_GRAPHS.search(str(error)):
                return []
            raise
        if len(listed):
            return list(listed)
    # Not every store lists its graphs for an empty pattern, but each can count them.
    return list(graph_sizes(reader))


def graph_sizes(reader: Reader) -> dict[Term, int]:
    rows = reader.read_raw(Table(bind("graphs/sizes"), ["graph", "triples"]))
    return dict(zip(rows["graph"], numbers(rows["triples"]), strict=True))
