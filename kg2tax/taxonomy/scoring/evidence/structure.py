"""What the other likely and known axioms imply about a candidate."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Basis, Floats, Ints
from kg2tax.core.sparse import (
    Edges,
    Features,
    Sparse,
    at,
    dots,
    edges_of,
    every_pair,
    strongest,
    weighted,
)
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.meaning import Meaning
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.english import is_present

# The parents with the most children are proposed for every class.
_HUBS = 16
# The vote of a neighbour with the cosine c has the weight exp(this · (c - 1)). Cosines of
# texts are much lower than the others, so there it is c².
_SHARPNESS = 8


class Siblings:
    """How like each child is to the parent's other children, as far as they are likely to be."""

    def __init__(self, kind: str, vectors: Floats, direct: Sparse) -> None:
        self._kind, self._vectors, self._direct = kind, vectors, direct
        self._present, self._children = is_present(vectors), direct.sum(axis=0)
        self._sums = direct.T @ vectors
        self._squares = np.einsum("ij,ij->i", self._sums, self._sums)

    def measure(self, child: Ints, parent: Ints) -> Features:
        own = at(self._direct, child, parent)
        siblings = np.maximum(self._children[parent] - own, 0)
        towards, itself = dots(self._vectors, self._sums, child, parent), own * self._present[child]
        # |s - v|² = |s|² - 2·s·v + |v|², for the sum s of all children and the child's own part v.
        squared = self._squares[parent] - 2 * itself * towards + itself**2
        return {
            f"like the siblings in {self._kind}": (towards - itself)
            / (np.sqrt(np.maximum(squared, 0)) + 0.3),
            f"like a sibling in {self._kind}": (towards - itself) / (siblings + 0.3),
        }


class Structure(Evidence):
    """Where the ontology, and the unstated network, put the child's neighbours and the parent.

    Classes that are like the child, in context, text, meaning or head noun, *vote* for their
    own parents. A class's own known axioms never speak for its candidates. So they can serve as a
    test of the network, as in `adjustments.ontology_test`.
    """

    basis = Basis.ONTOLOGY

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        wording, context, meaning = pool.of(Wording), pool.of(Context), pool.of(Meaning)
        assert pool.first and pool.known is not None and wording and context
        self._first = pool.from_graph((pool.first.child, pool.first.parent))
        size, known = len(pool.classes), pool.from_graph((pool.known[:, 0], pool.known[:, 1]))
        # The first network's probabilities, of being a direct parent and of being above.
        self.direct = weighted(*self._first, pool.first.direct, size)
        self.above = weighted(*self._first, pool.first.probability, size)
        self.known = weighted(*known, 1, size).sign()
        self.wording, self._likenesses = wording, {"context": (context.vectors, context.alike)}
        if spelling := pool.of(Spelling):
            self._likenesses["text"] = spelling.vectors, spelling.alike
        if meaning:
            self._likenesses["name"] = meaning.embedding.vectors, meaning.alike

    @cached_property
    def _placed(self) -> Floats:
        return np.asarray(np.diff(self.known.indptr) > 0, dtype=np.float64)

    @cached_property
    def _direct(self) -> Sparse:
        """The known parents of a class that has any, and otherwise its likely ones."""
        return csr_array(self.direct * (1 - self._placed)[:, np.newaxis] + self.known)

    @cached_property
    def _above(self) -> Sparse:
        known_above = ancestors(len(self._placed), *edges_of(self.known))
        return csr_array(self.above * (1 - self._placed)[:, np.newaxis] + known_above)

    @cached_property
    def _through(self) -> Sparse:
        return self.direct @ self._above

    @cached_property
    def _between(self) -> Sparse:
        return self.above.power(2) @ self._above.power(2)

    @cached_property
    def _votes(self) -> dict[str, Sparse]:
        votes = {}
        for kind, (_, alike) in self._likenesses.items():
            near = alike.copy()
            near.data = near.data**2 if kind == "text" else np.exp(_SHARPNESS * (near.data - 1))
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
    def _siblings(self) -> list[Siblings]:
        kinds = self._likenesses.items()
        return [Siblings(kind, vectors, self._direct) for kind, (vectors, _) in kinds]

    def propose(self) -> Iterator[Edges]:
        yield self._first
        yield edges_of(strongest(self._through, 12))
        for name, votes in self._votes.items():
            yield edges_of(strongest(votes, 5 if "ancestor" in name else 10))
        hubs = np.argsort(-self._direct.sum(axis=0).round(6), kind="stable")[:_HUBS]
        yield every_pair(self.pool.children, hubs)

    def measure(self, child: Ints, parent: Ints) -> Features:
        direct, above = self._direct, self._above
        own, own_above = at(direct, child, parent), at(above, child, parent)
        children, below, depth = direct.sum(axis=0), above.sum(axis=0), above.sum(axis=1)
        siblings = np.maximum(children[parent] - own, 0)
        descendants = np.maximum(below[parent] - own_above, 0)
        known_siblings = self.known.sum(axis=0)[parent] - at(self.known, child, parent)
        inherited = dots(self.above, above, child, parent)
        estimated_depth = self.above.sum(axis=1)
        features = {
            "reverse axiom": at(above, parent, child),
            # The probability that a likely parent of the child stands below this one.
            "through a parent": np.minimum(at(self._through, child, parent), 1),
            "a class between": np.minimum(at(self._between, child, parent), 2) ** 0.5,
            # The probability that the two are siblings.
            "shared parent": np.minimum(dots(self.direct, direct, child, parent), 1),
            "parent's ancestors shared": inherited / (depth[parent] + 0.3),
            "child's ancestors shared": inherited / (estimated_depth[child] + 0.3),
            "siblings": capped_log(siblings, 5),
            "siblings' share of all": np.sqrt(siblings / (children.sum() + 5)),
            "parent's descendants": capped_log(descendants, 6),
            "descendants' share of all": np.sqrt(descendants / (len(below) + 5)),
            "child's children": capped_log(children[child], 4),
            "parent's depth": capped_log(depth[parent], 2.5),
            "child's depth": capped_log(estimated_depth[child], 2.5),
            "child's parents": np.minimum(self.direct.sum(axis=1)[child], 2),
            "child's best parent": self.direct.max(axis=1).toarray()[child],
            "parent is placed": self._placed[parent],
            "known siblings": capped_log(known_siblings, 5),
            "has known children": known_siblings > 0,
            "share placed": self._placed.mean(),
            **{name: np.sqrt(at(votes, child, parent)) for name, votes in self._votes.items()},
        }
        for children_of in self._siblings:
            features |= children_of.measure(child, parent)
        return features
