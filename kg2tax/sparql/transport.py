"""Takes an operation to a store, through its redirects and its requests for a login.

A `SPARQLWrapper` holds the settings of the endpoint, and another describes each query or update.
requests does the sending, because `SPARQLWrapper.query` uses urllib's process-wide opener, which
takes no certificate and hands credentials on at a redirect.
"""

import os
from dataclasses import replace
from typing import TypeAlias
from urllib.parse import urlencode, urljoin

from requests import Response
from SPARQLWrapper import BASIC, SPARQLWrapper
from SPARQLWrapper import __agent__ as stock_agent

from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.options import ConnectionOptions, parse_headers
from kg2tax.sparql.address import (
    GRAPH_PARAMETER,
    Account,
    Address,
    Login,
    is_passed_on,
    parse_address,
)
from kg2tax.sparql.connection import Tls, exchange
from kg2tax.sparql.dialects import query_address
from kg2tax.version import __version__

# A query or update, N-Triples for the Graph Store Protocol, or None to fetch a page.
Operation: TypeAlias = SPARQLWrapper | bytes | None

_MOST_HOPS = 10
_TIMEOUT = 300  # seconds
# QLever's own parameters. They go in the form, since it refuses a form whose URL has any.
_FORM_ONLY = ("timeout", "access-token")


class Transport:
    """Settings that are given here win over those of a configured `SPARQLWrapper`."""

    def __init__(self, target: str | SPARQLWrapper, options: ConnectionOptions) -> None:
        given = SPARQLWrapper(target) if isinstance(target, str) else target
        self.timeout = given.timeout or options["timeout"] or _TIMEOUT
        self._agent = _agent() if given.agent == stock_agent else given.agent
        self.tls = Tls(options["ca_file"], options["client_cert"], options["client_key"])
        self._form = {
            name: list(values)
            for name, values in given.parameters.items()
            if name != "named-graph-uri" and all(is_passed_on(name, value) for value in values)
        }

        usual = parse_headers(os.environ.get("KG2TAX_HEADERS", "").splitlines())
        headers = {**given.customHttpHeaders, **usual, **(options["headers"] or {})}
        if token := options["token"] or os.environ.get("KG2TAX_TOKEN"):
            headers["Authorization"] = f"Bearer {token.strip()}"
        user, password = options["user"], options["password"] or os.environ.get("KG2TAX_PASSWORD")
        password = password if user or not given.passwd else given.passwd
        login = Login(user or given.user, password, headers)
        if given.passwd and given.http_auth == BASIC and not user:
            login.accept("Basic")  # SPARQLWrapper sends it unasked

        def account(url: str, other: Account | None = None) -> Account:
            """A login in the URL comes first, and then that of another URL on the same server."""
            address = parse_address(url)
            if address.user:
                typed = password if address.password is None else address.password
                return Account(address, Login(address.user, typed or "", headers))
            if other and other.address.origin == address.origin:
                return Account(address, other.login)
            return Account(address, login)

        home = account(given.endpoint)
        self.queries = replace(home, address=query_address(home.address))
        self.graphs = (*home.address.graphs, *given.parameters.get(GRAPH_PARAMETER, ()))
        configured = given.updateEndpoint != given.endpoint and given.updateEndpoint
        update_url = options["update_endpoint"] or configured
        self.updates = account(update_url, home) if update_url else None

    @property
    def secrets(self) -> list[str]:
        found = [value for values in self._form.values() for value in values]
        for account in filter(None, (self.queries, self.updates)):
            found += [*account.login.secrets, *account.address.secrets]
        return found

    def send(self, account: Account, operation: Operation) -> Response:
        """Follows redirects and answers challenges. Raises what requests raises.

        Left to itself, requests would turn a redirected POST into a GET, and pass headers on.
        """
        home = address = account.address
        for _ in range(_MOST_HOPS):
            login = account.login if address.origin == home.origin else None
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
        """`login` is None on a server other than the user's, which gets nothing of theirs."""
        headers = {"Accept": "*/*", "Content-Type": "text/turtle; charset=utf-8"}
        if isinstance(operation, SPARQLWrapper):
            in_form = {name: [value] for name, value in address.parameters if name in _FORM_ONLY}
            in_url = tuple(pair for pair in address.parameters if pair[0] not in in_form)
            address = replace(address, parameters=in_url)
            kind = "update" if operation.isSparqlUpdateRequest() else "query"
            form = {**(self._form if login else {}), **in_form, **operation.parameters}
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            # Offered any other JSON, some engines choose a format of their own.
            headers["Accept"] = "application/sparql-results+json" if kind == "query" else "*/*"
            form[kind] = [operation.queryString]
            operation = urlencode(form, doseq=True, safe="/").encode()
        headers |= {"User-Agent": self._agent, **(login.headers if login else {})}
        auth = login.auth if login else None
        return exchange(address.url, headers, self.timeout, self.tls, operation, auth)


def _agent() -> str:
    """Public endpoints ask for a way to reach whoever sends the queries."""
    contact = " ".join(os.environ.get("KG2TAX_CONTACT", "").split())
    library = stock_agent.split(" (")[0].replace(" ", "/")
    return f"kg2tax/{__version__} ({contact or 'taxonomy induction'}) {library}"
