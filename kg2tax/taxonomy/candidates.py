"""The one table of candidate axioms, with the outcome that each had in the end."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
import polars as pl

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Basis, Ints, Mask, Outcome, ScoredEdges
from kg2tax.ontology.indexed import Edge, ends
from kg2tax.taxonomy.constraints import is_among, objection, reason
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring import PARTS

# What is worth a reviewer's time: a class's best candidate from here, and any other from there.
_FIRST_SUGGESTION, _FURTHER_SUGGESTION = 0.2, 0.5
_OPEN = Outcome.TOO_WEAK, Outcome.ABSTAINED
_SHOWN = 5

_ENDS = ["child", "parent"]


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
    wanted = np.full(size, children is None)
    wanted[[] if children is None else children] = True
    scored = _scored(result.scored, wanted[result.scored.child] & among)
    objections = {
        (bad.child, bad.parent): objection(bad, result.asserted.terms) for bad in result.conflicts
    }
    child, parent = ends([*objections, *result.rules.rejected, *asked])
    further = pl.DataFrame({"child": child, "parent": parent}).with_columns(
        support=result.dataset.cooccurrence.supports(child, parent),
        objection=pl.Series(objections.values(), dtype=pl.String).extend_constant(
            None, len(child) - len(objections)
        ),
    )
    table = pl.concat([_written(result), scored, further], how="diagonal")
    table = (
        table.filter(wanted[table["child"].to_numpy()])
        .unique(_ENDS, keep="first", maintain_order=True)
        .select(*_ENDS, "support", "basis", pl.col("written").fill_null(False))
        .join(further.drop("support").drop_nulls(), _ENDS, "left", maintain_order="left")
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
    tests: dict[str, pl.Expr | pl.Series] = {
        "written": pl.col("written"),
        "rejected": pl.Series(is_among(result.rules.rejected, child, parent)),
        "withheld": pl.col("objection").is_not_null(),
        "implied": pl.Series(has_pairs(result.ancestors, child, parent)),
        "reversed": pl.Series(
            has_pairs(result.ancestors, parent, child) | result.asserted.entails(parent, child)
        ),
        "low_confidence": pl.col("confidence") < result.settings.min_confidence,
        "outranked": pl.col("outcome").is_in(["written", "implied"]),
    }
    found = (pl.when(holds).then(pl.lit(outcome)) for outcome, holds in tests.items())
    return pl.coalesce(*found, "outcome", pl.lit("unscored"))


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    written, probability, new = pl.col("written"), pl.col("probability"), pl.col("status") == "new"
    given = written & (pl.col("accepted") | ~new)
    rank = pl.when(~pl.col("outcome").is_in(["rejected", "withheld"])).then(
        -pl.col("direct").fill_null(written.cast(pl.Float64))
    )
    is_open = (
        pl.col("outcome").is_in([each.name.lower() for each in _OPEN])
        & new
        & (probability >= _FIRST_SUGGESTION)
    )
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
    invented = pl.Series(result.naming.terms).is_in(list(result.minted.values())).to_numpy()
    unordered = pl.Series(group[child] == group[parent])
    return table.with_columns(reason=reason(pl.Series(invented[parent]), unordered))


def _written(result: ReconciledTaxonomy) -> pl.DataFrame:
    edges = result.taxonomy
    table = pl.DataFrame({"child": edges.child, "parent": edges.parent, "support": edges.support})
    return table.with_columns(basis=_names(Basis, edges.basis), written=np.ones(len(table), bool))


def _scored(scored: ScoredEdges, rows: Mask) -> pl.DataFrame:
    numbers = (*_ENDS, "support", "probability", "direct")
    absent = np.where(np.isnan(scored.probability[rows]), np.nan, 0)
    return pl.DataFrame(
        {
            **{name: getattr(scored, name)[rows] for name in numbers},
            **{
                part: scored.parts[part][rows] if part in scored.parts else absent for part in PARTS
            },
            "abstention": pl.Series(scored.reasons).gather(scored.abstention[rows]),
            "basis": _names(Basis, scored.basis[rows]),
            "outcome": _names(Outcome, scored.outcome[rows]),
        },
        nan_to_null=True,
    )


def _with_standing(
    table: pl.DataFrame, scores: pl.DataFrame, result: ReconciledTaxonomy
) -> pl.DataFrame:
    """Written axioms that the user gave are taken as certain, and so have no parts."""
    child, parent = (table[end].to_numpy() for end in _ENDS)
    asserted, counts = result.asserted, result.dataset.tag_sets.counts
    standing = asserted.states(child, parent).astype(int) + asserted.entails(child, parent)
    accepted = is_among(result.rules.accepted, child, parent)
    certain = ((standing > 0) | accepted) & table["written"].to_numpy()
    certain &= result.settings.has_probabilities
    # One key joins in half the time of two.
    edge = pl.col("child") * (1 << 32) + pl.col("parent")
    scores = scores.with_columns(edge=edge).drop(_ENDS)
    table = table.with_columns(edge=edge).join(scores, "edge", "left", maintain_order="left")
    return table.drop("edge").with_columns(
        confidence=table["support"] / np.append(counts, 1)[np.minimum(child, len(counts))],
        probability=pl.when(pl.Series(certain)).then(1.0).otherwise("probability"),
        **{part: pl.when(pl.Series(~certain)).then(part) for part in PARTS if part in scores},
        status=pl.Series(["new", "entailed", "known"]).gather(standing),
        accepted=accepted,
    )


def _names(kind: type[IntEnum], values: Ints) -> pl.Series:
    return pl.Series([member.name.lower() for member in kind]).gather(values)


# MERGED: Picks example subjects: always the first by IRI, so that every run shows the same.


def examples(
    members: pl.DataFrame | None, found: tuple[Ints, Ints], count: int, most: int = 3
) -> list[list[str]]:
    """Subjects for each of `count` questions. `found` pairs questions with sets that answer."""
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
