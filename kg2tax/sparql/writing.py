"""Finds where a store takes updates, and sends it triples."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property

import polars as pl

from kg2tax.errors import EndpointError
from kg2tax.model import Term
from kg2tax.rdf.terms import text_of
from kg2tax.sparql.binding import checked
from kg2tax.sparql.client import Client
from kg2tax.sparql.failures import RefusedError, TimeLimitError
from kg2tax.sparql.products import ONE_UPDATE_AT_A_TIME, Product, update_addresses, upload_address
from kg2tax.sparql.scope import only
from kg2tax.sparql.tables import Reader
from kg2tax.sparql.transport import Door

UPLOAD_SIZE = 50_000
# Virtuoso compiles an update to SQL, and runs out of room not far beyond these.
_INSERT_SIZE = 1000
_INSERT_SIZE_WITH_BLANKS = 100
_ROW_BY_ROW = "DEFINE sql:log-enable 3 "
_HARMLESS_UPDATE = "DROP SILENT GRAPH <urn:kg2tax:lock:probe>"
_NO_SUCH_SERVICE = frozenset({400, 404, 405, 415})


class Writer:
    def __init__(self, source: Reader) -> None:
        self.product = source.product
        self._source = source
        self._transport = source.client.transport
        self._can_upload: bool | None = None

    @cached_property
    def reader(self) -> Reader:
        """Sees what `update` could destroy."""
        if self.product is not Product.VIRTUOSO:
            return self._source
        # Its anonymous endpoint shows a private graph as empty.
        return Reader(self._updater, self._source.warn, self.product)

    def require_access(self) -> None:
        """Raises `EndpointError` unless the store takes updates from this user."""
        _ = self._updater

    def update(self, update: str) -> None:
        _write_to_the_end(self._updater, update)

    def dropping(self, graph: Term) -> str:
        """The update that drops a graph if there is one."""
        drop = f"DROP SILENT GRAPH {checked(graph)}"
        if self.product in ONE_UPDATE_AT_A_TIME:
            return drop
        # When a write races with a DROP, Oxigraph keeps its triples and forgets their graph.
        # Every later DROP would pass over them.
        return f"CREATE SILENT GRAPH {graph}; {drop}"

    def drop(self, graph: Term) -> None:
        """Virtuoso stops a large DROP at its time limit, unless that commits row by row."""
        modes = ["", _ROW_BY_ROW] if self.product is Product.VIRTUOSO else [""]
        for mode in modes:
            with suppress(TimeLimitError):
                self.update(mode + self.dropping(graph))
            if not self.reader.client.finds(only(graph).bind("has_triples")):
                return
        raise EndpointError(f"{self._updater} did not drop the graph {text_of(graph)}.")

    def add(self, graph: Term, triples: pl.DataFrame) -> None:
        """Adds triples to a graph. The first call tries out the faster way, on an empty graph."""
        if self._can_upload is None:
            self._can_upload = self._try_upload(graph, triples)
            if self._can_upload:
                return
            self.drop(graph)
        if self._can_upload:
            self._upload(graph, triples)
            return
        has_blanks = triples["s"].str.starts_with("_:").any()
        # Virtuoso allows blank nodes in a template only.
        start, end = ("INSERT", " WHERE { }") if has_blanks else ("INSERT DATA", "")
        for piece in pieces(triples, _INSERT_SIZE_WITH_BLANKS if has_blanks else _INSERT_SIZE):
            self.update(f"{start} {{ GRAPH {checked(graph)} {{\n{_n_triples(piece)}}} }}{end}")

    def _try_upload(self, graph: Term, triples: pl.DataFrame) -> bool:
        try:
            self._upload(graph, triples)
        except EndpointError:
            return False
        return self.reader.count(only(graph).bind("triples")) == len(triples)

    def _upload(self, graph: Term, triples: pl.DataFrame) -> None:
        door = self._updater.door
        address = upload_address(door.address, self.product, text_of(graph))
        if address is None:
            raise EndpointError(f"{self._updater} has no known Graph Store Protocol URL.")
        client = Client(self._transport, Door(address, door.login))
        _write_to_the_end(client, _n_triples(triples).encode())

    @cached_property
    def _updater(self) -> Client:
        home = self._transport.query_door
        addresses = update_addresses(home.address, self.product, has_user=bool(home.login.user))
        given = self._transport.update_door
        refusals = []
        for door in [given] if given else [Door(address, home.login) for address in addresses]:
            client = Client(self._transport, door)
            try:
                client.write(_HARMLESS_UPDATE)
                return client
            except RefusedError as error:
                if error.status not in _NO_SUCH_SERVICE:
                    raise
                refusals.append(f"{client} answered HTTP {error.status}")
        raise EndpointError(
            f"The store takes no updates: {', and '.join(refusals)}. It may be read-only. Name its "
            "update URL with --update-endpoint, or write a file with -o."
        )


def _write_to_the_end(client: Client, content: str | bytes) -> None:
    """Holds back one Ctrl-C until the reply, or the store would write on after the clean-up."""
    outcome: Future[None] = Future()

    def write() -> None:
        try:
            client.write(content)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=write, daemon=True).start()
        outcome.result()
    except KeyboardInterrupt:
        wait([outcome], client.transport.timeout)
        raise


def pieces(triples: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Slices of about this size. A label names a blank node within one request only."""
    subjects, start = triples["s"], 0
    while start < len(triples):
        end = min(start + size, len(triples))
        last = subjects[end - 1]
        while end < len(triples) and last.startswith("_:") and subjects[end] == last:
            end += 1
        yield triples[start:end]
        start = end


def _n_triples(triples: pl.DataFrame) -> str:
    lines = pl.concat_str("s", "p", "o", pl.lit(".\n"), separator=" ")
    return str(triples.select(lines.str.join()).item())
