"""The classes that a graph lacks, and that kg2tax defines in OWL by what their members have.

1. `search` chooses the paths that may lead to kinds, and has the source read their values.
2. `counting` finds the classes that those values split, and `judging` tells kinds from attributes.
   Where no types or values tell subjects apart, `shaping` goes by the properties that they have.
3. `labelling` names a class for each value, and `ordering` puts those under each other.
4. Decisions edit the taxonomy as always. Only then does `members` settle what each class holds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from kg2tax.core.datatypes import ScoredEdges, Tag, Term

# A subject meets a clause if it has any of these values. Each tag's predicate may be a path.
Clause: TypeAlias = tuple[Tag, ...]


class Verdict(StrEnum):
    KIND = "kind"  # its classes are written
    DOUBTFUL = "doubtful"  # they wait for a decision
    ATTRIBUTE = "attribute"  # it has none, unless a decision asks for them


@dataclass(frozen=True)
class Defined:
    """A class of those members of the `base` that meet all the `clauses`."""

    term: Term
    name: str
    base: Term
    clauses: tuple[Clause, ...]
    subjects: int = 0
    parents: tuple[Term, ...] = ()  # the defined classes that hold it by their very definitions
    value: Term = ""  # the one that it is named after


@dataclass(frozen=True)
class Division:
    """One class, split by the values at the end of one path."""

    base: Term
    path: Term
    classes: tuple[Defined, ...]  # the largest first
    subjects: int  # that are in any of them
    verdict: Verdict = Verdict.ATTRIBUTE
    reason: str = ""
    is_open: bool = True  # whether a model or another split may still change the verdict
    is_minor: bool = False  # whether it is of small print, such as identifiers or titles

    @property
    def key(self) -> tuple[Term, Term]:
        return self.base, self.path


@dataclass(frozen=True)
class Discovery:
    """All that the search has found. `Discovery()` is that of a run which did not search."""

    divisions: Sequence[Division] = ()  # the most telling first
    # Those of the kinds, the shapes and the doubtful splits, and any others that decisions ask for.
    classes: Mapping[Term, Defined] = field(default_factory=dict)
    shapes: Sequence[Term] = ()
    names: Mapping[Term, str] = field(default_factory=dict)  # of the paths, properties and values
    # Whether each property is an object or a datatype property.
    property_kinds: Mapping[Term, Term] = field(default_factory=dict)
    # The candidate axioms among the classes of the kinds, which are numbered as in `ordered`.
    scored: ScoredEdges | None = None
    ordered: Sequence[Term] = ()
    failure: str = ""  # why the source could not be searched, if so
