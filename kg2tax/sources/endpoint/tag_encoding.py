"""The ways in which a store can write a tag into a signature."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.model import Tag, Term
from kg2tax.sparql.binding import Query, checked, is_valid_iri
from kg2tax.sparql.decoding import INVALID, packing, unpacked, validated
from kg2tax.sparql.dialects.dialect import Dialect
from kg2tax.sparql.reader import BATCH


@dataclass(frozen=True)
class TagEncoding:
    expression: str  # SPARQL that makes a word of `?p` and `?o`
    tags_for: Callable[[Sequence[str]], list[Tag]]


def can_have_keys(tags: Collection[Tag]) -> bool:
    """Literals cannot: a store may match them by value, or read escapes in them."""
    terms = (term for tag in tags for term in tag)
    return 0 < len(tags) <= BATCH and all(map(is_valid_iri, terms))


def keyed(tags: Sequence[Tag]) -> tuple[TagEncoding, Query]:
    """Each tag is a short number, which spares the store from looking up and sending IRIs.

    Also returns the pattern that binds each tag to its number.
    """
    by_key = {str(key): tag for key, tag in enumerate(tags)}
    rows = " ".join(f'({" ".join(map(checked, tag))} "{key}")' for key, tag in by_key.items())
    encoding = TagEncoding("?key", lambda words: [by_key.get(word, Tag(INVALID)) for word in words])
    return encoding, Query(f"VALUES (?p ?o ?key) {{ {rows} }}")


def spelled_out(tags: Collection[Tag], dialect: Dialect) -> TagEncoding:
    """Each tag is its packed text, without the parts that these tags do not need."""
    value = "STR(?o)" if all(is_valid_iri(tag.value) for tag in tags) else packing("o", dialect)
    predicate, *more = {tag.predicate for tag in tags}
    if not more:
        return TagEncoding(value, lambda words: [Tag(predicate, term) for term in _terms(words)])

    def tags_for(words: Sequence[str]) -> list[Tag]:
        halves = [word.partition("<") for word in words]
        predicates, values = (_terms([half[side] for half in halves]) for side in (0, 2))
        return list(map(Tag, predicates, values))

    return TagEncoding(f'CONCAT(STR(?p), "<", {value})', tags_for)


def _terms(words: Sequence[str]) -> list[Term]:
    return validated(pl.Series(map(unpacked, words), dtype=pl.String)).to_list()
