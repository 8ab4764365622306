"""Two mentions in a text, between which some relation holds."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

import polars as pl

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
