"""Reads tag sets, and how the subjects of each tag use properties."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.model import Link, Progress, PropertyUse, Tag
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.endpoint.restriction import restriction
from kg2tax.sources.endpoint.signatures import SignatureReader, Signatures, TagTriples
from kg2tax.sources.protocol import Reading, Selection
from kg2tax.sparql.binding import Query, Value, checked, not_reserved
from kg2tax.sparql.decoding import INVALID
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import Scope
from kg2tax.tag_sets import DROPPED, collect_tag_sets

# The queries put these in place of an object, to pass a property off as a tag.
_BARE = "<urn:kg2tax:marker:bare>"
_OUTGOING = "<urn:kg2tax:marker:outgoing>"
_INCOMING = "<urn:kg2tax:marker:incoming>"


def read_tags(
    reader: Reader, scope: Scope, selection: Selection, progress: Progress, *, subjects: bool
) -> Reading:
    triples = _tag_triples(scope, selection)
    found = SignatureReader(reader, triples, progress, subjects=subjects).read()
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
    return Reading(tag_sets, reader.without_invalid(members).sort("subject"))


def property_use(
    reader: Reader, scope: Scope, selection: Selection, tags: Sequence[Tag], progress: Progress
) -> PropertyUse:
    """Links join the tags in each signature, so the store never has to pair the two."""
    tests = [not_reserved("p"), *(f"?p != {checked(name)}" for name in selection.predicates)]
    is_link = Query(f"FILTER({' && '.join(tests)})")
    if not tags or not reader.client.finds(scope.bind("tags/has_links", is_link=is_link)):
        return PropertyUse((), csr_array((len(tags), 0), dtype=np.int64))
    tag_triples = _tag_triples(scope, selection)

    def of_subjects(subjects: Query) -> Query:
        triples = tag_triples.of_subjects(subjects)
        return scope.bind(
            "tags/with_links", triples=triples, subjects=subjects, is_link=is_link
        ).pattern

    with_links = TagTriples(tag_triples.chosen, of_subjects)
    return _tags_by_links(
        SignatureReader(reader, with_links, progress, subjects=False).read(), tags
    )


def _tag_triples(scope: Scope, selection: Selection) -> TagTriples:
    predicates: Value = selection.predicates or Query(f"FILTER(?p = {TYPE} || {not_reserved('p')})")
    name = "tags/bare_triples" if selection.bare else "tags/triples"
    chosen = restriction(selection, scope)

    def of_subjects(subjects: Query) -> Query:
        return scope.bind(name, subjects=subjects, p=predicates).pattern

    def of_tags(tags: Query) -> Query:
        return scope.bind(name, p=tags).pattern

    # Starting from the tags would read past a restriction, through the whole store.
    return TagTriples(chosen, of_subjects, None if selection.bare or chosen.text else of_tags)


def _unmarked(tag: Tag) -> Tag:
    return Tag(tag.predicate) if tag.value == _BARE else tag


def _tags_by_links(found: Signatures, tags: Sequence[Tag]) -> PropertyUse:
    column_of = {_unmarked(tag): column for column, tag in enumerate(found.tags)}
    link_columns = {
        Link(tag.predicate, tag.value == _INCOMING): column
        for tag, column in column_of.items()
        if tag.value in (_OUTGOING, _INCOMING) and tag.predicate != INVALID
    }
    links = sorted(link_columns)
    known = [(row, column_of[tag]) for row, tag in enumerate(tags) if tag in column_of]
    rows, columns = np.array(known, dtype=np.int64).reshape(-1, 2).T
    choice = csr_array((np.ones_like(rows), (rows, columns)), shape=(len(tags), len(found.tags)))
    users = found.rows[:, np.array([link_columns[link] for link in links], dtype=np.int64)]
    counts = csr_array((choice @ found.rows.T) @ csr_array(users.multiply(found.weights[:, None])))
    used = np.unique(counts.indices)
    return PropertyUse(tuple(links[column] for column in used), counts[:, used])
