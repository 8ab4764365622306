"""The page for an induced taxonomy. Its data goes by column, which keeps 40,000 classes small."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from kg2tax.core.arrays import ends
from kg2tax.core.cooccurrence import sets_by_second_tag, sets_with
from kg2tax.core.datatypes import Term
from kg2tax.review.page import review_page
from kg2tax.sources.labels import names_of, read_labels
from kg2tax.taxonomy.candidates import among_the_best, examples
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined import Defined
from kg2tax.taxonomy.defined.expressions import Definitions
from kg2tax.taxonomy.defined.members import members_of
from kg2tax.taxonomy.defined.reporting import splits_of
from kg2tax.taxonomy.export.hierarchy import Hierarchy
from kg2tax.taxonomy.export.listing import text_tree
from kg2tax.taxonomy.outline import Outline
from kg2tax.taxonomy.scoring import PARTS

# Each label may have to be fetched from an endpoint. The largest classes' examples come first.
_MOST_LABELS = 30_000
_LONGEST_DEFINITION = 400
_TREE_LINES = 300

_WRITTEN = pl.col("outcome") == "written"
# What the queue asks about: the axioms that this run adds, and those that it nearly did.
# An axiom that follows from a definition is decided with its split.
_ASKED = _WRITTEN & (pl.col("status") == "new") & (pl.col("basis") != "values") | pl.col(
    "suggested"
)


def taxonomy_page(
    hierarchy: Hierarchy,
    definitions: Definitions,
    inputs: Inputs,
    summary: Mapping[str, Any],
    warnings: Sequence[str],
) -> str:
    candidates = hierarchy.candidates.filter(
        among_the_best() | pl.col("outcome").is_in(["rejected", "withheld"]) | _ASKED
    )
    result, outline, dataset = hierarchy.result, hierarchy.result.outline, hierarchy.result.dataset
    classes = _classes(hierarchy, outline)
    iris = classes["term"].str.strip_chars("<>")
    number = dict(zip(classes["term"], range(len(classes)), strict=True))
    tags = classes["is_tag"].arg_true()
    said = result.advice.said
    meanings = dataset.classes.definitions[: dataset.tag_count]
    defined = {number[term]: each for term, each in dataset.discovery.classes.items()}
    waiting = {at: each for at, each in defined.items() if at >= result.taxonomy.size}
    subjects, of_class, against = _examples(hierarchy, candidates, waiting, inputs)
    sizes = classes["subjects"].scatter(list(waiting), [each.subjects for each in waiting.values()])
    restrictions = {at: definitions.in_words([each]) for at, each in waiting.items()}
    restrictions |= {at: definitions.of_class_in_words(at) for at in definitions.classes}
    # Edges of the outline that conflict with a given decision. The page would refuse them too.
    overruled = [edge for edge in result.overruled if set(edge) <= number.keys()]
    data = {
        "classes": {
            "name": classes["name"].to_list(),
            "subjects": sizes.to_list(),
            "restrictions": restrictions,
            "iri": iris.to_list(),
            "members": result.clusters.own_size.tolist(),
            "examples": of_class,
            "definitions": {
                at: text[:_LONGEST_DEFINITION] for at, text in enumerate(meanings) if text
            },
            "answers": {at: text for at, text in said.items() if at < dataset.tag_count},
        },
        "unreal": (~classes["is_real"]).arg_true().to_list(),
        "tagCount": dataset.tag_count,
        "otherTags": tags.filter(tags >= dataset.tag_count).to_list(),
        "invented": [number[term] for term in outline.invented],
        "defined": list(defined),
        "splits": [
            {
                "base": number[f"<{split.iri}>"],
                "classes": [number[term] for term in terms],
                **{
                    key: getattr(split, key)
                    for key in ("path", "path_label", "verdict", "reason", "subjects")
                },
            }
            for split in splits_of(dataset, ())
            if (terms := [f"<{c.iri}>" for c in split.classes if f"<{c.iri}>" in outline.splits])
        ],
        "outline": {
            "classes": [number[term] for term in outline.classes],
            "parents": _edges(outline.parents, number),
            "fallbacks": _edges(outline.fallbacks, number),
            "optional": sorted(number[term] for term in outline.optional),
            "isStrict": outline.is_strict,
        },
        "overruled": [[number[child], number[parent]] for child, parent in overruled],
        "rules": rules_of(dataset),
        "synonyms": [list(each) for each in result.synonyms],
        "candidates": {**_columns(candidates), "against": against},
        "questions": candidates.select(_ASKED.arg_true()).to_series().to_list(),
        "unordered": result.taxonomy.unordered,
        "subjects": subjects,
        "subjectCount": summary["subjects"],
    }
    content = {
        "sources": summary["sources"],
        "summary": summary,
        # The queue asks about the synonyms, so their warning is left out.
        "warnings": [each for each in warnings if each != summary["synonyms"]],
        "suggestions": candidates["suggested"].sum(),
        "has_queue": bool(data["questions"] or data["invented"] or data["synonyms"]),
        "measure": "Probability" if summary["method"] == "auto" else "Confidence",
        "tree": text_tree(hierarchy, _TREE_LINES),
    }
    return review_page("taxonomy/web/taxonomy", content, data, inputs.decisions, iris.gather(tags))


def rules_of(dataset: Dataset) -> dict[str, Any]:
    """What a page must know of the ontology, to refuse the decisions that a run would refuse.

    Classes go by their places in `terms`. No decision has been applied.
    """
    plain = dataset.undecided or dataset
    axioms, numbers = plain.ontology, dict[str, int]()

    def numbered(*terms: str) -> list[int]:
        return [numbers.setdefault(term, len(numbers)) for term in terms]

    sets, terms = plain.instances, plain.naming.terms
    # Only a subject with several types can come under two disjoint classes on its own.
    several = np.flatnonzero(np.diff(sets.indptr) > 1) if axioms.disjoint else ()
    rows = (sets.indices[sets.indptr[row] : sets.indptr[row + 1]] for row in several)
    implied = axioms.implied - axioms.transitive - axioms.stated
    pairs = {
        "stated": axioms.stated,
        "implied": implied,
        "related": axioms.related,
        "disjoint": axioms.disjoint,
    }
    rules: dict[str, Any] = {
        name: [numbered(*pair) for pair in sorted(pairs[name])] for name in pairs
    }
    rules["deprecated"] = numbered(*sorted(axioms.deprecated))
    rules["typeSets"] = [numbered(*(terms[at] for at in row)) for row in rows]
    return {**rules, "terms": [term.strip("<>") for term in numbers]}


def _classes(hierarchy: Hierarchy, outline: Outline) -> pl.DataFrame:
    """The result's classes, then any that a decision has removed, all as before any decision.

    Decisions name an invented class by the IRI that kg2tax gave it, whatever it is written as.
    """
    dataset = hierarchy.result.dataset
    plain, minted = dataset.undecided or dataset, hierarchy.result.minted
    real = set(dataset.real_classes)
    made_as = {term: made for made, term in minted.items() if term not in real}
    table = hierarchy.all_classes.select("name", "subjects", pl.col("term").replace(made_as))
    counts = np.pad(plain.tag_sets.counts, (0, len(plain.naming.terms) - plain.tag_count))
    schema = {"term": pl.String, "name": pl.String}
    earlier = pl.DataFrame(
        {"term": plain.naming.terms, "name": plain.naming.shown, "subjects": counts},
        schema_overrides=schema,
    )
    invented = pl.DataFrame(list(outline.invented.items()), schema, orient="row")
    others = pl.concat([earlier.head(len(plain.real_classes)), invented], how="diagonal")
    others = others.join(table, "term", "anti", maintain_order="left")
    table = pl.concat([table, others], how="diagonal").update(invented, on="term")
    return table.update(earlier.head(plain.tag_count).drop("name"), on="term").with_columns(
        pl.col("subjects").fill_null(0),
        is_tag=pl.col("term").is_in(plain.naming.terms[: plain.tag_count]),
        is_real=pl.col("term").is_in(plain.real_classes),
    )


def _edges(parents: Mapping[Term, Sequence[Term]], number: Mapping[Term, int]) -> list[list[int]]:
    """A column of children, and one of their parents."""
    edges = [(number[child], number[each]) for child, above in parents.items() for each in above]
    return [column.tolist() for column in ends(edges)]


def _columns(candidates: pl.DataFrame) -> dict[str, Any]:
    """Probabilities are in thousandths, rounded down, and evidence is in hundredths.

    A column of words becomes its distinct `words`, and for each row the place of its own.
    """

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
    hierarchy: Hierarchy, candidates: pl.DataFrame, waiting: Mapping[int, Defined], inputs: Inputs
) -> tuple[dict[str, list[str]], dict[int, list[int]], dict[int, list[int]]]:
    """The example subjects, each listed once, and two ways into that list.

    The first has the examples of each class, also of a defined one that is `waiting` for a
    decision. The second has, by the row of a candidate, subjects of the child that lack the parent.
    """
    result = hierarchy.result
    sets, members = result.class_sets.sets, result.dataset.members
    count = sets.shape[1]
    of_class = examples(members, sets_with(sets, np.arange(count)), count)
    if waiting and (read := result.dataset.tagging.valued):
        types = result.all_memberships[result.dataset.tagging.set_of_read_set]
        column = {term: at for term, at in result.naming.number.items() if at < count}
        held = members_of(list(waiting.values()), read.tag_sets, types, column)
        of_class += examples(read.members, sets_with(held, np.arange(len(waiting))), len(waiting))
    asked = candidates.with_row_index("row").filter(
        _ASKED | _WRITTEN,
        # Where most subjects lack the parent, the graph just does not state it.
        pl.col("confidence").is_between(0.5, 1, "left"),
        pl.max_horizontal("child", "parent") < count,
    )
    child, parent = asked["child"].to_numpy(), asked["parent"].to_numpy()
    lacking = examples(members, sets_by_second_tag(sets, child, parent, present=False), len(asked))

    largest_first = np.argsort(-result.class_sets.counts, kind="stable")
    groups = [*(of_class[at] for at in largest_first), *of_class[count:], *lacking]
    number = {iri: at for at, iri in enumerate(dict.fromkeys(i for some in groups for i in some))}
    terms = [f"<{iri}>" for iri in number]
    labels = read_labels([inputs.source], sorted(terms[:_MOST_LABELS]), result.naming.language)
    numbered = [[number[iri] for iri in some] for some in (*of_class, *lacking)]
    against = dict(zip(asked["row"], numbered[len(of_class) :], strict=True))
    by_class = dict(zip([*range(count), *waiting], numbered, strict=False))
    return {"iri": list(number), "name": names_of(terms, labels)}, by_class, against
