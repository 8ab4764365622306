"""A spreadsheet as a `Source`: a column of subjects, and one or more of their tags.

The rows of a CSV, TSV or Excel file are read as text. The table is then found among them, below any
title and without empty rows or columns. Last, its columns are chosen and its cells are split.
"""

import csv
import io
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import polars as pl

from kg2tax.core.errors import InputError, UsageError, fault_in
from kg2tax.rdf.formats import WORKBOOKS
from kg2tax.sources.files.inputs import Input, decoded
from kg2tax.sources.files.limits import whole
from kg2tax.sources.memory import as_text
from kg2tax.sources.protocol import PairSource, Reading, Selection

Rows = list[list[str]]

# Between the cells of a row. In order of preference, since a cell may hold a list with a later one.
_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n')  # Excel's way to name the separator
_ROWS_SAMPLED = 200
# The column with the number of each row. No heading has this name, as none has a null character.
_ROW = "\0row"
_TAG_WORDS = re.compile(
    r"(?i)tag|keyword|subjects|topic|theme|categor|genre|class|type|schlagw|stichw|mots?.cl|trefw|palabra"
)
# Cells are lists with a separator if this share of them has it.
_LISTS = {"|": 0.02, ";": 0.02, ",": 0.2}


@dataclass(frozen=True)
class _Sheet:
    """The table in one sheet."""

    name: str
    cells: pl.DataFrame  # text or null under each heading, and the number of the `_ROW`

    @property
    def headings(self) -> list[str]:
        return [name for name in self.cells.columns if name != _ROW]

    def error(self, cause: str, advice: str = "", row: int | None = None) -> InputError:
        place = f"{self.name}, row {row}" if row else self.name
        return InputError(f"{place}: {cause}", advice, source=self.name, line=row)


class SheetSource:
    """`columns` names the subjects' column, and then those of their tags."""

    def __init__(self, inputs: Sequence[Input], columns: Sequence[str], split: str | None) -> None:
        self.names = tuple(source.name for source in inputs)
        self._inputs, self._columns, self._split = inputs, columns, split
        self.warnings: list[str] = []

    def paths_read(self) -> Collection[Path]:
        return [source.path for source in self._inputs if source.path]

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        return self._pairs.read_tags(selection, subjects=subjects)

    def choose_columns(self) -> list[str]:
        """Settles on the likeliest columns, and gives their headings if the sheet has others."""
        tables = self._sheets[0]
        table = max(tables, key=lambda each: len(each.cells))
        if not self._columns and (len(tables) > 1 or len(table.headings) > 2):
            self._columns = _likeliest_columns(table)
        return list(self._columns)

    @cached_property
    def _sheets(self) -> list[list[_Sheet]]:
        found = []
        for source in self._inputs:
            found.append([table for sheet in _sheets_of(source) if (table := _table_in(*sheet))])
            if not found[-1]:
                advice = "kg2tax needs a column of subjects, and one of their tags."
                raise InputError(f"{source.name} has no two columns.", advice, source=source.name)
        return found

    @cached_property
    def _pairs(self) -> PairSource:
        pairs = pl.concat(self._chosen(tables) for tables in self._sheets)
        cells = pairs["tags"].unique()
        split = self._split or _separator(pairs)
        if split and not self._split:
            self.warnings.append(f"Cells are split at '{split}'. To change that, set `split`.")
        # Each line of a cell is a tag, and so is each of several IRIs.
        lines = cells
        if cells.str.contains("^<?https?://").all():
            lines = cells.str.replace_all(r"(\S)[ \t]+(<?https?://)", "$1\n$2")
        lines = lines.str.replace_all(split or "\n", "\n", literal=True)
        lists = pl.DataFrame({"tags": cells, "tag": lines.str.extract_all(r"[^\r\n]+")})
        return PairSource(pairs.join(lists.explode("tag"), "tags").drop("tags"))

    def _chosen(self, tables: list[_Sheet]) -> pl.DataFrame:
        if len(self._columns) == 1:
            cause = "`columns` needs the column of the subjects, and then that of the tags."
            raise UsageError(cause)
        wanted = [name.strip().casefold() for name in self._columns]
        fitting = [each for each in tables if set(wanted) <= set(map(str.casefold, each.headings))]
        if not fitting:
            known = ", ".join(heading for each in tables for heading in each.headings)
            cause = f"there are no columns {' and '.join(self._columns)}."
            raise tables[0].error(cause, f"It has: {known}.")
        table = max(fitting, key=lambda each: len(each.cells))
        headings = {heading.casefold(): heading for heading in table.headings}
        if len(fitting) > 1 and wanted:
            names = " and ".join(each.name for each in fitting)
            raise InputError(f"{names} all have those columns.", "Save the one to read on its own.")
        if not wanted and (len(fitting) > 1 or len(headings) > 2):
            guess = " ".join(f"--column {shlex.quote(name)}" for name in _likeliest_columns(table))
            width = f"there are {len(table.headings)} columns: {', '.join(table.headings[:20])}."
            cause = "other sheets have tables too." if len(fitting) > 1 else width
            advice = f"Name the subjects' column and then the tags', as in: {guess}"
            raise table.error(cause, advice)
        subject, *tags = (headings[name] for name in wanted or headings)
        if not wanted and _are_swapped(table.cells[subject], table.cells[tags[0]]):
            subject, tags = tags[0], [subject]
            self.warnings.append(f"The subjects are taken from the second column, {subject}.")
        columns = (table.cells.select(_ROW, subject=subject, tags=name) for name in tags)
        pairs = pl.concat(columns).drop_nulls("tags")
        if pairs["subject"].has_nulls():
            row = min(pairs.filter(pl.col("subject").is_null())[_ROW])
            raise table.error(f"there are tags, but {subject} is empty.", "Fill it in.", row)
        if pairs.is_empty():
            raise table.error("no row below the header has a tag.")
        return pairs.drop(_ROW)


def _are_swapped(first: pl.Series, second: pl.Series) -> bool:
    """Whether only the first column is headed like tags, or only its values ever recur."""
    is_named = [bool(_TAG_WORDS.search(column.name)) for column in (first, second)]
    if is_named[0] != is_named[1]:
        return is_named[0]
    recurs = [_items(column.head(20_000)).is_duplicated().any() for column in (first, second)]
    return recurs[0] and not recurs[1]


def _items(cells: pl.Series) -> pl.Series:
    return cells.str.extract_all(r"[^|;,\s][^|;,\n]*").explode().drop_nulls()


def _separator(pairs: pl.DataFrame) -> str | None:
    """A comma may be part of a heading, so it counts only where each subject has one cell."""
    cells = pairs["tags"].head(100_000)
    for separator, least in _LISTS.items():
        if cells.str.contains(separator, literal=True).sum() >= least * len(cells):
            return separator if separator != "," or pairs["subject"].is_unique().all() else None
    return None


def _likeliest_columns(table: _Sheet) -> list[str]:
    """Tags recur, and their heading often says what they are. Tag 1 and Tag 2 go together."""
    cells = table.cells.head(20_000)

    def promise(heading: str) -> tuple[bool, bool, float]:
        items = _items(cells[heading])
        words = items.filter(items.str.contains(r"\p{L}"))
        recurring = words.filter(words.is_duplicated())
        # Mostly how many words recur. Of two columns alike in that, the more varied one wins.
        worth = len(recurring) * recurring.n_unique() ** 0.1
        return recurring.n_unique() > 1, bool(_TAG_WORDS.search(heading)), worth

    def is_identifier(heading: str) -> tuple[bool, bool]:
        return not cells[heading].has_nulls(), cells[heading].n_unique() > len(cells) / 20

    stem = max(reversed(table.headings), key=promise).rstrip("0123456789")
    tags = [name for name in table.headings if name.rstrip("0123456789") == stem]
    others = [name for name in table.headings if name not in tags] or [tags.pop(0)]
    return [max(others, key=is_identifier), *tags]


def _sheets_of(source: Input) -> Iterator[tuple[str, Rows]]:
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
        cause = f"{name} is not a workbook that can be read: {error}."
        raise InputError(cause, source=name) from error


def _separated(content: bytes, name: str) -> Rows:
    text = decoded(content, name, "Save it as “CSV UTF-8”, or as an Excel workbook.")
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
        raise fault_in(name, reader.line_num, str(error), "Check its quotes.") from error


def _evenness(head: str, separator: str) -> float:
    """The share of the rows that this separator cuts into the same number of cells."""
    rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), _ROWS_SAMPLED)
    widths = Counter(len(row) for row in rows if row)
    commonest = max((count for width, count in widths.items() if width > 1), default=0)
    return commonest / max(widths.total(), 1)


def _table_in(name: str, rows: Rows) -> _Sheet | None:
    """None for a sheet that has no two columns."""
    width = max(map(len, rows), default=0)
    columns = {str(at): [row[at] if at < len(row) else "" for row in rows] for at in range(width)}
    cells = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    used = [column.name for column in cells if column.null_count() < len(column)]
    if len(used) < 2:
        return None
    filled = pl.sum_horizontal(pl.col(used).is_not_null())
    cells = cells.select(used).with_row_index(_ROW, 1).filter(filled > 0)
    # A title fills a cell or two. A header may leave the first cell empty, above the row names.
    usual = cells.select(filled.head(_ROWS_SAMPLED).quantile(0.75, "higher")).item()
    is_header = (2 * filled > usual) & ((filled > 1) | pl.col(used[0]).is_null())
    start = cells.select(is_header.arg_max()).item()
    header, body = cells.select(used).row(start), cells.slice(start + 1)
    headings = dict(zip(used, header, strict=True))
    # A long sheet may repeat its header on each page.
    body = body.filter(~pl.all_horizontal(pl.col(at).eq_missing(headings[at]) for at in used))
    # A first row whose last cell comes again below is data, in a sheet without a header.
    if len(used) == 2 and header[1] and ((body[used[1]] == header[1]).any() or "://" in header[1]):
        headings, body = dict.fromkeys(used), cells.slice(start)
    names: dict[str, str] = {}
    for at, text in headings.items():
        heading = " ".join((text or "").split())
        if heading and heading not in names.values():
            names[at] = heading
        elif text or body[at].null_count() < len(body):
            names[at] = f"column {int(at) + 1}"
    return _Sheet(name, body.select(_ROW, *names).rename(names))
