"""Gathers the keywords that a public function spells out, to hand them on together."""

from collections.abc import Mapping
from typing import Any, TypeVar

Options = TypeVar("Options")


def options_in(keywords: Mapping[str, Any], kind: type[Options]) -> Options:
    """Those of a function's `locals()` that the `TypedDict` `kind` names."""
    return kind(**{name: keywords[name] for name in kind.__annotations__ if name in keywords})
