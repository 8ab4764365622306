"""One HTTP exchange, through SPARQLWrapper. No other module knows that library.

SPARQLWrapper builds each request. Its own way of sending is replaced, because that uses urllib's
process-wide opener, which takes no certificate and hands credentials on at a redirect.
"""

import ssl
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass, replace
from email.message import Message
from http.client import HTTPResponse
from pathlib import Path
from typing import TypeAlias
from urllib.parse import urljoin

from SPARQLWrapper import BASIC, INSERT, JSON, POST, SELECT, SPARQLWrapper
from SPARQLWrapper import __agent__ as stock_agent

from kg2tax.errors import EndpointError, UsageError
from kg2tax.sparql.address import FORM_PARAMETERS, GRAPH_PARAMETER, Address, parse_address
from kg2tax.sparql.login import Login, Password
from kg2tax.version import __version__

Target: TypeAlias = str | SPARQLWrapper

_AGENT = f"kg2tax/{__version__} (taxonomy induction; {stock_agent.split(' (')[0]})"
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_MOST_HOPS = 10


@dataclass(frozen=True)
class Door:
    """An address, and who knocks at it."""

    address: Address
    login: Login


@dataclass(frozen=True)
class Operation:
    """A SPARQL query or update, or N-Triples for the Graph Store Protocol."""

    content: str | bytes
    is_query: bool = False
    graphs: Sequence[str] = ()  # the dataset of a query, if not the store's own


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes
    address: Address  # where the redirects ended


class Transport:
    """Settings that are given here win over those of a configured `SPARQLWrapper`."""

    def __init__(
        self,
        target: Target,
        *,
        update_url: str | None,
        user: str | None,
        password: Password,
        token: str | None,
        timeout: float,
        ca_file: Path | None,
    ) -> None:
        given = SPARQLWrapper(target) if isinstance(target, str) else target
        self.timeout = given.timeout or timeout
        if not 0 < self.timeout < 1e9:
            raise UsageError("--timeout must be a positive number of seconds.")
        self._agent = _AGENT if given.agent == stock_agent else given.agent
        self._opener = _opener(ca_file)
        self._form = {
            name: list(values)
            for name, values in given.parameters.items()
            if name not in {*FORM_PARAMETERS, "named-graph-uri"}
        }

        headers = dict(given.customHttpHeaders)
        if token:
            headers["Authorization"] = f"Bearer {token.strip()}"
        eager = bool(given.user and given.passwd and given.http_auth == BASIC and not user)
        password = password if user or not given.passwd else given.passwd
        login = Login(user or given.user, password, headers, eager=eager)

        def door(url: str) -> Door:
            address = parse_address(url)
            if not address.user:
                return Door(address, login)
            typed = password if address.password is None else address.password
            return Door(address, Login(address.user, typed or "", headers))

        self.query_door = door(given.endpoint)
        self.graphs = (*self.query_door.address.graphs, *given.parameters.get(GRAPH_PARAMETER, ()))
        if not update_url and given.updateEndpoint != given.endpoint:
            update_url = given.updateEndpoint
        self.update_door = door(update_url) if update_url else None
        if self.update_door and not self.update_door.address.user:
            address = self.update_door.address
            if address.origin == self.query_door.address.origin:
                self.update_door = Door(address, self.query_door.login)

    @property
    def secrets(self) -> list[str]:
        found = [value for values in self._form.values() for value in values]
        for door in filter(None, (self.query_door, self.update_door)):
            found += door.login.secrets
            found += [value or name for name, value in door.address.parameters]
            # A user name with no password is often a token.
            if door.address.user and not door.address.password:
                found.append(door.address.user)
        return found

    def send(self, door: Door, operation: Operation) -> Reply:
        """Follows redirects and answers challenges. Raises what the socket raises."""
        address, challenged = door.address, False
        for _ in range(_MOST_HOPS):
            at_home = address.origin == door.address.origin
            reply = self._exchange(address, door.login if at_home else None, operation)
            if reply.status in _REDIRECTS and "Location" in reply.headers:
                address, challenged = self._redirected(door.address, reply), False
            elif (
                reply.status == 401
                and at_home
                and not challenged
                and door.login.accept(reply.headers.get_all("WWW-Authenticate", []))
            ):
                challenged = True
            else:
                return reply
        raise EndpointError(f"{door.address} redirects without end. Check the URL.")

    def _redirected(self, home: Address, reply: Reply) -> Address:
        try:
            there = parse_address(urljoin(reply.address.url, reply.headers["Location"]))
        except (UsageError, ValueError):
            raise EndpointError(f"{home} redirects to something other than a web URL.") from None
        if there.origin == home.origin:
            return replace(there, parameters=there.parameters or home.parameters)
        # Servers copy the query string into the new location, keys included.
        secrets = [secret for secret in self.secrets if secret]
        kept = (pair for pair in there.parameters if not any(s in "=".join(pair) for s in secrets))
        return replace(there, parameters=tuple(kept))

    def _exchange(self, address: Address, login: Login | None, operation: Operation) -> Reply:
        sender = _Sender(address.url, self._agent, self._opener, self.timeout)
        sender.own_headers = login.headers(address.url[len(address.origin) :]) if login else {}
        if isinstance(operation.content, bytes):
            kind = {"Content-Type": "text/turtle; charset=utf-8", "User-Agent": self._agent}
            response = sender.open(urllib.request.Request(address.url, operation.content, kind))
        else:
            sender.parameters = dict(self._form) if login else {}
            for graph in operation.graphs:
                sender.addDefaultGraph(graph)
                sender.addNamedGraph(graph)
            # `setQuery` would guess the kind from the text, which may hold any word.
            sender.queryString = operation.content
            sender.queryType = SELECT if operation.is_query else INSERT
            response = sender.query().response
        with response:
            # Reading it all at once is the only way in which a cut body raises.
            return Reply(response.status, response.headers, response.read(), address)


class _Sender(SPARQLWrapper):
    def __init__(
        self, url: str, agent: str, opener: urllib.request.OpenerDirector, seconds: float
    ) -> None:
        super().__init__(url, returnFormat=JSON, agent=agent)
        self.setMethod(POST)
        self.setOnlyConneg(True)
        self.own_headers: dict[str, bytes] = {}
        self._opener = opener
        self._seconds = seconds

    def open(self, request: urllib.request.Request) -> HTTPResponse:
        for name, value in self.own_headers.items():
            request.add_header(name, value.decode("latin-1"))
        response: HTTPResponse = self._opener.open(request, timeout=self._seconds)
        return response

    def _query(self) -> tuple[HTTPResponse, str]:
        return self.open(self._createRequest()), self.returnFormat


def _opener(ca_file: Path | None) -> urllib.request.OpenerDirector:
    """Speaks HTTP and HTTPS, by the environment's proxies, and returns every status as it is."""
    context = None
    if ca_file:
        context = ssl.create_default_context()
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            raise UsageError(f"--ca-file {ca_file} is not a PEM certificate: {error}.") from error
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=context))
    opener.add_handler(urllib.request.UnknownHandler())
    return opener
