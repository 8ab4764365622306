"""Reads tag sets, and how the subjects of each tag use properties."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Link, PropertyUse, Tag
from kg2tax.options import Progress
from kg2tax.sources.endpoint.patterns import BARE, INCOMING, OUTGOING, TagTriples, listed
from kg2tax.sources.endpoint.signatures import SignatureReader, Signatures
from kg2tax.sources.protocol import Reading, Sample, Selection
from kg2tax.sources.tag_sets import DROPPED, collect_tag_sets
from kg2tax.sparql.binding import NOTHING, bind
from kg2tax.sparql.decoding import INVALID
from kg2tax.sparql.reader import Reader, Table


def reading_of(
    reader: Reader, found: Signatures, selection: Selection, *, subjects: bool
) -> Reading:
    valid = [column for column, tag in enumerate(found.tags) if INVALID not in tag]
    if len(valid) < len(found.tags):
        reader.warn_of_invalid_terms()
    tags = [_unmarked(found.tags[column]) for column in valid]
    rows = found.rows[:, np.array(valid, dtype=np.int64)]
    tag_sets, set_of_row = collect_tag_sets(tags, rows, found.weights, selection.min_support)
    if found.subjects is None:
        return Reading(tag_sets, None)
    members = found.subjects.select("subject", set=set_of_row[found.subjects["row"].to_numpy()])
    members = members.filter(pl.col("set") != DROPPED)
    members = reader.without_invalid(members).sort("subject")
    if not selection.sample:
        return Reading(tag_sets, members)
    drawn = np.bincount(members["set"].to_numpy(), minlength=len(tag_sets.weights))
    return Reading(tag_sets, members if subjects else None, Sample(selection.sample, drawn))


def joins_subjects(reader: Reader, triples: TagTriples) -> bool:
    """Whether one of the first owl:sameAs links joins two subjects that have tags."""
    links = reader.probe(Table(triples.scope.bind("tags/same_subjects"), ["s", "o"]))
    if links.is_empty():
        return False
    ends = triples.of_subjects(listed(sorted({*links["s"], *links["o"]})))
    query = bind("tags/tagged_subjects", triples=ends, slice=NOTHING)
    tagged = reader.probe(Table(query, ["s"]))["s"].to_list()
    return not links.filter(pl.col("s").is_in(tagged), pl.col("o").is_in(tagged)).is_empty()


def property_use(
    reader: Reader, triples: TagTriples, tags: Sequence[Tag], progress: Progress
) -> PropertyUse:
    """Links join the tags in each signature, so the store never has to pair the two."""
    if not tags or not reader.client.finds(
        triples.scope.bind("tags/has_links", is_link=triples.is_link)
    ):
        return PropertyUse((), csr_array((len(tags), 0), dtype=np.int64))
    with_links = replace(triples, with_links=True)
    return tags_by_links(SignatureReader(reader, with_links, progress, subjects=False).read(), tags)


def _unmarked(tag: Tag) -> Tag:
    return Tag(tag.predicate) if tag.value == BARE else tag


def tags_by_links(found: Signatures, tags: Sequence[Tag]) -> PropertyUse:
    column_of = {_unmarked(tag): column for column, tag in enumerate(found.tags)}
    link_columns = {
        Link(tag.predicate, tag.value == INCOMING): column
        for tag, column in column_of.items()
        if tag.value in (OUTGOING, INCOMING) and tag.predicate != INVALID
    }
    links = sorted(link_columns)
    known = [(row, column_of[tag]) for row, tag in enumerate(tags) if tag in column_of]
    rows, columns = np.array(known, dtype=np.int64).reshape(-1, 2).T
    choice = csr_array((np.ones_like(rows), (rows, columns)), shape=(len(tags), len(found.tags)))
    users = found.rows[:, np.array([link_columns[link] for link in links], dtype=np.int64)]
    counts = csr_array((choice @ found.rows.T) @ csr_array(users.multiply(found.weights[:, None])))
    used = np.unique(counts.indices)
    return PropertyUse(tuple(links[column] for column in used), counts[:, used])
