"""Keeps passwords and keys out of what is quoted from a server."""

import html
import re
from base64 import b64encode
from collections.abc import Sequence

_SHORTEST_SECRET = 3  # masking every "1" or "on" would leave no message
_TELLING_START = 8  # so many of its first characters give a part of a secret away
# As in "Incorrect API key: sk-abc***wxyz".
_HALF_HIDDEN = re.compile(r"(?<![\w-])[\w-]*\*{4,}[\w-]*")


def masked(text: str, secrets: Sequence[str], is_html: bool = False) -> str:
    """The start of a server's own words, fit to be shown on one line.

    >>> masked("No page /sparql?key=a%2Fb\\n\\x1b[2J", ["a/b"])
    'No page /sparql?key=*** [2J'
    """
    text = without_secrets(_HALF_HIDDEN.sub("***", text[:20_000]), secrets)
    if is_html:
        text = re.sub(r"<[^<>]*>", " ", text)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:300]


def without_secrets(text: str, secrets: Sequence[str]) -> str:
    """With stars for each secret, or a long start of it, however it is escaped or encoded."""
    telling = {each for each in secrets if len(each) >= _SHORTEST_SECRET}
    telling |= {b64encode(each.encode()).decode().rstrip("=") for each in telling}
    for secret in sorted(telling, key=lambda each: (-len(each), each)):
        each = list(map(_spellings, secret))
        pattern = "".join(each[:_TELLING_START]) + "".join(f"{e}?" for e in each[_TELLING_START:])
        text = re.sub(pattern, "***", text, flags=re.I)
    return text


def _spellings(character: str) -> str:
    """A pattern for it in a URL, in HTML and in JSON, also when it is encoded twice."""
    code, in_url = ord(character), "".join(f"%(?:25)?{byte:02x}" for byte in character.encode())
    entities = f"&(?:amp;)?#(?:0*{code}|x0*{code:x});", re.escape(html.escape(character))
    plain = "[ +]" if character == " " else re.escape(character)
    return f"(?:{'|'.join([in_url, *entities])}|\\\\{{1,4}}u{code:04x}|\\\\{{0,7}}{plain})"
