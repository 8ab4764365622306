"""The page for an evaluation."""

from collections.abc import Mapping
from typing import Any

from kg2tax.review.page import render_page

_METRICS = {
    "hie_f1": "Hie-F1",
    "sub_f1": "Sub-F1",
    "tag_f1": "Tag-F1",
    "ancestor_precision": "Ancestor precision",
    "ancestor_recall": "Ancestor recall",
}


def evaluation_page(scores: Mapping[str, Any]) -> str:
    """`scores` is what `--json` prints."""
    content = {"scores": scores, "metrics": _METRICS, "against": scores["gold"]}
    return render_page("evaluation", {**scores, **content})
