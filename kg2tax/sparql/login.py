"""Answers a server's Basic or Digest challenge, and knows what must never be shown."""

import base64
import hashlib
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from urllib.request import parse_http_list

from kg2tax.errors import UsageError

Password = str | Callable[[], str] | None

# urllib's own Digest handler sends every body twice, and lacks SHA-256.
_DIGESTS = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


class Login:
    """Credentials and custom headers. With `eager`, Basic is sent before it is asked for."""

    def __init__(
        self,
        user: str | None,
        password: Password,
        headers: Mapping[str, str],
        *,
        eager: bool = False,
    ) -> None:
        for text in (user or "", *headers, *headers.values()):
            if not text.isprintable():
                raise UsageError("A user name, token or header holds a control character.")
        self.user = user
        self._password_source = password
        self._headers = dict(headers)
        self._scheme = "basic" if eager else None
        self._digest_challenge: dict[str, str] = {}
        self._nonce_uses = 0

    @property
    def is_anonymous(self) -> bool:
        return not self.user and "authorization" not in map(str.lower, self._headers)

    @property
    def secrets(self) -> list[str]:
        """What a server that repeats a request could give away."""
        found = [value.removeprefix("Bearer ") for value in self._headers.values()]
        if self._scheme or isinstance(self._password_source, str):
            found += [self._password, self._basic_token()]
        return found

    def accept(self, challenges: Sequence[str]) -> bool:
        """Take up the strongest of a 401's challenges. False if there is none to answer."""
        if not self.user or self._password_source is None:
            return False
        for challenge in challenges:
            if digest := re.search(r"(?:^|,)\s*Digest\s+(.*)", challenge, re.IGNORECASE):
                pairs = (item.partition("=") for item in reversed(parse_http_list(digest[1])))
                fields = {name.strip().lower(): value.strip('"') for name, _, value in pairs}
                if fields.setdefault("algorithm", "MD5").upper() in _DIGESTS:
                    self._use("digest")
                    self._digest_challenge, self._nonce_uses = fields, 0
                    return True
        if re.search(r"(?:^|,)\s*Basic\b", ",".join(challenges), re.IGNORECASE):
            self._use("basic")
            return True
        return False

    def headers(self, target: str) -> dict[str, bytes]:
        """The headers for a POST to this path and query string."""
        headers = dict(self._headers)
        if self._scheme == "basic":
            headers["Authorization"] = f"Basic {self._basic_token()}"
        elif self._scheme == "digest":
            headers["Authorization"] = f"Digest {self._digest_response(target)}"
        return {name: value.encode() for name, value in headers.items()}

    def _use(self, scheme: str) -> None:
        # The scheme is set second, so a prompt that is cancelled is not opened again.
        _ = self._password
        self._scheme = scheme

    @cached_property
    def _password(self) -> str:
        source = self._password_source
        return source() if callable(source) else source or ""

    def _basic_token(self) -> str:
        return base64.b64encode(f"{self.user}:{self._password}".encode()).decode()

    def _digest_response(self, target: str) -> str:
        challenge = self._digest_challenge

        def digest(*parts: str) -> str:
            algorithm = _DIGESTS[challenge["algorithm"].upper()]
            return hashlib.new(algorithm, ":".join(parts).encode()).hexdigest()

        self._nonce_uses += 1
        user, realm, nonce = self.user or "", challenge.get("realm", ""), challenge.get("nonce", "")
        quoted = {"username": user, "realm": realm, "nonce": nonce, "uri": target}
        bare = {"algorithm": challenge["algorithm"]}
        session = [nonce]
        if "qop" in challenge:
            quoted["cnonce"] = secrets.token_hex(8)
            bare |= {"nc": f"{self._nonce_uses:08x}", "qop": "auth"}
            session += [bare["nc"], quoted["cnonce"], "auth"]
        if "opaque" in challenge:
            quoted["opaque"] = challenge["opaque"]
        identity = digest(user, realm, self._password)
        quoted["response"] = digest(identity, *session, digest("POST", target))
        fields = {name: _quoted(value) for name, value in quoted.items()} | bare
        return ", ".join(f"{name}={value}" for name, value in fields.items())


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
