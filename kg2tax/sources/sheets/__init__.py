"""A spreadsheet as a `Source`. It is read in the one way that loses nothing, or not at all.

1. `grids` and `workbooks` read the filled cells, and `tables` finds the header and the columns.
2. `columns` offers the ways to read them, of which the user may have to choose one.
3. `lists` takes the cells apart, and `paths` makes classes of those that state a hierarchy.

`taxonomies` reads a sheet as an ontology instead.
"""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.core.messages import counted, first_few
from kg2tax.options import TagOptions
from kg2tax.options.keywords import as_arguments
from kg2tax.rdf.triples import stated
from kg2tax.rdf.vocabulary import LABEL
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.protocol import PairSource, Reading, Selection
from kg2tax.sources.selection import listed
from kg2tax.sources.sheets import columns
from kg2tax.sources.sheets.columns import EACH_ROW, Choice
from kg2tax.sources.sheets.grids import grids_of
from kg2tax.sources.sheets.lists import STEP, Tags, tags_in, without_placeholders
from kg2tax.sources.sheets.paths import classes_along, paths_of_levels
from kg2tax.sources.sheets.tables import Column, Table, table_in


class SheetSource:
    def __init__(self, inputs: Sequence[Input], options: TagOptions) -> None:
        self.names, self.inputs = tuple(source.name for source in inputs), inputs
        self.columns = list(listed(options.get("columns")))
        if len(self.columns) == 1:
            self.columns.insert(0, EACH_ROW)
        self._separators = options.get("split"), options.get("path_separator")
        self.warnings: list[str] = []
        self._summaries: list[str] = []

    def paths_read(self) -> Collection[Path]:
        return [source.path for source in self.inputs if source.path]

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        reading = self._read[0].read_tags(selection, subjects=subjects)
        return replace(reading, sheets=tuple(self._summaries))

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        found = self._read[1].filter(pl.col("p").is_in(predicates))
        return found if about is None else found.filter(pl.col("s").is_in(about))

    def schema(self) -> pl.DataFrame:
        return self._read[1].filter(pl.col("p") != LABEL)

    @property
    def _headings(self) -> list[str]:
        return [name for name in self.columns if name != EACH_ROW]

    @cached_property
    def tables(self) -> list[list[Table]]:
        """Those of each input, the longest first. Beside a wider one, a column is a note."""
        wanted, found = self._headings, []
        for source in self.inputs:
            every = (table_in(grid, wanted) for grid in grids_of(source))
            if not (filled := [table for table in every if table and table.rows]):
                raise InputError(f"{source.name} has no row below a header.", source=source.name)
            wide = [table for table in filled if wanted or table.columns[1:]]
            found.append(sorted(wide or filled, key=lambda table: -table.rows))
        return found

    @cached_property
    def _read(self) -> tuple[PairSource, pl.DataFrame]:
        """The tags, and the triples that paths state."""
        parts = (self._pairs(*self._chosen(each), at) for at, each in enumerate(self.tables))
        pairs = pl.concat(parts)
        if not pairs["text"].str.contains(STEP, literal=True).any():
            return PairSource(pairs), stated()
        along, triples = classes_along(pairs["text"].unique(maintain_order=True))
        classes = pl.DataFrame({"text": list(along), "tag": list(along.values())})
        pairs = pairs.join(classes.explode("tag", empty_as_null=False), "text")
        return PairSource(pairs.drop("text")), stated(triples)

    def _chosen(self, tables: list[Table]) -> tuple[Table, Choice]:
        table, wanted = tables[0], self._headings
        if not wanted:
            if not tables[1:] and (only := columns.only_choice(table)):
                return table, only
            _require_even(table, ())
            offered = columns.choices(table)
            names = first_few((each.name for each in table.columns), 20)
            cause = f"there are {len(table.columns)} columns: {names}."
            ways = (shlex.join(as_arguments({"columns": each.names})) for each in offered[:4])
            advice = "Name the subjects' column and then the tags', as in one of:"
            cause = "other sheets have tables too." if tables[1:] else cause
            raise table.error(cause, "\n  ".join([advice, *ways]))
        fitting = [each for each in tables if all(map(each.named, wanted))]
        if not fitting:
            known = first_few((column.name for each in tables for column in each.columns), 50)
            lacking = first_few(name for name in wanted if not table.named(name))
            raise table.error(f"there is no column {lacking}.", f"It has: {known}.")
        if fitting[1:]:
            names = " and ".join(each.grid.name for each in fitting)
            raise InputError(f"{names} all have those columns.", "Save the one to read on its own.")
        table = fitting[0]
        same = table.named(self.columns[0])
        subject = same.pop(0) if same else None
        tags = {c: None for name in self.columns[1:] for c in table.named(name) if c is not subject}
        if any(each not in tags for each in same):
            cause = f"several columns are headed {self.columns[0]}."
            raise table.error(cause, "Name the subjects' by its place, as in: column 1")
        return table, Choice(subject, list(tags))

    def _pairs(self, table: Table, choice: Choice, number: int) -> pl.DataFrame:
        """`subject` and `text`."""
        _require_even(table, choice.tags)
        marks, levels = columns.one_hot(choice.tags), columns.levels(choice.tags)
        read = [Tags(columns.marked(each)) for each in marks]
        if levels:
            gaps = tuple(gap for each in levels for gap in without_placeholders(each).placeholders)
            read.append(Tags(paths_of_levels(table, levels, is_outline=False), placeholders=gaps))
        plain = (each for each in choice.tags if each not in {*marks, *levels})
        read += [tags_in(table, each, *self._separators) for each in plain]
        if not read or (tags := pl.concat(each.cells for each in read)).is_empty():
            raise table.error("no row below the header has a tag.")
        if marks_of_gaps := sorted({gap for each in read for gap in each.placeholders}):
            self.warnings.append(f"These count as empty cells: {first_few(marks_of_gaps)}")
        self._summaries.append(_summary(table, choice, read, tags["row"].n_unique()))
        if not choice.subject:
            start = f"file-{number + 1}-row-" if self.inputs[1:] else "row-"
            return tags.select(subject=start + pl.col("row").cast(pl.String), text="text")
        subjects = choice.subject.cells.rename({"text": "subject"})
        if subjects["row"].equals(tags["row"]):
            return subjects.select("subject", text=tags["text"])
        pairs = tags.join(subjects, "row", "left", maintain_order="left")
        if len(lost := pairs.filter(pl.col("subject").is_null())):
            cause = f"there are tags, but {choice.subject.name} is empty."
            advice = f"Fill it in, or give '{EACH_ROW}' in its place to make each row a subject."
            raise table.error(cause, advice, min(lost["row"]))
        return pairs.select("subject", "text")


def _require_even(table: Table, wanted: Collection[Column]) -> None:
    """A separator that lacks its quotes shifts the rest of a row to the right."""
    last = table.columns[-1]
    is_stray = (
        table.columns[0].heading and not last.heading and 0 < 2 * len(last.cells) < table.rows
    )
    if table.grid.is_text and is_stray and last not in wanted:
        cause = "there are more cells than headings."
        raise table.error(cause, "Check its quotes.", last.cells["row"][0])


def _summary(table: Table, choice: Choice, read: Sequence[Tags], tagged: int) -> str:
    subject = choice.subject
    unused = [
        each.name for each in table.columns if each is not subject and each not in choice.tags
    ]
    splits = sorted({repr(each.split) for each in read if each.split})
    steps = sorted({repr(each.path_separator) for each in read if each.path_separator})
    encoding = f" in {table.grid.encoding}" if table.grid.encoding else ""
    sentences = {
        f"Read {counted(table.rows, 'row')} of {table.grid.name}{encoding}": True,
        f"The subjects are in {subject.name}" if subject else "Each row is a subject": True,
        f"The tags are in {first_few((each.name for each in choice.tags), 12)}": True,
        f"Cells are split at {' and '.join(splits)}": splits,
        f"Paths go down at {' and '.join(steps)}": steps,
        f"No tag is in {counted(table.rows - tagged, 'row')}": table.rows > tagged,
        "There is no header": not any(each.heading for each in table.columns),
        f"Passed over: {counted(table.titles, 'row')} above the table": table.titles,
        f"Not read: {first_few(unused, 12)}": unused,
    }
    return " ".join(f"{sentence}." for sentence, holds in sentences.items() if holds)
