"""Sends queries and updates, with bounded retries, and accepts only well-formed answers."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from requests import RequestException, Response
from SPARQLWrapper import INSERT, SELECT, SPARQLWrapper

from kg2tax.core.errors import EndpointError, IncompleteResultError
from kg2tax.sparql import failures
from kg2tax.sparql.address import Account, Address
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.connection import retried
from kg2tax.sparql.dialects import STANDARD, Dialect, recognised
from kg2tax.sparql.transport import Operation, Transport

# One solution of a SELECT query, as the SPARQL JSON format has it.
Row: TypeAlias = dict[str, dict[str, Any]]


@dataclass
class Client:
    """Talks to one URL, one request at a time."""

    transport: Transport
    account: Account
    dialect: Dialect = STANDARD

    def __str__(self) -> str:
        return str(self.account.address)

    def at(self, address: Address) -> "Client":
        """For another service of the same store, with the same login."""
        return replace(self, account=replace(self.account, address=address))

    def identified(self) -> "Client":
        """A client that knows the store's dialect, and that has logged in if there is a user.

        This is the first request to a server, and so the one that meets a wrong URL or password.
        """
        address = self.account.address
        reply = self._send(self._operation(bind("graphs/product"), SELECT), is_query=True)
        rows = self._rows_in(reply)
        signs = [("product", row["product"]["value"]) for row in rows if "product" in row]
        signs += [("origin", address.origin), ("path", address.path), *reply.headers.items()]
        signs.append(("meta", json.dumps(json.loads(reply.content, strict=False).get("meta"))))
        return replace(self, dialect=recognised(signs))._logged_in()

    def _logged_in(self) -> "Client":
        """A store that has not asked for the user's password may show them only its public part."""
        login = self.account.login
        if not login.user or login.auth or login.has_token:
            return self
        if address := self.dialect.login_address(self.account.address):
            try:
                self.at(address).select(bind("graphs/product"))
                return self.at(address)
            except failures.RefusedError as error:
                if error.status not in (404, 405):
                    raise
        login.accept("Basic")
        return self

    def status_rules_out_reasoning(self) -> bool:
        """Whether the status page of an unknown store shows it to be one that has no reasoner."""
        if self.dialect is STANDARD and (page := self.account.address.beside("status")):
            with suppress(EndpointError, RequestException):
                reply = self.transport.send(self.at(page).account, None)
                return recognised([("status page", " ".join(reply.text.split()))]).gives_asserted
        return False

    def select(self, query: Query) -> list[Row]:
        """The rows that the server sent, which need not be all that there are."""
        return self._rows_in(self._send(self._operation(query, SELECT), is_query=True))

    def finds(self, query: Query) -> bool:
        """Whether a SELECT has any row. ASK is no use, as Virtuoso answers it in two formats."""
        return bool(self.select(query))

    def number(self, query: Query, variable: str) -> int:
        """The value of a query that gives one integer."""
        try:
            (row,) = self.select(query)
            return int(row[variable]["value"])
        except (KeyError, ValueError):
            raise self.incomplete("answered a count without a number") from None

    def write(self, content: Query | bytes) -> None:
        """Sends a SPARQL update, or N-Triples to a Graph Store Protocol URL."""
        self._send(self._operation(content, INSERT) if isinstance(content, Query) else content)

    def incomplete(self, what: str, advice: str = "") -> IncompleteResultError:
        return IncompleteResultError(f"{self} {what}.", advice, url=str(self))

    def _operation(self, query: Query, kind: str) -> SPARQLWrapper:
        operation = SPARQLWrapper(self.account.address.url)
        # `setQuery` would guess the kind from the text, which may hold any word.
        operation.queryString, operation.queryType = query.prologue + query.text, kind
        for name, value in (*self.dialect.asserted_only, *query.parameters):
            operation.addParameter(name, value)
        for graph in query.graphs:
            operation.addDefaultGraph(graph)
            operation.addNamedGraph(graph)
        return operation

    def _send(self, operation: Operation, *, is_query: bool = False) -> Response:
        send = partial(self.transport.send, self.account, operation)
        reply = retried(send, partial(failures.is_temporary, is_query=is_query))
        if isinstance(reply, RequestException):
            raise failures.connection_error(self.account.address, reply, self.transport)
        if reply.status_code not in (200, 201, 204) or failures.hit_time_limit(reply):
            raise failures.reply_error(self.account, reply, self.transport.secrets)
        return reply

    def _rows_in(self, reply: Response) -> list[Row]:
        if failures.is_web_page(reply) or not reply.content[:100].lstrip().startswith(b"{"):
            raise failures.reply_error(self.account, reply, self.transport.secrets)
        try:
            # JSON shows where it ends, so a cut body or an appended error cannot pass for data.
            answer = json.loads(reply.content, strict=False)
        except ValueError:
            raise failures.broken_answer(self.account.address, reply) from None
        match answer:
            case {"results": {"bindings": list(rows)}}:
                return rows
        raise self.incomplete("answered a query without rows")
