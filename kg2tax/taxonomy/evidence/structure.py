"""What the other likely and known axioms imply about a candidate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kg2tax.dag import ancestors
from kg2tax.model import Floats, Ints
from kg2tax.taxonomy.evidence.wording import Wording
from kg2tax.taxonomy.pairs import (
    Edges,
    Features,
    Weights,
    at,
    dots,
    edges_of,
    every_pair,
    strongest,
)
from kg2tax.taxonomy.vectors import is_present

_HUBS = 16
# How fast a neighbour's vote loses weight as it grows less alike.
_SHARPNESS = 8


@dataclass(frozen=True)
class Likeness:
    vectors: Floats
    alike: Weights  # from each class to its nearest, with their cosines


@dataclass(frozen=True)
class Structure:
    """A class's own known axioms never speak for its candidates, so those can test the model."""

    direct: Weights  # estimated probabilities
    above: Weights
    known: Weights  # ones
    wording: Wording
    likenesses: dict[str, Likeness]

    @cached_property
    def _placed(self) -> Floats:
        return np.asarray(np.diff(self.known.indptr) > 0, dtype=np.float64)

    @cached_property
    def _direct(self) -> Weights:
        return csr_array(self.direct * (1 - self._placed)[:, np.newaxis] + self.known)

    @cached_property
    def _above(self) -> Weights:
        known_above = ancestors(len(self._placed), *edges_of(self.known))
        return csr_array(self.above * (1 - self._placed)[:, np.newaxis] + known_above)

    @cached_property
    def _through(self) -> Weights:
        return self.direct @ self._above

    @cached_property
    def _between(self) -> Weights:
        return self.above.power(2) @ self._above.power(2)

    @cached_property
    def _votes(self) -> dict[str, Weights]:
        votes = {}
        for kind, likeness in self.likenesses.items():
            near = likeness.alike.copy()
            near.data = np.exp(_SHARPNESS * (near.data - 1))
            near = csr_array(near / (near.sum(axis=1) + 0.02)[:, np.newaxis])
            votes[f"parent of those alike in {kind}"] = near @ self._direct
            votes[f"ancestor of those alike in {kind}"] = near @ self._above
            votes[f"known parent of those alike in {kind}"] = near @ self.known
        namesakes = self.wording.namesakes[:, np.newaxis]
        for name, axioms in (
            ("parent", self._direct),
            ("ancestor", self._above),
            ("known parent", self.known),
        ):
            others = (self.wording.by_head(axioms) - axioms).maximum(0)
            votes[f"{name} of namesakes"] = csr_array(others / np.maximum(namesakes, 1))
        return votes

    @cached_property
    def _siblings(self) -> list["Siblings"]:
        kinds = self.likenesses.items()
        return [Siblings(kind, likeness.vectors, self._direct) for kind, likeness in kinds]

    def proposals(self, asking: Ints) -> Iterator[Edges]:
        yield edges_of(strongest(self._through, 12))
        for name, votes in self._votes.items():
            yield edges_of(strongest(votes, 5 if "ancestor" in name else 10))
        hubs = np.argsort(-self._direct.sum(axis=0).round(6), kind="stable")[:_HUBS]
        yield every_pair(asking, hubs)

    def features(self, child: Ints, parent: Ints) -> Features:
        direct, above = self._direct, self._above
        own, own_above = at(direct, child, parent), at(above, child, parent)
        children, below, depth = direct.sum(axis=0), above.sum(axis=0), above.sum(axis=1)
        siblings = np.maximum(children[parent] - own, 0)
        known_siblings = self.known.sum(axis=0)[parent] - at(self.known, child, parent)
        inherited = dots(self.above, above, child, parent)
        estimated_depth = self.above.sum(axis=1)
        features = {
            "reverse axiom": at(above, parent, child),
            "through a parent": np.minimum(at(self._through, child, parent), 1),
            "a class between": np.minimum(at(self._between, child, parent), 2) ** 0.5,
            "shared parent": np.minimum(dots(self.direct, direct, child, parent), 1),
            "parent's ancestors shared": inherited / (depth[parent] + 0.3),
            "child's ancestors shared": inherited / (estimated_depth[child] + 0.3),
            "siblings": np.minimum(np.log1p(siblings), 5),
            "siblings' share of all": np.sqrt(siblings / (children.sum() + 5)),
            "parent's descendants": np.minimum(
                np.log1p(np.maximum(below[parent] - own_above, 0)), 6
            ),
            "descendants' share of all": np.sqrt(
                np.maximum(below[parent] - own_above, 0) / (len(below) + 5)
            ),
            "child's children": np.minimum(np.log1p(children[child]), 4),
            "parent's depth": np.minimum(np.log1p(depth[parent]), 2.5),
            "child's depth": np.minimum(np.log1p(estimated_depth[child]), 2.5),
            "child's parents": np.minimum(self.direct.sum(axis=1)[child], 2),
            "child's best parent": self.direct.max(axis=1).toarray()[child],
            "parent is placed": self._placed[parent],
            "known siblings": np.minimum(np.log1p(known_siblings), 5),
            "has known children": known_siblings > 0,
            "share placed": np.full(len(child), self._placed.mean()),
            **{name: np.sqrt(at(votes, child, parent)) for name, votes in self._votes.items()},
        }
        for children_of in self._siblings:
            features |= children_of.features(child, parent)
        return features


class Siblings:
    """How like each child is to the parent's other children, as far as they are likely to be."""

    def __init__(self, kind: str, vectors: Floats, direct: Weights) -> None:
        self._kind, self._vectors, self._direct = kind, vectors, direct
        self._present, self._children = is_present(vectors), direct.sum(axis=0)
        self._sums = direct.T @ vectors
        self._squares = np.einsum("ij,ij->i", self._sums, self._sums)

    def features(self, child: Ints, parent: Ints) -> Features:
        own = at(self._direct, child, parent)
        siblings = np.maximum(self._children[parent] - own, 0)
        towards, itself = dots(self._vectors, self._sums, child, parent), own * self._present[child]
        squared = self._squares[parent] - 2 * itself * towards + itself**2
        return {
            f"like the siblings in {self._kind}": (towards - itself)
            / (np.sqrt(np.maximum(squared, 0)) + 0.3),
            f"like a sibling in {self._kind}": (towards - itself) / (siblings + 0.3),
        }
