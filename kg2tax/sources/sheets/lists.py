"""What the cells of a column hold: one tag each, a list of tags, or paths through a hierarchy."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from kg2tax.sources.keywords import lists_in
from kg2tax.sources.sheets.tables import Column, Table

# Between the steps of a path, once it is read. No cell has it, since it counts as a space.
STEP = "\x1f"
_PLACEHOLDER = r"(?i)^(?:#?n/a|n\.a\.|(?-i:NA|None)|nan|null|[-–—?]+)$"
_NAME_KEYS = ("name", "label", "title", "term", "display_name", "value")
_PATH_SEPARATORS = (">>", ">", "»", "→", "::")
_SAMPLED = 5000


@dataclass(frozen=True)
class Tags:
    """Those of a column, and how they were read."""

    cells: pl.DataFrame  # `row` and `text`, once for each tag
    split: str | None = None
    path_separator: str | None = None
    placeholders: tuple[str, ...] = ()


def without_placeholders(column: Column) -> Tags:
    short = column.texts.filter(column.texts.str.len_bytes() < 7).unique()
    gaps = tuple(short.filter(short.str.contains(_PLACEHOLDER)).sort())
    cells = column.cells.filter(~pl.col("text").is_in(gaps)) if gaps else column.cells
    return Tags(cells, placeholders=gaps)


def tags_in(table: Table, column: Column, split: str | None, path_separator: str | None) -> Tags:
    """The two separators are the user's, and are looked for if they are None."""
    filled = without_placeholders(column)
    cells = filled.cells["text"].unique()
    items = _bracketed(table, column, cells)
    texts = cells if items is None else items.explode(empty_as_null=False).drop_nulls()
    steps = path_separator or _path_separator(texts, split)
    if items is None:
        split = split or _separator(filled.cells["text"], steps)
        lines = cells
        if cells.str.contains("^<?https?://").all():
            lines = cells.str.replace_all(r"(\S)[ \t]+(<?https?://)", "$1\n$2")
        lines = lines.str.replace_all(split or "\n", "\n", literal=True)
        items = lines.str.extract_all(r"[^\r\n]+")
    lists = pl.DataFrame({"text": cells, "item": items}).explode("item", empty_as_null=False)
    item = pl.col("item").str.replace_all(STEP, " ").str.strip_chars()
    if steps:
        item = item.str.replace_all(rf"(?:\s*{pl.escape_regex(steps)}\s*)+", STEP)
    lists = lists.with_columns(item.str.strip_chars(STEP)).filter(pl.col("item") != "")
    found = filled.cells
    if not lists["item"].equals(cells):
        found = found.join(lists, "text", maintain_order="left").select("row", text="item")
    return Tags(found, split, steps, filled.placeholders)


def _bracketed(table: Table, column: Column, cells: pl.Series) -> pl.Series | None:
    """The items of each cell, if most cells are lists in JSON or Python. "[sic]" is none."""
    starts = r"""^(?:[\[({]\s*(?:u?["'{]|[\])}]$)|\[[^\]]*,[^\]]*\]$|\[\d+\]$)"""
    if 2 * cells.str.contains(starts).sum() <= len(cells):
        return None
    lists = []
    for cell in cells:
        if (items := _items(cell) if cell[0] in "[({" else [cell]) is None:
            row = column.cells.filter(text=cell)["row"][0]
            cause = f"{column.name} holds lists, but this is none, or its items have no name."
            raise table.error(cause, f"It starts: {cell[:80]!r}", row)
        lists.append(items)
    return pl.Series(lists, dtype=pl.List(pl.String))


def _items(cell: str) -> list[str] | None:
    """
    >>> _items("['a' 'b']"), _items('[{"id": 1, "name": "a"}]'), _items("[a, b]"), _items("['a")
    (['a', 'b'], ['a'], ['a', ' b'], None)
    """
    if re.fullmatch(r"""\[[^'"{}\[\]]*\]""", cell):
        return cell[1:-1].split(",")
    found = None
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        try:
            found = json.loads(cell)
        except ValueError:
            # NumPy prints no commas, and Python would join such strings into one.
            with warnings.catch_warnings(action="ignore"):
                found = ast.literal_eval(re.sub(r"""(?<=[^\s,\[]['"])\s+(?=['"])""", ",", cell))
    if not isinstance(found, list | tuple | set | dict):
        return None
    items = [found] if isinstance(found, dict) and found else list(found)
    names: list[object] = [
        next(filter(None, map(item.get, _NAME_KEYS)), []) if isinstance(item, dict) else item
        for item in items
        if item is not None
    ]
    return list(map(str, names)) if all(isinstance(n, str | int | float) for n in names) else None


def _path_separator(texts: pl.Series, split: str | None) -> str | None:
    """It must stand before a word, so that "age > 65" is no path."""
    for each in _PATH_SEPARATORS:
        is_path = texts.str.contains(rf"^[^<]*[^\s<>-]\s*{each}\s*\d*\p{{L}}")
        if each != (split or "").strip() and 5 * is_path.sum() > len(texts):
            return each
    return None


def _separator(cells: pl.Series, steps: str | None) -> str | None:
    """A comma may be part of a name, so it counts only if the parts also occur in other company."""
    for separator in "|;":
        has_it = cells.str.contains(separator, literal=True)
        if separator != steps and 50 * has_it.sum() > len(cells):
            return separator
    some = cells.head(_SAMPLED)
    if not some.str.contains(",", literal=True).any():
        return None
    if not steps:
        return "," if lists_in(some.value_counts().rows(), ",") else None
    # "Clothing, Shoes > Boots" is one path, unless some cell starts with Shoes.
    tops = {cell.strip(steps).split(steps)[0].strip() for cell in some}
    later = [part.strip().strip(steps) for cell in some for part in cell.split(",")[1:]]
    return "," if 2 * sum(p.split(steps)[0].strip() in tops for p in later) > len(later) else None
