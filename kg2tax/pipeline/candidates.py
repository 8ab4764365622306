"""The one table of candidate axioms, with the outcome that each had in the end."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
import polars as pl

from kg2tax.dag import has_pairs
from kg2tax.model import Basis, Ints, Mask, Outcome, ScoredEdges
from kg2tax.ontology.indexed import Edge, ends
from kg2tax.ontology.reconcile import supports
from kg2tax.pipeline.reasons import objection, reason
from kg2tax.pipeline.stages import ReconciledTaxonomy, widened

EVIDENCE = [basis.name.lower() for basis in Basis if basis != Basis.DECISION]
# What is worth a reviewer's time: a class's best candidate from here, and any other from there.
_FIRST_SUGGESTION, _FURTHER_SUGGESTION = 0.2, 0.5
_SHOWN = 5

_ENDS = ["child", "parent"]


def axiom_table(result: ReconciledTaxonomy) -> pl.DataFrame:
    """The written axioms, as in `Hierarchy.edges`."""
    chosen = _scored(result.scored, result.scored.outcome == Outcome.WRITTEN)
    return _with_standing(_written(result), chosen.select(*_ENDS, "probability"), result)


def suggestion_table(result: ReconciledTaxonomy) -> pl.DataFrame:
    """The `suggested` rows of `candidate_table`, without the cost of the others."""
    scored = result.scored
    likely = (scored.outcome == Outcome.TOO_WEAK) & (scored.probability >= _FIRST_SUGGESTION)
    among = likely | (scored.outcome == Outcome.WRITTEN)
    return candidate_table(result, among=among).filter("suggested")


def candidate_table(
    result: ReconciledTaxonomy, asked: Collection[Edge] = (), among: Mask | slice = slice(None)
) -> pl.DataFrame:
    """Every axiom that was written, rejected, withheld, `asked` about or is `among` the scored.

    Beside the columns of `axiom_table` it has `direct`, the `EVIDENCE`, `outcome`, `suggested`
    and `reason`. Rows are sorted by child, with the likeliest direct parent first.
    """
    scored, size = _scored(result.scored, among), len(result.naming.terms)
    objections = {
        (bad.child, bad.parent): objection(bad, result.asserted.terms) for bad in result.conflicts
    }
    child, parent = ends([*result.rules.rejected, *objections, *asked])
    support = supports(widened(result.dataset.cooccurrence, size, size), child, parent)
    further = pl.DataFrame({"child": child, "parent": parent, "support": support})
    rows = [_written(result), scored.select(*_ENDS, "support", "basis"), further]
    table = pl.concat(rows, how="diagonal").unique(_ENDS, keep="first", maintain_order=True)
    table = _with_standing(table, scored.drop("support", "basis"), result).join(
        _frame(objections).with_columns(objection=pl.Series(objections.values(), dtype=pl.String)),
        on=_ENDS,
        how="left",
        maintain_order="left",
    )

    child, parent = (table[end].to_numpy() for end in _ENDS)
    group = np.arange(size)
    for tags in result.taxonomy.unordered:
        group[list(tags)] = tags[0]
    invented = pl.Series(result.naming.terms).is_in(list(result.minted.values())).to_numpy()
    in_the_end = {
        Outcome.WRITTEN: np.arange(len(table)) < len(result.taxonomy.child),
        Outcome.REJECTED: _among(result.rules.rejected, child, parent),
        Outcome.WITHHELD: table["objection"].is_not_null().to_numpy(),
        Outcome.IMPLIED: has_pairs(result.ancestors, child, parent),
        Outcome.REVERSED: has_pairs(result.ancestors, parent, child),
        Outcome.LOW_CONFIDENCE: table["confidence"].to_numpy() < result.settings.min_confidence,
        # What was selected, or followed from that, may have given way to the ontology.
        Outcome.OUTRANKED: table["outcome"]
        .is_in(["written", "implied"])
        .fill_null(False)
        .to_numpy(),
    }
    outcome = pl.coalesce(
        *(
            pl.when(pl.Series(holds)).then(pl.lit(end.name.lower()))
            for end, holds in in_the_end.items()
        ),
        "outcome",
        pl.lit("unscored"),
    )
    given = (outcome == "written") & (pl.col("accepted") | (pl.col("status") != "new"))
    is_open = (outcome == "too_weak") & (pl.col("status") == "new")
    table = table.with_columns(
        outcome=outcome,
        direct=pl.when(given).then("probability").otherwise("direct"),
        suggested=is_open & (pl.col("probability") >= _FIRST_SUGGESTION),
        invented=invented[child] | invented[parent],
        unordered=pl.Series(group[child] == group[parent]) & ~outcome.is_in(["rejected"]),
    )
    rank = pl.when(~pl.col("outcome").is_in(["rejected", "withheld"])).then(
        -pl.col("direct").fill_null((pl.col("outcome") == "written").cast(pl.Float64))
    )
    contending = pl.col("suggested") | (pl.col("outcome") == "written")
    first = pl.when(contending).then("child").is_first_distinct()
    suggested = pl.col("suggested") & (first | (pl.col("probability") >= _FURTHER_SUGGESTION))
    return (
        table.sort("child", rank, nulls_last=True, maintain_order=True)
        .with_columns(reason=reason(), suggested=suggested.fill_null(False))
        .drop("objection", "invented", "unordered")
    )


def among_the_best() -> pl.Expr:
    """Picks a few rows of `candidate_table` for each class: the written, then the likeliest."""
    return (pl.col("outcome") != "written").rank("ordinal").over("child") <= _SHOWN


def _written(result: ReconciledTaxonomy) -> pl.DataFrame:
    edges = result.taxonomy
    columns = {"child": edges.child, "parent": edges.parent, "support": edges.support}
    return pl.DataFrame({**columns, "basis": _names(Basis, edges.basis)})


def _scored(scored: ScoredEdges, rows: Mask | slice) -> pl.DataFrame:
    numbers = (*_ENDS, "support", "probability", "direct")
    weighed = ~np.isnan(scored.probability[rows])
    return pl.DataFrame(
        {
            **{name: getattr(scored, name)[rows] for name in numbers},
            **dict(zip(EVIDENCE, np.where(weighed, scored.evidence[rows].T, np.nan), strict=True)),
            "basis": _names(Basis, scored.basis[rows]),
            "outcome": _names(Outcome, scored.outcome[rows]),
        },
        nan_to_null=True,
    )


def _with_standing(
    table: pl.DataFrame, scores: pl.DataFrame, result: ReconciledTaxonomy
) -> pl.DataFrame:
    """The table starts with the written axioms. Those that the user gave are taken as certain."""
    child, parent = (table[end].to_numpy() for end in _ENDS)
    asserted, counts = result.asserted, result.dataset.tag_sets.counts
    standing = asserted.states(child, parent).astype(int) + asserted.entails(child, parent)
    accepted = _among(result.rules.accepted, child, parent)
    certain = ((standing > 0) | accepted) & (np.arange(len(table)) < len(result.taxonomy.child))
    certain &= result.settings.method == "auto"
    return table.join(scores, on=_ENDS, how="left", maintain_order="left").with_columns(
        confidence=table["support"] / np.append(counts, 1)[np.minimum(child, len(counts))],
        probability=pl.when(pl.Series(certain)).then(1.0).otherwise("probability"),
        status=pl.Series(["new", "entailed", "known"]).gather(standing),
        accepted=accepted,
    )


def _names(kind: type[IntEnum], values: Ints) -> pl.Series:
    return pl.Series([member.name.lower() for member in kind]).gather(values)


def _frame(edges: Collection[Edge]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(_ENDS, ends(edges), strict=True)))


def _among(edges: Collection[Edge], child: Ints, parent: Ints) -> Mask:
    low, high = ends(edges)
    return np.isin((child << 32) + parent, (low << 32) + high)
