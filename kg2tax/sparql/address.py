"""Takes a URL apart, so that what may be secret in it goes to its own server and nowhere else."""

import re
from dataclasses import dataclass, field, replace
from string import punctuation
from typing import TypeAlias
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from kg2tax.core.errors import UsageError
from kg2tax.rdf.addresses import safe_address

Parameters: TypeAlias = tuple[tuple[str, str], ...]

GRAPH_PARAMETER = "default-graph-uri"
# A URL copied from a web form has these. They would change the query, its format or its graphs.
_FORM_PARAMETERS = {GRAPH_PARAMETER, "query", "qtxt", "update", "format", "output", "results"}
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    """Prints without anything that could be a secret."""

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

    @property
    def last_segment(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    def beside(self, last_segment: str) -> "Address":
        return replace(self, path=f"{self.path.rstrip('/').rpartition('/')[0]}/{last_segment}")

    def below(self, segment: str) -> "Address":
        return replace(self, path=f"{self.path.rstrip('/')}/{segment}")


def is_passed_on(name: str, value: str) -> bool:
    """QLever needs its `timeout`, which has a unit. A bare number makes Virtuoso count wrongly."""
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
