"""Finds the table in a grid: its header, which may be below a title or missing, and its columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from kg2tax.core.errors import InputError, LimitError
from kg2tax.sources.sheets.grids import Grid

Row = Mapping[int, str]  # the text in each filled column

_MOST_COLUMNS, _MOST_TITLE_ROWS = 5000, 30
_ROWS_SAMPLED, _CELLS_SAMPLED = 500, 20_000
_ITEM = re.compile(r"[^|;,\s][^|;,\n]*")
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, eq=False)
class Column:
    number: int
    heading: str  # empty if it has none
    cells: pl.DataFrame  # `row` and `text`, where it is filled

    @property
    def name(self) -> str:
        return self.heading or f"column {self.number}"

    @property
    def texts(self) -> pl.Series:
        return self.cells["text"]


@dataclass(frozen=True)
class Table:
    grid: Grid
    columns: list[Column]
    rows: int
    titles: int  # the filled rows above the header

    def named(self, name: str) -> list[Column]:
        """A heading that stands over several columns names them all, in any case."""
        key = " ".join(name.split()).casefold()
        found = [each for each in self.columns if each.name.casefold() == key]
        return found or [each for each in self.columns if f"column {each.number}" == key]

    def error(self, cause: str, advice: str = "", row: int | None = None) -> InputError:
        name = self.grid.name
        place = f"{name}, row {row}" if row else name
        return InputError(f"{place}: {cause}", advice, source=name, line=row)


def table_in(grid: Grid, wanted: Collection[str] = ()) -> Table | None:
    """None if the grid is empty. A row that has all the `wanted` headings is the header."""
    cells = grid.cells
    if cells.is_empty():
        return None
    if cells["column"].n_unique() > _MOST_COLUMNS:
        cause = f"{grid.name} has over {_MOST_COLUMNS:,} columns, the limit."
        raise LimitError(cause, "Check its line ends.", limit=_MOST_COLUMNS)
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    some = cells.head(_CELLS_SAMPLED).filter(pl.col("row") < cells["row"][0] + _ROWS_SAMPLED)
    for row, column, text in some.iter_rows():
        rows[row][column] = text
    start, has_header = _start(rows, {name.casefold() for name in wanted})
    header = rows[start] if has_header else {}
    body = cells.filter(pl.col("row") >= start + has_header)
    if len(header) > 1:
        # A long sheet may repeat its header on each page.
        echoes = pl.DataFrame({"column": list(header), "text": list(header.values())})
        found = body.filter(pl.col("text").is_in(echoes["text"].implode()))
        counts = found.join(echoes, ["column", "text"])["row"].value_counts()
        again = counts.filter(pl.col("count") == len(header))["row"]
        body = body.filter(~pl.col("row").is_in(again.implode()))
    parts = body.partition_by("column", as_dict=True, include_key=False)
    columns = [
        Column(at, " ".join(header.get(at, "").split()), parts.get((at,), body[:0].drop("column")))
        for at in sorted({*header, *(at for (at,) in parts)})
    ]
    return Table(grid, columns, body["row"].n_unique(), sum(row < start for row in rows))


def _start(rows: Mapping[int, Row], wanted: set[str]) -> tuple[int, bool]:
    """The first row of the table, and whether that is a header.

    A cell is like data if it comes again in its column, or does so but for its numbers.
    It is like a heading if it has no digit or IRI, where nearly all others have.
    """
    numbers = list(rows)[:_MOST_TITLE_ROWS]
    for at in numbers:
        names = {" ".join(text.split()).casefold() for text in rows[at].values()}
        # The second row of a ROBOT template says what its columns are.
        if (wanted and wanted <= names) or any(name.startswith("sc %") for name in names):
            return at, True
    filled, coded, seen = Counter[int](), Counter[int](), Counter[tuple[int, str]]()
    for row in {tuple(row.items()) for row in rows.values()}:
        for column, text in row:
            filled[column] += 1
            coded[column] += _is_code(text)
            seen.update((column, each) for each in _marks(text))
    widths = sorted(map(len, rows.values()))
    usual = widths[len(widths) * 3 // 4]

    def like_data(row: Row) -> int:
        return sum(any(seen[at, each] > 1 for each in _marks(text)) for at, text in row.items())

    def is_heading(row: Row) -> bool:
        is_coded = {at for at in row if coded[at] >= max(0.8 * filled[at], 2)}
        return any(not _is_code(row[at]) for at in is_coded) and 2 * like_data(row) < len(row)

    def is_title(at: int) -> bool:
        """A header may leave its first cell empty, above the names of the rows."""
        texts = list(rows[at].values())
        is_lone = len(set(texts)) == 1 < usual and min(rows[at]) == min(filled)
        is_note = texts[0].endswith(":") and not texts[-1].endswith(":")
        return not like_data(rows[at]) and (is_lone or is_note or 2 * len(texts) <= usual > 2)

    first, *later = [at for at in numbers if not is_title(at)] or numbers
    for at in later:
        if not is_heading(rows[at]) or 2 * like_data(rows[first]) >= len(rows[first]):
            break
        first = at
    return first, is_heading(rows[first]) or 2 * like_data(rows[first]) < len(rows[first])


def _is_code(text: str) -> bool:
    return "://" in text or bool(_NUMBER.search(text))


def _marks(text: str) -> set[str]:
    """Its items, with each number as 0 and each IRI as its scheme."""
    return {
        _NUMBER.sub("0", item.strip().partition("://")[0]) for item in _ITEM.findall(text[:300])
    }
