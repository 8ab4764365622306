"""The table of a model's answers, which a user keeps under version control.

Rows are only ever added, as they arrive, so the user and other runs may write to the file too.
"""

import csv
import io
import os
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg2tax.chat.requests import SURENESS
from kg2tax.core.errors import InputError
from kg2tax.core.messages import first_few
from kg2tax.export.files import check_place, replacing, table_lines, version_of, writing
from kg2tax.ontology.axioms import BROADER
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import SUBCLASS_OF

REQUIRED = ("child", "parent", "sureness")
COLUMNS = (
    *REQUIRED,
    *("child_label", "parent_label", "same_as", "part_of", "topic_of", "words"),
    *("question", "hierarchy", "model", "digest", "round"),
)
# This is written below a line that was cut off. With rows after it, it would look like a whole one.
_CUT_NOTE = b"# The line above was cut off, and is not used."
_NOTED_LINE = re.compile(rb"^.*\n(?=%s)" % re.escape(_CUT_NOTE), re.MULTILINE)
_HEADER = re.compile(rb'(?:"[^"]*"|[^\r\n])*')

# The values of `question`. A second look asks for the parent again, and replaces the first answer.
PARENT, SECOND_LOOK, NEW_PARENT, NAME = "parent", "second look", "new parent", "name"
SPLIT = "split"
_MATTER = pl.col("question").replace(SECOND_LOOK, PARENT)
_ROUND = pl.col("round").cast(pl.Int64, strict=False)
_SCHEMA = dict.fromkeys(COLUMNS, pl.String)


class _ChangedError(Exception):
    """Someone else has written to the file."""


@dataclass(frozen=True)
class _Text:
    header: list[str]  # kg2tax's own columns are spelt as in `COLUMNS`
    rows: dict[int, list[str]]  # by the line on which each starts
    cut_line: int | None  # the last, if a write may have stopped in it; it is not among the rows
    ending: bytes  # what must come before another row


class AnswersFile:
    """Without a path, the answers last for one run."""

    def __init__(self, path: Path | None, *, may_be_new: bool) -> None:
        self.path, self._lock = path, threading.Lock()
        self.warnings: list[str] = []
        is_new = not path or (may_be_new and not (path.exists() and path.stat().st_size))
        self._parts = [self._read(path) if path and not is_new else pl.DataFrame(schema=_SCHEMA)]
        self._round, self._header, self._ending = 0, list(COLUMNS), b""
        self._version: tuple[int, ...] | None = None  # of the file, when it was last parsed

    @property
    def models(self) -> set[str]:
        return set(pl.concat(self._parts)["model"])

    def rows(self, *questions: str, hierarchy: str = "") -> pl.DataFrame:
        """The rows that count, sorted by child. An empty cell is an empty text.

        For each child and question, the rows with the highest `round` count, and so do the user's
        own, which have none. A row without a `hierarchy` serves any. A subclass is also a narrower
        concept, so its rows serve a thesaurus that has none of its own.
        """
        table, given_for = pl.concat(self._parts), pl.col("hierarchy")
        if hierarchy:
            fits = given_for.is_in(["", hierarchy])
            if hierarchy == text_of(BROADER):
                fits |= (given_for == text_of(SUBCLASS_OF)) & ~fits.any().over("child", _MATTER)
            table = table.filter(fits)
        table = table.filter(_ROUND.is_null() | (_ROUND.max().over("child", _MATTER) == _ROUND))
        table = table.filter(pl.col("question").is_in(questions))
        return table.sort("child", _MATTER, maintain_order=True)

    def start_round(self) -> None:
        """Raises `OutputError`, before any answer is paid for, if the file cannot take one."""
        self._round += 1
        if self.path:
            with writing(self.path):
                check_place(self.path)
                self._catch_up(self.path)

    def add(self, rows: Sequence[dict[str, str]]) -> None:
        with self._lock:
            if not self.path:
                self._keep(rows)
                return
            with writing(self.path):
                self._catch_up(self.path)
                table = self._keep(rows)
                # The user's own columns stay empty, and may share a name or have none.
                cells = table.select(
                    (pl.col(name) if name in COLUMNS else pl.repeat("", len(table))).alias(str(at))
                    for at, name in enumerate(self._header)
                )
                lines = self._ending + b"".join(table_lines(cells)).partition(b"\n")[2]
                size = self.path.stat().st_size
                is_current = self._version == version_of(self.path)
                _append_whole(self.path, lines)
                # Unless someone else has written too, the file need not be parsed again.
                if is_current and self.path.stat().st_size == size + len(lines):
                    self._version, self._ending = version_of(self.path), b""

    def _keep(self, rows: Sequence[dict[str, str]]) -> pl.DataFrame:
        numbered = [{**row, "round": str(self._round)} for row in rows]
        self._parts.append(pl.DataFrame(numbered, _SCHEMA).fill_null(""))
        return self._parts[-1]

    def _catch_up(self, path: Path) -> None:
        """Learns the file's columns and rounds as they are now, and adds the columns it lacks."""

        def require_unchanged() -> None:
            if version_of(path) != self._version:
                raise _ChangedError

        while (version := version_of(path)) != self._version:
            content = path.read_bytes() if version else b""
            self._version = version
            try:
                text = _parsed(content, strict=False)
                wider = _widened(content, text)
            except csv.Error:
                # An edit has spoilt the file, which must not cost the answers that are under way.
                self._ending = b"\n"
                return
            if wider:
                with suppress(_ChangedError), replacing(path, require_unchanged) as output:
                    output.write(wider)
            self._header, self._ending = text.header, text.ending
            # Two runs' answers about one class must not pass for two parents in one answer.
            self._round = max(self._round, (_table(text).select(_ROUND.max()).item() or 0) + 1)

    def _read(self, path: Path) -> pl.DataFrame:
        try:
            text = _parsed(path.read_bytes())
        except (OSError, UnicodeError, csv.Error) as error:
            raise _fault(path, getattr(error, "strerror", None) or str(error)) from error
        if missing := [name for name in REQUIRED if name not in text.header]:
            raise _fault(path, f"there is no column {missing[0]}")
        child, sureness = pl.col("child"), pl.col("sureness")
        table = _table(text).with_columns(
            pl.col("child", "parent", "hierarchy").str.strip_chars("<>"),
            sureness.str.to_lowercase(),
            pl.col("question").replace("", PARENT),
        )
        # A row that begins with a hash, or has neither a parent nor a sureness, is a note.
        is_note = child.str.starts_with("#") | (pl.concat_str("parent", sureness) == "")
        table = table.filter(~is_note)
        # "prob" may be a line that was cut off, but "certain" is a mistake.
        beginnings = [word[:end] for word in SURENESS for end in range(len(word) + 1)]
        for line in table.filter(child != "", "fits", ~sureness.is_in(beginnings))["line"]:
            raise _fault(path, "the sureness is not sure, probable or guess", line)
        is_whole = (child != "") & sureness.is_in(SURENESS) & pl.col("fits")
        if lines := [*table.filter(~is_whole)["line"], *filter(None, [text.cut_line])]:
            self.warnings.append(
                f"These lines of {path.name} are cut off or hold no whole answer, and are not "
                f"used: {first_few(lines, 10)}."
            )
        return table.filter(is_whole).select(COLUMNS)


def _table(text: _Text) -> pl.DataFrame:
    """The `COLUMNS`, the `line` of each row, and whether the header `fits` all its cells."""
    places = {name: text.header.index(name) for name in COLUMNS if name in text.header}
    rows = []
    for line, cells in text.rows.items():
        row = {name: cells[at] for name, at in places.items() if at < len(cells)}
        rows.append({**row, "line": line, "fits": not any(cells[len(text.header) :])})
    return pl.DataFrame(rows, {**_SCHEMA, "line": pl.Int64, "fits": pl.Boolean}).fill_null("")


def _fault(path: Path, cause: str, line: int | None = None) -> InputError:
    place = f"{path}, line {line}" if line else str(path)
    advice = f"It must be UTF-8 with tabs, and its first line must name {', '.join(REQUIRED)}."
    message = f"Cannot read the answers in {place}: {cause}."
    return InputError(message, "" if line else advice, source=str(path), line=line)


def _parsed(content: bytes, *, strict: bool = True) -> _Text:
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
        return _Text(header, rows, content.count(b"\n") + 1, b"\n%s\n" % _CUT_NOTE)
    return _Text(header, rows, None, b"\n" if last else b"")


def _widened(content: bytes, text: _Text) -> bytes | None:
    """With the `COLUMNS` that the header lacks, if any. The rows stay as short as they are."""
    if not (lacking := [name.encode() for name in COLUMNS if name not in text.header]):
        return None
    if not content:
        return b"\t".join(lacking) + b"\n"
    wider = _HEADER.sub(lambda own: b"\t".join([own[0], *lacking]), content, 1) + text.ending
    if set(REQUIRED) - set(text.header) or set(COLUMNS) - set(_parsed(wider, strict=False).header):
        raise csv.Error("the first line is no header")
    return wider


def _append_whole(path: Path, lines: bytes) -> None:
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
    """Whether a last line without a line break is a row of kg2tax's that was cut short.

    A whole row has its model, and a cell for the last of `hierarchy`, `model` and `round`.
    """
    ends = [at for at, name in enumerate(header) if name in ("hierarchy", "model", "round")]
    row = dict(zip(header, cells, strict=False))
    if not ("round" in header and row.get("child")) or row["child"].startswith("#"):
        return False
    return len(cells) <= ends[-1] or bool(row.get("model") and not cells[ends[-1]])
