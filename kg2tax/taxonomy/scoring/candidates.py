"""Candidate axioms on their way through the scorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from kg2tax.core.arrays import probability_of
from kg2tax.core.datatypes import Floats, Ints, Mask

# A candidate that is less likely than this is not worth a line in a table.
NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Candidates:
    child: Ints
    parent: Ints
    parts: dict[str, Floats]  # named terms, whose sum is the log odds that the axiom is true
    direct: Floats  # from 0 to 1: how strongly the evidence points to it as a direct parent
    stated: Mask  # whether the network for stated ancestors scored it
    features: dict[str, Floats] = field(default_factory=dict)  # those that rules look at

    @cached_property
    def log_odds(self) -> Floats:
        return np.asarray(sum(self.parts.values()))

    @cached_property
    def probability(self) -> Floats:
        return probability_of(self.log_odds)

    def keys(self, size: int) -> Ints:
        return self.child * size + self.parent

    def plus(self, part: str, log_odds: ArrayLike) -> "Candidates":
        """With a further term in the log odds. `direct` changes as the probability does."""
        shift = np.broadcast_to(np.asarray(log_odds, dtype=np.float64), len(self.child))
        if not shift.any():
            return self
        factor = np.exp(shift) / (1 + self.probability * np.expm1(shift))
        parts = self.parts | {part: self.parts.get(part, 0) + shift}
        return replace(self, parts=parts, direct=self.direct * factor)

    def __getitem__(self, rows: Ints | Mask) -> "Candidates":
        parts, features = (
            {name: column[rows] for name, column in columns.items()}
            for columns in (self.parts, self.features)
        )
        ends = self.child[rows], self.parent[rows]
        return Candidates(*ends, parts, self.direct[rows], self.stated[rows], features)


def concatenated(tables: Sequence[Candidates]) -> Candidates:
    """A column that a table lacks is 0 there."""

    def by_name(columns_of: Callable[[Candidates], dict[str, Floats]]) -> dict[str, Floats]:
        names = dict.fromkeys(name for table in tables for name in columns_of(table))
        return {
            name: np.concatenate([columns_of(t).get(name, np.zeros(len(t.child))) for t in tables])
            for name in names
        }

    child, parent, direct, stated = (
        np.concatenate([getattr(table, name) for table in tables])
        for name in ("child", "parent", "direct", "stated")
    )
    parts, features = by_name(lambda table: table.parts), by_name(lambda table: table.features)
    return Candidates(child, parent, parts, direct, stated, features)
