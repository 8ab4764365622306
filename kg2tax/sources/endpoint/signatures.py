"""Has the store group its subjects by their tags, and proves that nothing is missing.

The store first counts the triples of each tag. The signatures (distinct tag sets) and their sizes
must then add up to the same counts, tag by tag. Where they do not, or the store gives up, the
subjects are taken in ever smaller slices.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import incidence, matrix_of, numbered
from kg2tax.core.datatypes import Counts, Ints, Link, PropertyUse, Tag, Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf.terms import is_literal
from kg2tax.rdf.vocabulary import INCOMING, LINK_MARKS
from kg2tax.sources.endpoint.patterns import BARE, TagTriples
from kg2tax.sources.protocol import Reading, Sample, Selection
from kg2tax.sources.tag_sets import DROPPED, collect_tag_sets
from kg2tax.sparql.binding import NOTHING, Query, bind, bind_known, checked, is_valid_iri
from kg2tax.sparql.decoding import BLANK_STARTS, INVALID, UNNAMED, packing, unpacked, validated
from kg2tax.sparql.dialects import Dialect
from kg2tax.sparql.failures import ChangedError, require_unchanged
from kg2tax.sparql.reader import BATCH, Answer, Reader, as_lines, first_whole, numbers

_SLICE_COUNTS = (4, 16, 64, 256)


@dataclass(frozen=True)
class Signatures:
    """Tag sets as the store gave them, with the markers of `patterns` and any invalid terms."""

    tags: list[Tag]
    rows: Counts  # one column per tag; equal rows may repeat
    weights: Ints  # per row: its subjects
    # If asked for: the columns `subject` (which may be `INVALID`) and `row`, without blank nodes.
    subjects: pl.DataFrame | None

    def reading(self, reader: Reader, selection: Selection, *, subjects: bool) -> Reading:
        terms = pl.DataFrame(self.tags, {"p": pl.String, "o": pl.String}, orient="row")
        valid = reader.without_invalid(terms.with_row_index())["index"].to_numpy()
        tags, rows = [_unmarked(self.tags[column]) for column in valid], self.rows[:, valid]
        least, paths = selection.min_support, selection.value_paths
        tag_sets, set_of_row = collect_tag_sets(tags, rows, self.weights, least, paths)
        if self.subjects is None:
            return Reading(tag_sets, None)
        members = self.subjects.select("subject", set=set_of_row[self.subjects["row"].to_numpy()])
        members = reader.without_invalid(members.filter(pl.col("set") != DROPPED)).sort("subject")
        if not selection.sample:
            return Reading(tag_sets, members)
        drawn = np.bincount(members["set"].to_numpy(), minlength=len(tag_sets.weights))
        return Reading(tag_sets, members if subjects else None, Sample(selection.sample, drawn))

    def property_use(self, tags: Sequence[Tag]) -> PropertyUse:
        """How many subjects of each of these tags have each link, if those were read as tags."""
        column_of = {_unmarked(tag): column for column, tag in enumerate(self.tags)}
        link_of = {
            column: Link(tag.predicate, tag.value == INCOMING)
            for tag, column in column_of.items()
            if tag.value in LINK_MARKS and tag.predicate != INVALID
        }
        links = sorted(set(link_of.values()))
        has_tag = matrix_of(column_of.items(), tags, range(len(self.tags))) @ self.rows.T
        has_link = (self.rows @ matrix_of(link_of.items(), range(len(self.tags)), links)).sign()
        counts = csr_array(has_tag @ csr_array(has_link.multiply(self.weights[:, None])))
        used = np.unique(counts.indices)
        return PropertyUse(tuple(links[column] for column in used), counts[:, used])


def _unmarked(tag: Tag) -> Tag:
    return Tag(tag.predicate) if tag.value == BARE else tag


@dataclass(frozen=True)
class _Encoding:
    """How the store writes a tag into a signature, as one word."""

    expression: str  # SPARQL that makes the word
    tags_for: Callable[[Sequence[str]], list[Tag]]
    counts: Counter[Tag]  # the triples of each tag that gets a word


def read_signatures(triples: TagTriples, *, subjects: bool) -> Signatures:
    try:
        return triples.reader.retry_on_change(partial(_read, triples, subjects))
    except ChangedError:
        raise
    except IncompleteResultError as error:
        raise replace(
            error,
            cause=f"The tags could not be read whole. {error.cause}",
            advice="Draw a sample with `sample=50`, or read less with `graphs` or "
            "`subject_class`. Otherwise raise the server's limits, or use a dump.",
        ) from None


def _read(triples: TagTriples, subjects: bool) -> Signatures:
    triples.reader.progress("Counting tags", 0, None)
    counts = _tag_counts(triples)
    if not counts:
        return _proved(triples.reader, _keyed(counts)[0], _groups_in([], subjects))
    ways = [partial(_at_once, triples, counts, subjects)]
    ways += [partial(_in_slices, triples, counts, subjects, slices) for slices in _SLICE_COUNTS]
    return first_whole(ways, check=lambda: require_unchanged(counts, _tag_counts(triples)))


def _tag_counts(triples: TagTriples) -> Counter[Tag]:
    rows = triples.reader.read_raw(bind("tags/counts", triples=triples.whole))
    counts: Counter[Tag] = Counter()
    for predicate, value, size in rows.with_columns(numbers("triples")).iter_rows():
        counts[Tag(predicate, UNNAMED if value.startswith("_:") else value)] += size
    return counts


def _at_once(triples: TagTriples, counts: Counter[Tag], subjects: bool) -> Signatures:
    reader = triples.reader
    reader.progress("Reading tag sets", 0, None)
    # A blank node is never a tag, so keys can leave those triples out.
    named = Counter({tag: size for tag, size in counts.items() if tag.value != UNNAMED})
    # A literal cannot have a key, since a store may match it by value, or read escapes in it.
    can_have_keys = 0 < len(named) <= BATCH and all(is_valid_iri(t) for tag in named for t in tag)
    # A query that starts from the tags would go through all subjects, and not only the chosen.
    if triples.is_plain and can_have_keys:
        encoding, keys = _keyed(named)
        pattern = triples.scope.bind("tags/triples", p=keys).pattern
    else:
        encoding, pattern = _spelled_out(counts, reader.dialect), triples.whole
    return _grouped(reader, encoding, pattern, subjects, partial(_proved, reader, encoding))


def _in_slices(
    triples: TagTriples, counts: Counter[Tag], subjects: bool, slices: int
) -> Signatures:
    """Slices come in no promised order, and only the subjects' names show that none overlap.

    Blank nodes have no names, so they make up one part that is not cut.
    """
    reader, dialect = triples.reader, triples.reader.dialect
    encoding = _spelled_out(counts, dialect)

    def tagged(test: str, name: str = "tags/tagged_subjects", bounds: Query = NOTHING) -> Query:
        return bind(name, triples=triples.whole, kind=Query(f"FILTER({test}(?s))"), slice=bounds)

    def part(test: str, size: int, offset: int) -> pl.DataFrame:
        def of_full_size(groups: pl.DataFrame) -> pl.DataFrame:
            reader.require(groups["size"].sum() == size)
            return groups

        bounds = Query(f"LIMIT {size} OFFSET {offset}").after(dialect.slice_order)
        pattern = triples.of_subjects(tagged(test, dialect.slice_query, bounds).nested)
        return _grouped(reader, encoding, pattern, True, of_full_size)

    total, blanks = reader.count(tagged("!isBlank")), reader.count(tagged("isBlank"))
    size = total // slices + 1
    parts = [part("isBlank", blanks, 0) if blanks else _groups_in([], subjects=True)]
    for offset in range(0, total, size):
        reader.progress("Reading tag sets", offset, total)
        parts.append(part("!isBlank", min(size, total - offset), offset))
    found = _proved(reader, encoding, pl.concat(parts))
    assert found.subjects is not None
    names = found.subjects["subject"]
    reader.require(not names.filter(names != INVALID).is_duplicated().any())
    require_unchanged(counts, _tag_counts(triples))
    return found if subjects else replace(found, subjects=None)


def _keyed(counts: Counter[Tag]) -> tuple[_Encoding, Query]:
    """Each tag is a short number, which spares the store from looking up and sending IRIs.

    Also returns the pattern that binds each tag to its number.
    """
    by_key = {str(key): tag for key, tag in enumerate(counts)}
    rows = " ".join(f'({" ".join(map(checked, tag))} "{key}")' for key, tag in by_key.items())

    def tags_for(words: Sequence[str]) -> list[Tag]:
        return [by_key.get(word, Tag(INVALID)) for word in words]

    return _Encoding("?key", tags_for, counts), Query(f"VALUES (?p ?o ?key) {{ {rows} }}")


def _spelled_out(counts: Counter[Tag], dialect: Dialect) -> _Encoding:
    """Each tag is `PREDICATE<OBJECT` in packed text, or the object alone if there is no choice."""
    value = "STR(?o)" if all(is_valid_iri(tag.value) for tag in counts) else packing("o", dialect)
    predicate, *more = {tag.predicate for tag in counts}
    if not more:
        return _Encoding(value, lambda words: [Tag(predicate, o) for o in _terms(words)], counts)

    def tags_for(words: Sequence[str]) -> list[Tag]:
        halves = [word.partition("<") for word in words]
        predicates, values = (_terms([half[side] for half in halves]) for side in (0, 2))
        return list(map(Tag, predicates, values))

    return _Encoding(f'CONCAT(STR(?p), "<", {value})', tags_for, counts)


def _terms(words: Sequence[str]) -> list[Term]:
    return validated(pl.Series(map(unpacked, words), dtype=pl.String)).to_list()


def _grouped(
    reader: Reader,
    encoding: _Encoding,
    triples: Query,
    subjects: bool,
    proved: Callable[[pl.DataFrame], Answer],
) -> Answer:
    """What `proved` makes of the groups of subjects. It must raise if they are not whole.

    The groups have the columns `tags` (words with tabs between), `size` and perhaps `subjects`.
    """
    words = Query(rf'(GROUP_CONCAT({encoding.expression}; separator="\t") AS ?tags)')
    tagged = bind("tags/by_subject", tags=words, triples=triples)
    name = "tags/sets_with_subjects" if subjects else "tags/sets"
    sets = bind_known(name, tagged=tagged.nested, subject=Query(reader.dialect.subject_text))
    if reader.row_cap is None:
        rows = reader.client.select(sets)
        cells = {name: [row.get(name, {}).get("value") for row in rows] for name in sets.columns}
        groups = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
        groups = groups.with_columns(pl.col("size").cast(pl.Int64, strict=False)).drop_nulls()
        if subjects:
            groups = groups.with_columns(pl.col("subjects").str.split("\t"))
            groups = groups.filter(pl.col("subjects").list.len() == pl.col("size"))
        with suppress(IncompleteResultError):
            return proved(groups)
    # A line for each subject, since Virtuoso is slow to join those of a large group.
    query, first = (tagged, reader.dialect.subject_text) if subjects else (sets, "STR(?size)")
    lines = as_lines(query, first, "?tags")
    return reader.packed(lines, lambda found: proved(_groups_in(found, subjects)))


def _groups_in(lines: Sequence[str], subjects: bool) -> pl.DataFrame:
    """Each line has a subject or else the size of a group, and then the tags."""
    halves = pl.Series(lines, dtype=pl.String).str.splitn("\t", 2)
    cells = halves.struct.rename_fields(["first", "tags"]).struct.unnest()
    if subjects:
        groups = cells.group_by("tags").agg(size=pl.len().cast(pl.Int64), subjects="first")
    else:
        groups = cells.select("tags", size=pl.col("first").cast(pl.Int64, strict=False))
    return groups.drop_nulls()


def _proved(reader: Reader, encoding: _Encoding, groups: pl.DataFrame) -> Signatures:
    """Raises unless the groups give each tag as many triples as the store has counted."""
    groups = groups.with_row_index("row")
    uses = groups.select("row", "size", word=pl.col("tags").str.split("\t")).explode("word")
    words = uses.group_by("word").agg(pl.col("size").sum())
    tag_of_word = encoding.tags_for(words["word"].to_list())
    found = list(zip(tag_of_word, words["size"], strict=True))
    reader.require(_pooled(found) == _pooled(encoding.counts.items()))

    tags, columns = numbered(tag_of_word)
    uses = uses.join(words.select("word", column=columns), on="word")
    rows = incidence(uses["row"].to_numpy(), uses["column"].to_numpy(), (len(groups), len(tags)))
    subjects = None
    if "subjects" in groups:
        is_blank = pl.any_horizontal(map(pl.col("subject").str.starts_with, BLANK_STARTS))
        named = groups.select("row", subject="subjects").explode("subject").filter(~is_blank)
        subjects = named.with_columns(subject=validated("<" + named["subject"] + ">"))
    return Signatures(tags, rows, groups["size"].to_numpy().astype(np.int64), subjects)


def _pooled(counts: Collection[tuple[Tag, int]]) -> Counter[Tag]:
    """Literals share a count: Virtuoso groups 1 with 1.0, and rounds numbers in results.

    So do blank nodes and invalid IRIs, which some stores take for each other.
    """
    pooled: Counter[Tag] = Counter()
    for tag, size in counts:
        value = '""' if is_literal(tag.value) else UNNAMED if tag.value == INVALID else tag.value
        pooled[Tag(tag.predicate, value)] += size
    return pooled
