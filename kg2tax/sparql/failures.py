"""Turns what went wrong in an exchange into an error that says what to do next."""

import html
import re
import socket
import ssl
from collections.abc import Sequence
from http.client import IncompleteRead
from urllib.parse import quote, quote_plus

from requests import Response

from kg2tax.core.errors import EndpointError, IncompleteResultError
from kg2tax.sparql.address import Address, parse_address
from kg2tax.sparql.connection import Connection
from kg2tax.sparql.dialects import in_any_dialect
from kg2tax.sparql.transport import Transport

_TIME_LIMIT = in_any_dialect(lambda dialect: dialect.time_limit)
_NO_RIGHTS = in_any_dialect(lambda dialect: dialect.no_rights)
_DEADLOCK = in_any_dialect(lambda dialect: dialect.deadlock)
_NO_NAMED_GRAPHS = in_any_dialect(lambda dialect: dialect.no_named_graphs)
_NOISE = in_any_dialect(lambda dialect: dialect.noise)
_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, IncompleteRead)
_UNREACHABLE = (ConnectionRefusedError, socket.gaierror)
_ABOUT_CLIENT = re.compile("ALERT_(.*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)")
_NEEDS_AWS_SIGNATURE = re.compile("AccessDeniedException|Missing Authentication Token")
_LONGEST_ERROR = 5_000_000  # longer than any query
_SHORTEST_SECRET = 3  # masking every "1" or "on" would leave no message


_WAYS_TO_LOG_IN = (
    "Log in with `user` and KG2TAX_PASSWORD, a bearer token in KG2TAX_TOKEN, an API key in "
    "`headers`, or `client_cert`."
)


class RefusedError(EndpointError):
    """The server turned a request down. A smaller one would fare no better."""


class NoNamedGraphsError(RefusedError):
    """The store holds triples only."""


class TimeLimitError(IncompleteResultError):
    """The server gave up on a request that took too long."""


class DroppedError(IncompleteResultError):
    """The connection ended before the answer did."""


def is_web_page(reply: Response) -> bool:
    return reply.headers.get("Content-Type", "").startswith(("text/html", "application/xhtml"))


def is_deadlock(reply: Response) -> bool:
    return bool(_DEADLOCK.search(_words(reply)))


def hit_time_limit(reply: Response) -> bool:
    if reply.status_code in (206, 504) or "X-SQL-State" in reply.headers:
        return True
    # Fuseki says so with 503 and QLever with 429, and neither means "come back later".
    said_so = reply.status_code in (429, 500, 503) and _TIME_LIMIT.search(_words(reply)[:500])
    return bool(said_so) and "Retry-After" not in reply.headers


def reply_error(connection: Connection, reply: Response, secrets: Sequence[str]) -> EndpointError:
    """The error for a reply that is not the answer."""
    where, status = connection.address, reply.status_code

    def error(kind: type[EndpointError], what: str, advice: str = "") -> EndpointError:
        return kind(f"{where} {what}.", advice, url=str(where), status=status)

    if hit_time_limit(reply):
        return error(TimeLimitError, f"stopped at its time limit (HTTP {status})")
    if status in (401, 403, 407) or (status >= 400 and _NO_RIGHTS.search(_words(reply))):
        advice = _login_advice(connection, reply)
        return error(RefusedError, f"denied access (HTTP {status})", advice)
    if status >= 400 and _NO_NAMED_GRAPHS.search(_words(reply)):
        advice = "Read it without `graphs`, and write the result to a file."
        return error(NoNamedGraphsError, "has no named graphs", advice)
    if status < 300:
        what = "a web page" if is_web_page(reply) else "something other than SPARQL JSON results"
        return error(RefusedError, f"answered with {what}", _likely_endpoints(where))
    said = masked(_words(reply), secrets, is_web_page(reply))
    # A web server's page for a wrong path only repeats the status.
    is_telling = said and not (status == 404 and is_web_page(reply))
    answered = f"answered HTTP {status}" + (f": {said.rstrip('.')}" if is_telling else "")
    if status in (404, 405, 415):
        return error(RefusedError, answered, _likely_endpoints(where))
    if status in (429, 502, 503):
        return error(EndpointError, answered, "It is busy or down: try again later.")
    return error(IncompleteResultError if status >= 500 else RefusedError, answered)


def broken_answer(connection: Connection, reply: Response) -> IncompleteResultError:
    """A store that has begun to answer can only append its error."""
    where, end = str(connection.address), reply.content[-100_000:].decode(errors="replace")
    if _TIME_LIMIT.search(end.rpartition('"value"')[2]):
        return TimeLimitError(f"{where} stopped at its time limit, in mid-answer.", url=where)
    return IncompleteResultError(f"{where} broke off in the middle of an answer.", url=where)


def connection_error(where: Address, cause: BaseException, transport: Transport) -> EndpointError:
    """Only the innermost cause is told, and none is chained, as the outer ones quote the URL."""
    while inner := cause.__cause__ or cause.__context__:
        if isinstance(cause, (*_DROPPED, TimeoutError, ssl.SSLError)):
            break
        cause = inner
    if isinstance(cause, TimeoutError):
        silent = f"{where} was silent for {transport.timeout:g} seconds."
        return IncompleteResultError(silent, "Raise `timeout` to wait longer.", url=str(where))
    if isinstance(cause, ssl.SSLCertVerificationError):
        return EndpointError(
            f"The certificate of {where} is not trusted: {cause.verify_message}.",
            "Check that it is in date, names this host and is signed by the authority in `ca_file`."
            if transport.tls.has_authority
            else "If a private authority signed it, name its certificate with `ca_file`.",
            url=str(where),
        )
    if isinstance(cause, ssl.SSLError) and _ABOUT_CLIENT.search(cause.reason or ""):
        return EndpointError(
            f"{where} refused the TLS connection ({cause.reason}).",
            "Check that it trusts the authority that signed `client_cert`."
            if transport.tls.has_certificate
            else "It may want a client certificate: name yours with `client_cert`.",
            url=str(where),
        )
    return (DroppedError if isinstance(cause, _DROPPED) else EndpointError)(
        f"The connection to {where} failed: {masked(str(cause), transport.secrets)}.",
        "Check the URL, that the server is running, and any proxy settings."
        # Under TLS 1.3, a server that wants a certificate often just seems to hang up.
        + " If it wants a client certificate, see `client_cert`."
        * (where.origin.startswith("https") and not isinstance(cause, _UNREACHABLE)),
        url=str(where),
    )


def masked(text: str, secrets: Sequence[str], is_html: bool = False) -> str:
    """The start of a server's own words, fit to be shown on one line.

    >>> masked("No page /sparql?key=a%2Fb\\n\\x1b[2J", ["a/b"])
    'No page /sparql?key=*** [2J'
    """
    plain = {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}
    forms = plain | {
        url(s, safe) for s in plain for url in (quote, quote_plus) for safe in ("", "/")
    }
    spellings = {each for f in forms for each in (f, html.escape(f), f.replace("/", r"\/"))}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    if is_html:
        text = re.sub(r"<[^<>]*>", " ", text)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:300]


def _words(reply: Response) -> str:
    """What a server says of an error, without the query or stack trace around it."""
    return _NOISE.sub("", reply.content[:_LONGEST_ERROR].decode(errors="replace"))[:20_000]


def _login_advice(connection: Connection, reply: Response) -> str:
    if reply.status_code == 407:
        return "The proxy wants a login: put it in the http_proxy or https_proxy variable."
    if (origin := parse_address(reply.url).origin) != connection.address.origin:
        return (
            f"It redirects to {origin}, and credentials never follow a redirect "
            "to another server. If you trust that one, give its URL."
        )
    if _NEEDS_AWS_SIGNATURE.search(_words(reply)):
        return (
            "It wants requests that are signed for AWS, which kg2tax cannot make. Go through a "
            "signing proxy, such as aws-sigv4-proxy. If it takes an API key, see `headers`."
        )
    if connection.login.is_anonymous and connection.login.headers:
        return "Check the values of `headers`, or of KG2TAX_HEADERS."
    if connection.login.is_anonymous and reply.status_code == 403:
        return (
            f"If it needs an account: {_WAYS_TO_LOG_IN} Public endpoints block clients that give "
            "no contact: put your e-mail address in KG2TAX_CONTACT."
        )
    if connection.login.is_anonymous:
        return _WAYS_TO_LOG_IN
    if reply.status_code != 401:
        return "The account lacks the right to do this, or the endpoint is read-only."
    if connection.login.user:
        return "Check `user` and the password (KG2TAX_PASSWORD)."
    return "Check the token (KG2TAX_TOKEN)."


def _likely_endpoints(where: Address) -> str:
    if where.web_form_dataset:
        return f"This is Fuseki's web form. Try {where.below(where.web_form_dataset)}/sparql."
    return (
        f"The query endpoint may be {where.origin}/DATASET/sparql (Fuseki), "
        f"{where.origin}/sparql (Virtuoso) or {where.origin}/query (Oxigraph)."
    )
