"""Finds out which of a store's graphs hold the user's data."""

import re
from collections.abc import Sequence

from kg2tax.errors import IncompleteResultError, InputError
from kg2tax.model import Term
from kg2tax.rdf.own_results import is_own_graph, is_whole_result
from kg2tax.rdf.terms import is_iri, text_of
from kg2tax.sources.protocol import GraphSummary
from kg2tax.sparql.binding import bind, is_valid_iri
from kg2tax.sparql.reader import BATCH, ChangedError, Reader, Table
from kg2tax.sparql.scope import Scope, graph_sizes, has_triples, named_graphs, only, size_of

_MOST_LISTED = 20


class Catalogue:
    """What graphs a store has, and of which kind."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._client = reader.client

    def scope(self, chosen: Sequence[Term]) -> Scope:
        """The chosen graphs, or else all data. Raises `InputError` if there is none."""
        for graph in chosen:
            if not has_triples(self._reader, graph) or self._is_result(graph):
                found = self._all_data()
                names = ["the default graph"] * found.default + list(map(text_of, found.named))
                listed = ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
                raise InputError(
                    f"The graph {text_of(graph)} holds no data. There is data in: {listed}."
                )
        return Scope(default=False, named=tuple(chosen)) if chosen else self._all_data()

    def summaries(self) -> tuple[GraphSummary, ...]:
        sizes = graph_sizes(self._reader)
        results = self._results()
        found = [
            GraphSummary(graph, size, "result")
            if graph in results or is_own_graph(graph)
            else GraphSummary(graph, size, "system" if self._is_system(graph) else "data")
            for graph, size in sorted(sizes.items())
        ]
        others = [summary.name for summary in found if summary.name and summary.kind != "data"]
        if self._has_own_default_graph(bool(sizes), others):
            size = size_of(self._reader, None)
            found.insert(0, GraphSummary(None, size, "result" if self._is_result(None) else "data"))
        return tuple(found)

    def _all_data(self) -> Scope:
        try:
            graphs = named_graphs(self._reader)
        except IncompleteResultError as error:
            advice = "Its graphs could not be listed: name those to read with --graph."
            raise IncompleteResultError(f"{error} {advice}") from None
        results = self._results() if graphs else set()
        others = [
            graph
            for graph in graphs
            if graph in results or is_own_graph(graph) or self._is_system(graph)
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
        by_name = len(named) <= BATCH and all(map(is_valid_iri, named))
        return Scope(default, named, None if by_name else tuple(others))

    def _results(self) -> set[Term]:
        graphs = self._reader.read(Table(bind("graphs/with_results"), ["graph"]))["graph"]
        return {graph for graph in graphs if is_iri(graph) and self._is_result(graph)}

    def _is_result(self, graph: Term | None) -> bool:
        """Whether a graph holds kg2tax's output and nothing else."""
        if graph and is_own_graph(graph):
            return True
        headers = Table(only(graph).bind("graphs/result_headers"), ["header", "size"])

        def sizes() -> tuple[list[str], int]:
            declared = self._reader.read(headers)
            actual = size_of(self._reader, graph) if len(declared) else 0
            # Another run may have published in between.
            if len(declared) and set(self._reader.read(headers)["size"]) != set(declared["size"]):
                raise ChangedError
            return list(map(text_of, declared["size"])), actual

        declared, actual = self._reader.retry_on_change(sizes)
        if not declared or is_whole_result(declared, actual):
            return bool(declared)
        self._reader.warn(
            f"The {f'graph {text_of(graph)}' if graph else 'default graph'} holds a result of "
            "kg2tax that was changed or mixed with other triples, so it counts as data. "
            "To leave it out, name the graphs to read with --graph."
        )
        return False

    def _is_system(self, graph: Term) -> bool:
        return bool(re.fullmatch(self._reader.dialect.system_graphs, text_of(graph)))

    def _has_own_default_graph(self, has_named: bool, others: Sequence[Term]) -> bool:
        """Whether the default graph has triples, and is more than a view of the named graphs."""
        if not self._reader.dialect.has_default_graph or not has_triples(self._reader, None):
            return False
        if not has_named:
            return True
        has_own = self._client.finds(bind("graphs/default_has_more"))
        if not others:
            return has_own
        shows_others = not self._client.finds(bind("graphs/default_lacks", graph=others[0]))
        if has_own and shows_others:
            raise InputError(
                f"The default graph of {self._client} mixes data with {text_of(others[0])}, which "
                "is not data. Remove that graph, or move the data to a named graph."
            )
        return not shows_others
