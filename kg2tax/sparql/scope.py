"""Finds out which of a store's graphs hold the user's data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kg2tax.errors import EndpointError, IncompleteResultError, InputError
from kg2tax.model import Term
from kg2tax.rdf.terms import is_iri, text_of
from kg2tax.sources.protocol import GraphSummary
from kg2tax.sparql.binding import Query, Value, bind, checked
from kg2tax.sparql.cells import INVALID
from kg2tax.sparql.products import Product
from kg2tax.sparql.tables import BATCH, ChangedError, Reader, Table, numbers

OWN_GRAPHS = "<urn:kg2tax:"
_MOST_UNIONS = 8
_MOST_LISTED = 20
# How Blazegraph without quads, as at Wikidata, and an rdflib graph turn down the word GRAPH.
_NO_NAMED_GRAPHS = re.compile("TriplesMode|on a single graph")
_VIRTUOSO_GRAPHS = re.compile(
    r"<(http://www\.openlinksw\.com/schemas/.*"
    r"|http://www\.w3\.org/(ns/ldp|2002/07/owl)#"
    r"|http://(localhost|localuriqaserver)(:\d+)?/(sparql|DAV/?)"
    r"|urn:(activitystreams-owl:map|core:services:sparql|rules\.skos))>"
)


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
            tests.append(f'!STRSTARTS(COALESCE(STR({graph}), ""), "{OWN_GRAPHS[1:]}")')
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


class Catalogue:
    """What graphs a store has, and of which kind."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._client = reader.client
        self._product = reader.product

    def scope(self, chosen: Sequence[Term]) -> Scope:
        """The chosen graphs, or else all data. Raises `InputError` if there is none."""
        for graph in chosen:
            if not self._has_triples(graph) or self._is_result(graph):
                found = self._all_data()
                names = ["the default graph"] * found.default + list(map(text_of, found.named))
                listed = ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
                raise InputError(
                    f"The graph {text_of(graph)} holds no data. There is data in: {listed}."
                )
        return Scope(default=False, named=tuple(chosen)) if chosen else self._all_data()

    def summaries(self) -> tuple[GraphSummary, ...]:
        sizes = self._sizes()
        results = self._results()
        found = [
            GraphSummary(graph, size, "result")
            if graph in results or graph.startswith(OWN_GRAPHS)
            else GraphSummary(graph, size, "system" if self._is_system(graph) else "data")
            for graph, size in sorted(sizes.items())
        ]
        others = [summary.name for summary in found if summary.name and summary.kind != "data"]
        if self._has_own_default_graph(bool(sizes), others):
            size = self._reader.count(only(None).bind("triples"))
            found.insert(0, GraphSummary(None, size, "result" if self._is_result(None) else "data"))
        return tuple(found)

    def _all_data(self) -> Scope:
        try:
            graphs = self.named_graphs()
        except IncompleteResultError as error:
            advice = "Its graphs could not be listed: name those to read with --graph."
            raise IncompleteResultError(f"{error} {advice}") from None
        results = self._results() if graphs else set()
        others = [
            graph
            for graph in graphs
            if graph in results or graph.startswith(OWN_GRAPHS) or self._is_system(graph)
        ]
        named = tuple(sorted(set(graphs) - set(others)))
        default = self._has_own_default_graph(bool(graphs), others) and not self._is_result(None)
        if not default and not named:
            raise InputError(
                f"{self._client} holds no data"
                + (", only results of kg2tax." if results else ".")
                + " Check the dataset's name in the URL, and that the account may read it."
            )
        # A graph whose name is a blank node or no valid IRI can only be read by leaving out others.
        by_name = len(named) <= BATCH and all(is_iri(name) and name != INVALID for name in named)
        return Scope(default, named, None if by_name else tuple(others))

    def named_graphs(self) -> list[Term]:
        if self._product is not Product.VIRTUOSO:
            try:
                listed = self._reader.read_raw(Table(bind("graph_names"), ["graph"]))["graph"]
            except EndpointError as error:
                if _NO_NAMED_GRAPHS.search(str(error)):
                    return []
                raise
            if len(listed):
                return list(listed)
        # Not every store lists its graphs for an empty pattern, but each can count them.
        return list(self._sizes())

    def _sizes(self) -> dict[Term, int]:
        rows = self._reader.read_raw(Table(bind("graph_sizes"), ["graph", "triples"]))
        return dict(zip(rows["graph"], numbers(rows["triples"]), strict=True))

    def _results(self) -> set[Term]:
        graphs = self._reader.read(Table(bind("graphs_with_results"), ["graph"]))["graph"]
        return {graph for graph in graphs if is_iri(graph) and self._is_result(graph)}

    def _is_result(self, graph: Term | None) -> bool:
        """Whether a graph holds kg2tax's output and nothing else."""
        if graph and graph.startswith(OWN_GRAPHS):
            return True
        headers = Table(only(graph).bind("result_headers"), ["header", "size"])

        def sizes() -> tuple[list[str], int]:
            declared = self._reader.read(headers)
            actual = self._reader.count(only(graph).bind("triples")) if len(declared) else 0
            # Another run may have published in between.
            if len(declared) and set(self._reader.read(headers)["size"]) != set(declared["size"]):
                raise ChangedError("The data changed while it was read.")
            return list(map(text_of, declared["size"])), actual

        declared, actual = self._reader.steadily(sizes)
        if declared in ([], [str(actual)]):
            return bool(declared)
        self._reader.warn(
            f"The {f'graph {text_of(graph)}' if graph else 'default graph'} holds a result of "
            "kg2tax that was changed or mixed with other triples, so it counts as data. "
            "To leave it out, name the graphs to read with --graph."
        )
        return False

    def _is_system(self, graph: Term) -> bool:
        return self._product is Product.VIRTUOSO and bool(_VIRTUOSO_GRAPHS.fullmatch(graph))

    def _has_triples(self, graph: Term | None) -> bool:
        return self._client.finds(only(graph).bind("has_triples"))

    def _has_own_default_graph(self, has_named: bool, others: Sequence[Term]) -> bool:
        """Whether the default graph has triples, and is more than a view of the named graphs."""
        if self._product is Product.VIRTUOSO or not self._has_triples(None):
            return False
        if not has_named:
            return True
        has_own = self._client.finds(bind("default_graph_has_more"))
        if not others:
            return has_own
        shows_others = not self._client.finds(bind("default_graph_lacks", graph=others[0]))
        if has_own and shows_others:
            raise InputError(
                f"The default graph of {self._client} mixes data with {text_of(others[0])}, which "
                "is not data. Remove that graph, or move the data to a named graph."
            )
        return not shows_others
