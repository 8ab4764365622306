"""Reads the known relations of pairs, and scores clusters against them."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from unicodedata import normalize

import polars as pl

from kg2tax.discovery.metrics import RelationScores, score
from kg2tax.errors import InputError, LimitError, UsageError
from kg2tax.model import Ints
from kg2tax.sources.files import file_inputs
from kg2tax.sources.options import PathName
from kg2tax.sources.text import json_lines
from kg2tax.sources.text.json_lines import fault_in

Row = tuple[int, Sequence[str]]

_LARGEST_TABLE = 400_000_000


@dataclass(frozen=True)
class Gold:
    name: str
    path: Path | None
    table: pl.DataFrame  # as text: the columns that name a pair, and `relation`


def read_gold(path: PathName, keys: Sequence[str]) -> Gold:
    """A table with the columns `keys` and `relation`, or JSON Lines with a `relation` field."""
    file, *more = file_inputs([os.fspath(path)])
    if more:
        raise UsageError("`gold` takes one file.")
    is_json = json_lines.is_named(file.name)
    if is_json and "line" not in keys:
        raise UsageError("For a graph, `gold` takes a table of subject, object and relation.")
    columns = [*keys, "relation"]
    known: dict[tuple[str, ...], str] = {}
    with file.open() as (stream, _):
        delimiter = "," if file.extension == ".csv" else "\t"
        rows = (
            _fields(stream, file.name) if is_json else _cells(stream, file.name, delimiter, columns)
        )
        for line, (*key, spelling) in rows:
            # A name typed in two ways would silently count as two relations.
            relation = " ".join(normalize("NFKC", spelling).casefold().split())
            if relation and known.setdefault(tuple(key), relation) != relation:
                cause = f"this pair already has the relation {known[tuple(key)]!r}"
                raise fault_in(file.name, line, cause, "A pair can have only one.")
    if not known:
        raise InputError(f"{file.name} gives no pair a relation.", source=file.name)
    table = pl.DataFrame([(*key, name) for key, name in known.items()], columns, orient="row")
    # The name stands in warnings, which must not show the user's folders.
    return Gold(file.path.name if file.path else file.name, file.path, table)


def scored(gold: Gold, keys: pl.DataFrame, clusters: Ints) -> tuple[RelationScores, list[str]]:
    """Over the pairs that both have, with a warning for each side that has more."""
    both = keys.cast(pl.String).with_columns(cluster=clusters).join(gold.table, on=keys.columns)
    if both.is_empty():
        raise InputError(
            f"{gold.name} names none of the pairs. Its first is {gold.table.row(0)[:-1]}, and "
            f"the source's is {keys.row(0)}.",
            source=gold.name,
        )
    relations = both["relation"].rank("dense").cast(pl.Int64).to_numpy()
    unscored = {
        f"Pairs in {gold.name} but not in the source": len(gold.table) - len(both),
        f"Pairs without a relation in {gold.name}": len(keys) - len(both),
    }
    warnings = [
        f"{what}, and so not scored: {count:,}." for what, count in unscored.items() if count
    ]
    return score(both["cluster"].to_numpy(), relations), warnings


def _fields(stream: BinaryIO, name: str) -> Iterator[Row]:
    for line, record in json_lines.records(stream, name):
        relation = record.get("relation")
        yield line, (str(line), "" if relation is None else str(relation))


def _cells(stream: BinaryIO, name: str, delimiter: str, columns: Sequence[str]) -> Iterator[Row]:
    try:
        content = stream.read(_LARGEST_TABLE + 1)
        if len(content) > _LARGEST_TABLE:
            raise LimitError(f"{name} holds over {_LARGEST_TABLE:,} bytes.", limit=_LARGEST_TABLE)
        text = content.decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault_in(name, line, "not UTF-8", "Save it as UTF-8.") from error
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
    try:
        header = [cell.lower() for cell in next(rows, [])]
        if not set(columns) <= set(header):
            marks = "commas" if delimiter == "," else "tabs"
            cause = f"the header must name the columns {', '.join(columns)}, separated by {marks}"
            raise fault_in(name, max(reader.line_num, 1), cause)
        places = [header.index(column) for column in columns]
        for row in rows:
            if len(row) <= max(places) or any(row[len(header) :]):
                cause = f"{len(row)} cells under a header of {len(header)}"
                raise fault_in(name, reader.line_num, cause)
            yield reader.line_num, [row[at].removeprefix("<").removesuffix(">") for at in places]
    except csv.Error as error:
        raise fault_in(name, reader.line_num, str(error)) from error
