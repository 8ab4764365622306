"""Answers the questions of a `Source`, other than its tags, from a table of triples."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.segments import distinct, run_starts
from kg2tax.rdf.own_results import MARK_PREDICATES
from kg2tax.rdf.vocabulary import RESERVED_STARTS, SCHEMA_PREDICATES, SCHEMA_TYPES, TYPE
from kg2tax.sources.files.census import graph_of
from kg2tax.sources.files.table import (
    is_blank,
    is_iri,
    matching,
    numbered,
    open_predicates,
    plain_predicates,
    text,
)
from kg2tax.sources.protocol import PairFacts, PredicateSummary, Selection

_IN_SCHEMA = pl.col("p").is_in(SCHEMA_PREDICATES) | (
    (pl.col("p") == TYPE) & pl.col("o").is_in(SCHEMA_TYPES)
)


def triples(table: pl.DataFrame) -> pl.DataFrame:
    return table.select("s", "p", "o").unique().select(text("s", "p", "o")).sort("s", "p", "o")


def statements(
    table: pl.DataFrame, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    found = matching(table, predicates)
    if about is not None and not found.is_empty():
        found = found.filter(text("s").is_in(pl.Series(about, dtype=pl.String).implode()))
    return triples(found.filter(~is_blank("s"), ~is_blank("o")))


def schema(table: pl.DataFrame) -> pl.DataFrame:
    return triples(table.filter(_IN_SCHEMA))


def traces(table: pl.DataFrame) -> pl.DataFrame:
    """The axioms and the marks of results, each with its part, from a table that is not sifted."""
    wanted = _IN_SCHEMA | pl.col("p").is_in(MARK_PREDICATES)
    return table.filter(wanted).select(text("s", "p", "o", "g"))


def tagging_parts(table: pl.DataFrame, selection: Selection) -> list[str]:
    predicates = plain_predicates(selection.predicates) or [TYPE, *open_predicates(table)]
    uses = table.filter(pl.col("p").is_in(predicates)).select("o", "g").unique()
    is_reserved = pl.any_horizontal(map(text("o").str.starts_with, ("_:", *RESERVED_STARTS)))
    return uses.filter(~is_reserved)["g"].unique().cast(pl.String).to_list()


def located(table: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """The `wanted` triples, once for each part `g` that states them."""
    about = table.filter(text("s").is_in(wanted["s"].implode())).select(text("g", "s", "p", "o"))
    return about.join(wanted, on=["s", "p", "o"], how="semi")


def pair_facts(table: pl.DataFrame, predicate: Term) -> PairFacts:
    stated = table.filter(p=predicate).select("s", "o").unique()
    pairs = stated.filter(is_iri("s"), is_iri("o"))
    links = table.filter(pl.col("p").is_in(open_predicates(table)))
    predicates = pl.col("p").cast(table["o"].dtype)
    roles = {
        "type": table.filter(p=TYPE).filter(is_iri("o")).select(node="s", term="o"),
        "out": links.select(node="s", term=predicates),
        "in": links.select(node="o", term=predicates),
    }
    return PairFacts.of(pairs, roles, len(stated) - len(pairs))


def graph_sizes(table: pl.DataFrame, total: int) -> dict[Term, int]:
    """The distinct triples of each graph, given those of the whole table."""
    parts = table["g"].unique().cast(pl.String).to_list()
    graphs = sorted(set(map(graph_of, parts)))
    if len(graphs) < 2:
        return dict.fromkeys(graphs, total)
    place = {graph: number for number, graph in enumerate(graphs)}
    number = text("g").replace_strict({part: place[graph_of(part)] for part in parts})
    sizes = table.select("s", "p", "o", g=number).unique()["g"].value_counts()
    return {graphs[at]: size for at, size in sizes.iter_rows()}


def predicate_summaries(table: pl.DataFrame) -> tuple[PredicateSummary, ...]:
    predicates, predicate_of = numbered(table["p"])
    subjects, values = (table[end].to_physical().to_numpy() for end in "so")
    rows = np.split(np.argsort(predicate_of, kind="stable"), np.cumsum(np.bincount(predicate_of)))
    summaries = []
    for predicate, own in zip(predicates.cast(pl.String), rows, strict=False):
        # Sorting whole numbers takes a fraction of the time and memory that hashing rows does.
        pairs = distinct(subjects[own].astype(np.int64) << 32 | values[own])
        starts = run_starts(pairs >> 32)
        several = starts[:-1] & ~starts[1:]
        sizes = len(pairs), int(starts.sum()), len(distinct(values[own])), int(several.sum())
        summaries.append(PredicateSummary(predicate, *sizes))
    return tuple(sorted(summaries, key=lambda summary: summary.predicate))
