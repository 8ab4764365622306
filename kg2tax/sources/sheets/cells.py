"""Reads the rows of a CSV, TSV or Excel file as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from kg2tax.errors import InputError
from kg2tax.rdf.formats import WORKBOOKS
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.limits import whole
from kg2tax.sources.memory import as_text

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
