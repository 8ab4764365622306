"""Finds the table in a sheet: below any title, and without empty rows or columns."""

from dataclasses import dataclass

import polars as pl

from kg2tax.errors import InputError
from kg2tax.sources.sheets.cells import Rows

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
