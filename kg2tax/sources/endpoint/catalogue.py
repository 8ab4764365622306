"""Finds out which of a store's graphs hold the user's data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError, InputError
from kg2tax.core.messages import first_few
from kg2tax.rdf.own_results import is_own_graph, is_whole_result
from kg2tax.rdf.terms import is_literal, text_of
from kg2tax.sources.protocol import GraphSummary
from kg2tax.sparql.binding import bind, is_valid_iri
from kg2tax.sparql.failures import NoNamedGraphsError, TimeLimitError, require_unchanged
from kg2tax.sparql.reader import BATCH, Reader
from kg2tax.sparql.scope import Scope, graph_sizes, has_triples, named_graphs, only, size_of

# So many triples of the default graph are looked for in the named graphs.
_PROBED_TRIPLES = 10_000


class StoreGraphs:
    """Sorts a store's graphs into data, results of kg2tax and the store's own system graphs.

    Unless it `may_scan`, it sends no query whose time grows with the size of the store.
    """

    def __init__(self, reader: Reader, *, may_scan: bool = True) -> None:
        self._reader = reader
        self._client = reader.client
        self._dialect = reader.dialect
        self._may_scan = may_scan

    def scope(self, chosen: Sequence[Term]) -> Scope:
        """The chosen graphs, or else all data. Raises `InputError` if there is none."""
        for graph in chosen:
            if not has_triples(self._reader, graph) or self._kind(graph) == "result":
                found = self._all_data()
                names = ["the default graph"] * found.default + list(map(text_of, found.named))
                where = (
                    f" There is data in: {first_few(names, 20)}." if found.others is None else ""
                )
                cause = f"The graph {text_of(graph)} holds no data.{where}"
                raise InputError(cause, source=str(self._client))
        if not chosen:
            return self._all_data()
        merged = tuple(graph for graph in chosen if graph in self._headers)
        return Scope(self._reader, named=tuple(chosen), merged=merged)

    def summaries(self) -> tuple[GraphSummary, ...]:
        sizes = graph_sizes(self._reader) if self._has_named_graphs else {}
        found = [GraphSummary(name, size, self._kind(name)) for name, size in sorted(sizes.items())]
        default = self._default_graph(
            [name for name in sorted(sizes) if self._kind(name) != "data"]
        )
        if default and (size := self._reader.count(default.with_results.bind("graphs/triples"))):
            found.insert(0, GraphSummary(None, size, self._kind(None)))
        return tuple(found)

    def _all_data(self) -> Scope:
        listed = self._listed_graphs()
        graphs = sorted({*(listed or ()), *filter(None, self._headers)})
        others = [graph for graph in graphs if self._kind(graph) != "data"]
        default = self._default_graph(others)
        if default is None or self._kind(None) == "result":
            default = Scope(self._reader)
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
        return replace(scope, named=apart, others=tuple(others))

    def _listed_graphs(self) -> list[Term] | None:
        """None if the store has too much to list them."""
        if not self._has_named_graphs:
            return []
        if self._may_scan or self._dialect.lists_graphs_quickly:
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
            found = self._reader.read(bind("graphs/with_results"))["graph"]
            graphs += [graph for graph in found if is_valid_iri(graph)]
        kinds = {g: self._reader.retry_on_change(partial(self._is_only_result, g)) for g in graphs}
        return {graph: is_only for graph, is_only in kinds.items() if is_only is not None}

    def _is_only_result(self, graph: Term | None) -> bool | None:
        """Whether a graph has just as many triples as its header says. None if it has no header."""
        graph = graph or self._default_name
        declared = set(only(self._reader, graph).read("graphs/result_headers")["size"])
        sizes = set(map(text_of, filter(is_literal, declared)))
        if not sizes:
            return False if declared else None
        most = max(int(size) if size.isdecimal() else 0 for size in sizes)
        actual = size_of(self._reader, graph, up_to=most + 1)
        # Another run may have published in between.
        again = set(only(self._reader, graph).read("graphs/result_headers")["size"])
        require_unchanged(declared, again)
        return is_whole_result(sizes, actual)

    def _kind(self, graph: Term | None) -> Literal["data", "result", "system"]:
        if (graph and is_own_graph(graph)) or self._headers.get(graph):
            return "result"
        is_system = graph and re.fullmatch(self._dialect.system_graphs, text_of(graph))
        return "system" if is_system else "data"

    @property
    def _may_have_default_graph(self) -> bool:
        return self._dialect.has_default_graph or not self._has_named_graphs

    @cached_property
    def _default_name(self) -> Term | None:
        """RDF4J is recognised by its URL alone, so the store may be one that has no such name."""
        name = self._dialect.default_graph_name
        return name if name and has_triples(self._reader, name) else None

    def _default_graph(self, others: Sequence[Term]) -> Scope | None:
        """How to read the triples that are in no named graph, if there are any.

        `others` are the named graphs that are no data, and that must not be read through it.
        """
        name = self._default_name
        if not self._may_have_default_graph or not has_triples(self._reader, name):
            return None
        merged = (None,) if None in self._headers else ()
        plain = Scope(self._reader, default=True, default_name=name, merged=merged)
        if name or not self._has_named_graphs:
            return plain
        # It may be the union of the named graphs, with or without triples of its own. To tell,
        # QLever scans the whole store. If the answer is missing, some triples are just read twice.
        if self._may_scan:
            with suppress(TimeLimitError):
                if others and self._client.finds(bind("graphs/default_lacks", graph=others[0])):
                    return plain
                if not self._client.finds(bind("graphs/default_has_more", limit=_PROBED_TRIPLES)):
                    size = size_of(self._reader, None, up_to=_PROBED_TRIPLES + 1)
                    union = Scope(self._reader, default=True, default_is_union=True)
                    return None if size <= _PROBED_TRIPLES else union
        elif not plain.merged:
            return plain
        for graph in others:
            if only(self._reader, graph).finds("graphs/has_added_types"):
                raise InputError(
                    f"The default graph of {self._client} shows the types that the result "
                    f"{text_of(graph)} gives to subjects, and they cannot be told from data.",
                    "Remove that result, or move the data to a named graph.",
                    source=str(self._client),
                )
        return replace(plain, merged=(None,), shown_results=tuple(others)) if others else plain
