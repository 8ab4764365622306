"""The page for an induced taxonomy. Its data goes by column, which keeps 40,000 classes small."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from kg2tax.core.cooccurrence import sets_by_second_tag, sets_with
from kg2tax.core.datatypes import TOP, Term
from kg2tax.ontology.indexed import ends
from kg2tax.review.page import review_page
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.taxonomy.candidates import among_the_best, examples
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.export.hierarchy import ResultTables
from kg2tax.taxonomy.export.tree import text_tree
from kg2tax.taxonomy.outline import Outline
from kg2tax.taxonomy.scoring import PARTS

# MERGED: What a page must know of the ontology, to refuse the decisions that a run would refuse.


def rules_of(dataset: Dataset) -> dict[str, Any]:
    """Classes go by their places in `terms`. No decision has been applied."""
    plain = dataset.undecided or dataset
    axioms, numbers = plain.ontology, dict[str, int]()

    def numbered(*terms: str) -> list[int]:
        return [numbers.setdefault(term, len(numbers)) for term in terms]

    sets, terms = plain.instances, plain.naming.terms
    # Only a subject with several types can come under two disjoint classes on its own.
    several = np.flatnonzero(np.diff(sets.indptr) > 1) if axioms.disjoint else ()
    rows = (sets.indices[sets.indptr[row] : sets.indptr[row + 1]] for row in several)
    implied = axioms.implied - axioms.transitive - axioms.stated
    rules = {
        **{
            name: [numbered(*each) for each in sorted(pairs)]
            for name, pairs in [
                ("stated", axioms.stated),
                ("implied", implied),
                ("related", axioms.related),
                ("disjoint", axioms.disjoint),
            ]
        },
        "deprecated": numbered(*sorted(axioms.deprecated)),
        "typeSets": [numbered(*(terms[at] for at in row)) for row in rows],
    }
    return {**rules, "terms": [term.strip("<>") for term in numbers]}


# Each label may have to be fetched from an endpoint. The largest classes' examples come first.
_MOST_LABELS = 30_000
_LONGEST_DEFINITION = 400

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
    result, outline = tables.result, tables.result.outline
    classes = _classes(tables, outline)
    iris = classes["term"].str.strip_chars("<>")
    number = dict(zip(classes["term"], range(len(classes)), strict=True))
    dataset = result.dataset
    tags = classes["is_tag"].arg_true()
    said = result.advice.in_words(dataset.naming.shown)
    definitions = dataset.classes.definitions[: dataset.tag_count]
    clusters = hierarchy.clusters.filter(pl.col("tag") != TOP)
    members = np.zeros(len(hierarchy.classes), dtype=np.int64)
    members[clusters["tag"].to_numpy()] = clusters["members"].to_numpy()
    subjects, of_class, against = _examples(tables, candidates, inputs)
    data = {
        "classes": {
            **classes.select("name", "subjects").to_dict(as_series=False),
            "iri": iris.to_list(),
            "members": members.tolist(),
            "examples": of_class,
            "definitions": {
                at: text[:_LONGEST_DEFINITION] for at, text in enumerate(definitions) if text
            },
            "answers": {at: text for at, text in said.items() if at < dataset.tag_count},
        },
        "unreal": (~classes["is_real"]).arg_true().to_list(),
        "tagCount": dataset.tag_count,
        "otherTags": tags.filter(tags >= dataset.tag_count).to_list(),
        "invented": [number[term] for term in outline.invented],
        "outline": {
            "classes": [number[term] for term in outline.classes],
            "parents": _edges(outline.parents, number),
            "fallbacks": _edges(outline.fallbacks, number),
            "wantsInvented": outline.wants_invented,
            "isStrict": outline.is_strict,
        },
        # Edges of the outline that a given decision has pushed out, which the page would refuse.
        "overruled": [
            [number[term] for term in edge]
            for edge in result.overruled
            if set(edge) <= number.keys()
        ],
        "rules": rules_of(dataset),
        "synonyms": [list(each) for each in result.synonyms],
        "candidates": {**_columns(candidates), "against": against},
        "questions": candidates.select(_ASKED.arg_true()).to_series().to_list(),
        "unordered": hierarchy.unordered,
        "subjects": subjects,
        "subjectCount": summary["subjects"],
    }
    content = {
        "sources": summary["sources"],
        "summary": summary,
        # The queue has the synonyms.
        "warnings": [each for each in warnings if each != summary["synonyms"]],
        "suggestions": candidates["suggested"].sum(),
        "has_queue": bool(data["questions"] or data["invented"] or data["synonyms"]),
        "measure": "Probability" if summary["method"] == "auto" else "Confidence",
        "tree": text_tree(hierarchy, 300),
    }
    return review_page("taxonomy/web/taxonomy", content, data, inputs.decisions, iris.gather(tags))


def _classes(tables: ResultTables, outline: Outline) -> pl.DataFrame:
    """Those of the result, and then any that a decision has taken away, all as they were before.

    Decisions name an invented class by the IRI that kg2tax gave it, whatever it is written as.
    """
    dataset = tables.result.dataset
    plain = dataset.undecided or dataset
    is_real = pl.col("term").is_in(dataset.real_classes)
    table = tables.classes.select(
        "name", "subjects", term=pl.coalesce(pl.when(~is_real).then("minted"), "term")
    )
    counts = np.pad(plain.tag_sets.counts, (0, len(plain.naming.terms) - plain.tag_count))
    earlier = pl.DataFrame(
        {"term": plain.naming.terms, "name": plain.naming.shown, "subjects": counts}
    )
    made = pl.DataFrame(
        {"term": list(outline.invented), "name": list(outline.invented.values())},
        {"term": pl.String, "name": pl.String},
    )
    others = pl.concat([earlier.head(len(plain.real_classes)), made], how="diagonal").join(
        table, "term", "anti", maintain_order="left"
    )
    table = pl.concat([table, others], how="diagonal")
    table = table.update(made, on="term").update(
        earlier.head(plain.tag_count).drop("name"), on="term"
    )
    is_tag = pl.col("term").is_in(plain.naming.terms[: plain.tag_count])
    return table.with_columns(
        pl.col("subjects").fill_null(0),
        is_tag=is_tag,
        is_real=pl.col("term").is_in(plain.real_classes),
    )


def _edges(parents: Mapping[Term, Sequence[Term]], number: Mapping[Term, int]) -> list[list[int]]:
    """A column of children, and one of their parents."""
    edges = [(number[child], number[each]) for child, above in parents.items() for each in above]
    return [column.tolist() for column in ends(edges)]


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
