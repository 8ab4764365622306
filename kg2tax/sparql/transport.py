"""One HTTP exchange. SPARQLWrapper builds each request, and requests sends it.

SPARQLWrapper's own way of sending uses urllib's process-wide opener, which takes no certificate
and hands credentials on at a redirect.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias
from urllib.parse import urljoin
from urllib.request import Request

import requests
from requests import Response
from SPARQLWrapper import BASIC, INSERT, JSON, POST, SELECT, SPARQLWrapper
from SPARQLWrapper import __agent__ as stock_agent

from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.sparql.address import GRAPH_PARAMETER, Address, is_passed_on, parse_address
from kg2tax.sparql.connection import Connection, Login, Password, Tls
from kg2tax.sparql.dialects import query_address
from kg2tax.version import __version__

Target: TypeAlias = str | SPARQLWrapper

_RESULTS = "application/sparql-results+json"
_MOST_HOPS = 10
# QLever's own parameters. It refuses a form whose URL has any.
_FORM_ONLY = ("timeout", "access-token")


@dataclass(frozen=True)
class Operation:
    """A SPARQL query or update, or N-Triples for the Graph Store Protocol."""

    content: str | bytes
    is_query: bool = False
    graphs: Sequence[str] = ()  # the dataset of a query, if not the store's own
    parameters: Sequence[tuple[str, str]] = ()
    method: str = "POST"


class Transport:
    """Settings that are given here win over those of a configured `SPARQLWrapper`."""

    def __init__(
        self,
        target: Target,
        *,
        update_url: str | None = None,
        user: str | None = None,
        password: Password = None,
        token: str | None = None,
        timeout: float = 300,
        headers: Mapping[str, str] | None = None,
        tls: Tls | None = None,
    ) -> None:
        given = SPARQLWrapper(target) if isinstance(target, str) else target
        self.timeout = given.timeout or timeout
        if not 0 < self.timeout < 1e9:
            raise UsageError("`timeout` must be a positive number of seconds.")
        self._agent = _agent() if given.agent == stock_agent else given.agent
        self.tls = tls or Tls()
        self._form = {
            name: list(values)
            for name, values in given.parameters.items()
            if name != "named-graph-uri" and all(is_passed_on(name, value) for value in values)
        }

        headers = {**given.customHttpHeaders, **(headers or {})}
        if token:
            headers["Authorization"] = f"Bearer {token.strip()}"
        password = password if user or not given.passwd else given.passwd
        login = Login(user or given.user, password, headers)
        if given.passwd and given.http_auth == BASIC and not user:
            login.accept("Basic")  # SPARQLWrapper sends it unasked

        def connection(url: str, home: Connection | None = None) -> Connection:
            address = parse_address(url)
            if address.user:
                typed = password if address.password is None else address.password
                return Connection(address, Login(address.user, typed or "", headers))
            shares_login = home and home.address.origin == address.origin
            return Connection(address, home.login if home and shares_login else login)

        home = connection(given.endpoint)
        self.queries = replace(home, address=query_address(home.address))
        self.graphs = (*home.address.graphs, *given.parameters.get(GRAPH_PARAMETER, ()))
        if not update_url and given.updateEndpoint != given.endpoint:
            update_url = given.updateEndpoint
        self.updates = connection(update_url, home) if update_url else None

    @property
    def secrets(self) -> list[str]:
        found = [value for values in self._form.values() for value in values]
        for connection in filter(None, (self.queries, self.updates)):
            found += [*connection.login.secrets, *connection.address.secrets]
        return found

    def send(self, connection: Connection, operation: Operation) -> Response:
        """Follows redirects and answers challenges. Raises what requests raises.

        Left to itself, requests would turn a redirected POST into a GET, and pass headers on.
        """
        home = address = connection.address
        for _ in range(_MOST_HOPS):
            login = connection.login if address.origin == home.origin else None
            reply = self._exchange(address, login, operation)
            challenges = reply.headers.get("WWW-Authenticate", "")
            if reply.is_redirect:
                address = self._redirected(home, reply)
            elif not (reply.status_code == 401 and login and login.accept(challenges)):
                return reply
        raise EndpointError(f"{home} redirects without end.", "Check the URL.", url=str(home))

    def _redirected(self, home: Address, reply: Response) -> Address:
        try:
            there = parse_address(urljoin(reply.url, reply.headers["Location"]))
        except (UsageError, ValueError):
            cause = f"{home} redirects to something other than a web URL."
            raise EndpointError(cause, url=str(home), status=reply.status_code) from None
        if there.origin == home.origin:
            return replace(there, parameters=there.parameters or home.parameters)
        # Servers copy the query string into the new location, keys included.
        secrets = [secret for secret in self.secrets if secret]
        kept = (pair for pair in there.parameters if not any(s in "=".join(pair) for s in secrets))
        return replace(there, parameters=tuple(kept))

    def _exchange(self, address: Address, login: Login | None, operation: Operation) -> Response:
        body: Any = operation.content
        headers = {"Content-Type": "text/turtle; charset=utf-8"}
        if isinstance(body, str):
            in_form = tuple(pair for pair in address.parameters if pair[0] in _FORM_ONLY)
            in_url = tuple(pair for pair in address.parameters if pair not in in_form)
            address = replace(address, parameters=in_url)
            operation = replace(operation, parameters=(*in_form, *operation.parameters))
            request = _form_request(address, operation, self._form if login else {})
            body, headers = request.data, {k.title(): v for k, v in request.header_items()}
        # Offered any other JSON, some engines choose a format of their own.
        headers["Accept"] = _RESULTS if operation.is_query else "*/*"
        headers |= {"User-Agent": self._agent, **(login.headers if login else {})}
        # A session of its own keeps no cookie, and no connection that could go stale.
        with requests.Session() as session:
            session.mount("https://", self.tls)
            return session.request(
                operation.method,
                address.url,
                data=body,
                headers={name: value.encode() for name, value in headers.items()},
                # With none, requests would put ~/.netrc in place of a token.
                auth=(login and login.auth) or (lambda request: request),
                timeout=self.timeout,
                allow_redirects=False,
            )


def _agent() -> str:
    """Public endpoints ask for a way to reach whoever sends the queries."""
    contact = " ".join(os.environ.get("KG2TAX_CONTACT", "").split())
    library = stock_agent.split(" (")[0].replace(" ", "/")
    return f"kg2tax/{__version__} ({contact or 'taxonomy induction'}) {library}"


def _form_request(address: Address, operation: Operation, form: Mapping[str, list[str]]) -> Request:
    wrapper = SPARQLWrapper(address.url, returnFormat=JSON)
    wrapper.setMethod(POST)
    wrapper.setOnlyConneg(True)
    wrapper.parameters = {**form, **{name: [value] for name, value in operation.parameters}}
    for graph in operation.graphs:
        wrapper.addDefaultGraph(graph)
        wrapper.addNamedGraph(graph)
    # `setQuery` would guess the kind from the text, which may hold any word.
    wrapper.queryString = str(operation.content)
    wrapper.queryType = SELECT if operation.is_query else INSERT
    return wrapper._createRequest()
