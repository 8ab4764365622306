"""All that the default method may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import Ints, Mask, PropertyUse, TagSets
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.grammar import Grammar
from kg2tax.taxonomy.scoring.language.words import Phrase


@dataclass(frozen=True)
class ClassTable:
    """What is known about each class, apart from its subjects. Scoring and training share this.

    Each column has a row for each class, or is empty if the graph has nothing of that kind.
    """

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


def _no_edges() -> Ints:
    return np.empty((0, 2), dtype=np.int64)


@dataclass(frozen=True)
class Observations:
    """Classes are numbered as the tags, and then an ontology's classes that are no tag."""

    tag_sets: TagSets
    cooccurrence: Cooccurrence
    classes: ClassTable
    properties: PropertyUse | None = None  # read only where `has_one_type_each` holds
    # Rows of a child and a parent: the ontology's axioms, those that mappings to other vocabularies
    # give, and those from a tag to the domain or range of a property that its subjects use.
    known: Ints = field(default_factory=_no_edges)
    mapped: Ints = field(default_factory=_no_edges)
    in_domain: Ints = field(default_factory=_no_edges)
    synonyms: Ints = field(default_factory=_no_edges)  # rows of two tags that are likely one
    # Per class: a number for the vocabulary of someone else that it belongs to, or 0.
    owner: Ints | None = None
    deprecated: Mask | None = None  # per class: never a candidate parent
    # Per tag, where counts are estimates from a sample: how many of its subjects were seen.
    seen: Ints | None = None


def has_one_type_each(tag_sets: TagSets) -> bool:
    """Whether at most 5% of the subjects carry two tags, so that properties are worth reading.

    A tag that nearly all subjects share does not count.
    """
    specific = tag_sets.counts < NEARLY_ALL * tag_sets.subject_count
    types = np.asarray(tag_sets.sets @ specific.astype(np.int64))
    return bool(tag_sets.weights[types > 1].sum() <= 0.05 * tag_sets.weights[types > 0].sum())
