"""Has the store group its subjects by their tags, and proves that nothing is missing.

The store first counts the triples of each tag. The signatures (distinct tag sets) and their sizes
must then add up to the same counts, tag by tag. Where they do not, or the store gives up, the
subjects are taken in ever smaller slices.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Counts, Ints, Tag, Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.core.segments import incidence
from kg2tax.options import Progress
from kg2tax.rdf.terms import is_literal
from kg2tax.sources.endpoint.patterns import TagTriples
from kg2tax.sparql.binding import NOTHING, Query, bind, bind_known, checked, is_valid_iri
from kg2tax.sparql.decoding import BLANK_STARTS, INVALID, UNNAMED, packing, unpacked, validated
from kg2tax.sparql.dialects import Dialect
from kg2tax.sparql.reader import BATCH, ChangedError, Reader, Table, numbers

# MERGED: The ways in which a store can write a tag into a signature.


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


_SLICE_COUNTS = (4, 16, 64, 256)


@dataclass(frozen=True)
class Signatures:
    tags: list[Tag]
    rows: Counts  # one column per tag; equal rows may repeat
    weights: Ints  # per row: its subjects
    # If asked for: the columns `subject` (which may be `INVALID`) and `row`, without blank nodes.
    subjects: pl.DataFrame | None


class SignatureReader:
    def __init__(
        self, reader: Reader, triples: TagTriples, progress: Progress, *, subjects: bool
    ) -> None:
        self._reader = reader
        self._triples = triples
        self._progress = progress
        self._with_subjects = subjects

    def read(self) -> Signatures:
        try:
            return self._reader.retry_on_change(self._read)
        except ChangedError:
            raise
        except IncompleteResultError as error:
            raise replace(
                error,
                cause=f"The tags could not be read whole. {error.cause}",
                advice="Draw a sample with `sample=50`, or read less with `graphs` or "
                "`subject_class`. Otherwise raise the server's limits, or use a dump.",
            ) from None

    def _read(self) -> Signatures:
        self._progress("Counting tags", 0, None)
        counts = self._tag_counts()
        if not counts:
            return _collected([], keyed([])[0], with_subjects=self._with_subjects)[0]
        failure = self._reader.cut_short()
        for attempt in self._attempts(counts):
            try:
                return attempt()
            except IncompleteResultError as error:
                failure = error
            self._require_unchanged(counts)
        raise failure

    def _tag_counts(self) -> Counter[Tag]:
        query = bind("tags/counts", triples=self._triples.whole)
        rows = self._reader.read_raw(Table(query, ["p", "o", "triples"]))
        counts: Counter[Tag] = Counter()
        for predicate, value, size in zip(
            rows["p"], rows["o"], numbers(rows["triples"]), strict=True
        ):
            counts[Tag(predicate, UNNAMED if value.startswith("_:") else value)] += size
        return counts

    def _require_unchanged(self, counts: Counter[Tag]) -> None:
        if self._tag_counts() != counts:
            raise ChangedError

    def _attempts(self, counts: Counter[Tag]) -> Iterator[Callable[[], Signatures]]:
        in_full = spelled_out(list(counts), self._reader.dialect)
        # A blank node is never a tag, so keys can leave those triples out.
        named = Counter({tag: size for tag, size in counts.items() if tag.value != UNNAMED})
        # Starting from the tags would read past a restriction, through the whole store.
        if self._triples.is_plain and can_have_keys(named):
            encoding, keys = keyed(list(named))
            yield partial(self._at_once, encoding, self._triples.of_tags(keys), named)
        else:
            yield partial(self._at_once, in_full, self._triples.whole, counts)
        for slices in _SLICE_COUNTS:
            yield partial(self._in_slices, in_full, counts, slices)

    def _at_once(self, encoding: TagEncoding, triples: Query, counts: Counter[Tag]) -> Signatures:
        self._progress("Reading tag sets", 0, None)
        proved: list[Signatures] = []

        def is_whole(groups: pl.DataFrame) -> bool:
            signatures, found = _collected([groups], encoding, with_subjects=self._with_subjects)
            proved.append(signatures)
            return _pooled(found) == _pooled(counts)

        self._groups(encoding, triples, is_whole)
        return proved[-1]

    def _in_slices(self, encoding: TagEncoding, counts: Counter[Tag], slices: int) -> Signatures:
        """Slices come in no promised order, and only the subjects' names show that none overlap.

        Blank nodes have no names, so they make up one part that is not cut.
        """
        named = SignatureReader(self._reader, self._triples, self._progress, subjects=True)

        def subjects(test: str, bounds: Query = NOTHING) -> Query:
            kind = Query(f"FILTER({test}(?s))")
            name = self._reader.dialect.slice_query if bounds.text else "tags/tagged_subjects"
            return bind(name, triples=self._triples.whole, kind=kind, slice=bounds)

        def part(test: str, size: int, offset: int) -> pl.DataFrame:
            bounds = Query(f"LIMIT {size} OFFSET {offset}").after(self._reader.dialect.slice_order)
            triples = self._triples.of_subjects(subjects(test, bounds).nested)
            return named._groups(encoding, triples, partial(_has_subjects, size))

        total, blanks = (self._reader.count(subjects(test)) for test in ("!isBlank", "isBlank"))
        size = total // slices + 1
        parts = [part("isBlank", blanks, 0)] if blanks else []
        for offset in range(0, total, size):
            self._progress("Reading tag sets", offset, total)
            parts.append(part("!isBlank", min(size, total - offset), offset))
        signatures, found = _collected(parts, encoding, with_subjects=True)
        assert signatures.subjects is not None
        names = signatures.subjects["subject"]
        if names.filter(names != INVALID).is_duplicated().any() or _pooled(found) != _pooled(
            counts
        ):
            raise self._reader.cut_short()
        self._require_unchanged(counts)
        return signatures if self._with_subjects else replace(signatures, subjects=None)

    def _groups(
        self, encoding: TagEncoding, triples: Query, is_whole: Callable[[pl.DataFrame], bool]
    ) -> pl.DataFrame:
        """Columns `tags`, `size` and, if asked for, `subjects`. Raises unless they are whole."""
        tagged = bind(
            "tags/by_subject",
            tags=Query(rf'(GROUP_CONCAT({encoding.expression}; separator="\t") AS ?tags)'),
            triples=triples,
        ).nested
        if self._reader.row_cap is None:
            groups = self._plain_groups(tagged)
            if is_whole(groups):
                return groups
        if self._with_subjects:
            lines = _as_lines(self._reader.dialect.subject_text, tagged)
        else:
            lines = _as_lines("STR(?size)", bind("tags/sets", tagged=tagged).nested)
        parsed = partial(_groups_of_lines, with_subjects=self._with_subjects)
        return parsed(self._reader.packed_lines(lines, lambda found: is_whole(parsed(found))))

    def _plain_groups(self, tagged: Query) -> pl.DataFrame:
        name = "tags/sets_with_subjects" if self._with_subjects else "tags/sets"
        subject = Query(self._reader.dialect.subject_text)
        rows = self._reader.client.select(bind_known(name, tagged=tagged, subject=subject))
        columns = ["tags", "size", "subjects"][: 2 + self._with_subjects]
        cells = {column: [row.get(column, {}).get("value") for row in rows] for column in columns}
        groups = pl.DataFrame(cells, dict.fromkeys(columns, pl.String))
        groups = groups.with_columns(pl.col("size").cast(pl.Int64, strict=False)).drop_nulls()
        if not self._with_subjects:
            return groups
        groups = groups.with_columns(pl.col("subjects").str.split("\t"))
        return groups.filter(pl.col("subjects").list.len() == pl.col("size"))


def _has_subjects(expected: int, groups: pl.DataFrame) -> bool:
    return groups["size"].sum() == expected


def _as_lines(first_cell: str, rows: Query) -> Query:
    line = Query(rf'(CONCAT({first_cell}, "\t", ?tags) AS ?line)')
    return bind("rows/as_lines", line=line, rows=rows)


def _groups_of_lines(lines: Sequence[str], *, with_subjects: bool) -> pl.DataFrame:
    halves = pl.Series(lines, dtype=pl.String).str.splitn("\t", 2)
    cells = halves.struct.rename_fields(["first", "tags"]).struct.unnest()
    if with_subjects:
        groups = cells.group_by("tags").agg(size=pl.len().cast(pl.Int64), subjects="first")
    else:
        groups = cells.select("tags", size=pl.col("first").cast(pl.Int64, strict=False))
    return groups.drop_nulls()


def _pooled(counts: Counter[Tag]) -> Counter[Tag]:
    """Literals share a count: Virtuoso groups 1 with 1.0, and rounds numbers in results.

    So do blank nodes and invalid IRIs, which some stores take for each other.
    """
    pooled: Counter[Tag] = Counter()
    for tag, size in counts.items():
        value = '""' if is_literal(tag.value) else UNNAMED if tag.value == INVALID else tag.value
        pooled[Tag(tag.predicate, value)] += size
    return pooled


def _collected(
    parts: Sequence[pl.DataFrame], encoding: TagEncoding, *, with_subjects: bool
) -> tuple[Signatures, Counter[Tag]]:
    """Also returns the number of triples that the signatures give to each tag."""
    empty = _groups_of_lines([], with_subjects=with_subjects)
    groups = pl.concat([empty, *parts]).with_row_index("row")
    uses = groups.select("row", "size", word=pl.col("tags").str.split("\t")).explode("word")
    words = uses.group_by("word").agg(pl.col("size").sum())
    tag_of_word = encoding.tags_for(words["word"].to_list())
    found: Counter[Tag] = Counter()
    for tag, size in zip(tag_of_word, words["size"], strict=True):
        found[tag] += size

    column_of = {tag: column for column, tag in enumerate(found)}
    columns = pl.Series([column_of[tag] for tag in tag_of_word], dtype=pl.Int64)
    uses = uses.join(words.select("word", column=columns), on="word")
    rows = incidence(uses["row"].to_numpy(), uses["column"].to_numpy(), (len(groups), len(found)))
    subjects = None
    if with_subjects:
        named = groups.select("row", subject="subjects").explode("subject")
        named = named.filter(
            ~pl.any_horizontal(map(pl.col("subject").str.starts_with, BLANK_STARTS))
        )
        subjects = named.with_columns(subject=validated("<" + named["subject"] + ">"))
    weights = groups["size"].to_numpy().astype(np.int64)
    return Signatures(list(found), rows, weights, subjects), found
