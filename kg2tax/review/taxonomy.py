"""The page for an induced taxonomy. Its data goes by column, which keeps 40,000 classes small."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from kg2tax.model import TOP
from kg2tax.pipeline.candidates import among_the_best
from kg2tax.pipeline.examples import examples
from kg2tax.pipeline.naming import names_of, read_labels
from kg2tax.pipeline.reading import Inputs
from kg2tax.pipeline.tables import ResultTables
from kg2tax.review.page import review_page
from kg2tax.review.text import text_tree
from kg2tax.scoring.score import PARTS
from kg2tax.taxonomy.witnesses import sets_by_second_tag, sets_with

# Each label may have to be fetched from an endpoint. The largest classes' examples come first.
_MOST_LABELS = 30_000

_WRITTEN = pl.col("outcome") == "written"
# What the queue asks about: the axioms that this run adds, and those that it nearly did.
_ASKED = (_WRITTEN & (pl.col("status") == "new")) | pl.col("suggested")


def taxonomy_page(
    tables: ResultTables, inputs: Inputs, summary: Mapping[str, Any], warnings: Sequence[str]
) -> str:
    hierarchy = tables.hierarchy
    candidates = tables.candidates.filter(
        among_the_best() | pl.col("outcome").is_in(["rejected", "withheld"]) | _WRITTEN | _ASKED
    )
    # Decisions name an invented class by the IRI that kg2tax gave it, whatever it is written as.
    iris = tables.classes.select(pl.coalesce("minted", "term").str.strip_chars("<>")).to_series()
    clusters = hierarchy.clusters.filter(pl.col("tag") != TOP)
    members = np.zeros(len(hierarchy.classes), dtype=np.int64)
    members[clusters["tag"].to_numpy()] = clusters["members"].to_numpy()
    subjects, of_class, against = _examples(tables, candidates, inputs)
    data = {
        "classes": {
            **tables.classes.select("name", "subjects").to_dict(as_series=False),
            "iri": iris.to_list(),
            "members": members.tolist(),
            "examples": of_class,
        },
        "tagCount": tables.result.dataset.tag_count,
        "inTree": len(hierarchy.classes),
        "invented": tables.classes["invented"].arg_true().to_list(),
        "tree": hierarchy.edges.select("child", "parent").to_dict(as_series=False),
        "candidates": {**_columns(candidates), "against": against},
        "questions": candidates.select(_ASKED.arg_true()).to_series().to_list(),
        "unordered": hierarchy.unordered,
        "subjects": subjects,
        "subjectCount": summary["subjects"],
    }
    content = {
        "sources": summary["sources"],
        "summary": summary,
        "warnings": warnings,
        "suggestions": candidates["suggested"].sum(),
        "has_queue": bool(data["questions"] or data["invented"]),
        "measure": "Probability" if summary["method"] == "auto" else "Confidence",
        "tree": text_tree(hierarchy, 300),
    }
    tags = iris[: tables.result.dataset.tag_count]
    return review_page("taxonomy", content, data, inputs.decisions, tags)


def _columns(candidates: pl.DataFrame) -> dict[str, Any]:
    """Probabilities are in thousandths, rounded down, and evidence is in hundredths."""

    def coded(name: str) -> dict[str, list[Any]]:
        words = candidates[name].fill_null("")
        codes = words.rank("dense") - 1
        return {"words": words.unique().sort().to_list(), "codes": codes.to_list()}

    thousandths = (pl.col("probability") * 1000).floor().cast(pl.Int64)
    parts = candidates.select((pl.col(PARTS) * 100).round().fill_null(0).cast(pl.Int64))
    return {
        **candidates.select("child", "parent", "support", thousandths).to_dict(as_series=False),
        **{name: coded(name) for name in ("outcome", "status", "basis", "reason")},
        "evidence": {column.name: column.to_list() for column in parts if column.ne(0).any()},
    }


def _examples(
    tables: ResultTables, candidates: pl.DataFrame, inputs: Inputs
) -> tuple[dict[str, list[str]], list[list[int]], dict[int, list[int]]]:
    """Subjects, each once; their numbers for each class; and those that speak against a row."""
    result = tables.result
    sets, members = result.class_sets.sets, result.dataset.members
    count = sets.shape[1]
    of_class = examples(members, sets_with(sets, np.arange(count)), count)
    asked = candidates.with_row_index("row").filter(
        _ASKED | _WRITTEN,
        # Where most subjects lack the parent, the graph just does not state it.
        pl.col("confidence").is_between(0.5, 1, "left"),
        pl.max_horizontal("child", "parent") < count,
    )
    child, parent = asked["child"].to_numpy(), asked["parent"].to_numpy()
    lacking = examples(members, sets_by_second_tag(sets, child, parent, present=False), len(asked))

    largest_first = np.argsort(-result.class_sets.counts, kind="stable")
    groups = [*(of_class[at] for at in largest_first), *lacking]
    number = {iri: at for at, iri in enumerate(dict.fromkeys(i for some in groups for i in some))}
    terms = [f"<{iri}>" for iri in number]
    labels = read_labels([inputs.source], sorted(terms[:_MOST_LABELS]), result.naming.language)
    return (
        {"iri": list(number), "name": names_of(terms, labels)},
        [[number[iri] for iri in some] for some in of_class],
        {
            row: [number[iri] for iri in some]
            for row, some in zip(asked["row"], lacking, strict=True)
        },
    )
