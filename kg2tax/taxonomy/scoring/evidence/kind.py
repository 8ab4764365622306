"""What a kind of evidence is, and the pool of classes that it works on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from kg2tax.core.datatypes import Basis, Edges, Features, Floats, Ints
from kg2tax.taxonomy.scoring.candidates import Candidates
from kg2tax.taxonomy.scoring.graph import Graph
from kg2tax.taxonomy.scoring.observations import ClassTable

Kind = TypeVar("Kind", bound="Evidence")


class NetworkName(StrEnum):
    STATED = "stated"  # for tags whose subjects carry their ancestors
    UNSTATED = "unstated"  # for the others
    PLACING = "placing"  # corrects the unstated network where an ontology has placed other classes


@dataclass(frozen=True)
class Pool:
    """The classes that take part in one pass, numbered on their own, as they may be few."""

    graph: Graph
    classes: Ints  # their numbers in the graph
    children: Ints  # those of the pool that are to get parents
    # For the placing network: the candidates so far, and rows of a child and a known parent.
    first: Candidates | None = None
    known: Ints | None = None
    prepared: dict[type["Evidence"], "Evidence"] = field(default_factory=dict)

    @cached_property
    def table(self) -> ClassTable:
        return self.graph.observed.classes[self.classes]

    @cached_property
    def place(self) -> Ints:
        """The number in the pool of each class of the graph, or -1."""
        places = np.full(self.graph.size, -1)
        places[self.classes] = np.arange(len(self.classes))
        return places

    def of(self, kind: type[Kind]) -> Kind:
        """That evidence, prepared once, so that one kind can build on another."""
        if kind not in self.prepared:
            self.prepared[kind] = kind(self)
        return cast(Kind, self.prepared[kind])

    def from_graph(self, edges: Edges) -> Edges:
        return self.place[edges[0]], self.place[edges[1]]


class Evidence(ABC):
    """One kind of evidence. Classes go by their numbers in the pool."""

    basis: Basis  # the part of an explanation that it counts towards

    def __init__(self, pool: Pool) -> None:
        self.pool, self.graph = pool, pool.graph

    @staticmethod
    def applies_to(pool: Pool) -> bool:
        """Whether the graph has this evidence. If not, its features are 0."""
        return True

    def propose(self) -> Iterable[Edges]:
        """The pairs of a child and a parent that this evidence makes worth a look."""
        return ()

    @abstractmethod
    def measure(self, child: Ints, parent: Ints) -> Features:
        """Named features, each with a number for every pair or one number for all.

        The pairs are sorted by child, and hold all the candidates of each child.
        """


def capped_log(values: Floats | Ints, most: float) -> Floats:
    """log(1 + x), bounded so that no graph takes a network far beyond what it was trained on."""
    return np.minimum(np.log1p(values), most)
