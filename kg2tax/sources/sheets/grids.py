"""Reads the filled cells of a text file or a workbook. Empty ones take no memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints
from kg2tax.core.errors import InputError, fault_in
from kg2tax.rdf.formats import WORKBOOKS
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.limits import MOST_WHOLE_BYTES, whole
from kg2tax.sources.sheets.workbooks import sheets_of

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n')  # Excel's way to name the separator
_ROWS_SAMPLED = 200


@dataclass(frozen=True)
class Grid:
    name: str
    cells: pl.DataFrame  # `row` and `column`, both from 1, and `text`; row by row
    encoding: str | None = None  # of a text file, unless that is Unicode
    is_text: bool = False


def grids_of(source: Input) -> Iterator[Grid]:
    """One for each sheet that is shown."""
    with source.open() as (stream, _):
        content = whole(stream, source.name)
    if source.extension in WORKBOOKS:
        for name, rows in sheets_of(content, source.name):
            yield Grid(f"{source.name}, sheet {name}", _cells(rows))
        return
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True
    )
    try:
        text = content.decode(encoding := found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        cause = f"{source.name} is not text."
        raise InputError(cause, "Save it as “CSV UTF-8”.", source=source.name) from error
    is_unicode = text.isascii() or encoding.lower().startswith("utf")
    yield Grid(source.name, _separated(text, source.name), None if is_unicode else encoding, True)


def _cells(rows: Iterable[Sequence[str]]) -> pl.DataFrame:
    texts, widths = list[str](), list[int]()
    for row in rows:
        texts += row
        widths.append(len(row))
    return _placed(pl.Series(texts, dtype=pl.String), np.array(widths, dtype=np.int64))


def _placed(texts: pl.Series, widths: Ints) -> pl.DataFrame:
    """From the texts of all rows in one run."""
    row = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
    column = (np.arange(len(texts)) - (np.cumsum(widths) - widths)[row]).astype(np.int32)
    cells = pl.DataFrame({"row": row + 1, "column": column + 1, "text": texts.str.strip_chars()})
    return cells.filter(pl.col("text") != "")


def _unquoted(text: str, separator: str) -> tuple[pl.DataFrame, bool]:
    """With quotes as plain text, and whether all rows then have the same number of cells."""
    lines = pl.Series([text]).str.replace_all("\r\n?", "\n").str.split("\n")[0]
    rows = lines.str.split(separator)
    widths = rows.list.len()
    cells = _placed(rows.explode(empty_as_null=False), widths.cast(pl.Int64).to_numpy())
    return cells, widths.filter(lines != "").n_unique() == 1


def _separated(text: str, name: str) -> pl.DataFrame:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_WHOLE_BYTES))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = _separator(text[: 1 << 18], name)
    if '"' not in text:
        return _unquoted(text, separator)[0]
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells, cause = _cells(reader), ""
        # A stray quote swallows the rows up to the next.
        has_both = (pl.col("text").str.contains(each, literal=True) for each in ("\n", separator))
        if (doubtful := cells.filter(*has_both)).is_empty():
            return cells
        line = doubtful["row"][0]
    except csv.Error as error:
        cause, line = str(error), reader.line_num
    plain, is_even = _unquoted(text, separator)
    if is_even and separator == "\t":
        return plain.with_columns(pl.col("text").str.replace('^"([^"]+)"$', "$1"))
    if is_even or cause:
        cause = cause or "a quoted cell seems to hold several rows"
        raise fault_in(name, line, cause, "Check its quotes.")
    return cells


def _separator(head: str, name: str) -> str:
    """The one that cuts most rows into the same number of cells.

    Of two that do equally, one that is followed by spaces separates the items of a list.
    """

    def fit(separator: str) -> tuple[float, bool]:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        widths = Counter(len(row) for row in islice(rows, _ROWS_SAMPLED) if row)
        commonest = max((count for width, count in widths.items() if width > 1), default=0)
        is_spaced = 2 * head.count(f"{separator} ") > head.count(separator)
        return commonest / max(widths.total(), 1), separator == "\t" or not is_spaced

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if best == ";" and fits[best][0] and fits[best] == fits[","]:
        cause = f"The cells of {name} may be separated by commas or by semicolons."
        raise InputError(cause, "Put sep=, or sep=; on a line above all others.", source=name)
    # Under a heading without it, rows of uneven length or with spaces are lists in one column.
    is_list = fits[best][0] < 0.5 or not fits[best][1] or best == "|"
    lines = head.strip().splitlines()[:2]
    is_one_column = is_list and all(lines) and best not in "".join(lines[:1])
    return "\t" if is_one_column or not fits[best][0] else best
