"""Two mentions in a text, between which some relation holds."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike, fspath
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import polars as pl

from kg2tax.core.errors import InputError, LimitError
from kg2tax.rdf.formats import extension_of
from kg2tax.sources.files.lines import numbered_lines

# Pairs are held in memory, at about a third of a kilobyte each.
MOST_PAIRS = 3_000_000
# Text further than this from both mentions says nothing about them.
_REACH = 300
_BATCH = 2_000

# Pairs are kept as a table with these columns. To sort by them is to sort by content.
COLUMNS = {
    "text": pl.String,
    **dict.fromkeys(("start1", "end1", "start2", "end2"), pl.Int32),
    **dict.fromkeys(("type1", "type2"), pl.String),
}

# For each block of features, the columns `row` and `feature`. A null is no feature.
Features: TypeAlias = dict[str, pl.LazyFrame]


class Span(NamedTuple):
    """Character offsets. The end is exclusive."""

    start: int
    end: int


class MentionPair(NamedTuple):
    text: str
    first: Span
    second: Span
    # Entity types, which are empty when unknown.
    first_type: str = ""
    second_type: str = ""

    def words_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @property
    def extent(self) -> Span:
        """From the start of the earlier mention to the end of the later."""
        return Span(min(self.first.start, self.second.start), max(self.first.end, self.second.end))

    def cropped(self) -> "MentionPair":
        """The same mentions, without the far parts of a long text."""
        if len(self.text) <= _REACH:
            return self
        start, end = max(self.extent.start - _REACH, 0), self.extent.end + _REACH
        first, second = (Span(a - start, b - start) for a, b in (self.first, self.second))
        return self._replace(text=self.text[start:end], first=first, second=second)


def table_of(pairs: Iterable[MentionPair]) -> pl.DataFrame:
    rows = ((text, *one, *other, kind, other_kind) for text, one, other, kind, other_kind in pairs)
    parts = [pl.DataFrame(schema=COLUMNS)]
    while batch := list(islice(rows, _BATCH)):
        parts.append(pl.DataFrame(list(zip(*batch, strict=True)), COLUMNS, orient="col"))
    return pl.concat(parts, rechunk=True)


def pairs_in(table: pl.DataFrame) -> Iterator[MentionPair]:
    for text, start1, end1, start2, end2, *types in table.select(list(COLUMNS)).iter_rows():
        yield MentionPair(text, Span(start1, end1), Span(start2, end2), *types)


# MERGED: Reads mention pairs from JSON Lines.

# Mentions further apart than this are in no one sentence, and their offsets are likely wrong.
_WIDEST = 10_000


def is_named(path: str | PathLike[str]) -> bool:
    """Whether a file's name says JSON Lines, compressed or not."""
    return extension_of(fspath(path)) in (".jsonl", ".ndjson")


def fault_in(name: str, line: int, cause: str, advice: str = "") -> InputError:
    return InputError(f"{name}, line {line}: {cause}.", advice, source=name, line=line)


def records(stream: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, counted from 1. Blank lines count, and are passed over."""
    for number, line in numbered_lines(stream, name):
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError as error:
            raise fault_in(name, number, "not UTF-8", "Save it as UTF-8.") from error
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({getattr(error, 'msg', error)})"
            raise fault_in(
                name, number, cause, "JSON Lines has one whole object on each line."
            ) from error
        if not isinstance(record, dict):
            raise fault_in(name, number, "not a JSON object")
        yield number, record


def read_pairs(stream: BinaryIO, name: str) -> pl.DataFrame:
    """Each pair with its `line`. Fields other than text, e1, e2, type1 and type2 are never read."""
    lines: list[int] = []

    def pairs() -> Iterator[MentionPair]:
        for number, record in records(stream, name):
            if len(lines) == MOST_PAIRS:
                cause = f"{name} has more than {MOST_PAIRS:,} pairs."
                raise LimitError(cause, "Give a part of it.", limit=MOST_PAIRS)
            lines.append(number)
            try:
                yield _pair(record)
            except ValueError as error:
                raise fault_in(name, number, str(error)) from error

    table = table_of(pairs())
    if not lines:
        raise InputError(f"{name} holds no mention pairs.", source=name)
    return table.with_columns(line=pl.Series(lines))


def offset_warnings(pairs: pl.DataFrame, name: str) -> tuple[str, ...]:
    """Offsets that count bytes or tokens are valid numbers, and show only by cutting words."""
    cuts = (
        (at > 0) & pl.col("text").str.slice(at - 1, 2).str.contains("[A-Za-z][a-z]")
        for at in map(pl.col, ("start1", "end1", "start2", "end2"))
    )
    lines = pairs.filter(pl.any_horizontal(cuts))["line"].sort()
    if lines.is_empty():
        return ()
    return (
        f"{name}, line {lines[0]}: a mention starts or ends inside a word. Lines like it: "
        f"{len(lines):,}. Offsets must count characters, not bytes or tokens.",
    )


def _pair(record: dict[str, Any]) -> MentionPair:
    text = record.get("text")
    if not isinstance(text, str):
        raise ValueError(f'"text" must be a string, and the fields are: {", ".join(record)}')
    first, second = _span(record, "e1", text), _span(record, "e2", text)
    pair = MentionPair(text, first, second, _type(record, "type1"), _type(record, "type2"))
    if len(text) > _WIDEST and pair.extent.end - pair.extent.start > _WIDEST:
        raise ValueError(f"the mentions span more than {_WIDEST:,} characters")
    # JSON can spell half a surrogate pair, which no output could hold.
    (text + pair.first_type + pair.second_type).encode()
    return pair.cropped()


def _span(record: dict[str, Any], field: str, text: str) -> Span:
    given: Any = record.get(field)
    try:
        start, end = given
        # Data frames write whole numbers as 13.0 once their column has had a gap.
        fits = 0 <= start < end <= len(text) and start % 1 == end % 1 == 0
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise ValueError(
            f'"{field}" must be [start, end], whole numbers with 0 ≤ start < end ≤ '
            f"{len(text)} (the text's length), not {json.dumps(given)[:60]}"
        )
    span = Span(int(start), int(end))
    if text[span.start : span.end].isspace():
        raise ValueError(f'"{field}" covers only white space')
    return span


def _type(record: dict[str, Any], field: str) -> str:
    name = record.get(field)
    if name is not None and not isinstance(name, str):
        raise ValueError(f'"{field}" must be a string or null')
    return (name or "").strip()
