"""The one table of candidate axioms, with the outcome that each had in the end, and its reason.

`explain`, `--table`, the suggestions and the review page all read it.
"""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
import polars as pl

from kg2tax.core.arrays import ends, is_among
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Basis, Edge, Ints, Mask, Outcome, ScoredEdges
from kg2tax.taxonomy.constraints import objection
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring import PARTS

# A candidate that is not written is *suggested* if its probability is 0.5 or more. If it comes
# first among the written and the open candidates of its class, 0.2 is enough.
_FIRST_SUGGESTION, _FURTHER_SUGGESTION = 0.2, 0.5
# The outcomes that leave a candidate open for review.
_OPEN = Outcome.TOO_WEAK, Outcome.ABSTAINED
# So many parents that are not written are listed for each class.
_SHOWN = 5

_ENDS = ["child", "parent"]

# The keys are outcomes, or for a written axiom what put it there.
_REASONS = {
    "accepted": "The decisions file accepts it.",
    "known": "The ontology states it.",
    "entailed": "The ontology entails it.",
    "invented": "kg2tax invented the parent for classes that belong together.",
    "decision": "A decision about one of its parents has put it here.",
    "smict": "It has the highest score under smict.",
    "counts": "The subjects that the two share speak for it most.",
    "names": "The names of the two speak for it most.",
    "properties": "The properties that their subjects use speak for it most.",
    "ontology": "The places of similar classes in the ontology speak for it most.",
    "model": "The language model names it.",
    "definitions": "Their definitions speak for it most.",
    "codes": "Its code or IRI extends the parent's, and in this graph codes nest.",
    "mappings": "A mapping to another vocabulary gives it.",
    "values": "It follows from the definition of the class, or from the hierarchy of the values.",
    "implied": "It is already above the class, by way of a narrower one.",
    "too_weak": "It is not likely enough to be written.",
    "outranked": "Other parents come first, or it is too unlikely to be a direct one.",
    "reversed": "It stands below the class.",
    "rejected": "The decisions file rejects it.",
    "low_confidence": "Its confidence is below the minimum that this run was given.",
    "unordered": "Neither counts nor names can tell which of the two is the broader.",
    "unscored": "It is not among the likeliest candidates.",
    "matched": (
        "A written parent holds at least as many of the class's subjects, and this one is not "
        "among the likeliest candidates beside it."
    ),
    "apart": "The two share no subject, and it is not among the likeliest candidates.",
}


def axiom_table(result: ReconciledTaxonomy) -> pl.DataFrame:
    """The written axioms, as in `Hierarchy.edges`."""
    chosen = _scored(result.scored, result.scored.outcome == Outcome.WRITTEN)
    scores = chosen.select(*_ENDS, "probability")
    return _with_standing(_written(result), scores, result).drop("written")


def suggestion_table(result: ReconciledTaxonomy) -> pl.DataFrame:
    """The `suggested` rows of `candidate_table`, without the cost of the others."""
    scored = result.scored
    likely = scored.probability >= _FIRST_SUGGESTION
    children = scored.child[likely & np.isin(scored.outcome, _OPEN)]
    among = likely | (scored.outcome == Outcome.WRITTEN)
    return candidate_table(result, children, among=among).filter("suggested")


def candidate_table(
    result: ReconciledTaxonomy,
    children: Ints | None = None,
    asked: Collection[Edge] = (),
    among: Mask | bool = True,
) -> pl.DataFrame:
    """Every axiom that was written, rejected, withheld, `asked` about or is `among` the scored.

    Beside the columns of `axiom_table` it has `direct`, the `PARTS`, `outcome`, `suggested`
    and `reason`. Rows are sorted by child, with the likeliest direct parent first.
    """
    size = len(result.naming.terms)
    wanted = np.full(size, True) if children is None else np.isin(np.arange(size), children)
    scored = _scored(result.scored, wanted[result.scored.child] & among)
    terms = result.asserted.terms
    objections = {(bad.child, bad.parent): objection(bad, terms) for bad in result.conflicts}
    edges = [*objections, *result.rules.rejected, *asked]
    child, parent = ends(edges)
    further = pl.DataFrame({"child": child, "parent": parent}).with_columns(
        support=result.dataset.cooccurrence.supports(child, parent),
        objection=pl.Series(list(map(objections.get, edges)), dtype=pl.String),
    )
    # An axiom may be in several of these tables. The first gives its support and its basis.
    table = pl.concat([_written(result), scored, further], how="diagonal")
    table = (
        table.filter(wanted[table["child"].to_numpy()])
        .unique(_ENDS, keep="first", maintain_order=True)
        .select(*_ENDS, "support", "basis", pl.col("written").fill_null(False))
        .join(further.drop("support").head(len(objections)), _ENDS, "left", maintain_order="left")
    )
    table = _with_standing(table, scored.drop("support", "basis"), result)
    table = _ranked(table.with_columns(outcome=_final_outcome(table, result)))
    return _with_reasons(table, result).drop("objection", "abstention", "written")


def among_the_best() -> pl.Expr:
    """Picks from `candidate_table` every written row, and each class's likeliest others."""
    unwritten = pl.col("outcome") != "written"
    return ~unwritten | (unwritten.cum_sum().over("child") <= _SHOWN)


def _final_outcome(table: pl.DataFrame, result: ReconciledTaxonomy) -> pl.Expr:
    """The ontology and the decisions may have overturned what the selection made of a row."""
    child, parent = (table[end].to_numpy() for end in _ENDS)
    is_below = has_pairs(result.ancestors, parent, child) | result.asserted.entails(parent, child)
    # The first of these that holds is the outcome. If none does, that of the selection stands.
    tests: dict[str, pl.Expr | pl.Series] = {
        "written": pl.col("written"),
        "rejected": pl.Series(is_among(result.rules.rejected, child, parent)),
        "withheld": pl.col("objection").is_not_null(),
        "implied": pl.Series(has_pairs(result.ancestors, child, parent)),
        "reversed": pl.Series(is_below),
        "low_confidence": pl.col("confidence") < result.settings.min_confidence,
        "outranked": pl.col("outcome").is_in(["written", "implied"]),
    }
    found = (pl.when(holds).then(pl.lit(outcome)) for outcome, holds in tests.items())
    return pl.coalesce(*found, "outcome", pl.lit("unscored"))


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    """Sorts each class's rows by `direct`, with the barred ones last, and marks the suggestions."""
    written, probability, new = pl.col("written"), pl.col("probability"), pl.col("status") == "new"
    given = written & (pl.col("accepted") | ~new)
    is_barred = pl.col("outcome").is_in(["rejected", "withheld"])
    rank = pl.when(~is_barred).then(-pl.col("direct").fill_null(written.cast(pl.Float64)))
    is_open = pl.col("outcome").is_in([each.name.lower() for each in _OPEN])
    is_open &= new & (probability >= _FIRST_SUGGESTION)
    first = pl.when(is_open | written).then("child").is_first_distinct()
    return (
        table.with_columns(direct=pl.when(given).then(probability).otherwise("direct"))
        .sort("child", rank, nulls_last=True, maintain_order=True)
        .with_columns(suggested=is_open & (first | (probability >= _FURTHER_SUGGESTION)))
    )


def _with_reasons(table: pl.DataFrame, result: ReconciledTaxonomy) -> pl.DataFrame:
    child, parent = (table[end].to_numpy() for end in _ENDS)
    group = np.arange(len(result.naming.terms))
    for tags in result.taxonomy.unordered:
        group[list(tags)] = tags[0]
    invented = pl.Series(result.naming.terms).is_in(result.invented_parents)
    outcome, status = pl.col("outcome"), pl.col("status")
    is_written = outcome == "written"
    is_passed_over = outcome.is_in(["too_weak", "outranked", "unscored"])
    most_held = pl.when(is_written).then("support").max().over("child")
    key = pl.coalesce(
        pl.when(is_passed_over, group[child] == group[parent]).then(pl.lit("unordered")),
        pl.when(outcome="unscored", support=0).then(pl.lit("apart")),
        pl.when(pl.col("support") <= most_held, outcome="unscored").then(pl.lit("matched")),
        pl.when(~is_written).then(outcome),
        pl.when("accepted").then(pl.lit("accepted")),
        pl.when(status != "new").then(status),
        pl.when(invented.gather(parent)).then(pl.lit("invented")),
        pl.when(basis="decision").then("basis"),
        pl.when(pl.col("probability").is_null()).then(pl.lit("smict")),
        "basis",
    )
    stated = pl.when(~is_written & (status == "known")).then(pl.lit(_REASONS["known"]))
    waiting = pl.when(outcome="abstained").then(pl.format("It waits for review. {}", "abstention"))
    sentence = pl.coalesce(pl.format("It {}.", "objection"), waiting, key.replace(_REASONS))
    reason = pl.concat_str(stated, sentence, separator=" ", ignore_nulls=True)
    return table.with_columns(reason=reason)


def _written(result: ReconciledTaxonomy) -> pl.DataFrame:
    edges = result.taxonomy
    table = pl.DataFrame({"child": edges.child, "parent": edges.parent, "support": edges.support})
    return table.with_columns(basis=_names(Basis, edges.basis), written=np.ones(len(table), bool))


def _scored(scored: ScoredEdges, rows: Mask) -> pl.DataFrame:
    numbers = (*_ENDS, "support", "probability", "direct")
    columns = {name: getattr(scored, name)[rows] for name in numbers}
    # A part that this run lacks adds 0 to the log odds. Under smict, which has none, it is null.
    absent = np.where(np.isnan(scored.probability[rows]), np.nan, 0)
    columns |= {
        part: scored.parts[part][rows] if part in scored.parts else absent for part in PARTS
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        abstention=pl.Series(scored.reasons).gather(scored.abstention[rows]),
        basis=_names(Basis, scored.basis[rows]),
        outcome=_names(Outcome, scored.outcome[rows]),
    )


def _with_standing(
    table: pl.DataFrame, scores: pl.DataFrame, result: ReconciledTaxonomy
) -> pl.DataFrame:
    """Adds the `scores`, the confidence, and what the ontology and the decisions say of each row.

    Written axioms that the user gave are taken as certain, and so have no parts.
    """
    child, parent = (table[end].to_numpy() for end in _ENDS)
    asserted, subjects = result.asserted, result.subjects(child)
    standing = asserted.states(child, parent).astype(int) + asserted.entails(child, parent)
    accepted = is_among(result.rules.accepted, child, parent)
    certain = ((standing > 0) | accepted) & table["written"].to_numpy()
    certain &= result.settings.has_probabilities
    return table.join(scores, _ENDS, "left", maintain_order="left").with_columns(
        confidence=table["support"] / np.maximum(subjects, 1),
        probability=pl.when(pl.Series(certain)).then(1.0).otherwise("probability"),
        **{part: pl.when(pl.Series(~certain)).then(part) for part in PARTS if part in scores},
        status=pl.Series(["new", "entailed", "known"]).gather(standing),
        accepted=accepted,
    )


def _names(kind: type[IntEnum], values: Ints) -> pl.Series:
    return pl.Series([member.name.lower() for member in kind]).gather(values)


def examples(
    members: pl.DataFrame | None, found: tuple[Ints, Ints], count: int, most: int = 3
) -> list[list[str]]:
    """Example subjects for each of `count` questions, such as "which violins lack the parent?".

    `found` has two columns: a question's number, and a tag set whose subjects answer it. The first
    subjects by IRI are taken, so that every run shows the same.
    """
    chosen: list[list[str]] = [[] for _ in range(count)]
    if members is None:
        return chosen
    firsts = members.select("set").with_row_index("row").group_by("set").head(most)
    rows = (
        pl.DataFrame({"question": found[0], "set": found[1]})
        .join(firsts, on="set")
        .group_by("question")
        .agg(pl.col("row").bottom_k(most))
        .explode("row")
        .sort("row")
    )
    subjects = members["subject"].gather(rows["row"]).str.strip_chars("<>")
    for question, subject in zip(rows["question"].to_list(), subjects.to_list(), strict=True):
        chosen[question].append(subject)
    return chosen
