"""Turns what went wrong in an exchange into an error that says what to do next."""

import html
import re
import ssl
from collections.abc import Sequence
from urllib.parse import quote, quote_plus

from kg2tax.errors import EndpointError, IncompleteResultError
from kg2tax.sparql.address import Address
from kg2tax.sparql.transport import Door, Reply

_TIME_LIMIT = re.compile(rb"timed out|S1TAT|SR171|cancelled|execution time", re.IGNORECASE)
# Virtuoso says this with status 500.
_NO_RIGHTS = re.compile(rb"Virtuoso \w+ Error (SR186|SR619)")
_SHORTEST_SECRET = 3  # masking every "1" or "on" would leave no message


class RefusedError(EndpointError):
    """The server turned a request down. A smaller one would fare no better."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TimeLimitError(IncompleteResultError):
    """The server gave up on a request that took too long."""


def is_web_page(reply: Reply) -> bool:
    return reply.headers.get_content_type() in ("text/html", "application/xhtml+xml")


def hit_time_limit(reply: Reply) -> bool:
    if reply.status in (206, 504) or "X-SQL-State" in reply.headers:
        return True
    # Fuseki says so with 503 and QLever with 429, and neither means "come back later".
    said_so = reply.status in (429, 500, 503) and _TIME_LIMIT.search(reply.body[:500])
    return bool(said_so) and "Retry-After" not in reply.headers


def reply_error(door: Door, reply: Reply, secrets: Sequence[str]) -> EndpointError:
    """The error for a reply that is not the answer."""
    where, status = door.address, reply.status
    if hit_time_limit(reply):
        return TimeLimitError(f"{where} stopped at its time limit (HTTP {status}).")
    if status >= 400 and _NO_RIGHTS.search(reply.body[:200]):
        status = 403
    if status in (401, 403, 407):
        advice = _login_advice(door, reply, status)
        return RefusedError(f"{where} denied access (HTTP {reply.status}). {advice}", status)
    if status < 300:
        what = "a web page" if is_web_page(reply) else "something other than SPARQL JSON results"
        return RefusedError(f"{where} answered with {what}. {_likely_endpoints(where)}", status)
    said = masked(reply.body[:20_000].decode(errors="replace"), secrets, is_web_page(reply))
    # A web server's page for a wrong path only repeats the status.
    is_telling = said and not (status == 404 and is_web_page(reply))
    message = f"{where} answered HTTP {status}" + (f": {said.rstrip('.')}." if is_telling else ".")
    if status in (404, 405, 415):
        return RefusedError(f"{message} {_likely_endpoints(where)}", status)
    if status in (429, 502, 503):
        return EndpointError(f"{message} It is busy or down: try again later.")
    return IncompleteResultError(message) if status >= 500 else RefusedError(message, status)


def connection_error(
    where: Address, cause: object, seconds: float, secrets: Sequence[str]
) -> EndpointError:
    if isinstance(cause, TimeoutError):
        return IncompleteResultError(
            f"{where} was silent for {seconds:g} seconds. Raise --timeout to wait longer."
        )
    if isinstance(cause, ssl.SSLCertVerificationError):
        return EndpointError(
            f"The certificate of {where} is not trusted: {cause.verify_message}. "
            "If a private authority signed it, name that authority's certificate with --ca-file."
        )
    return EndpointError(
        f"The connection to {where} failed: {masked(str(cause), secrets)}. "
        "Check the URL, that the server is running, and any proxy settings."
    )


def masked(text: str, secrets: Sequence[str], is_html: bool = False) -> str:
    """The start of a server's own words, fit to be shown on one line.

    >>> masked("No page /sparql?key=a%2Fb\\n\\x1b[2J", ["a/b"])
    'No page /sparql?key=*** [2J'
    """
    spellings = {
        spelling
        for secret in secrets
        if len(secret) >= _SHORTEST_SECRET
        for form in (
            secret,
            *(url(secret, safe) for url in (quote, quote_plus) for safe in ("", "/")),
        )
        for spelling in (form, html.escape(form), form.replace("/", r"\/"))
    }
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    if is_html:
        text = re.sub(r"<[^<>]*>", " ", text)
    # Virtuoso repeats the whole query after its message.
    text = text.partition("SPARQL query:")[0]
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:300]


def _login_advice(door: Door, reply: Reply, status: int) -> str:
    if status == 407:
        return "The proxy wants a login: put it in the http_proxy or https_proxy variable."
    if reply.address.origin != door.address.origin:
        return (
            f"It redirects to {reply.address.origin}, and credentials never follow a redirect "
            "to another server. If you trust that one, give its URL."
        )
    if door.login.is_anonymous:
        return "Log in with --user and KG2TAX_PASSWORD, or with a bearer token in KG2TAX_TOKEN."
    if status == 403:
        return "The account lacks the right to do this, or the endpoint is read-only."
    if door.login.user:
        return "Check --user and the password (KG2TAX_PASSWORD)."
    return "Check the token (KG2TAX_TOKEN)."


def _likely_endpoints(where: Address) -> str:
    if where.web_form_dataset:
        return f"This is Fuseki's web form. Try {where.below(where.web_form_dataset)}/sparql."
    return (
        f"The query endpoint may be {where.origin}/DATASET/sparql (Fuseki), "
        f"{where.origin}/sparql (Virtuoso) or {where.origin}/query (Oxigraph)."
    )
