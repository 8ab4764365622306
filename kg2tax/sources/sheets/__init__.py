"""A column of subjects, and one or more of their tags."""

import re
import shlex
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from kg2tax.core.errors import InputError, UsageError
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.memory import PairSource
from kg2tax.sources.protocol import Reading, Selection
from kg2tax.sources.sheets.table import ROW, Table, sheets_of, table_in

_TAG_WORDS = re.compile(
    r"(?i)tag|keyword|subjects|topic|theme|categor|genre|class|type|schlagw|stichw|mots?.cl|trefw|palabra"
)
# A separator parts the cells if this share of them has it.
_LISTS = {"|": 0.02, ";": 0.02, ",": 0.2}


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
    def _sheets(self) -> list[list[Table]]:
        found = []
        for source in self._inputs:
            found.append([table for sheet in sheets_of(source) if (table := table_in(*sheet))])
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
        lines = (
            cells.str.replace_all(r"(\S)[ \t]+(<?https?://)", "$1\n$2")
            if cells.str.contains("^<?https?://").all()
            else cells
        )
        parts = lines.str.replace_all(split or "\n", "\n", literal=True).str.extract_all(
            r"[^\r\n]+"
        )
        lists = pl.DataFrame({"tags": cells, "tag": parts}).explode("tag")
        return PairSource(pairs.join(lists, "tags").drop("tags"))

    def _chosen(self, tables: list[Table]) -> pl.DataFrame:
        if len(self._columns) == 1:
            raise UsageError(
                "`columns` needs the column of the subjects, and then that of the tags."
            )
        wanted = [name.strip().casefold() for name in self._columns]
        fitting = [each for each in tables if set(wanted) <= set(map(str.casefold, each.headings))]
        if not fitting:
            known = ", ".join(heading for each in tables for heading in each.headings)
            raise tables[0].error(
                f"there are no columns {' and '.join(self._columns)}.", f"It has: {known}."
            )
        table = max(fitting, key=lambda each: len(each.cells))
        headings = {heading.casefold(): heading for heading in table.headings}
        if len(fitting) > 1 and wanted:
            names = " and ".join(each.name for each in fitting)
            raise InputError(f"{names} all have those columns.", "Save the one to read on its own.")
        if not wanted and (len(fitting) > 1 or len(headings) > 2):
            guess = shlex.join(
                word for name in _likeliest_columns(table) for word in ("--column", name)
            )
            cause = "other sheets have tables too." if len(fitting) > 1 else _too_wide(table)
            raise table.error(
                cause, f"Name the subjects' column and then the tags', as in: {guess}"
            )
        subject, *tags = (headings[name] for name in wanted or headings)
        if not wanted and _are_swapped(table.cells[subject], table.cells[tags[0]]):
            subject, tags = tags[0], [subject]
            self.warnings.append(f"The subjects are taken from the second column, {subject}.")
        pairs = table.cells.unpivot(
            tags, index=[ROW, subject], value_name="\0tags", variable_name="\0"
        )
        pairs = pairs.select(ROW, subject=subject, tags="\0tags").drop_nulls("tags")
        if pairs["subject"].has_nulls():
            row = pairs.filter(pl.col("subject").is_null())[ROW].min()
            raise table.error(
                f"there are tags, but {subject} is empty.", "Fill it in.", int(str(row))
            )
        if pairs.is_empty():
            raise table.error("no row below the header has a tag.")
        return pairs.drop(ROW)


def _are_swapped(first: pl.Series, second: pl.Series) -> bool:
    """Whether only the first column is headed like tags, or only its values ever recur."""
    is_named = [bool(_TAG_WORDS.search(column.name)) for column in (first, second)]
    if is_named[0] != is_named[1]:
        return is_named[0]
    recurs = [_items(column.head(20_000)).is_duplicated().any() for column in (first, second)]
    return recurs[0] and not recurs[1]


def _items(cells: pl.Series) -> pl.Series:
    return cells.str.extract_all(r"[^|;,\s][^|;,\n]*").explode().drop_nulls()


def _too_wide(table: Table) -> str:
    return f"there are {len(table.headings)} columns: {', '.join(table.headings[:20])}."


def _separator(pairs: pl.DataFrame) -> str | None:
    """A comma may be part of a heading, so it counts only where each subject has one cell."""
    cells = pairs["tags"].head(100_000)
    for separator, least in _LISTS.items():
        if cells.str.contains(separator, literal=True).sum() >= least * len(cells):
            return separator if separator != "," or pairs["subject"].is_unique().all() else None
    return None


def _likeliest_columns(table: Table) -> list[str]:
    """Tags recur, and their heading often says what they are. Tag 1 and Tag 2 go together."""
    cells = table.cells.head(20_000)

    def promise(heading: str) -> tuple[bool, bool, float]:
        items = _items(cells[heading])
        words = items.filter(items.str.contains(r"\p{L}"))
        recurring = words.filter(words.is_duplicated())
        return (
            recurring.n_unique() > 1,
            bool(_TAG_WORDS.search(heading)),
            len(recurring) * recurring.n_unique() ** 0.1,
        )

    best = max(reversed(table.headings), key=promise)
    tags = [
        name for name in table.headings if name.rstrip("0123456789") == best.rstrip("0123456789")
    ]
    others = [name for name in table.headings if name not in tags] or [tags.pop(0)]
    subject = max(
        others,
        key=lambda name: (not cells[name].has_nulls(), cells[name].n_unique() > len(cells) / 20),
    )
    return [subject, *tags]
