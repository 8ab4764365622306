"""Finds the tags of a table of triples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Counts, Ints, Link, PropertyUse, Tag
from kg2tax.core.segments import incidence
from kg2tax.rdf.vocabulary import SAME_AS, TYPE
from kg2tax.sources.files.table import is_iri, matching, numbered, open_predicates, text
from kg2tax.sources.protocol import Reading, Selection
from kg2tax.sources.tag_sets import DROPPED, collect_tag_sets


@dataclass(frozen=True)
class Tagged:
    """Every tag of the selected subjects, before any is dropped."""

    tags: list[Tag]
    subjects: pl.Series  # in the table's numbering
    rows: Counts  # one for each of `subjects`


def tagged_subjects(table: pl.DataFrame, selection: Selection) -> Tagged:
    triples = matching(table, selection.predicates or [TYPE, *open_predicates(table)])
    if selection.subject_class:
        chosen = table.filter(pl.col("o").is_in(selection.subject_classes), p=TYPE).select("s")
        triples = triples.join(chosen, on="s", how="semi")

    subjects, subject_of = numbered(triples["s"])
    predicates, predicate_of = numbered(triples["p"])
    names = predicates.cast(pl.String)
    if selection.bare:
        values, pairs, tag_of = pl.Series([""]), np.arange(len(names)), predicate_of
    else:
        values, tag_of = numbered(triples["o"])
        pairs = np.arange(len(values))
        if len(names) > 1:
            keys = predicate_of.astype(np.int64) * len(values) + tag_of
            pairs, tag_of = np.unique(keys, return_inverse=True)
    predicate, value = np.divmod(pairs, max(len(values), 1))
    # Sorted here, a million tags take `collect_tag_sets` no time to sort again.
    found = pl.DataFrame(
        {"rank": names.rank()[predicate], "value": values[value].cast(pl.String), "p": predicate}
    )
    found = found.with_row_index().sort("rank", "value")
    tag_of = found["index"].arg_sort().cast(pl.Int32).to_numpy()[tag_of]
    shared = np.array(names.to_list(), dtype=object)[found["p"].to_numpy()]
    # The constructor of a named tuple is Python code, and would take twice as long.
    tags = list(
        map(partial(tuple.__new__, Tag), zip(shared, found["value"].to_list(), strict=True))
    )
    return Tagged(tags, subjects, incidence(subject_of, tag_of, (len(subjects), len(tags))))


def read_tags(table: pl.DataFrame, selection: Selection, *, subjects: bool) -> Reading:
    tagged = tagged_subjects(table, selection)
    ones = np.ones(len(tagged.subjects), dtype=np.int64)
    tag_sets, set_of = collect_tag_sets(tagged.tags, tagged.rows, ones, selection.min_support)
    nodes = tagged.subjects
    del tagged  # Spelling the subjects out is the peak of memory, and needs no rows.
    same = table.filter(pl.col("s") != pl.col("o"), p=SAME_AS).select("s", "o")
    if not same.is_empty():
        counted = nodes.filter(set_of != DROPPED).implode()
        same = same.filter(pl.col("s").is_in(counted), pl.col("o").is_in(counted))
    found = members(nodes, set_of) if subjects else None
    return Reading(tag_sets, found, same_subjects=not same.is_empty())


def members(subjects: pl.Series, set_of: Ints) -> pl.DataFrame:
    return (
        pl.DataFrame({"subject": subjects.cast(pl.String), "set": set_of})
        .filter(is_iri("subject"), pl.col("set") != DROPPED)
        .sort("subject")
    )


def link_counts(table: pl.DataFrame, selection: Selection) -> pl.DataFrame:
    """Columns `predicate`, `value`, `link`, `incoming` and `subjects`."""
    tagged = tagged_subjects(table, selection)
    links = [name for name in open_predicates(table) if name not in selection.predicates]
    triples = table.filter(pl.col("p").is_in(links))
    numbers = tagged.subjects.to_frame("node").with_row_index("row")
    tags = pl.DataFrame(tagged.tags, {"predicate": pl.String, "value": pl.String}, orient="row")
    found = []
    for end in "so":
        uses = triples.join(numbers, left_on=end, right_on="node")
        used, link_of = numbered(uses["p"])
        users = incidence(uses["row"].to_numpy(), link_of, (len(numbers), len(used)))
        counts = (tagged.rows.T @ users).tocoo()
        found.append(
            tags[counts.row].with_columns(
                link=used.gather(counts.col).cast(pl.String),
                incoming=pl.lit(end == "o"),
                subjects=counts.data,
            )
        )
    return pl.concat(found)


def property_use(counts: pl.DataFrame, tags: Sequence[Tag]) -> PropertyUse:
    """Sums rows of `link_counts` into a matrix for the given tags."""
    rows = pl.DataFrame(list(tags), {"predicate": pl.String, "value": pl.String}, orient="row")
    counts = counts.join(rows.with_row_index("row"), on=["predicate", "value"])
    links = counts.select(text("link"), "incoming").unique().sort("link", "incoming")
    counts = counts.join(links.with_row_index("column"), on=["link", "incoming"])
    places = counts["row"].to_numpy(), counts["column"].to_numpy()
    matrix = csr_array((counts["subjects"].to_numpy(), places), shape=(len(tags), len(links)))
    return PropertyUse(tuple(Link(*link) for link in links.iter_rows()), matrix)
