"""Sends queries and updates, with bounded retries, and accepts only well-formed answers."""

import json
import time
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException, IncompleteRead
from typing import Any, TypeAlias
from urllib.error import URLError

from kg2tax.errors import IncompleteResultError
from kg2tax.sparql.binding import Query
from kg2tax.sparql.failures import connection_error, hit_time_limit, is_web_page, reply_error
from kg2tax.sparql.transport import Door, Operation, Reply, Transport

# One solution of a SELECT query, as the SPARQL JSON format has it.
Row: TypeAlias = dict[str, dict[str, Any]]

ATTEMPTS = 5
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 120
_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, IncompleteRead)
_VIRTUOSO_DEADLOCK = b"Virtuoso 40001 "


class Client:
    """Talks to one URL, one request at a time."""

    def __init__(self, transport: Transport, door: Door) -> None:
        self.transport = transport
        self.door = door
        self.last_headers = Message()

    def __str__(self) -> str:
        return str(self.door.address)

    def select(self, query: Query) -> list[Row]:
        """The rows that the server sent, which need not be all that there are."""
        match self._answer(query):
            case {"results": {"bindings": list(rows)}}:
                return rows
        raise IncompleteResultError(f"{self} answered a query without rows.")

    def finds(self, query: Query) -> bool:
        """Whether a query has any row. Virtuoso answers ASK in more than one format."""
        return bool(self.select(query))

    def numbers(self, query: Query, *variables: str) -> list[int]:
        """The values of a query that gives one row of integers."""
        try:
            (row,) = self.select(query)
            return [int(row[variable]["value"]) for variable in variables]
        except (KeyError, ValueError):
            raise IncompleteResultError(f"{self} answered a count without a number.") from None

    def write(self, content: str | bytes) -> None:
        """Send a SPARQL update, or N-Triples to a Graph Store Protocol URL."""
        self._send(Operation(content))

    def _answer(self, query: Query) -> object:
        text = query.prologue + query.text
        reply = self._send(Operation(text, is_query=True, graphs=query.graphs))
        if is_web_page(reply) or not reply.body[:100].lstrip().startswith(b"{"):
            raise reply_error(self.door, reply, self.transport.secrets)
        try:
            # JSON shows where it ends, so a cut body or an appended error cannot pass for data.
            return json.loads(reply.body, strict=False)
        except ValueError:
            raise IncompleteResultError(f"{self} broke off in the middle of an answer.") from None

    def _send(self, operation: Operation) -> Reply:
        attempt = 0
        while True:
            backoff, attempt = FIRST_PAUSE * 2**attempt, attempt + 1
            reply = self._try(operation)
            if isinstance(reply, Reply):
                self.last_headers = reply.headers
                if reply.status in (200, 201, 204) and not hit_time_limit(reply):
                    return reply
                pause = _pause(reply, backoff, operation.is_query)
                error = reply_error(self.door, reply, self.transport.secrets)
            else:
                # An update whose reply was lost may have been carried out.
                pause = backoff if operation.is_query and isinstance(reply, _DROPPED) else None
                where, seconds = self.door.address, self.transport.timeout
                error = connection_error(where, reply, seconds, self.transport.secrets)
                if isinstance(reply, _DROPPED):
                    error = IncompleteResultError(str(error))
            if pause is None or pause > LONGEST_PAUSE or attempt == ATTEMPTS:
                raise error
            time.sleep(pause)

    def _try(self, operation: Operation) -> object:
        """A reply, or why there is none. That is never chained, as it may quote the URL."""
        try:
            return self.transport.send(self.door, operation)
        except (OSError, HTTPException) as error:
            return error.reason if isinstance(error, URLError) else error


def _pause(reply: Reply, backoff: float, is_query: bool) -> float | None:
    """How long to wait before trying again, if that could help."""
    if reply.body.startswith(_VIRTUOSO_DEADLOCK):
        return backoff
    if hit_time_limit(reply) or reply.status not in (429, 502, 503):
        return None
    asked = reply.headers.get("Retry-After", "").strip()
    try:
        if asked.isdecimal():
            return int(asked)
        return max(parsedate_to_datetime(asked).timestamp() - time.time(), backoff)
    except ValueError:
        return backoff if is_query or reply.status == 429 else None
