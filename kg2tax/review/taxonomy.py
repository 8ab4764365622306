"""The page for an induced taxonomy."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from kg2tax.export.hierarchy import Hierarchy
from kg2tax.model import Term
from kg2tax.rdf.terms import text_of
from kg2tax.review.page import render_page
from kg2tax.review.text import text_tree


def taxonomy_page(
    hierarchy: Hierarchy,
    *,
    summary: Mapping[str, Any],
    examples: Sequence[Sequence[str]],
    counter_examples: Sequence[Sequence[str]],
    withheld: Sequence[Mapping[str, Any]],
    decisions: Sequence[tuple[bool, Term, Term]],
    warnings: Sequence[str],
) -> str:
    """Examples go by class, counter-examples by edge. The script builds only what is on show."""
    classes = hierarchy.classes.select("name", "subjects", iri=pl.col("term").str.strip_chars("<>"))
    edges = hierarchy.edges.select("child", "parent", "support", "basis", "status")
    # A subject is the example of all its classes, and is written once.
    subjects: dict[str, int] = {}

    def numbered(lists: Sequence[Sequence[str]]) -> list[list[int]]:
        return [[subjects.setdefault(iri, len(subjects)) for iri in iris] for iris in lists]

    data = {
        "classes": {**classes.to_dict(as_series=False), "examples": numbered(examples)},
        "edges": {**edges.to_dict(as_series=False), "against": numbered(counter_examples)},
        "subjects": list(subjects),
        "clusters": hierarchy.clusters.drop("term").to_dict(as_series=False),
        "unordered": hierarchy.unordered,
        "withheld": withheld,
        "decisions": [(accept, text_of(low), text_of(high)) for accept, low, high in decisions],
    }
    content = {"sources": summary["sources"], "summary": summary, "warnings": warnings}
    return render_page("taxonomy", {**content, "data": data, "tree": text_tree(hierarchy, 300)})
