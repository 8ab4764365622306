"""What is known about each class, apart from its subjects. Scoring and training share this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kg2tax.model import Ints
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.grammar import Grammar
from kg2tax.scoring.language.words import Phrase


@dataclass(frozen=True)
class ClassTable:
    """A row for each class. A column that the graph lacks is empty."""

    names: Sequence[str]  # its label, or else its local name
    language: str = ""  # the main tag of most names, if it is known
    definitions: Sequence[str] = ()
    # Synonyms, and its labels in other languages: each with its language, or an empty one.
    other_names: Sequence[Sequence[tuple[str, str]]] = ()
    codes: Sequence[str] = ()  # its notation
    paths: Sequence[str] = ()  # its IRI, where that ends in a code or extends another by a step
    english: English | None = None  # the model of English, once the names are known to be English

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Ints) -> "ClassTable":
        wanted = rows.tolist()
        columns: dict[str, Any] = {
            name: [column[row] for row in wanted]
            for name in ("names", "definitions", "other_names", "codes", "paths")
            if (column := getattr(self, name))
        }
        return replace(self, **columns)

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.names, self.language, self.english)

    @property
    def phrases(self) -> list[Phrase]:
        return self.grammar.phrases
