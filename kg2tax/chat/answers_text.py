"""The text of an answers file: which cells it has, and how it grows without losing a byte."""

import csv
import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

REQUIRED = ("child", "parent", "sureness")
COLUMNS = (
    *REQUIRED,
    *("child_label", "parent_label", "same_as", "part_of", "topic_of", "words"),
    *("question", "hierarchy", "model", "digest", "round"),
)
# Once other rows follow a line that was cut off, only this tells it from a whole one.
_CUT_NOTE = b"# The line above was cut off, and is not used."
_NOTED_LINE = re.compile(rb"^.*\n(?=%s)" % re.escape(_CUT_NOTE), re.MULTILINE)
_HEADER = re.compile(rb'(?:"[^"]*"|[^\r\n])*')


@dataclass(frozen=True)
class AnswersText:
    header: list[str]  # kg2tax's own columns are spelt as in `COLUMNS`
    rows: dict[int, list[str]]  # by the line on which each starts
    cut_line: int | None  # the last, if a write may have stopped in it; it is not among the rows
    ending: bytes  # what must come before another row


def parsed(content: bytes, *, strict: bool = True) -> AnswersText:
    """If `strict`, raises `UnicodeError` or `csv.Error` for a fault before the last line."""
    content = _NOTED_LINE.sub(b"\n", re.sub(rb"\r\n?", b"\n", content))
    ended, newline, last = content.rpartition(b"\n")
    is_cut = False
    try:
        rows = _rows(content, strict=True)
    except (UnicodeError, csv.Error):
        # A write may stop within a character, or between quotes.
        rows, is_cut = _rows(ended + newline, strict=strict), bool(last)
    header = _names(rows.pop(1, []))
    if last and rows and not is_cut and _lacks_its_end(header, rows[max(rows)]):
        del rows[max(rows)]
        is_cut = True
    if is_cut:
        return AnswersText(header, rows, content.count(b"\n") + 1, b"\n%s\n" % _CUT_NOTE)
    return AnswersText(header, rows, None, b"\n" if last else b"")


def widened(content: bytes, text: AnswersText) -> bytes | None:
    """With the `COLUMNS` that the header lacks, if any. The rows stay as short as they are."""
    if not (lacking := [name.encode() for name in COLUMNS if name not in text.header]):
        return None
    if not content:
        return b"\t".join(lacking) + b"\n"
    wider = _HEADER.sub(lambda own: b"\t".join([own[0], *lacking]), content, 1) + text.ending
    if set(REQUIRED) - set(text.header) or set(COLUMNS) - set(parsed(wider, strict=False).header):
        raise csv.Error("the first line is no header")
    return wider


def append_whole(path: Path, lines: bytes) -> None:
    """If the disk takes only a part of the lines, that part is taken back."""
    with path.open("ab", buffering=0) as output:
        done = 0
        try:
            while done < len(lines):
                done += output.write(lines[done:])
        except OSError:
            with suppress(OSError):
                # Unless another run has added rows since.
                if done and os.fstat(output.fileno()).st_size == output.tell():
                    output.truncate(output.tell() - done)
            raise


def _rows(content: bytes, *, strict: bool) -> dict[int, list[str]]:
    text = content.decode("utf-8-sig", "strict" if strict else "replace")
    reader = csv.reader(io.StringIO(text), delimiter="\t", strict=strict)
    rows, line = {}, 1
    for cells in reader:
        rows[line], line = [cell.strip() for cell in cells], reader.line_num + 1
    return rows


def _names(written: list[str]) -> list[str]:
    """`Parent` is the column `parent`, unless there is one of just that name."""
    return [
        name.lower() if name.lower() in COLUMNS and name.lower() not in written else name
        for name in written
    ]


def _lacks_its_end(header: list[str], cells: list[str]) -> bool:
    """Each row that kg2tax writes names a model, and reaches the last of these columns."""
    ends = [at for at, name in enumerate(header) if name in ("hierarchy", "model", "round")]
    row = dict(zip(header, cells, strict=False))
    if not ("round" in header and row.get("child")) or row["child"].startswith("#"):
        return False
    return len(cells) <= ends[-1] or bool(row.get("model") and not cells[ends[-1]])
