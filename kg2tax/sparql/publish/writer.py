"""Finds where a store takes updates, and sends it triples."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.triples import as_ntriples, pieces
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.client import Client
from kg2tax.sparql.failures import RefusedError, TimeLimitError
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import has_triples, size_of

# Virtuoso compiles an update to SQL, and runs out of room not far beyond these.
_INSERT_SIZE = 1000
_INSERT_SIZE_WITH_BLANKS = 100
_NO_SUCH_SERVICE = frozenset({400, 404, 405, 415})


class Writer:
    def __init__(self, source: Reader) -> None:
        self.dialect = source.dialect
        self._source = source
        self._can_upload: bool | None = None  # unknown until the first `add`

    @cached_property
    def reader(self) -> Reader:
        """Reads with the rights of the updates, so that it sees whatever they could destroy."""
        if not self.dialect.hides_private_graphs:
            return self._source
        return Reader(self.updater, self._source.warn, self._source.progress)

    def update(self, update: Query) -> None:
        with _interrupt_deferred():
            self.updater.write(update)

    def dropping(self, graph: Term) -> Query:
        name = "publish/drop.ru" if self.dialect.one_update_at_a_time else "publish/drop_raced.ru"
        return bind(name, graph=graph)

    def drop(self, graph: Term) -> None:
        """A drop that meets the time limit is repeated for as long as the graph shrinks."""
        prologue, left = "", math.inf
        while True:
            with suppress(TimeLimitError):
                self.update(replace(self.dropping(graph), prologue=prologue))
            if not has_triples(self.reader, graph):
                return
            before, left = left, size_of(self.reader, graph)
            if left >= before:
                raise self.updater.incomplete(f"did not drop the graph {text_of(graph)}")
            prologue = self.dialect.slow_drop_prologue

    def add(self, graph: Term, triples: pl.DataFrame) -> None:
        """Adds triples to a graph, by the Graph Store Protocol if possible, since that is faster.

        The first call finds out whether it is, and must be for an empty graph.
        """
        if self._can_upload is None:
            self._can_upload = self._try_upload(graph, triples)
            if not self._can_upload:
                self.drop(graph)
                self._insert(graph, triples)
        elif self._can_upload:
            self._upload(graph, triples)
        else:
            self._insert(graph, triples)

    def _insert(self, graph: Term, triples: pl.DataFrame) -> None:
        has_blanks = triples["s"].str.starts_with("_:").any()
        name = "publish/insert_blank_nodes.ru" if has_blanks else "publish/insert.ru"
        for piece in pieces(triples, _INSERT_SIZE_WITH_BLANKS if has_blanks else _INSERT_SIZE):
            self.update(bind(name, graph=graph, triples=Query(as_ntriples([piece]).decode())))

    def _try_upload(self, graph: Term, triples: pl.DataFrame) -> bool:
        with suppress(EndpointError):
            return self._upload(graph, triples) and size_of(self.reader, graph) == len(triples)
        return False

    def _upload(self, graph: Term, triples: pl.DataFrame) -> bool:
        """False if the store has no service for uploads that kg2tax knows of."""
        if service := self.dialect.upload_address(self.updater.account.address):
            parameters = (*service.parameters, (self.dialect.upload_parameter, text_of(graph)))
            client = self.updater.at(replace(service, parameters=parameters))
            with _interrupt_deferred():
                client.write(as_ntriples([triples]))
        return bool(service)

    @cached_property
    def updater(self) -> Client:
        """The first URL that takes a harmless update from this user. Raises if there is none."""
        source, given = self._source.client, self._source.client.transport.updates
        home = source.transport.queries
        with_login = self.dialect.login_address(home.address) if home.login.user else None
        usual = filter(None, [with_login, *self.dialect.update_addresses(home.address)])
        refusals = []
        for client in [replace(source, account=given)] if given else map(source.at, usual):
            try:
                client.write(bind("publish/drop.ru"))
                return client
            except RefusedError as error:
                if error.status not in _NO_SUCH_SERVICE:
                    raise
                refusals.append(f"{client} answered HTTP {error.status}")
        raise EndpointError(
            f"The store takes no updates: {', and '.join(refusals)}.",
            "It may be read-only. Name its update URL in `update_endpoint`, or write a file.",
            url=str(home.address),
        )


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Holds back one Ctrl-C until the reply, or the store would write on after the clean-up."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    # The first Ctrl-C only puts the usual handler back, which shows afterwards that it was pressed.
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            signal.raise_signal(signal.SIGINT)
