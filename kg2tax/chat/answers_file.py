"""The table of a model's answers, which a user keeps under version control.

Rows are added as they arrive. Of those on one matter and one child, the highest `round` counts.
"""

import threading
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg2tax.errors import InputError
from kg2tax.export.files import append_rows, rewrite_table
from kg2tax.scoring.answers import SURENESS

_REQUIRED = ("child", "parent", "sureness")
COLUMNS = (
    *_REQUIRED,
    *("child_label", "parent_label", "same_as", "part_of", "topic_of", "words"),
    *("question", "model", "digest", "round"),
)
# The values of `question`. A second look is at the same matter as the first.
PARENT, SECOND_LOOK, NEW_PARENT, NAME = "parent", "second look", "new parent", "name"
_MATTER = pl.col("question").replace(SECOND_LOOK, PARENT)


class AnswersFile:
    """Without a path, the answers last for one run."""

    def __init__(self, path: Path | None, *, may_be_new: bool) -> None:
        self.path, self._lock = path, threading.Lock()
        is_new = not path or (may_be_new and not (path.exists() and path.stat().st_size))
        empty = pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
        self._parts = [_read(path, empty) if path and not is_new else empty]

    def rows(self, *questions: str) -> pl.DataFrame:
        """Those that count, by child. An empty cell is an empty text."""
        table = pl.concat(self._parts)
        number = pl.col("round").cast(pl.Int64, strict=False).fill_null(0)
        table = table.filter(number == number.max().over("child", _MATTER))
        table = table.filter(pl.col("question").is_in(questions)) if questions else table
        return table.sort("child", _MATTER, maintain_order=True)

    def next_round(self) -> str:
        rounds = pl.concat(self._parts)["round"].cast(pl.Int64, strict=False).drop_nulls()
        return str(max(rounds, default=0) + 1)

    def rewrite(self) -> None:
        """With every column, in order and without the rows that no longer count."""
        with self._lock:
            if self.path:
                rewrite_table(self.path, self.rows())

    def add(self, rows: Sequence[dict[str, str]]) -> None:
        table = pl.DataFrame(rows, self._parts[0].schema).fill_null("")
        with self._lock:
            self._parts.append(table)
            if self.path:
                append_rows(self.path, table)


def _read(path: Path, empty: pl.DataFrame) -> pl.DataFrame:
    def fault(cause: str, line: int | None = None) -> InputError:
        place = f"{path}, line {line}" if line else str(path)
        advice = f"It must be UTF-8 with tabs, and its first line must name {', '.join(_REQUIRED)}."
        return InputError(
            f"Cannot read the answers in {place}: {cause}.",
            advice * (not line),
            source=str(path),
            line=line,
        )

    try:
        text = path.read_text(encoding="utf-8-sig")
        table = pl.read_csv(text.encode(), separator="\t", infer_schema=False)
    except (OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        raise fault(getattr(error, "strerror", None) or str(error).partition("\n")[0]) from error
    names = [name.strip().lower() for name in table.columns]
    table.columns = [
        name if name in COLUMNS and names.count(name) == 1 else own
        for name, own in zip(names, table.columns, strict=True)
    ]
    if missing := [name for name in _REQUIRED if name not in table.columns]:
        raise fault(f"there is no column {missing[0]}")
    table = pl.concat([empty, table], how="diagonal").select(
        pl.all().fill_null("").str.strip_chars()
    )
    table = table.with_columns(
        pl.col("child", "parent").str.strip_chars("<>"),
        pl.col("sureness").str.to_lowercase(),
        pl.col("question").replace("", PARENT),
    )
    used = table.with_row_index("line number", 2).filter(pl.concat_str(_REQUIRED) != "")
    for cause, wrong in {
        "the child is empty": pl.col("child") == "",
        "the sureness is not sure, probable or guess": ~pl.col("sureness").is_in(SURENESS),
    }.items():
        for line in used.filter(wrong)["line number"]:
            raise fault(cause, line)
    return used.drop("line number")
