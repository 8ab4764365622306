"""Two mentions in a text, between which some relation holds, and how JSON Lines gives them."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike, fspath
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import polars as pl

from kg2tax.core.errors import InputError, LimitError, fault_in
from kg2tax.rdf.formats import extension_of
from kg2tax.sources.files.lines import numbered_lines

# Pairs are held in memory, at about a third of a kilobyte each.
MOST_PAIRS = 3_000_000
# Text further than so many characters from both mentions says nothing about them.
_REACH = 300
# Mentions further apart than this are in no one sentence, and their offsets are likely wrong.
_WIDEST = 10_000
# So many pairs are Python objects at a time, which take far more memory than the rows of a table.
_BATCH = 2_000

# For each block of features, the columns `row` and `feature`. A null is no feature.
FeatureBlocks: TypeAlias = dict[str, pl.LazyFrame]
# The offsets of a mention, in characters. The end is exclusive.
Span: TypeAlias = tuple[int, int]


class MentionPair(NamedTuple):
    """Also a row of a table of pairs. To sort these is to sort by content."""

    text: str
    start1: int
    end1: int
    start2: int
    end2: int
    type1: str = ""  # an entity type, which is empty when it is unknown
    type2: str = ""
    line: int = 0  # in JSON Lines

    @property
    def extent(self) -> Span:
        """From the start of the earlier mention to the end of the later."""
        return min(self.start1, self.start2), max(self.end1, self.end2)

    def cropped(self) -> "MentionPair":
        """The same mentions, without the far parts of a long text."""
        if len(self.text) <= _REACH:
            return self
        start, end = max(self.extent[0] - _REACH, 0), self.extent[1] + _REACH
        offsets = {name: getattr(self, name) - start for name in _OFFSETS}
        return self._replace(text=self.text[start:end], **offsets)

    def marked(self) -> str:
        """The text with its mentions in brackets.

        >>> MentionPair("Ana left  Lyon.", 10, 14, 0, 3).marked()
        '[Ana] left [Lyon].'
        """
        text = self.text
        marks = [(self.start1, "["), (self.end1, "]"), (self.start2, "["), (self.end2, "]")]
        # From the end backwards, so that the earlier offsets still hold.
        for at, mark in sorted(marks, key=lambda place: (-place[0], place[1])):
            text = text[:at] + mark + text[at:]
        return " ".join(text.split())


_OFFSETS = ("start1", "end1", "start2", "end2")


def table_of(pairs: Iterable[MentionPair]) -> pl.DataFrame:
    schema = MentionPair.__annotations__ | dict.fromkeys(_OFFSETS, pl.Int32)
    rows, parts = iter(pairs), [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, _BATCH)):
        parts.append(pl.DataFrame(list(zip(*batch, strict=True)), schema, orient="col"))
    return pl.concat(parts, rechunk=True)


def pairs_in(table: pl.DataFrame) -> Iterator[MentionPair]:
    return map(MentionPair._make, table.iter_rows())


def is_json_lines(path: str | PathLike[str]) -> bool:
    """Whether a file's name says so, compressed or not."""
    return extension_of(fspath(path)) in (".jsonl", ".ndjson")


def records(stream: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, counted from 1. Blank lines count, and are passed over."""
    for number, line in numbered_lines(stream, name):
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError as error:
            raise fault_in(name, number, "not UTF-8", "Save it as UTF-8.") from error
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({getattr(error, 'msg', error)})"
            advice = "JSON Lines has one whole object on each line."
            raise fault_in(name, number, cause, advice) from error
        if not isinstance(record, dict):
            raise fault_in(name, number, "not a JSON object")
        yield number, record


def read_pairs(stream: BinaryIO, name: str) -> pl.DataFrame:
    """Fields other than text, e1, e2, type1 and type2 are never read."""
    table = table_of(_pairs(stream, name))
    if table.is_empty():
        raise InputError(f"{name} holds no mention pairs.", source=name)
    return table


def offset_warnings(pairs: pl.DataFrame, name: str) -> list[str]:
    """Offsets that count bytes or tokens are valid numbers, and show only by cutting words."""
    offsets, text = map(pl.col, _OFFSETS), pl.col("text")
    cuts = ((at > 0) & text.str.slice(at - 1, 2).str.contains("[A-Za-z][a-z]") for at in offsets)
    lines = pairs.filter(pl.any_horizontal(cuts))["line"].sort()
    if lines.is_empty():
        return []
    return [
        f"{name}, line {lines[0]}: a mention starts or ends inside a word. Lines like it: "
        f"{len(lines):,}. Offsets must count characters, not bytes or tokens."
    ]


def _pairs(stream: BinaryIO, name: str) -> Iterator[MentionPair]:
    for earlier, (line, record) in enumerate(records(stream, name)):
        if earlier == MOST_PAIRS:
            cause = f"{name} has more than {MOST_PAIRS:,} pairs."
            raise LimitError(cause, "Give a part of it.", limit=MOST_PAIRS)
        try:
            yield _pair(record, line)
        except ValueError as error:
            raise fault_in(name, line, str(error)) from error


def _pair(record: dict[str, Any], line: int) -> MentionPair:
    text = record.get("text")
    if not isinstance(text, str):
        raise ValueError(f'"text" must be a string, and the fields are: {", ".join(record)}')
    first, second = _span(record, "e1", text), _span(record, "e2", text)
    pair = MentionPair(text, *first, *second, _type(record, "type1"), _type(record, "type2"), line)
    if len(text) > _WIDEST and pair.extent[1] - pair.extent[0] > _WIDEST:
        raise ValueError(f"the mentions span more than {_WIDEST:,} characters")
    # JSON can spell half a surrogate pair, which no output could hold. Encoding that raises.
    (text + pair.type1 + pair.type2).encode()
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
    if text[int(start) : int(end)].isspace():
        raise ValueError(f'"{field}" covers only white space')
    return int(start), int(end)


def _type(record: dict[str, Any], field: str) -> str:
    name = record.get(field)
    if name is not None and not isinstance(name, str):
        raise ValueError(f'"{field}" must be a string or null')
    return (name or "").strip()
