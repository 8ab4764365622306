"""An address and the login that goes with it."""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from kg2tax.errors import UsageError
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
