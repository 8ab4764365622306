"""Sends queries and updates, with bounded retries, and accepts only well-formed answers."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from requests import RequestException, Response
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError

from kg2tax.core.errors import EndpointError, IncompleteResultError
from kg2tax.sparql import failures
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.connection import Connection
from kg2tax.sparql.dialects import STANDARD, Dialect, recognised
from kg2tax.sparql.transport import Operation, Transport

# One solution of a SELECT query, as the SPARQL JSON format has it.
Row: TypeAlias = dict[str, dict[str, Any]]

_RETRY = Retry(total=4, backoff_factor=1)
_LONGEST_PAUSE = 120


class Client:
    """Talks to one URL, one request at a time."""

    def __init__(
        self,
        transport: Transport,
        connection: Connection | None = None,
        dialect: Dialect = STANDARD,
    ) -> None:
        self.dialect = dialect
        self.transport = transport
        self.connection = connection or transport.queries
        self._last_headers: Mapping[str, str] = {}

    def __str__(self) -> str:
        return str(self.connection.address)

    def identify(self) -> None:
        """The first request to a server, and so the one that meets a wrong URL or password."""
        answer, address = self._answer(bind("graphs/product")), self.connection.address
        rows = self._rows_of(answer)
        products = [("product", row["product"]["value"]) for row in rows if "product" in row]
        url = ("origin", address.origin), ("path", address.path)
        meta = "meta", json.dumps(answer.get("meta"))
        self.dialect = recognised([*self._last_headers.items(), *products, *url, meta])
        self._log_in()

    def status_rules_out_reasoning(self) -> bool:
        """Whether a store that has not named itself has a status page that does so."""
        if self.dialect is not STANDARD:
            return False
        page = replace(self.connection, address=self.connection.address.beside("status"))
        with suppress(EndpointError, RequestException):
            reply = self.transport.send(page, Operation(b"", method="GET"))
            return recognised([("status page", " ".join(reply.text.split()))]).gives_asserted
        return False

    def _log_in(self) -> None:
        """A store that has not asked for the user's password may show them only its public part."""
        anonymous, login = self.connection, self.connection.login
        if not login.user or login.auth or "authorization" in map(str.lower, login.headers):
            return
        if address := self.dialect.login_address(anonymous.address):
            self.connection = replace(anonymous, address=address)
            try:
                self.select(bind("graphs/product"))
                return
            except failures.RefusedError as error:
                if error.status not in (404, 405):
                    raise
            self.connection = anonymous
        login.accept("Basic")

    def select(self, query: Query) -> list[Row]:
        """The rows that the server sent, which need not be all that there are."""
        return self._rows_of(self._answer(query))

    def _rows_of(self, answer: dict[str, Any]) -> list[Row]:
        match answer:
            case {"results": {"bindings": list(rows)}}:
                return rows
        raise self.incomplete("answered a query without rows")

    def finds(self, query: Query) -> bool:
        """Whether a query has any row. Virtuoso answers ASK in more than one format."""
        return bool(self.select(query))

    def number(self, query: Query, variable: str) -> int:
        """The value of a query that gives one integer."""
        try:
            (row,) = self.select(query)
            return int(row[variable]["value"])
        except (KeyError, ValueError):
            raise self.incomplete("answered a count without a number") from None

    def write(self, content: str | bytes) -> None:
        """Send a SPARQL update, or N-Triples to a Graph Store Protocol URL."""
        self._send(Operation(content, parameters=self.dialect.asserted_only))

    def incomplete(self, what: str, advice: str = "") -> IncompleteResultError:
        return IncompleteResultError(f"{self} {what}.", advice, url=str(self))

    def _answer(self, query: Query) -> dict[str, Any]:
        text = query.prologue + query.text
        parameters = (*self.dialect.asserted_only, *query.parameters)
        reply = self._send(Operation(text, True, query.graphs, parameters))
        if failures.is_web_page(reply) or not reply.content[:100].lstrip().startswith(b"{"):
            raise failures.reply_error(self.connection, reply, self.transport.secrets)
        try:
            # JSON shows where it ends, so a cut body or an appended error cannot pass for data.
            return dict(json.loads(reply.content, strict=False))
        except ValueError:
            raise failures.broken_answer(self.connection, reply) from None

    def _send(self, operation: Operation) -> Response:
        """Only the body tells a time limit from a busy server, so no adapter can do the retries."""
        retry = _RETRY
        while True:
            error: EndpointError
            try:
                reply = self.transport.send(self.connection, operation)
            except RequestException as cause:
                error = failures.connection_error(self.connection.address, cause, self.transport)
                # An update whose reply was lost may have been carried out.
                is_repeatable = operation.is_query and isinstance(error, failures.DroppedError)
                pause = 0.0 if is_repeatable else None
            else:
                self._last_headers = reply.headers
                if reply.status_code in (200, 201, 204) and not failures.hit_time_limit(reply):
                    return reply
                error = failures.reply_error(self.connection, reply, self.transport.secrets)
                pause = _pause(reply, operation.is_query)
            if pause is None or pause > _LONGEST_PAUSE:
                raise error
            try:
                retry = retry.increment()
            except MaxRetryError:
                raise error from None
            time.sleep(max(pause, retry.get_backoff_time()))


def _pause(reply: Response, is_query: bool) -> float | None:
    """The least time to wait before trying again, if that could help."""
    if failures.is_deadlock(reply):
        return 0
    if failures.hit_time_limit(reply) or reply.status_code not in (429, 502, 503):
        return None
    with suppress(InvalidHeader):
        return _RETRY.parse_retry_after(reply.headers.get("Retry-After", ""))
    return 0 if is_query or reply.status_code == 429 else None
