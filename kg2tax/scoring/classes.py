"""What is known about each class, apart from its subjects. Scoring and training share this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kg2tax.model import Ints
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

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Ints) -> "ClassTable":
        wanted = rows.tolist()
        columns = self.names, self.definitions, self.other_names, self.codes, self.paths
        names, *others = ([column[row] for row in wanted] if column else () for column in columns)
        return ClassTable(names, self.language, *others)  # type: ignore[arg-type]

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.names, self.language)

    @property
    def phrases(self) -> list[Phrase]:
        return self.grammar.phrases
