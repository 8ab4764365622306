"""Renders a template as one page that needs no other file and makes no request."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import jinja2

from kg2tax.version import __version__


def render_page(name: str, content: Mapping[str, Any]) -> str:
    """`content` needs `sources` and `warnings`. All of it is escaped, in HTML and in JSON."""
    return _environment().get_template(f"{name}.html").render(content, version=__version__)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kg2tax.review"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
