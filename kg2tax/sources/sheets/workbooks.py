"""The sheets of an Excel or OpenDocument workbook, as rows of text."""

import io
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any

import polars as pl

from kg2tax.core.errors import InputError, LimitError
from kg2tax.sources.files.inputs import reading
from kg2tax.sources.files.limits import MOST_WHOLE_BYTES, too_long
from kg2tax.sources.memory import as_text

# The parser fills in the whole rectangle around a sheet's cells, and copies a shared text into each
# cell that has it. So a small file could take gigabytes, and is measured first.
_MOST_EMPTY_CELLS, _MOST_EMPTY_FOR_EACH = 2_000_000, 20
_MOST_TEXT_BYTES, _MOST_CELL_BYTES = 200 << 20, 1 << 20
_PIECE_BYTES = 1 << 22
_ADVICE = "Save the table as CSV."


def sheets_of(content: bytes, name: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The visible ones, with their names. A merged cell fills every place that it spans."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    has_merges = True
    if zipfile.is_zipfile(io.BytesIO(content)):
        with reading(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_bounds(archive, name)
            has_merges = "content.xml" not in archive.namelist()
    try:
        book: Any = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for listed in book.sheets_metadata:
            if listed.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(listed.name, load_merged_cells=has_merges)
                rows = sheet.to_python(skip_empty_area=False)
                for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
                    for row in rows[top : bottom + 1]:
                        span = len(row[left : right + 1])
                        row[left : right + 1] = rows[top][left : left + 1] * span
                yield listed.name, ([c if type(c) is str else _shown(c) for c in r] for r in rows)
    except CalamineError as error:
        cause = f"{name} is not a workbook that can be read: {error}."
        raise InputError(cause, source=name) from error


def _shown(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    # Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
    return as_text(float(f"{cell:.15g}") if isinstance(cell, float) else cell)


def _require_bounds(archive: zipfile.ZipFile, name: str) -> None:
    members = {each.filename: each for each in archive.infolist() if each.filename.endswith(".xml")}
    if any(each.file_size > MOST_WHOLE_BYTES for each in members.values()):
        raise too_long(name, "a part", MOST_WHOLE_BYTES, _ADVICE)

    def pieces(path: str, end: bytes) -> Iterator[pl.Series]:
        with archive.open(path) as part:
            yield from _pieces(part, end, name)

    sizes = [pl.Series([], dtype=pl.Int64)]
    for path in (path for path in members if path.lower().endswith("sharedstrings.xml")):
        for piece in pieces(path, b"si>"):
            texts = piece.str.extract_all(r"(?s)<(?:\w+:)?si(?:/>|\b.*?</(?:\w+:)?si>)")[0]
            sizes.append(texts.str.len_bytes().cast(pl.Int64))
    size_of = pl.concat(sizes)
    if size_of.sum() > _MOST_TEXT_BYTES:
        raise too_long(name, "texts", _MOST_TEXT_BYTES, _ADVICE)
    for path in (path for path in members if "worksheets/" in path):
        _require_compact(pieces(path, b"c>"), size_of, name)
    spans = r"""number-rows-spanned=["'](?:[2-9]|1\d)"""
    if "content.xml" in members and any(
        p.str.contains(spans)[0] for p in pieces("content.xml", b">")
    ):
        cause = f"{name} has merged rows, which cannot be read from this format."
        raise InputError(cause, "Save it as .xlsx.", source=name)


def _pieces(part: IO[bytes], end: bytes, name: str) -> Iterator[pl.Series]:
    """Each is one text, which stops after an `end`."""
    rest = b""
    while chunk := part.read(_PIECE_BYTES):
        ended, found, rest = (rest + chunk).rpartition(end)
        if len(rest) > _PIECE_BYTES + _MOST_CELL_BYTES and b"<" not in rest[-_MOST_CELL_BYTES:]:
            raise too_long(name, "a cell", _MOST_CELL_BYTES, _ADVICE)
        yield pl.Series([(ended + found).decode(errors="replace")])


def _require_compact(pieces: Iterator[pl.Series], size_of: pl.Series, name: str) -> None:
    filled, height, width, text = 0, 0, 0, 0.0
    for piece in pieces:
        cells = piece.str.extract_all(r"<(?:\w+:)?c\s[^>]*[^/>]>(?:\s*<(?:\w+:)?v>\d{1,9}<)?")[0]
        places = cells.str.extract_groups(r"""\sr=["']([A-Z]{1,4})(\d{1,12})""").struct
        columns = (_column_number(each) for each in places.field("1").drop_nulls().unique())
        filled, width = filled + len(cells), max([width, *columns])
        height = max([height, *places.field("2").cast(pl.Int64).drop_nulls().top_k(1)])
        shared = cells.str.extract(r"""\st=["']s["'].*>(\d+)<$""").cast(pl.Int64).drop_nulls()
        text += float(size_of.gather(shared.filter(shared < len(size_of))).sum())
    if height * width - filled > max(_MOST_EMPTY_CELLS, _MOST_EMPTY_FOR_EACH * filled):
        raise LimitError(
            f"{name} has only {filled:,} cells in a sheet that reaches to row {height:,} and "
            f"column {width:,}. The limit is {_MOST_EMPTY_CELLS:,} empty cells.",
            "Delete the stray cell, or save the table as CSV.",
            limit=_MOST_EMPTY_CELLS,
        )
    if text > _MOST_TEXT_BYTES + 100 * filled:
        raise too_long(name, "texts", _MOST_TEXT_BYTES, _ADVICE)


def _column_number(letters: str) -> int:
    """
    >>> _column_number("A"), _column_number("XFD")
    (1, 16384)
    """
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(reversed(letters)))
