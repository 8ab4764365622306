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
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.reader import first_whole

MOST_TAGS = 50_000
# How many triples to look at for tags. If the store fails on one number, the next is tried.
_PROBED_TRIPLES = (400_000, 50_000, 5000)
_HIERARCHY = (SUBCLASS_OF, SKOS["broader"], f"<{PREFIXES['wdt']}P279>")


def discover(triples: TagTriples, *, has_index: bool) -> tuple[list[Tag], bool]:
    """Tags to look for, some perhaps without subjects, and whether the store has no others."""
    reader, selection = triples.reader, triples.selection
    predicates = selection.predicates or (TYPE,)
    if selection.tags_under:
        classes = _descendants(triples, selection.tags_under)
        return [Tag(predicate, term) for predicate in predicates for term in classes], True
    if has_index and selection.predicates:
        values = partial(bind, "sampling/blazegraph_values", limit=MOST_TAGS + 1)
        with suppress(IncompleteResultError):
            return [Tag(p, o) for p in predicates for o in reader.read(values(p=p))["o"]], True
    tags, is_complete = first_whole(partial(_first_tags, triples, n) for n in _PROBED_TRIPLES)
    if selection.bare:
        return [Tag(tag.predicate, BARE) for tag in tags], is_complete
    if not is_complete:
        classes = list(selection.known_classes)
        if TYPE in predicates:
            classes.extend(reader.probe(triples.scope.bind("sampling/declared_classes"))["class"])
        tags += [Tag(predicate, term) for predicate in predicates for term in classes]
    return tags, is_complete


def require_few(tags: int) -> None:
    if tags > MOST_TAGS:
        raise LimitError(
            f"The endpoint has more than {MOST_TAGS:,} tags, which is too many to sample.",
            "Name a class with `tags_under`, to take only its subclasses.",
            limit=MOST_TAGS,
        )


def _first_tags(triples: TagTriples, limit: int) -> tuple[list[Tag], bool]:
    """The tags of the store's first triples, and whether those are all that it has."""
    reader, is_bare = triples.reader, triples.selection.bare
    # For bare tags, the store would have to go through all triples before it gave the first.
    triples = replace(triples, selection=replace(triples.selection, bare=False))
    queries = [bind("sampling/first_tags", triples=triples.whole, limit=limit)]
    is_complete = reader.count(bind("rows/page", rows=triples.whole, limit=limit)) < limit
    if not is_complete and triples.is_plain and triples.selection.predicates:
        is_wanted = one_of(triples.selection.predicates)
        name = "sampling/tags_of_first_triples"
        queries.append(triples.scope.bind(name, limit=limit, is_wanted=is_wanted))
    if is_bare:
        queries = [query.distinct("p") for query in queries]
    rows = pl.concat(map(reader.read if is_complete else reader.probe, queries))
    return [Tag(*row) for row in rows.iter_rows()], is_complete


def _descendants(triples: TagTriples, root: Term) -> list[Term]:
    """Level by level, since a store may take too long over a path of any length."""

    def children(predicate: Term, parents: Sequence[Term]) -> Query:
        link = steps(triples.scope, predicate, "?parent")
        return bind("sampling/subclasses", parent=parents, link=link)

    found, level = {root}, [root]
    while level:
        rows = [triples.reader.read_about(level, partial(children, name)) for name in _HIERARCHY]
        level = sorted(set(pl.concat(rows)["s"]) - found)
        found.update(level)
        require_few(len(found))
    return sorted(found)
