"""Renders a template as one page that needs no other file and makes no request."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from kg2tax.rdf.minting import digest
from kg2tax.rdf.vocabulary import PREFIXES, RESERVED_STARTS
from kg2tax.review.decisions import ABOUT, FORMS, Decisions
from kg2tax.version import __version__

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


def render_page(name: str, content: Mapping[str, Any]) -> str:
    """`name` is the template's path in the package, such as `auditing/web/audit`.

    `content` needs `sources` and `warnings`. All of it is escaped, in HTML and in JSON.
    """
    return _environment().get_template(f"{name}.html").render(content, version=__version__)


def review_page(
    name: str,
    content: Mapping[str, Any],
    data: Mapping[str, Any],
    decisions: Decisions,
    iris: Iterable[str],
) -> str:
    """A page on which decisions are made. Its script gets `data`.

    The browser keeps decisions by project. A project is known by its sources' names and the
    commonest namespace of the `iris` under review, neither of which a rerun changes.
    """
    namespaces = Counter(iri[: max(map(iri.rfind, "/#:"))] for iri in iris)
    commonest = [namespace for namespace, _ in namespaces.most_common(1)]
    shared = {
        "project": digest(posixpath.basename(name), *content["sources"], *commonest),
        "decisions": {
            "text": decisions.text,
            "digest": digest(decisions.text),
            "file": decisions.path.name if decisions.path else "decisions.txt",
        },
        "grammar": {
            "forms": list(FORMS.items()),
            "about": ABOUT,
            "prefixes": PREFIXES,
            "reserved": RESERVED_STARTS,
        },
    }
    script = "\n".join(_modules(f"{name}.js", set()))
    return render_page(name, {**content, "data": {**data, **shared}, "script": script})


def _modules(path: str, seen: set[str]) -> Iterator[str]:
    """A module's code, after that of the modules which it imports.

    A page on disk cannot import files, so the modules become one, and share their top-level names.
    """
    if path not in seen:
        seen.add(path)
        code = (_PACKAGE / path).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(code):
            beside = posixpath.join(posixpath.dirname(path), imported)
            yield from _modules(posixpath.normpath(beside), seen)
        yield _EXPORT.sub("", _IMPORT.sub("", code))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("web"), _PACKAGE]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
