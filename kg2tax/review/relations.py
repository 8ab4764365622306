"""The page for discovered relations."""

from collections.abc import Mapping, Sequence
from typing import Any

from kg2tax.decisions import Decisions
from kg2tax.export.relations import RELATED_IN_TEXT
from kg2tax.rdf.terms import abbreviated
from kg2tax.review.page import review_page


def relations_page(
    result: Mapping[str, Any], relations: Sequence[Mapping[str, Any]], decisions: Decisions
) -> str:
    """`result` is what `--json` prints, and `relations` are those found, before any decision."""
    summary = result["summary"]
    predicate = f"<{summary['predicate']}>"
    content = {**result, "sources": summary["sources"], "predicate": abbreviated(predicate)}
    data = {
        "relations": relations,
        "pairs": summary["pairs"],
        "predicate": summary["predicate"],
        "isText": predicate == RELATED_IN_TEXT,
    }
    return review_page("relations", content, data, decisions, [f"{predicate}#"])
