"""Finds the table in a sheet: below any title, and without empty rows or columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from kg2tax.core.errors import InputError
from kg2tax.rdf.formats import WORKBOOKS
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.limits import whole
from kg2tax.sources.memory import as_text

# MERGED: Reads the rows of a CSV, TSV or Excel file as text.

Rows = list[list[str]]

# In order of preference, since a cell may hold a list with one of the later ones.
_SEPARATORS = "\t;,|"
_ROWS_SAMPLED = 200
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n')


def sheets_of(source: Input) -> Iterator[tuple[str, Rows]]:
    """Each sheet that is shown, with its name for messages."""
    with source.open() as (stream, _):
        content = whole(stream, source.name)
    if source.extension in WORKBOOKS:
        yield from _workbook(content, source.name)
    else:
        yield source.name, _separated(content, source.name)


def _workbook(content: bytes, name: str) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                yield f"{name}, sheet {sheet.name}", [list(map(as_text, row)) for row in rows]
    except CalamineError as error:
        raise InputError(
            f"{name} is not a workbook that can be read: {error}.", source=name
        ) from error


def _separated(content: bytes, name: str) -> Rows:
    try:
        text = content.decode()
    except UnicodeError as error:
        advice = "Save it as “CSV UTF-8”, or as an Excel workbook."
        raise InputError(f"{name} is not UTF-8 text.", advice, source=name) from error
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text.", "Save it as “CSV UTF-8”.", source=name)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _evenness(text[: 1 << 16], each))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return list(reader)
    except csv.Error as error:
        cause = f"{name}, line {reader.line_num}: {error}."
        raise InputError(cause, "Check its quotes.", source=name, line=reader.line_num) from error


def _evenness(head: str, separator: str) -> float:
    """The share of the rows that this separator cuts into the same number of cells."""
    rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), _ROWS_SAMPLED)
    widths = Counter(len(row) for row in rows if row)
    return max((count for width, count in widths.items() if width > 1), default=0) / max(
        widths.total(), 1
    )


ROW = "\0row"


@dataclass(frozen=True)
class Table:
    name: str
    cells: pl.DataFrame  # text or null under each heading, and the number of the `ROW`

    @property
    def headings(self) -> list[str]:
        return [name for name in self.cells.columns if name != ROW]

    def error(self, cause: str, advice: str = "", row: int | None = None) -> InputError:
        place = f"{self.name}, row {row}" if row else self.name
        return InputError(f"{place}: {cause}", advice, source=self.name, line=row)


def table_in(name: str, rows: Rows) -> Table | None:
    """None for a sheet that has no two columns."""
    width = max(map(len, rows), default=0)
    columns = {str(at): [row[at] if at < len(row) else "" for row in rows] for at in range(width)}
    cells = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    used = [column.name for column in cells if column.null_count() < len(column)]
    if len(used) < 2:
        return None
    filled = pl.sum_horizontal(pl.col(used).is_not_null())
    cells = cells.select(used).with_row_index(ROW, 1).filter(filled > 0)
    # A title fills a cell or two. A header may leave the first cell empty, above the row names.
    usual = cells.select(filled.head(200).quantile(0.75, "higher")).item()
    is_header = (2 * filled > usual) & ((filled > 1) | pl.col(used[0]).is_null())
    start = cells.select(is_header.arg_max()).item()
    header, body = cells.select(used).row(start), cells.slice(start + 1)
    is_repeat = pl.all_horizontal(
        pl.col(at).eq_missing(text) for at, text in zip(used, header, strict=True)
    )
    body = body.filter(~is_repeat)
    # A first row whose last cell comes again below is data, in a sheet without a header.
    if len(used) == 2 and header[1] and ((body[used[1]] == header[1]).any() or "://" in header[1]):
        header, body = (None, None), cells.slice(start)
    used = [
        at
        for at, text in zip(used, header, strict=True)
        if text or body[at].null_count() < len(body)
    ]
    headings = dict(zip(cells.columns[1:], header, strict=True))
    names: dict[str, str] = {}
    for at in used:
        heading = " ".join((headings[at] or "").split())
        names[at] = (
            heading if heading and heading not in names.values() else f"column {int(at) + 1}"
        )
    return Table(name, body.select(ROW, *used).rename(names))
