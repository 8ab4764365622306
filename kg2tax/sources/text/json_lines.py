"""Reads mention pairs from JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from os import PathLike, fspath
from sys import intern
from typing import Any

from kg2tax.errors import InputError, LimitError
from kg2tax.sources.text.mentions import MOST_PAIRS, MentionPair, Span

# Mentions further apart than this are in no one sentence, and their offsets are likely wrong.
_WIDEST = 10_000
_INSIDE_WORD = re.compile("[A-Za-z][a-z]")


def is_named(path: str | PathLike[str]) -> bool:
    """Whether a file's name says JSON Lines, compressed or not."""
    return bool(re.search(r"\.(jsonl|ndjson)(\.(gz|bz2|xz|zst))?$", fspath(path), re.IGNORECASE))


def records(lines: Iterable[bytes], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, counted from 1. Blank lines count, and are passed over."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError as error:
            raise InputError(f"{name}, line {number}: not UTF-8. Save it as UTF-8.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {number}: not JSON ({getattr(error, 'msg', error)}). "
                "JSON Lines has one whole object on each line."
            ) from error
        if not isinstance(record, dict):
            raise InputError(f"{name}, line {number}: not a JSON object.")
        yield number, record


def read_pairs(lines: Iterable[bytes], name: str) -> dict[int, MentionPair]:
    """The pair on each line. Fields other than text, e1, e2, type1 and type2 are never read."""
    pairs: dict[int, MentionPair] = {}
    for number, record in records(lines, name):
        if len(pairs) == MOST_PAIRS:
            raise LimitError(f"{name} has more than {MOST_PAIRS:,} pairs. Give a part of it.")
        try:
            pairs[number] = _pair(record)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}.") from error
    if not pairs:
        raise InputError(f"{name} holds no mention pairs.")
    return pairs


def offset_warnings(pairs: dict[int, MentionPair], name: str) -> tuple[str, ...]:
    """Offsets that count bytes or tokens are valid numbers, and show only by cutting words."""
    lines = [
        line
        for line, pair in pairs.items()
        if any(at and _INSIDE_WORD.match(pair.text, at - 1) for at in (*pair.first, *pair.second))
    ]
    if not lines:
        return ()
    return (
        f"{name}, line {lines[0]}: a mention starts or ends inside a word. Lines like it: "
        f"{len(lines):,}. Offsets must count characters, not bytes or tokens.",
    )


def _pair(record: dict[str, Any]) -> MentionPair:
    text = record.get("text")
    if not isinstance(text, str):
        raise ValueError(f'"text" must be a string, and the fields are: {", ".join(record)}')
    first, second = (_span(record, field, text) for field in ("e1", "e2"))
    pair = MentionPair(text, first, second, _type(record, "type1"), _type(record, "type2"))
    if pair.extent.end - pair.extent.start > _WIDEST:
        raise ValueError(f"the mentions span more than {_WIDEST:,} characters")
    # JSON can spell half a surrogate pair, which no output could hold.
    (text + pair.first_type + pair.second_type).encode()
    return pair.cropped()


def _span(record: dict[str, Any], field: str, text: str) -> Span:
    match record.get(field):
        # Data frames write whole numbers as 13.0 once their column has had a gap.
        case [int() | float() as start, int() | float() as end] if (
            0 <= start < end <= len(text) and start % 1 == end % 1 == 0
        ):
            span = Span(int(start), int(end))
            if text[span.start : span.end].isspace():
                raise ValueError(f'"{field}" covers only white space')
            return span
        case other:
            raise ValueError(
                f'"{field}" must be [start, end], whole numbers with 0 ≤ start < end ≤ '
                f"{len(text)} (the text's length), not {json.dumps(other)[:60]}"
            )


def _type(record: dict[str, Any], field: str) -> str:
    name = record.get(field)
    if not isinstance(name, str | None):
        raise ValueError(f'"{field}" must be a string or null')
    return intern((name or "").strip())
