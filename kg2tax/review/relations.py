"""The page for discovered relations."""

from collections.abc import Mapping, Sequence
from typing import Any

from kg2tax.review.page import render_page

Traits = Mapping[str, Sequence[tuple[str, float]]]


def relations_page(result: Mapping[str, Any], traits: Sequence[Traits], parent: str) -> str:
    """`result` is what `--json` prints, and `traits` has an entry for each of its relations."""
    return render_page(
        "relations",
        {
            **result,
            **result["summary"],
            "found": result["relations"],
            "traits": traits,
            "parent": parent,
        },
    )
