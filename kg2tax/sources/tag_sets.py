"""Brings what any source has read into one form, whatever order it came in."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from scipy.sparse import block_diag, csr_array, hstack

from kg2tax.core.arrays import distinct_rows, incidence, numbered
from kg2tax.core.datatypes import Counts, Ints, Tag, TagSets, Term
from kg2tax.rdf.vocabulary import LINK_MARKS, RDF, RESERVED_STARTS, SCHEMA_TYPES, THING, TYPE

# Marks a row that describes no subject of the data, such as a class declaration.
DROPPED = -1
# Blank nodes, triple terms and reserved IRIs.
_NEVER_TAGS = ("_:", "<<", *RESERVED_STARTS)
_OF_SCHEMA = {*SCHEMA_TYPES, RDF["Property"]}


def collect_tag_sets(
    tags: Sequence[Tag],
    rows: Counts,
    weights: Ints,
    min_support: int = 1,
    value_paths: Collection[Term] = (),
) -> tuple[TagSets, Ints]:
    """Drop reserved and rare tags, sort the rest and merge equal rows.

    `rows` has ones only, and a column for each of the distinct `tags`. Also returns the set that
    each row became, or `DROPPED`. A subject that has only rare tags, or only owl:Thing, stays,
    with the empty set. One that has only tags of the `value_paths` is dropped.
    """
    terms = [value or predicate for predicate, value in tags]
    usable = np.array([not term.startswith(_NEVER_TAGS) for term in terms], dtype=np.bool_)
    describes = usable.copy()
    describes[~usable] = [term == THING for term in itertools.compress(terms, ~usable)]
    if value_paths:
        describes &= ~pl.Series([tag.predicate for tag in tags]).is_in(value_paths).to_numpy()
    described = np.asarray(rows @ describes) > 0
    if (is_link := pl.Series(terms, dtype=pl.String).is_in(LINK_MARKS).to_numpy()).any():
        # Links make any node a subject, but for a class, a property or an ontology's header.
        is_schema = np.array([tag.predicate == TYPE and tag.value in _OF_SCHEMA for tag in tags])
        is_typed = np.asarray(rows @ (describes & ~is_link)) > 0
        described = is_typed | (np.asarray(rows @ is_link) > 0) & (rows @ is_schema == 0)
    counts = np.asarray(rows.T @ (weights * described))
    frequent = np.flatnonzero(usable & (counts >= max(min_support, 1)))
    order = sorted(frequent.tolist(), key=tags.__getitem__)

    kept = (rows if described.all() else rows[described])[:, np.array(order, dtype=np.int64)]
    sets, set_of_kept = distinct_rows(kept)
    set_weights = np.zeros(sets.shape[0], dtype=np.int64)
    np.add.at(set_weights, set_of_kept, weights[described])
    set_of_row = np.full(rows.shape[0], DROPPED, dtype=np.int64)
    set_of_row[described] = set_of_kept
    return TagSets(tuple(map(tags.__getitem__, order)), sets, set_weights), set_of_row


def numbered_terms(column: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct terms of a column, and which of them each row has.

    A categorical column has a code for each term already, and so needs no hashing.
    """
    if column.dtype == pl.String:
        column = column.cast(pl.Categorical(pl.Categories.random()))
    codes = column.to_physical().to_numpy()
    used = np.zeros(int(codes.max(initial=0)) + 1, dtype=np.bool_)
    used[codes] = True
    distinct = pl.Series(np.flatnonzero(used), dtype=pl.UInt32).cat.to(column.dtype)
    return distinct, (np.cumsum(used, dtype=np.int32) - 1)[codes]


def members_of(subjects: pl.Series, set_of: Ints) -> pl.DataFrame:
    """`Reading.members`, from the subject and the set of each row."""
    members = pl.DataFrame({"subject": subjects.cast(pl.String), "set": set_of})
    is_iri = pl.col("subject").str.contains("^<[^<]")
    return members.filter(is_iri, pl.col("set") != DROPPED).sort("subject")


def regrouped_members(members: pl.DataFrame, set_of: Ints) -> pl.DataFrame:
    """With each set as `set_of` numbers it, and without those that are `DROPPED`."""
    members = members.with_columns(set=set_of[members["set"].to_numpy()])
    return members.filter(pl.col("set") != DROPPED)


def merge_tag_sets(parts: Sequence[TagSets], min_support: int) -> tuple[TagSets, list[Ints]]:
    """Join the tag sets of different subjects. Equal tags become one, also within a part.

    Also returns, for each part, the set that each of its sets became.
    """
    tags, columns = numbered([tag for part in parts for tag in part.tags])
    same = incidence(np.arange(len(columns)), columns, (len(columns), len(tags)))
    rows = csr_array(block_diag([part.sets for part in parts], "csr")) @ same
    weights = np.concatenate([part.weights for part in parts])
    merged, set_of = retagged(tags, rows, weights, min_support)
    return merged, np.split(set_of, np.cumsum([len(part.weights) for part in parts])[:-1])


def retagged(
    tags: Sequence[Tag], rows: Counts, weights: Ints, min_support: int
) -> tuple[TagSets, Ints]:
    """`collect_tag_sets` for rows that all stay, and in which a tag may count more than once."""
    # owl:Thing on every row keeps the empty sets.
    thing = csr_array(np.ones((len(weights), 1), dtype=np.int64))
    ones = csr_array(hstack([rows.minimum(1), thing], "csr"))
    return collect_tag_sets([*tags, Tag(TYPE, THING)], ones, weights, min_support)
