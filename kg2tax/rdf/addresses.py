"""Makes an address safe to show or to publish. Any part of a URL can hold a secret."""

import os
import re
from itertools import pairwise
from pathlib import PurePath

_SCHEME = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*:(?=/)/{1,3})?")
_HOST = r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d+)?"
# A URL, even a mistyped one or one without its scheme. Such a one shows by a login
# (ann:pw@host), by parameters (x?key=1, x;id=1) or by a host before a slash (example.org/).
_ADDRESS = re.compile(
    r"[^/]*://|\w\w+:/|[^/\\]*:(?!\\).*@|[^/]*@[^/]*/|[^?]*\?.*=|.*;\w+="
    r"|(?:localhost|[\w-]+(?:\.[\w-]+)*(?:\.[A-Za-z]{2,}|\.\d+|:\d+))(?::\d+)?/",
    re.DOTALL,
)
# In example.org/sparql?user=ann@x.org, the @ is part of the query and ends no login.
_BEFORE_QUERY = re.compile(rf"((?:[^/?#]*@)?{_HOST}(?:/[^?#@]*)?)\?[^@]*=")
# A password may hold any character, so a login ends at the last @.
_LOGIN = re.compile(r"[^/]*:.*@|[^/]*@", re.DOTALL)
# Short words and numbers, as in films, v2 or myData_2024. Anything else could be a key.
_PLAIN_SEGMENT = re.compile(
    r"(?:(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,})?\d{0,2}|\d{1,4})(?:[._-]+|$)|\*)*"
)
_FILE_NAME = re.compile(r"[\w*-]{1,24}(?:\.\w{1,8})+")
# The segment after one of these is hidden whatever it looks like, as in /token/opensesame.
_ANNOUNCES_SECRET = re.compile(r"(?i)(?:.*[_-]|api|access)?(?:key|token|secret|auth|session)s?")
_SERVICES = ("sparql", "query")


def safe_address(text: str) -> str:
    """For messages: no login, no parameters, and no path segment that could be a key.

    Text that is no address stays as it is.

    >>> safe_address("http://ann:se/cr?et@example.org/films/9f8Ab31c/sparql;jsessionid=1?key=2")
    'http://example.org/films/…/sparql'
    """
    if not _ADDRESS.match(text):
        return text
    origin, segments = _split(text)
    shown = []
    for place, (before, segment) in enumerate(pairwise(["", *segments]), 1):
        is_plain = _PLAIN_SEGMENT.fullmatch(segment) and not _ANNOUNCES_SECRET.fullmatch(before)
        is_file = place == len(segments) and _FILE_NAME.fullmatch(segment)
        shown.append(segment if is_plain or is_file else "…")
    return "/".join([origin, *shown])


def public_name(name: str) -> str:
    """For what is passed on: a file without its folder, and a server without its path.

    A key can look like any word, so here no guess is made.

    >>> public_name("https://example.org/opensesame/sparql"), public_name("/home/ann/a.ttl")
    ('https://example.org/…/sparql', 'a.ttl')
    """
    if not name.lower().startswith(("http://", "https://")):
        file = PurePath(safe_address(name) if "://" in name else name).name
        return os.fsencode(file).decode(errors="replace")
    origin, segments = _split(name)
    segments = list(filter(None, segments))
    service = [segments.pop()] if segments and segments[-1] in _SERVICES else []
    return "/".join([origin, *["…"][: len(segments)], *service])


def _split(address: str) -> tuple[str, list[str]]:
    """The scheme with the host, and the segments of the path."""
    rest = _SCHEME.sub("", address, count=1)
    scheme = address.removesuffix(rest)
    if query := _BEFORE_QUERY.match(rest):
        rest = query[1]
    if login := _LOGIN.match(rest):
        rest = rest[login.end() :]
    host, *segments = re.sub(";[^/]*", "", re.split("[?#]", rest)[0]).split("/")
    return scheme + host, segments
