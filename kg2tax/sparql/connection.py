"""An address and the login that goes with it."""

import base64
import os
import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from requests.adapters import HTTPAdapter
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from kg2tax.core.errors import UsageError
from kg2tax.sparql.address import Address

Password = str | Callable[[], str] | None


class Login:
    """Credentials and custom headers. A callable password is called when it is first needed."""

    def __init__(self, user: str | None, password: Password, headers: Mapping[str, str]) -> None:
        for text in (user or "", *headers, *headers.values()):
            if not text.isprintable():
                raise UsageError("A user name, token or header holds a control character.")
        if not all(re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) for name in headers):
            raise UsageError("The name of a header holds a space or another forbidden character.")
        self.user = user
        self.headers = dict(headers)
        self.auth: AuthBase | None = None
        self._password_source = password

    @property
    def is_anonymous(self) -> bool:
        return not self.user and "authorization" not in map(str.lower, self.headers)

    @property
    def identity(self) -> str:
        """Differs between logins that may see different data. It can hold a token."""
        return repr((self.user, self.headers))

    @property
    def secrets(self) -> list[str]:
        """What a server that repeats a request could give away."""
        found = [value.removeprefix("Bearer ") for value in self.headers.values()]
        if self.auth or isinstance(self._password_source, str):
            basic = base64.b64encode(f"{self.user}:{self._password}".encode()).decode()
            found += [self._password, basic]
        return found

    def accept(self, challenges: str) -> bool:
        """Take up the strongest scheme on offer. False if there is none that is yet untried."""
        schemes = re.findall(r"(?:^|,)\s*(basic|digest)\b", challenges.lower())
        is_stronger = "digest" in schemes and isinstance(self.auth, HTTPBasicAuth)
        if (self.auth and not is_stronger) or not schemes or not self.user:
            return False
        if self._password_source is None:
            raise UsageError("`user` needs a password.", "Give `password`, or set KG2TAX_PASSWORD.")
        if "digest" in schemes:
            self.auth = HTTPDigestAuth(self.user, self._password)
        else:
            self.auth = HTTPBasicAuth(self.user.encode(), self._password.encode())
        return True

    @cached_property
    def _password(self) -> str:
        source = self._password_source
        return source() if callable(source) else source or ""


@dataclass(frozen=True)
class Connection:
    address: Address
    login: Login


# MERGED: Whom a connection trusts, and the certificate with which it logs in.

_File = str | os.PathLike[str] | None


class Tls(HTTPAdapter):
    """Trusts the system's authorities and the user's, where requests has only its own list."""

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
