"""Finds the tags of a store without going through all its triples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import polars as pl

from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import IncompleteResultError, LimitError
from kg2tax.rdf.vocabulary import PREFIXES, SKOS, SUBCLASS_OF, TYPE
from kg2tax.sources.endpoint.patterns import BARE, TagTriples, one_of, steps
from kg2tax.sparql.binding import bind
from kg2tax.sparql.reader import Reader, Table

MOST_TAGS = 50_000
_PROBED_TRIPLES = (400_000, 50_000, 5000)  # the next is tried if one takes too long
_HIERARCHY_PREDICATES = (SUBCLASS_OF, SKOS["broader"], f"<{PREFIXES['wdt']}P279>")


def discover(reader: Reader, triples: TagTriples, *, has_index: bool) -> tuple[list[Tag], bool]:
    """Tags to look for, some perhaps without subjects, and whether the store has no others."""
    selection = triples.selection
    predicates = selection.predicates or (TYPE,)
    if selection.tags_under:
        classes = _descendants(reader, triples, selection.tags_under)
        return [Tag(predicate, term) for predicate in predicates for term in classes], True
    if has_index and selection.predicates:
        with suppress(IncompleteResultError):
            return _listed(reader, predicates), True
    tags, is_complete = _probed(reader, triples)
    if selection.bare:
        return [Tag(tag.predicate, BARE) for tag in tags], is_complete
    if not is_complete:
        classes = list(selection.known_classes)
        if TYPE in predicates:
            declared = Table(triples.scope.bind("sampling/declared_classes"), ["class"])
            classes += reader.probe(declared)["class"].to_list()
        tags += [Tag(predicate, term) for predicate in predicates for term in classes]
    return tags, is_complete


def require_few(tags: int) -> None:
    if tags > MOST_TAGS:
        raise LimitError(
            f"The endpoint has more than {MOST_TAGS:,} tags, which is too many to sample.",
            "Name a class with `tags_under`, to take only its subclasses.",
            limit=MOST_TAGS,
        )


def _listed(reader: Reader, predicates: tuple[Term, ...]) -> list[Tag]:
    tags = []
    for predicate in predicates:
        query = bind(reader.dialect.values_query, p=predicate, limit=MOST_TAGS + 1)
        tags += [Tag(predicate, value) for value in reader.read(Table(query, ["o"]))["o"]]
    return tags


def _probed(reader: Reader, triples: TagTriples) -> tuple[list[Tag], bool]:
    valued = replace(triples, selection=replace(triples.selection, bare=False))
    for limit in _PROBED_TRIPLES[:-1]:
        with suppress(IncompleteResultError):
            return _first_tags(reader, valued, limit, bare=triples.selection.bare)
    return _first_tags(reader, valued, _PROBED_TRIPLES[-1], bare=triples.selection.bare)


def _first_tags(
    reader: Reader, triples: TagTriples, limit: int, *, bare: bool
) -> tuple[list[Tag], bool]:
    queries = [bind("sampling/first_tags", triples=triples.whole, limit=limit)]
    is_complete = reader.count(bind("rows/page", rows=triples.whole, limit=limit)) < limit
    if not is_complete and triples.is_plain and triples.selection.predicates:
        is_wanted = one_of(triples.selection.predicates)
        name = "sampling/tags_of_first_triples"
        queries.append(triples.scope.bind(name, limit=limit, is_wanted=is_wanted))
    tables = [Table(query, ["p", "o"]) for query in queries]
    if bare:
        tables = [Table(query.distinct("p"), ["p"]) for query in queries]
    rows = pl.concat(map(reader.read if is_complete else reader.probe, tables))
    return [Tag(*row) for row in rows.iter_rows()], is_complete


def _descendants(reader: Reader, triples: TagTriples, root: Term) -> list[Term]:
    """Level by level, since a store may take too long over a path of any length."""

    def children(predicate: Term, parents: Sequence[Term]) -> Table:
        link = steps(triples.scope, predicate, "?parent")
        return Table(bind("sampling/subclasses", parent=parents, link=link), ["s"])

    found, level = {root}, [root]
    while level:
        rows = [reader.read_about(partial(children, name), level) for name in _HIERARCHY_PREDICATES]
        level = sorted(set(pl.concat(rows)["s"]) - found)
        found.update(level)
        require_few(len(found))
    return sorted(found)
