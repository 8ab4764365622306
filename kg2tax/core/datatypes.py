"""The data types that flow from sources, through the core, to results.

A *term* is a string in canonical N-Triples form, such as `<http://example.org/a>` or `"chat"@fr`.
Equal terms are equal strings, so they sort, hash and join at the speed of text.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Term: TypeAlias = str
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = "csr_array[np.int64]"
Sparse: TypeAlias = "csr_array[Any]"
Edge: TypeAlias = tuple[int, int]  # a child and its parent
Edges: TypeAlias = tuple[Ints, Ints]  # a column of children, and one of their parents
Features: TypeAlias = dict[str, Any]  # a column of numbers for each named measure of some edges


# Stands for owl:Thing wherever an array holds the index of a tag.
TOP = -1
# The part of the log odds that holds before any evidence.
PRIOR = "prior"


class Tag(NamedTuple):
    """A relation and an object. The object is empty when the tag is a bare property."""

    predicate: Term
    value: Term = ""


@dataclass(frozen=True)
class TagSets:
    """The distinct tag sets of a graph: far fewer than its subjects, and all the core needs."""

    tags: tuple[Tag, ...]
    sets: Counts  # one row per set, one column per tag, all ones, indices sorted; may be empty
    weights: Ints  # how many subjects have each set

    @cached_property
    def counts(self) -> Ints:
        """How many subjects carry each tag."""
        return np.asarray(self.sets.T @ self.weights, dtype=np.int64)

    @cached_property
    def tie_order(self) -> Ints:
        """Ranks that favour no kind of name, and that one more tag does not reshuffle."""
        texts = ((tag.value or tag.predicate).encode(errors="replace") for tag in self.tags)
        digests = np.fromiter(map(zlib.crc32, texts), dtype=np.uint64, count=len(self.tags))
        order = np.argsort(digests * np.uint64(0x9E3779B97F4A7C15), kind="stable")
        return np.argsort(order)

    @property
    def subject_count(self) -> int:
        return int(self.weights.sum())


class Basis(IntEnum):
    """What decided an edge."""

    COUNTS = 0
    NAMES = 1
    PROPERTIES = 2
    ONTOLOGY = 3
    DECISION = 4
    MODEL = 5  # a language model's answer
    DEFINITIONS = 6
    CODES = 7
    MAPPINGS = 8
    VALUES = 9  # it follows from how kg2tax has defined the class

    @property
    def part(self) -> str:
        """Its name among the parts of the log odds."""
        return self.name.lower()


class Outcome(IntEnum):
    """What became of a candidate axiom."""

    WRITTEN = 0
    IMPLIED = 1  # the written axioms entail it
    TOO_WEAK = 2  # its probability is under the threshold
    OUTRANKED = 3  # likely enough, but the class went under a likelier parent
    REVERSED = 4  # likelier axioms put the parent below the child
    WITHHELD = 5  # the ontology or an accepted axiom rules it out
    REJECTED = 6  # by a decision
    LOW_CONFIDENCE = 7  # too few of the child's subjects carry the parent
    ABSTAINED = 8  # likely enough, but of a kind that a person should decide


@dataclass(frozen=True)
class ScoredEdges:
    """The candidate axioms, sorted by child, with each child's likeliest direct parent first.

    Classes are numbered as the tags, and then the classes that are no subject's tag.
    """

    size: int
    child: Ints
    parent: Ints
    support: Ints  # subjects that carry both tags
    probability: Floats  # that the axiom is true, directly or not; NaN if the method gives none
    direct: Floats  # from 0 to 1: how strongly the evidence points to it as a direct parent
    parts: Mapping[str, Floats]  # named terms, whose sum is the log odds of `probability`
    basis: Ints  # the `Basis` that speaks most for it
    abstention: Ints  # the place in `reasons` of why it must wait for review, or 0
    reasons: tuple[str, ...]
    outcome: Ints  # values of `Outcome`
    # From 0 to 1: how far this graph states the ancestors of its subjects' tags.
    ancestors_stated: float
    unordered: tuple[tuple[int, ...], ...] = ()  # tags that neither counts nor names can order
    pasted: bool = False  # whether the tags are keywords that publishers paste in blocks

    def __getitem__(self, rows: Ints | Mask) -> "ScoredEdges":
        columns: dict[str, Any] = {
            name: cells[rows] for name, cells in vars(self).items() if isinstance(cells, np.ndarray)
        }
        return replace(self, parts={k: v[rows] for k, v in self.parts.items()}, **columns)


@dataclass(frozen=True)
class Taxonomy:
    """Child-parent edges between the columns of a `TagSets`, without cycles.

    Edges are sorted by child, and a child's strongest parent comes first. A tag that is
    nobody's child stands under owl:Thing.
    """

    size: int
    child: Ints
    parent: Ints
    support: Ints  # subjects that carry both tags
    basis: Ints  # values of `Basis`
    unordered: tuple[tuple[int, ...], ...] = ()  # tags that neither counts nor names can order

    def sorted(self) -> "Taxonomy":
        """Sorts the edges by child. Those of one child keep their order, the strongest first."""
        order = np.argsort(self.child, kind="stable")
        columns = self.child, self.parent, self.support, self.basis
        child, parent, support, basis = (column[order].astype(np.int64) for column in columns)
        return Taxonomy(self.size, child, parent, support, basis, self.unordered)

    @cached_property
    def strongest_parent(self) -> Ints:
        """Each tag's first parent, or `TOP`: the tree that clusters follow."""
        parents = np.full(self.size, TOP, dtype=np.int64)
        children, first_edge = np.unique(self.child, return_index=True)
        parents[children] = self.parent[first_edge]
        return parents


@dataclass(frozen=True)
class Clusters:
    """The pruned cluster tree. A cluster goes by the index of its tag; `TOP` is the root."""

    of_set: Ints  # per tag set: its cluster, which is `TOP` only for the empty set
    kept: Mask  # per tag: whether its cluster survived pruning
    parent: Ints  # per tag: the nearest surviving cluster above it
    own_size: Ints  # per tag: subjects in its cluster
    total_size: Ints  # per tag: subjects in its cluster or below


class Link(NamedTuple):
    """A property, seen from one of its ends."""

    predicate: Term
    incoming: bool


@dataclass(frozen=True)
class PropertyUse:
    """How the subjects of each tag use properties."""

    links: tuple[Link, ...]  # sorted
    subjects: Counts  # one row per tag, one column per link: the distinct subjects with both
