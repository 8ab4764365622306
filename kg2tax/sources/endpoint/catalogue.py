"""Finds out which of a store's graphs hold the user's data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError, InputError
from kg2tax.rdf.own_results import is_own_graph, is_whole_result
from kg2tax.rdf.terms import is_literal, text_of
from kg2tax.sources.protocol import GraphSummary
from kg2tax.sparql.binding import bind, is_valid_iri
from kg2tax.sparql.failures import NoNamedGraphsError, TimeLimitError
from kg2tax.sparql.reader import BATCH, ChangedError, Reader, Table
from kg2tax.sparql.scope import Scope, graph_sizes, has_triples, named_graphs, only, size_of

_MOST_LISTED = 20
_PROBED_TRIPLES = 10_000


class Catalogue:
    """What graphs a store has, and of which kind. Unless it `may_scan`, it only probes."""

    def __init__(self, reader: Reader, *, may_scan: bool = True) -> None:
        self._reader = reader
        self._client = reader.client
        self._dialect = reader.dialect
        self._may_scan = may_scan
        self._may_list = may_scan or reader.dialect.lists_graphs_quickly

    def scope(self, chosen: Sequence[Term]) -> Scope:
        """The chosen graphs, or else all data. Raises `InputError` if there is none."""
        for graph in chosen:
            if not has_triples(self._reader, graph) or self._is_result(graph):
                found = self._all_data()
                names = ["the default graph"] * found.default + list(map(text_of, found.named))
                listed = ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
                where = f" There is data in: {listed}." if found.others is None else ""
                cause = f"The graph {text_of(graph)} holds no data.{where}"
                raise InputError(cause, source=str(self._client))
        if not chosen:
            return self._all_data()
        return Scope(False, tuple(chosen), merged=tuple(g for g in chosen if g in self._headers))

    def summaries(self) -> tuple[GraphSummary, ...]:
        sizes = graph_sizes(self._reader) if self._has_named_graphs else {}
        found = [
            GraphSummary(graph, size, "result")
            if self._is_result(graph)
            else GraphSummary(graph, size, "system" if self._is_system(graph) else "data")
            for graph, size in sorted(sizes.items())
        ]
        others = [summary.name for summary in found if summary.name and summary.kind != "data"]
        default = self._default_graph(others)
        if default and (size := self._reader.count(default.unsifted.bind("graphs/triples"))):
            is_result = self._is_result(None)
            found.insert(0, GraphSummary(None, size, "result" if is_result else "data"))
        return tuple(found)

    def _all_data(self) -> Scope:
        listed = self._listed_graphs()
        graphs = sorted({*(listed or ()), *filter(None, self._headers)})
        others = [graph for graph in graphs if self._is_result(graph) or self._is_system(graph)]
        default = self._default_graph(others)
        if default is None or self._is_result(None):
            default = Scope(False, ())
        named = tuple(sorted(set(graphs) - set(others)))
        if listed is not None and not default.default and not named:
            only_results = ", only results of kg2tax" if self._headers else ""
            raise InputError(
                f"{self._client} holds no data{only_results}.",
                "Check the dataset's name in the URL, and that the account may read it.",
                source=str(self._client),
            )
        merged = (*default.merged, *(graph for graph in named if graph in self._headers))
        scope = replace(default, named=named, merged=merged)
        if listed is not None and len(named) <= BATCH and all(map(is_valid_iri, named)):
            return scope
        # A graph whose name is unknown, a blank node or no valid IRI is read by leaving out others.
        apart = tuple(graph for graph in named if graph in merged)
        system = self._dialect.system_graphs
        return replace(scope, named=apart, others=tuple(others), system_graphs=system)

    def _listed_graphs(self) -> list[Term] | None:
        """None if the store has too much to list them."""
        if not self._has_named_graphs:
            return []
        if self._may_list:
            with suppress(IncompleteResultError):
                return named_graphs(self._reader)
        return None

    @cached_property
    def _has_named_graphs(self) -> bool:
        try:
            return self._client.finds(bind("graphs/any"))
        except NoNamedGraphsError:
            return False

    @cached_property
    def _headers(self) -> dict[Term | None, bool]:
        """The graphs that have a result's header, and whether each holds only that result."""
        graphs: list[Term | None] = [None] * self._may_have_default_graph
        if self._has_named_graphs:
            found = self._reader.read(Table(bind("graphs/with_results"), ["graph"]))["graph"]
            graphs += [graph for graph in found if is_valid_iri(graph)]
        sizes = {
            g: self._reader.retry_on_change(partial(self._sizes, g or self._default_name))
            for g in graphs
        }
        return {graph: is_whole_result(*size) for graph, size in sizes.items() if size[0]}

    def _sizes(self, graph: Term | None) -> tuple[set[str], int]:
        """The sizes that a graph's headers declare, and its own as far as it takes to compare."""
        headers = Table(only(graph).bind("graphs/result_headers"), ["header", "size"])
        declared = self._reader.read(headers)["size"]
        sizes = set(map(text_of, filter(is_literal, declared)))
        if not sizes:
            return set(declared), 0
        most = max(int(size) if size.isdecimal() else 0 for size in sizes)
        actual = size_of(self._reader, graph, up_to=most + 1)
        # Another run may have published in between.
        if set(self._reader.read(headers)["size"]) != set(declared):
            raise ChangedError
        return sizes, actual

    def _is_result(self, graph: Term | None) -> bool:
        return bool(graph and is_own_graph(graph)) or self._headers.get(graph, False)

    def _is_system(self, graph: Term) -> bool:
        return bool(re.fullmatch(self._dialect.system_graphs, text_of(graph)))

    @property
    def _may_have_default_graph(self) -> bool:
        return self._dialect.has_default_graph or not self._has_named_graphs

    @cached_property
    def _default_name(self) -> Term | None:
        """A store that is told by its URL alone may be another, which knows no such name."""
        name = self._dialect.default_graph_name
        return name if name and has_triples(self._reader, name) else None

    def _default_graph(self, others: Sequence[Term]) -> Scope | None:
        """How to read the triples that are in no named graph, if there are any."""
        name = self._default_name
        if not self._may_have_default_graph or not has_triples(self._reader, name):
            return None
        plain = replace(only(None), default_name=name, merged=(None,) * (None in self._headers))
        if name or not self._has_named_graphs:
            return plain
        # It may be the union of the named graphs, with or without triples of its own. QLever goes
        # through the whole store to tell, and without the answer some triples are only read twice.
        if self._may_scan:
            with suppress(TimeLimitError):
                if others and self._client.finds(bind("graphs/default_lacks", graph=others[0])):
                    return plain
                if not self._client.finds(bind("graphs/default_has_more", limit=_PROBED_TRIPLES)):
                    size = size_of(self._reader, None, up_to=_PROBED_TRIPLES + 1)
                    is_proved = size <= _PROBED_TRIPLES
                    return None if is_proved else replace(only(None), default_is_union=True)
        elif not plain.merged:
            return plain
        for graph in others:
            if self._client.finds(only(graph).bind("graphs/has_added_types")):
                raise InputError(
                    f"The default graph of {self._client} shows the types that the result "
                    f"{text_of(graph)} gives to subjects, and they cannot be told from data.",
                    "Remove that result, or move the data to a named graph.",
                    source=str(self._client),
                )
        return replace(plain, merged=(None,), shown_results=tuple(others)) if others else plain
