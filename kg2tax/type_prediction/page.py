"""The page for predicted types."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from kg2tax.rdf.terms import text_of
from kg2tax.review.page import review_page
from kg2tax.type_prediction.explaining import reasons_for
from kg2tax.type_prediction.predicting import Prediction

# A class shows so many of its proposals, from the surest to the least sure, and all that are
# decided.
_EXAMPLES = 30


def types_page(
    found: Prediction, offers: pl.DataFrame, summary: Mapping[str, Any], warnings: Sequence[str]
) -> str:
    naming, subjects, decisions = (
        found.taxonomy.naming,
        found.subjects,
        found.taxonomy.dataset.decisions,
    )
    proposed = offers.filter("proposed").sort("type", -pl.col("probability"), "subject")
    proposed = proposed.with_columns(iri=subjects.terms.gather(proposed["subject"]))
    step = (pl.len() - 1) // _EXAMPLES + 1
    is_decided = pl.col("iri").is_in([subject for _, subject in decisions.types if subject])
    shown = proposed.filter((pl.int_range(pl.len()) % step == 0).over("type") | is_decided)
    examples = shown.select(
        "type",
        "likely",
        iri=pl.col("iri").str.strip_chars("<>"),
        name=subjects.names.gather(shown["subject"]),
        probability=pl.col("probability").round(3),
        reasons=reasons_for(shown, found),
    ).rows_by_key("type", named=True)
    sizes = proposed.group_by("type").agg(pl.len(), pl.sum("likely"), pl.mean("probability"))
    classes = [
        {
            "iri": text_of(naming.terms[at]),
            "name": naming.shown[at],
            "stated": int(found.graph.sizes[at]),
            "proposed": size,
            "likely": likely,
            "probability": round(probability, 3),
            "examples": examples[at],
        }
        for at, size, likely, probability in sizes.sort("len", "type", descending=True).rows()
    ]
    content = {"summary": summary, "sources": summary["sources"], "warnings": warnings}
    return review_page(
        "type_prediction/web/types",
        content,
        {"classes": classes},
        decisions,
        map(text_of, naming.terms),
    )
