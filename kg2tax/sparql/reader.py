"""Reads the rows of a SELECT query, all of them, whatever limits the store sets.

The store first counts the rows. Then ways of fetching them are tried until one brings that many:
as they are; packed into a few rows, which passes any row cap in one scan; and page by page.
Where a store fails rather than aggregate over part of the data, one query brings rows and count.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf.terms import text_of
from kg2tax.sparql.binding import Query, bind
from kg2tax.sparql.client import Client, Row
from kg2tax.sparql.decoding import INVALID, UNNAMED, from_json, packing, unpacked, validated
from kg2tax.sparql.dialects import Dialect
from kg2tax.sparql.failures import TimeLimitError

Answer = TypeVar("Answer")

# Virtuoso turns down a VALUES clause of 5,000 terms.
BATCH = 2000
_MOST_DIGITS = 3  # 4,096 packed rows, which is under the usual cap of 10,000
_MOST_IN_ONE_ROW = 500_000
_PAGE = 10_000
_REREADS = 3


@dataclass(eq=False)
class ChangedError(IncompleteResultError):
    cause: str = "The data changed while it was read."


@dataclass(frozen=True)
class Table:
    """A query with distinct rows, and the variables to read, all of which it binds."""

    query: Query
    columns: Sequence[str]
    # Whether it matters which blank node is which.
    blank_labels: bool = False


class Reader:
    def __init__(self, client: Client, warn: Callable[[str], None]) -> None:
        self.client = client
        self.warn = warn
        # The most rows that the store is thought to send. It only steers: counts decide.
        self.row_cap = client.dialect.row_cap
        self.dialect = client.dialect

    def read(self, table: Table, *, at_once: bool = False) -> pl.DataFrame:
        """Every row, as terms, except those with an invalid term.

        With `at_once`, a time limit is an error, for a caller who can ask for less.
        """
        return self.without_invalid(self.retry_on_change(lambda: self._whole(table, at_once)))

    def read_raw(self, table: Table) -> pl.DataFrame:
        """Every row, with `INVALID` where a term is."""
        return self.retry_on_change(lambda: self._whole(table))

    def read_about(
        self, table_for: Callable[[Sequence[Term]], Table], terms: Sequence[Term]
    ) -> pl.DataFrame:
        """Like `read` for `table_for(terms)`, in batches that halve when the store fails on one."""

        def parts(batch: Sequence[Term]) -> Iterator[tuple[Table, pl.DataFrame]]:
            table = table_for(batch)
            try:
                yield table, self._whole(table)
            except IncompleteResultError as error:
                if isinstance(error, ChangedError) or len(batch) == 1:
                    raise
                yield from parts(batch[: len(batch) // 2])
                yield from parts(batch[len(batch) // 2 :])

        def every_batch() -> pl.DataFrame:
            starts = range(0, len(terms), BATCH)
            read = [part for start in starts for part in parts(terms[start : start + BATCH])]
            for table, rows in read[:-1]:
                self._require_unchanged(table, len(rows))
            return pl.concat(rows for _, rows in read)

        return self.without_invalid(self.retry_on_change(every_batch))

    def probe(self, table: Table) -> pl.DataFrame:
        """The rows of a query with a LIMIT, of which any will do, so that they need no count."""
        return self.without_invalid(pl.DataFrame(list(map(validated, self._fetch(table)))))

    def count(self, query: Query, up_to: int | None = None) -> int:
        if up_to is not None:
            query = bind("rows/page", rows=query.nested, limit=up_to)
        return self.client.number(bind("rows/count", rows=query.nested), "rows")

    def retry_on_change(self, read: Callable[[], Answer]) -> Answer:
        """Call `read` again for as long as it finds that the data has changed, within reason."""
        row_cap = self.row_cap
        for _ in range(_REREADS):
            try:
                return read()
            except ChangedError:
                self.row_cap = row_cap  # deleted rows look like a cap
        raise ChangedError(
            f"The data at {self.client} kept changing while it was read.",
            "Try again when nothing writes to it, or name a graph that is at rest in `graphs`.",
            url=str(self.client),
        )

    def packed_lines(self, lines: Query, is_whole: Callable[[list[str]], bool]) -> list[str]:
        """The values of `?line`, fetched many to a row. Raises unless they pass `is_whole`."""
        row_cap = self.row_cap
        while True:
            digits = _digits_within(row_cap)
            rows = self.client.select(bind("rows/packed_lines", lines=lines.nested, digits=digits))
            found = _lines_in(rows)
            if is_whole(found):
                self.row_cap = row_cap
                return found
            row_cap = len(rows)
            if not rows or _digits_within(row_cap) >= digits:
                raise self.cut_short()

    def cut_short(self) -> IncompleteResultError:
        return self.client.incomplete("sent an answer that does not match its count")

    def without_invalid(self, rows: pl.DataFrame) -> pl.DataFrame:
        valid = rows.filter(pl.all_horizontal(pl.col(pl.String) != INVALID))
        if len(valid) < len(rows):
            self.warn_of_invalid_terms()
        return valid

    def warn_of_invalid_terms(self) -> None:
        self.warn(
            f"{self.client} holds IRIs or literals that are not valid RDF, such as IRIs with "
            "spaces. They give no tags, labels or memberships."
        )

    def _whole(self, table: Table, at_once: bool = False) -> pl.DataFrame:
        return pl.DataFrame([validated(column) for column in self._with_count(table, at_once)])

    def _with_count(self, table: Table, at_once: bool) -> pl.DataFrame:
        if not self.dialect.aggregates_are_whole or table.blank_labels:
            return self._after_count(table, at_once)
        query = bind(
            "rows/counted_lines", lines=_lines(table, self.dialect).nested, limit=_MOST_IN_ONE_ROW
        )
        with suppress(IncompleteResultError):
            match self.client.select(query):
                case [{"rows": {"value": size}} as row]:
                    rows = _unpacked_frame(table, _lines_in([row]))
                    if str(len(rows)) == size and len(rows) < _MOST_IN_ONE_ROW:
                        return rows
        return self._after_count(table, at_once)

    def _after_count(self, table: Table, at_once: bool) -> pl.DataFrame:
        size = self.count(table.query)
        if not size:
            return _frame(table, [])
        ways = [self._plain, self._packed, self._paged]
        failure = self.cut_short()
        for way in ways[1:] if self.row_cap and size > self.row_cap else ways:
            try:
                rows = way(table, size)
                if len(rows) == size:
                    return rows
            except IncompleteResultError as error:
                if at_once and isinstance(error, TimeLimitError):
                    raise
                failure = error
            self._require_unchanged(table, size)
        raise failure

    def _require_unchanged(self, table: Table, size: int) -> None:
        if self.count(table.query) != size:
            raise ChangedError

    def _plain(self, table: Table, size: int) -> pl.DataFrame:
        rows = self._fetch(table)
        if 0 < len(rows) < size:
            self.row_cap = len(rows)
        return rows

    def _packed(self, table: Table, size: int) -> pl.DataFrame:
        rows = _unpacked_frame(
            table, self.packed_lines(_lines(table, self.dialect), lambda lines: len(lines) == size)
        )
        if table.blank_labels and any((column == UNNAMED).any() for column in rows):
            raise self.client.incomplete("cannot name its blank nodes in text")
        return rows

    def _paged(self, table: Table, size: int) -> pl.DataFrame:
        """Pages come in no promised order, so it is the distinct rows that must add up."""
        page_size = min(self.row_cap or _PAGE, _PAGE, size // 4 + 1)
        pages: list[pl.DataFrame] = []
        for offset in range(0, size, page_size):
            query = bind("rows/page", rows=table.query.nested, limit=page_size, offset=offset)
            page = self._fetch(replace(table, query=query))
            if page.is_empty() or (pages and page.equals(pages[0])):
                raise self.cut_short()
            pages.append(page)
        rows = pl.concat(pages).unique()
        # Some stores number blank nodes afresh in each answer, which would merge them.
        for name in table.columns if table.blank_labels else ():
            values = table.query.distinct(name)
            if (
                rows[name].str.starts_with("_:").any()
                and self.count(values) != rows[name].n_unique()
            ):
                raise self.cut_short()
        return rows

    def _fetch(self, table: Table) -> pl.DataFrame:
        rows = self.client.select(table.query)
        try:
            return _frame(table, [[from_json(row[name]) for name in table.columns] for row in rows])
        except (KeyError, TypeError):
            raise self.cut_short() from None


def numbers(column: pl.Series) -> list[int]:
    """The values of a column of integer literals."""
    return [int(text_of(term)) for term in column]


def _lines(table: Table, dialect: Dialect) -> Query:
    cells = r', "\t", '.join(
        packing(name, dialect, blank_labels=table.blank_labels) for name in table.columns
    )
    return bind("rows/as_lines", line=Query(f"(CONCAT({cells}) AS ?line)"), rows=table.query.nested)


def _lines_in(rows: Sequence[Row]) -> list[str]:
    packs = (row.get("lines", {}).get("value") for row in rows)
    return [line for pack in packs if pack for line in pack.split("\n")]


def _unpacked_frame(table: Table, lines: Sequence[str]) -> pl.DataFrame:
    return _frame(table, [list(map(unpacked, line.split("\t"))) for line in lines])


def _frame(table: Table, rows: Sequence[Sequence[Term]]) -> pl.DataFrame:
    # A row with a tab in an IRI has too many cells. Leaving it out fails the count.
    fitting = [row for row in rows if len(row) == len(table.columns)]
    return pl.DataFrame(fitting, dict.fromkeys(table.columns, pl.String), orient="row")


def _digits_within(row_cap: int | None) -> int:
    """The most hexadecimal digits that tell no more than this many rows apart."""
    return _MOST_DIGITS if row_cap is None else min(_MOST_DIGITS, (row_cap.bit_length() - 1) // 4)
