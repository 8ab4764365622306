"""What is known about each class, apart from its subjects. Scoring and training share this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kg2tax.model import Ints
from kg2tax.scoring.language.words import Phrase, phrases_of


@dataclass(frozen=True)
class ClassTable:
    """A row for each class."""

    names: Sequence[str]  # its label, or else its local name

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Ints) -> "ClassTable":
        return ClassTable([self.names[row] for row in rows.tolist()])

    @cached_property
    def phrases(self) -> list[Phrase]:
        return phrases_of(self.names)
