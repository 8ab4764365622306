"""Where a server is and who logs in there, with the secrets in both.

A URL is taken apart so that its secrets go to their own server only, and never into a message.
"""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import punctuation
from typing import TypeAlias
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from kg2tax.core.errors import UsageError
from kg2tax.rdf.addresses import safe_address

Parameters: TypeAlias = tuple[tuple[str, str], ...]
Password: TypeAlias = str | Callable[[], str] | None

GRAPH_PARAMETER = "default-graph-uri"
# A URL copied from a web form has these. They would change the query, its format or its graphs.
_FORM_PARAMETERS = {GRAPH_PARAMETER, "query", "qtxt", "update", "format", "output", "results"}
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    """The parts of a URL. It prints without anything that could be a secret."""

    origin: str
    path: str = field(repr=False)
    parameters: Parameters = field(default=(), repr=False)
    graphs: tuple[str, ...] = ()
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    web_form_dataset: str | None = None  # from a URL that ends like /#/dataset/films/query

    def __str__(self) -> str:
        return safe_address(self.origin + self.path)

    @property
    def url(self) -> str:
        return f"{self.origin}{self.path}?{urlencode(self.parameters)}".removesuffix("?")

    @property
    def secrets(self) -> list[str]:
        """The parts that it does not print."""
        parts = re.split("[/;=]", unquote(self.path))
        hidden = [part for part in parts if part not in str(self)]
        # A user name with no password is often a token.
        token = [self.user] if self.user and not self.password else []
        return [*hidden, *token, *(value or name for name, value in self.parameters)]

    def beside(self, segment: str, *, instead_of: str = "[^/]*") -> "Address | None":
        """With another last segment, as /films/update is beside /films/query.

        None unless the last segment matches the pattern `instead_of`.
        """
        parent, _, last = self.path.rstrip("/").rpartition("/")
        return replace(self, path=f"{parent}/{segment}") if re.fullmatch(instead_of, last) else None

    def below(self, segment: str) -> "Address":
        return replace(self, path=f"{self.path.rstrip('/')}/{segment}")


def is_passed_on(name: str, value: str) -> bool:
    """Whether a parameter of the user's URL goes to the store.

    QLever needs its `timeout`, which has a unit. A bare number makes Virtuoso count wrongly.
    """
    if name == "timeout":
        return bool(re.fullmatch(r"\d+(ms|s|min|h)", value))
    return name not in _FORM_PARAMETERS


def parse_address(url: str) -> Address:
    """Raises `UsageError`, without repeating the URL, unless it is a valid HTTP or HTTPS URL.

    >>> print(parse_address("https://ann:secret@Example.org:443/sparql?key=secret"))
    https://example.org/sparql
    """
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        # A password with a bare /, ? or # ends the host early, and parts of it would be printed.
        after_host = parts.path + parts.query.partition("=")[0] + parts.fragment
        cut_password = ":" in parts.netloc and "@" in after_host
        is_valid = parts.scheme in _DEFAULT_PORTS and host and not cut_password
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UsageError(
            "The endpoint is not a valid http:// or https:// URL.",
            "If it holds a password, percent-encode that, or give `user` and set KG2TAX_PASSWORD.",
        )
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    web_form = re.match(r"/dataset/([\w.-]+)", parts.fragment)
    return Address(
        origin=f"{parts.scheme}://{authority}",
        path=quote(parts.path, safe=punctuation) or "/",
        parameters=tuple(pair for pair in parameters if is_passed_on(*pair)),
        graphs=tuple(value for name, value in parameters if name == GRAPH_PARAMETER and value),
        user=unquote(parts.username) if parts.username else None,
        password=None if parts.password is None else unquote(parts.password),
        web_form_dataset=web_form[1] if web_form else None,
    )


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
    def has_token(self) -> bool:
        return "authorization" in map(str.lower, self.headers)

    @property
    def secrets(self) -> list[str]:
        """What a server could give away if its error message quotes the request."""
        found = [value.removeprefix("Bearer ") for value in self.headers.values()]
        if self.auth or isinstance(self._password_source, str):
            basic = base64.b64encode(f"{self.user}:{self._password}".encode()).decode()
            found += [self._password, basic]
        return found

    def accept(self, challenges: str) -> bool:
        """Uses Digest from now on if a WWW-Authenticate header offers it, and otherwise Basic.

        False if the header offers nothing that has not been tried.
        """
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
class Account:
    """A URL, and the login that is used there."""

    address: Address
    login: Login
