"""Reads the rows of a SELECT query, all of them, whatever limits the store sets.

The store first counts the rows. Then ways of fetching them are tried until one brings that many:
as they are; packed into a few rows, which passes any row cap in one scan; and page by page.
Where a store never aggregates over just a part of the data, one query brings both rows and count.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.options import Progress
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.client import Client, Row
from kg2tax.sparql.decoding import INVALID, UNNAMED, from_json, packing, unpacked, validated
from kg2tax.sparql.failures import ChangedError, TimeLimitError, require_unchanged

Answer = TypeVar("Answer")

# The most terms in a VALUES clause. Virtuoso turns down one of 5,000.
BATCH = 2000
# Lines are packed by the first digits of their hash. 16 ^ 3 rows are under the usual cap of 10,000.
_MOST_DIGITS = 3
_MOST_IN_ONE_ROW = 500_000
_PAGE = 10_000
_REREADS = 3


def first_whole(
    ways: Iterable[Callable[[], Answer]],
    check: Callable[[], None] = lambda: None,
    stop_at: type[IncompleteResultError] = ChangedError,
) -> Answer:
    """The answer of the first way that can prove it whole, or else the failure of the last.

    A change to the data looks like a cut answer, and `check` is called to tell the two apart.
    """
    for way in ways:
        try:
            return way()
        except stop_at:
            raise
        except IncompleteResultError as error:
            failure = error
        check()
    raise failure


class Reader:
    """The queries that it reads must have distinct rows, and bind all their variables."""

    def __init__(self, client: Client, warn: Callable[[str], None], progress: Progress) -> None:
        self.client = client
        self.dialect = client.dialect
        self.warn = warn
        self.progress = progress
        # The most rows that the store is thought to send. It only picks the way to try first.
        self.row_cap = client.dialect.row_cap

    def read(self, query: Query, *, at_once: bool = False) -> pl.DataFrame:
        """Every row, as terms, except those with an invalid term.

        With `at_once`, a time limit is an error, for a caller who can ask for less.
        """
        return self.without_invalid(self.read_raw(query, at_once=at_once))

    def read_raw(self, query: Query, *, at_once: bool = False) -> pl.DataFrame:
        """Every row, with `INVALID` in place of each invalid term."""
        return self.retry_on_change(partial(self._whole, query, at_once))

    def read_about(self, terms: Sequence[Term], query_for: Callable[..., Query]) -> pl.DataFrame:
        """Like `read` for `query_for(terms)`, in batches that halve when the store fails on one."""

        def parts(batch: Sequence[Term]) -> Iterator[tuple[Query, pl.DataFrame]]:
            query = query_for(batch)
            try:
                yield query, self._whole(query)
            except IncompleteResultError as error:
                if isinstance(error, ChangedError) or len(batch) == 1:
                    raise
                yield from parts(batch[: len(batch) // 2])
                yield from parts(batch[len(batch) // 2 :])

        def every_batch() -> pl.DataFrame:
            starts = range(0, len(terms), BATCH)
            read = [part for start in starts for part in parts(terms[start : start + BATCH])]
            for query, rows in read[:-1]:
                require_unchanged(len(rows), self.count(query))
            return pl.concat(rows for _, rows in read)

        return self.without_invalid(self.retry_on_change(every_batch))

    def probe(self, query: Query) -> pl.DataFrame:
        """The rows of a query with a LIMIT, of which any will do, so that they need no count."""
        return self.without_invalid(_validated(self._fetch(query)))

    def count(self, query: Query, up_to: int | None = None) -> int:
        if up_to is not None:
            query = bind("rows/page", rows=query.nested, limit=up_to)
        return self.client.number(bind("rows/count", rows=query.nested), "rows")

    def retry_on_change(self, read: Callable[[], Answer]) -> Answer:
        """Calls `read` again if it finds that the data has changed, and gives up after three."""
        row_cap = self.row_cap
        for _ in range(_REREADS):
            with suppress(ChangedError):
                return read()
            self.row_cap = row_cap  # the deleted rows may have been taken for a cap
        raise ChangedError(
            f"The data at {self.client} kept changing while it was read.",
            "Try again when nothing writes to it, or name a graph that is at rest in `graphs`.",
            url=str(self.client),
        )

    def packed(self, lines: Query, proved: Callable[[list[str]], Answer]) -> Answer:
        """What `proved` makes of the values of `?line`, which are fetched many to a row.

        If it finds them incomplete, the store may have a lower cap, so fewer rows are asked for.
        """
        row_cap = self.row_cap
        while True:
            digits = _digits_within(row_cap)
            rows = self.client.select(bind("rows/packed_lines", lines=lines.nested, digits=digits))
            with suppress(IncompleteResultError):
                answer = proved(_lines_in(rows))
                self.row_cap = row_cap
                return answer
            row_cap = len(rows)
            self.require(row_cap > 0 and _digits_within(row_cap) < digits)

    def require(self, is_whole: bool) -> None:
        if not is_whole:
            raise self.client.incomplete("sent an answer that does not match its count")

    def without_invalid(self, rows: pl.DataFrame) -> pl.DataFrame:
        valid = rows.filter(pl.all_horizontal(pl.col(pl.String) != INVALID))
        if len(valid) < len(rows):
            self.warn(
                f"{self.client} holds IRIs or literals that are not valid RDF, such as IRIs with "
                "spaces. They give no tags, labels or memberships."
            )
        return valid

    def _whole(self, query: Query, at_once: bool = False) -> pl.DataFrame:
        if self.dialect.aggregates_are_whole and not query.blank_labels:
            with suppress(IncompleteResultError):
                return _validated(self._with_its_count(query))
        size = self.count(query)
        if not size:
            return _frame(query, [])
        is_capped = self.row_cap and size > self.row_cap
        ways = [self._plain, self._packed, self._paged][1 if is_capped else 0 :]
        rows = first_whole(
            [partial(way, query, size) for way in ways],
            check=lambda: require_unchanged(size, self.count(query)),
            stop_at=TimeLimitError if at_once else ChangedError,
        )
        return _validated(rows)

    def _with_its_count(self, query: Query) -> pl.DataFrame:
        lines = self._lines(query).nested
        found = self.client.select(bind("rows/counted_lines", lines=lines, limit=_MOST_IN_ONE_ROW))
        rows = _unpacked_frame(query, _lines_in(found))
        counts = [row.get("rows", {}).get("value") for row in found]
        self.require(counts == [str(len(rows))] and len(rows) < _MOST_IN_ONE_ROW)
        return rows

    def _plain(self, query: Query, size: int) -> pl.DataFrame:
        rows = self._fetch(query)
        if 0 < len(rows) < size:
            self.row_cap = len(rows)
        self.require(len(rows) == size)
        return rows

    def _packed(self, query: Query, size: int) -> pl.DataFrame:
        def proved(lines: list[str]) -> pl.DataFrame:
            rows = _unpacked_frame(query, lines)
            self.require(len(lines) == len(rows) == size)
            return rows

        rows = self.packed(self._lines(query), proved)
        if query.blank_labels and any((column == UNNAMED).any() for column in rows):
            raise self.client.incomplete("cannot name its blank nodes in text")
        return rows

    def _paged(self, query: Query, size: int) -> pl.DataFrame:
        """Pages come in no promised order, so it is the distinct rows that must add up."""
        # At least four pages, since a time limit may be what has stopped the other ways.
        limit = min(self.row_cap or _PAGE, _PAGE, size // 4 + 1)
        pages: list[pl.DataFrame] = []
        for offset in range(0, size, limit):
            page = self._fetch(bind("rows/page", rows=query.nested, limit=limit, offset=offset))
            # A store that ignores OFFSET sends the first page again.
            self.require(len(page) > 0 and not (pages and page.equals(pages[0])))
            pages.append(page)
        rows = pl.concat(pages).unique()
        # Some stores number blank nodes afresh in each answer, which would merge them.
        for column in rows if query.blank_labels else ():
            if column.str.starts_with("_:").any():
                self.require(self.count(query.distinct(column.name)) == column.n_unique())
        self.require(len(rows) == size)
        return rows

    def _fetch(self, query: Query) -> pl.DataFrame:
        rows, columns = self.client.select(query), query.columns
        with suppress(KeyError, TypeError):
            return _frame(query, [[from_json(row[name]) for name in columns] for row in rows])
        raise self.client.incomplete("sent an answer that does not match its count")

    def _lines(self, query: Query) -> Query:
        pack = partial(packing, dialect=self.dialect, blank_labels=query.blank_labels)
        return as_lines(query, *map(pack, query.columns))


def as_lines(rows: Query, *cells: str) -> Query:
    """A query whose `?line` holds these expressions for each of the rows, with tabs between."""
    line = r', "\t", '.join(cells)
    return bind("rows/as_lines", line=Query(f"(CONCAT({line}) AS ?line)"), rows=rows.nested)


def numbers(*columns: str) -> pl.Expr:
    """The values of columns that hold integer literals."""
    return pl.col(*columns).str.extract('"(.*)"').cast(pl.Int64)


def _lines_in(rows: Sequence[Row]) -> list[str]:
    packs = (row.get("lines", {}).get("value") for row in rows)
    return [line for pack in packs if pack for line in pack.split("\n")]


def _unpacked_frame(query: Query, lines: Sequence[str]) -> pl.DataFrame:
    return _frame(query, [list(map(unpacked, line.split("\t"))) for line in lines])


def _frame(query: Query, rows: Sequence[Sequence[Term]]) -> pl.DataFrame:
    schema = dict.fromkeys(query.columns, pl.String)
    # A row with a tab in an IRI has too many cells. Leaving it out fails the count.
    return pl.DataFrame([row for row in rows if len(row) == len(schema)], schema, orient="row")


def _validated(rows: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([validated(column) for column in rows])


def _digits_within(row_cap: int | None) -> int:
    """The most digits for which 16 ^ digits rows fit under the cap: 1 for a cap of 100."""
    return _MOST_DIGITS if row_cap is None else min(_MOST_DIGITS, (row_cap.bit_length() - 1) // 4)
