"""One HTTP request and its retries, for SPARQL stores and language models alike."""

import math
import os
import re
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Timer
from time import monotonic
from typing import Any, NoReturn, TypeAlias

from requests import RequestException, Response, Session, Timeout
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from kg2tax.core.errors import UsageError

Attempt: TypeAlias = Response | RequestException
_File: TypeAlias = str | os.PathLike[str] | None

# The least number of seconds to wait after each of five attempts. No sixth follows.
_PAUSES = (0, 2, 4, 8, math.inf)
_LONGEST_PAUSE = 120


class Tls(HTTPAdapter):
    """Whom a connection trusts, and the certificate with which it logs in.

    It trusts the system's authorities and the user's, where requests has only its own list.
    """

    def __init__(self, ca_file: _File = None, cert: _File = None, key: _File = None) -> None:
        super().__init__()
        self.has_authority, self.has_certificate = bool(ca_file), bool(cert)
        if key and not cert:
            raise UsageError("`client_key` needs `client_cert`.")
        # Loading the system's authorities takes a while, and plain HTTP needs none.
        self._context = ssl.create_default_context() if ca_file or cert else None
        if self._context and ca_file:
            # From Python 3.13 on, this refuses the authorities that OpenSSL makes by default.
            self._context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            try:
                self._context.load_verify_locations(ca_file)
            except OSError as error:
                raise UsageError(f"`ca_file` is not a PEM certificate: {error}.") from error
        if self._context and cert:
            try:
                self._context.load_cert_chain(cert, key, _refuse_passphrase)
            except OSError as error:
                raise UsageError(
                    f"`client_cert` is not a PEM certificate with its key: {error}.",
                    "If the key is in another file, name that with `client_key`.",
                ) from error

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        self._context = self._context or ssl.create_default_context()
        return host, {**pool, "ssl_context": self._context}


def _refuse_passphrase() -> NoReturn:
    raise UsageError(
        "The key of `client_cert` has a passphrase.", "Decrypt a copy with: openssl pkey -in FILE"
    )


def exchange(
    url: str,
    headers: Mapping[str, str],
    timeout: float | tuple[float, float],
    tls: Tls,
    body: bytes | None,
    auth: AuthBase | None = None,
    *,
    in_all: float | None = None,
) -> Response:
    """A POST, or a GET if there is no body. It follows no redirect.

    `timeout` bounds each silence, and `in_all` the seconds until the reply is whole.
    """
    start = monotonic()
    # A session of its own keeps no cookie, and no connection that could go stale.
    with Session() as session:
        session.mount("https://", tls)
        reply = session.request(
            "GET" if body is None else "POST",
            url,
            data=body,
            headers={name: value.encode() for name, value in headers.items()},
            # Given no `auth`, requests would put a login from ~/.netrc in place of a token.
            auth=auth or (lambda request: request),
            timeout=timeout,
            allow_redirects=False,
            stream=in_all is not None,
        )
        if in_all is not None:
            _read_by(reply, start + in_all)
        return reply


def _read_by(reply: Response, deadline: float) -> None:
    """Hangs up on a server that only keeps the connection alive."""

    def hang_up() -> None:
        with suppress(OSError, ValueError, RuntimeError):  # if the reply has just ended
            reply.raw.shutdown()

    timer = Timer(deadline - monotonic(), hang_up)
    timer.daemon = True
    timer.start()
    try:
        _ = reply.content
    finally:
        timer.cancel()
        if monotonic() >= deadline:
            raise Timeout from TimeoutError()


def retried(
    send: Callable[[], Response], is_temporary: Callable[[Attempt], bool], patience: float = 0
) -> Attempt:
    """Sends again after a temporary failure, as late as the server asks. Gives the last attempt.

    With `patience`, the waits that it asks for may add up to so many seconds, and cost no attempt.

    A failure is returned and not raised, since its text quotes the URL with any key in it. No
    adapter can do these retries, because only the body tells a time limit from a busy server.
    """
    attempt: Attempt
    pauses, waited = iter(_PAUSES), 0.0
    while True:
        try:
            attempt = send()
        except RequestException as error:
            attempt = error
        if not is_temporary(attempt):
            return attempt
        asked = _asked_pause(attempt) if isinstance(attempt, Response) else 0
        is_asked = patience and asked
        waited += (pause := max(asked, 1 if is_asked else next(pauses)))
        if waited > patience if is_asked else pause > _LONGEST_PAUSE:
            return attempt
        time.sleep(pause)


def _asked_pause(reply: Response) -> float:
    """Google's servers say it in the body."""
    with suppress(InvalidHeader, KeyError):
        return Retry().parse_retry_after(re.sub(r"\.\d+$", "", reply.headers["Retry-After"]))
    delay = re.search(rb'retryDelay\\*"\s*:\s*\\*"(\d+)(\.\d+)?s', reply.content)
    return float(delay[1]) + 1 if delay else 0
