"""Finds the classes of subjects that have the same properties, or are the objects of the same.

Within a class, the property that tells most about all the others marks its first subclass. The
next is marked by a property that few of those members have, and so on. Then each is split in turn.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask
from kg2tax.core.regime import FEWEST_EXAMPLES, NEARLY_ALL

# These keep a definition short.
_MOST_LEVELS, _MOST_ALTERNATIVES = 3, 4
# Only the commonest links of a class are weighed, since the work grows with their square.
_MOST_LINKS = 2000
# In a large graph, even an accident repeats itself ten times. This keeps the classes few.
_LEAST_SHARE = 0.001
# Two links depend on each other if one makes the odds of the other so many times higher or lower.
_LEAST_ODDS = 4
# A link is foreign to a class if the other subjects have it so many times as often.
_FOREIGN = 5
# A subclass is new if this share of its members is in none of its siblings.
MOSTLY = 0.7


class Shape(NamedTuple):
    clauses: tuple[tuple[int, ...], ...]  # a member has one of the links of each
    subjects: int
    # The F1 of each link as a test for membership, where that is high, and higher than above.
    typical: dict[int, float]


def shapes_among(links: Counts, weights: Ints, is_open: Mask) -> Iterator[Shape]:
    """Each comes before its subclasses. `links` has ones from sets of subjects to their links.

    The classes are to be mostly of the sets that are open, although any set may meet a definition.
    """
    everywhere, seen = np.asarray(links.T @ weights), set[bytes]()
    fewest = max(FEWEST_EXAMPLES, _LEAST_SHARE * weights.sum())

    def within(rows: Ints, is_open: Mask, above: tuple[tuple[int, ...], ...]) -> Iterator[Shape]:
        counts = np.asarray(links[rows].T @ weights[rows])
        used = np.flatnonzero((counts > 1) & (counts < weights[rows].sum()))
        used = np.sort(used[np.argsort(-counts[used], kind="stable")[:_MOST_LINKS]])
        parent = _Class(links[rows][:, used].astype(np.float64), weights[rows])
        least = np.maximum(MOSTLY, 2 * counts / (parent.size + everywhere))
        for clause, is_member in parent.subclasses(is_open, fewest):
            clauses, members = (*above, tuple(used[clause].tolist())), rows[is_member]
            if members.tobytes() in seen:  # reached by other links already
                continue
            seen.add(members.tobytes())
            size = int(weights[members].sum())
            fit = 2 * np.asarray(links[members].T @ weights[members]) / (size + everywhere)
            yield Shape(clauses, size, {int(at): fit[at] for at in np.flatnonzero(fit > least)})
            if len(clauses) < _MOST_LEVELS:
                yield from within(members, np.ones(len(members), dtype=np.bool_), clauses)

    yield from within(np.arange(len(weights)), is_open, ())


@dataclass(frozen=True)
class _Class:
    links: "csr_array[np.float64]"
    weights: Ints

    @cached_property
    def size(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def shared(self) -> Floats:
        """How many members have each two links."""
        return np.asarray((self.links.multiply(self.weights[:, None]).T @ self.links).toarray())

    @cached_property
    def counts(self) -> Floats:
        return self.shared.diagonal()

    @cached_property
    def is_common(self) -> Mask:
        return self.counts >= NEARLY_ALL * self.size

    def among(self, rows: Mask) -> Floats:
        """How many subjects of these sets have each link."""
        return np.asarray((self.weights * rows) @ self.links)

    def having(self, links: Mask) -> Floats:
        """How many of these links each set has."""
        return np.asarray(self.links @ links.astype(np.float64))

    def subclasses(self, is_open: Mask, fewest: float) -> Iterator[tuple[list[int], Mask]]:
        """The links that each is defined by, and its sets."""
        told = np.abs(self._information(self.shared, self.counts[:, None]))
        np.fill_diagonal(told, 0)
        telling, in_open = told.sum(axis=1).round(6), self.among(is_open)
        taken = np.zeros_like(is_open)
        for first in np.lexsort((-self.counts, -telling)).tolist():
            is_new = in_open[first] >= max(fewest, MOSTLY * self.counts[first])
            if is_new and telling[first] and not self.is_common[first]:
                clause, members, inside = self._with_alternatives(first, is_open)
                if self._stands_out(clause, members, inside):
                    yield clause, members
                    is_open, taken = is_open & ~members, taken | members
                    in_open = self.among(is_open)
        # What nearly all have marks a class only beside a small one that lacks it: 41 teach, and
        # the other 678 take courses.
        is_apart = self.among(taken) < (1 - NEARLY_ALL) * (self.weights @ taken)
        if (fits := is_apart & (in_open >= NEARLY_ALL * self.size)).any():
            first = int(np.argmax(in_open * fits))
            yield [first], self.having(np.arange(len(fits)) == first) > 0

    def _information(self, both: Floats, first: Any) -> Floats:
        """What being among the `first` subjects tells about each link, in nats, or 0 if too little.

        That is n times the mutual information, less log(n) / 2 for the parameter (as in BIC) and
        log(links) for the choice among so many. It is negative where the two avoid each other.
        """
        size, second = self.size, self.counts
        cells = both, first - both, second - both, size - first - second + both
        mutual = sum(xlogy(cell, cell) for cell in cells) - xlogy(size, size)
        mutual += _entropy(first, size) + _entropy(second, size)
        odds = np.log((cells[0] + 0.5) * (cells[3] + 0.5) / (cells[1] + 0.5) / (cells[2] + 0.5))
        gain = np.maximum(mutual - np.log(size) / 2 - np.log(max(len(second), 1)), 0)
        return np.asarray(gain * np.sign(odds) * (np.abs(odds) >= np.log(_LEAST_ODDS)))

    @cached_property
    def _alone(self) -> Floats:
        """How many members have each link and no other, but for the common ones."""
        return self.among(self.having(~self.is_common) == 1)

    def _with_alternatives(self, first: int, is_open: Mask) -> tuple[list[int], Mask, Floats]:
        """In a sparse graph, one film has only a director and the next only a cast.

        So a link joins the definition if half of those that have it and anything else are members,
        and if the subjects that it adds have little that is foreign to the class. Returned are the
        links, the members, and how many of those have each link.
        """
        clause, numbers = [first], np.arange(len(self.counts))
        while True:
            members = self.having(np.isin(numbers, clause)) > 0
            inside = self.among(members) if clause[1:] else self.shared[first]
            size, outside = self.weights @ members, self.counts - inside
            fits = (2 * inside >= self.counts - self._alone) & (inside > 2) & ~self.is_common
            fits &= outside >= size / 20
            if fits.any():
                is_strange = (
                    inside < self.counts * min(0.5, 2 * int(size) / self.size)
                ) & ~self.is_common
                strange = self.having(is_strange) * ~members
                odd = np.where(is_strange, self.among(strange > 1), self.among(strange > 0))
                fits &= odd <= (1 - MOSTLY) * outside
                fits &= self.among(is_open & ~members) >= NEARLY_ALL * outside
            if len(clause) == _MOST_ALTERNATIVES or not fits.any():
                return clause, members, inside
            clause.append(int(np.argmax(outside * fits)))

    def _stands_out(self, clause: list[int], members: Mask, inside: Floats) -> bool:
        """Whether the members differ from the rest in more than what defines them.

        Half of the rest must have a link that is foreign to them, as teachers have beside students.
        Or else further links must come with the class, and tell as much as two that only it has.
        People with an e-mail address are thus no class, nor are places with latitude and longitude.
        """
        size = int(self.weights @ members)
        told = self._information(inside, size)
        told[clause] = 0
        if size >= NEARLY_ALL * self.size or not told.any():
            return False
        is_foreign = _FOREIGN * inside / size <= (self.counts - inside) / (self.size - size)
        unlike = self.weights @ (~members & (self.having(is_foreign) > 0))
        return bool(
            2 * unlike >= self.size - size or told.clip(0).sum() > 1.5 * _entropy(size, self.size)
        )


def _entropy(part: Any, whole: int) -> Any:
    """Of being in a part, in nats for all subjects together."""
    return xlogy(whole, whole) - xlogy(part, part) - xlogy(whole - part, whole - part)
