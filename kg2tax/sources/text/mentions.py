"""Two mentions in a text, between which some relation holds."""

from typing import NamedTuple

# Pairs are held in memory, at about half a kilobyte each.
MOST_PAIRS = 3_000_000
# Text further than this from both mentions says nothing about them.
_REACH = 300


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

    @property
    def gap(self) -> Span:
        """What lies between the mentions, which is nothing if they overlap."""
        start = min(self.first.end, self.second.end)
        return Span(start, max(start, self.first.start, self.second.start))

    def cropped(self) -> "MentionPair":
        """The same mentions, without the far parts of a long text."""
        if len(self.text) <= _REACH:
            return self
        start, end = max(self.extent.start - _REACH, 0), self.extent.end + _REACH
        first, second = (Span(a - start, b - start) for a, b in (self.first, self.second))
        return self._replace(text=self.text[start:end], first=first, second=second)
