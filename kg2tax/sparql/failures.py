"""Turns what went wrong in an exchange into an error that says what to do next."""

import re
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import IncompleteRead

from requests import RequestException, Response

from kg2tax.core.errors import EndpointError, IncompleteResultError
from kg2tax.sparql.address import Account, Address, parse_address
from kg2tax.sparql.connection import Attempt
from kg2tax.sparql.dialects import in_any_dialect
from kg2tax.sparql.masking import masked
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
_LONGEST_ERROR = 5_000_000  # in bytes: more than any query, which some stores repeat first


PROXY_LOGIN = "The proxy wants a login: put it in the http_proxy or https_proxy variable."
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


@dataclass(eq=False)
class ChangedError(IncompleteResultError):
    """Someone wrote to the store between two requests of one read."""

    cause: str = "The data changed while it was read."


def require_unchanged(before: object, now: object) -> None:
    if before != now:
        raise ChangedError


def is_web_page(reply: Response) -> bool:
    return reply.headers.get("Content-Type", "").startswith(("text/html", "application/xhtml"))


def is_temporary(attempt: Attempt, *, is_query: bool) -> bool:
    """Whether it could help to send the request again, and could do no harm.

    An update whose reply was lost may have been carried out. So it is repeated only if the store
    has rolled it back after a deadlock, or has told the client to come back later.
    """
    if isinstance(attempt, RequestException):
        return is_query and is_dropped(attempt)
    if attempt.status_code not in (429, 502, 503):
        return not attempt.ok and bool(_DEADLOCK.search(_words(attempt)))
    is_put_off = attempt.status_code == 429 or "Retry-After" in attempt.headers
    return (is_query or is_put_off) and not hit_time_limit(attempt)


def is_dropped(error: RequestException) -> bool:
    return isinstance(root_cause(error), _DROPPED)


def hit_time_limit(reply: Response) -> bool:
    # Virtuoso marks partial results with 206 or X-SQL-State, and a gateway gives up with 504.
    if reply.status_code in (206, 504) or "X-SQL-State" in reply.headers:
        return True
    # Fuseki says so with 503 and QLever with 429, and neither means "come back later".
    said_so = reply.status_code in (429, 500, 503) and _TIME_LIMIT.search(_words(reply)[:500])
    return bool(said_so) and "Retry-After" not in reply.headers


def reply_error(account: Account, reply: Response, secrets: Sequence[str]) -> EndpointError:
    """The error for a reply that is not the answer."""
    where, status = account.address, reply.status_code

    def error(kind: type[EndpointError], what: str, advice: str = "") -> EndpointError:
        return kind(f"{where} {what}.", advice, url=str(where), status=status)

    if hit_time_limit(reply):
        return error(TimeLimitError, f"stopped at its time limit (HTTP {status})")
    if status in (401, 403, 407) or (status >= 400 and _NO_RIGHTS.search(_words(reply))):
        return error(RefusedError, f"denied access (HTTP {status})", _login_advice(account, reply))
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


def broken_answer(address: Address, reply: Response) -> IncompleteResultError:
    """For JSON that does not end well. A store that has begun to answer appends its error."""
    where, end = str(address), reply.content[-100_000:].decode(errors="replace")
    if _TIME_LIMIT.search(end.rpartition('"value"')[2]):
        return TimeLimitError(f"{where} stopped at its time limit, in mid-answer.", url=where)
    return IncompleteResultError(f"{where} broke off in the middle of an answer.", url=where)


def connection_error(where: Address, cause: BaseException, transport: Transport) -> EndpointError:
    """The error for a request that got no reply."""
    cause = root_cause(cause)
    if isinstance(cause, TimeoutError):
        what = f"{where} was silent for {transport.timeout:g} seconds."
        advice = "Raise `timeout` to wait longer."
    elif isinstance(cause, ssl.SSLCertVerificationError):
        what = f"The certificate of {where} is not trusted: {cause.verify_message}."
        advice = (
            "Check that it is in date, names this host and is signed by the authority in `ca_file`."
            if transport.tls.has_authority
            else "If a private authority signed it, name its certificate with `ca_file`."
        )
    elif isinstance(cause, ssl.SSLError) and _ABOUT_CLIENT.search(cause.reason or ""):
        what = f"{where} refused the TLS connection ({cause.reason})."
        advice = "It may want a client certificate: name yours with `client_cert`."
        if transport.tls.has_certificate:
            advice = "Check that it trusts the authority that signed `client_cert`."
    else:
        what = f"The connection to {where} failed: {masked(str(cause), transport.secrets)}."
        advice = "Check the URL, that the server is running, and any proxy settings."
        if where.origin.startswith("https") and not isinstance(cause, _UNREACHABLE):
            # Under TLS 1.3, a server that wants a certificate often just seems to hang up.
            advice += " If it wants a client certificate, see `client_cert`."
    # A smaller request may get through where the server went silent or hung up.
    kind = IncompleteResultError if isinstance(cause, (TimeoutError, *_DROPPED)) else EndpointError
    return kind(what, advice, url=str(where))


def root_cause(error: BaseException) -> BaseException:
    """What requests and urllib3 have wrapped. Their own messages quote the URL, keys included."""
    inner = error.__cause__ or error.__context__
    is_telling = isinstance(error, (*_DROPPED, TimeoutError, ssl.SSLError))
    return root_cause(inner) if inner and not is_telling else error


def _words(reply: Response) -> str:
    """What a server says of an error, without the query or stack trace around it."""
    return _NOISE.sub("", reply.content[:_LONGEST_ERROR].decode(errors="replace"))[:20_000]


def _login_advice(account: Account, reply: Response) -> str:
    if reply.status_code == 407:
        return PROXY_LOGIN
    if (origin := parse_address(reply.url).origin) != account.address.origin:
        return (
            f"It redirects to {origin}, and credentials never follow a redirect "
            "to another server. If you trust that one, give its URL."
        )
    if _NEEDS_AWS_SIGNATURE.search(_words(reply)):
        return (
            "It wants requests that are signed for AWS, which kg2tax cannot make. Go through a "
            "signing proxy, such as aws-sigv4-proxy. If it takes an API key, see `headers`."
        )
    if account.login.user or account.login.has_token:
        if reply.status_code != 401:
            return "The account lacks the right to do this, or the endpoint is read-only."
        if account.login.user:
            return "Check `user` and the password (KG2TAX_PASSWORD)."
        return "Check the token (KG2TAX_TOKEN)."
    if account.login.headers:
        return "Check the values of `headers`, or of KG2TAX_HEADERS."
    if reply.status_code == 403:
        return (
            f"If it needs an account: {_WAYS_TO_LOG_IN} Public endpoints block clients that give "
            "no contact: put your e-mail address in KG2TAX_CONTACT."
        )
    return _WAYS_TO_LOG_IN


def _likely_endpoints(where: Address) -> str:
    if where.web_form_dataset:
        return f"This is Fuseki's web form. Try {where.below(where.web_form_dataset)}/sparql."
    return (
        f"The query endpoint may be {where.origin}/DATASET/sparql (Fuseki), "
        f"{where.origin}/sparql (Virtuoso) or {where.origin}/query (Oxigraph)."
    )
