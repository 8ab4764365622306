"""Whom a connection trusts, and the certificate with which it logs in."""

import os
import ssl
from typing import Any, NoReturn

from requests.adapters import HTTPAdapter

from kg2tax.errors import UsageError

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
