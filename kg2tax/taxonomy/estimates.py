"""Candidate axioms on their way through the scorer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from kg2tax.model import Basis, Floats, Ints, Mask
from kg2tax.taxonomy.pairs import Features

# A candidate that is less likely than this is not worth a line in a table.
NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Measured:
    child: Ints
    parent: Ints
    groups: dict[str, Features]  # the measures of each kind of evidence

    @property
    def features(self) -> Features:
        return {name: values for group in self.groups.values() for name, values in group.items()}


@dataclass(frozen=True)
class Estimates:
    """As in `ScoredEdges`."""

    child: Ints
    parent: Ints
    probability: Floats
    direct: Floats
    evidence: Floats

    def shifted(self, evidence: Basis, log_odds: ArrayLike) -> "Estimates":
        """With further evidence of this kind."""
        shift = np.asarray(log_odds, dtype=np.float64)
        factor = np.exp(shift) / (1 + self.probability * np.expm1(shift))
        added = np.outer(shift, np.arange(Basis.DECISION) == evidence)
        return Estimates(
            self.child,
            self.parent,
            self.probability * factor,
            self.direct * factor,
            self.evidence + added,
        )

    def __getitem__(self, rows: Ints | Mask) -> "Estimates":
        if rows.dtype == np.bool_ and rows.all():
            return self
        return Estimates(*(getattr(self, field.name)[rows] for field in fields(self)))


def joined(parts: Sequence[Estimates]) -> Estimates:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(Estimates))
    return Estimates(*map(np.concatenate, columns))
