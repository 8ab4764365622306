"""What the other likely and known axioms imply about a candidate."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import at, dots, edges_of, every_pair, strongest, weighted
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Basis, Edges, Features, Ints, Sparse
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.meaning import Meaning
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.wording import Wording

# The parents with the most children are proposed for every class.
_HUBS = 16
# The vote of a neighbour with the cosine c has the weight exp(this · (c - 1)). Cosines of
# texts are much lower than the others, so there it is c².
_SHARPNESS = 8


class Structure(Evidence):
    """Where the ontology, and the unstated network, put the child's neighbours and the parent.

    Classes that are like the child, in context, text, meaning or head noun, *vote* for their
    own parents. A class's own known axioms never speak for its candidates. So they can serve as a
    test of the network, as in `adjustments.ontology_test`.
    """

    basis = Basis.ONTOLOGY

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        assert pool.first and pool.known is not None
        self._first = pool.from_graph((pool.first.child, pool.first.parent))
        size, known = len(pool.classes), pool.from_graph((pool.known[:, 0], pool.known[:, 1]))
        # The first network's probabilities, of being a direct parent and of being above.
        self.direct = weighted(*self._first, pool.first.direct, size)
        self.above = weighted(*self._first, pool.first.probability, size)
        self.known = weighted(*known, 1, size).sign()
        # The same, but with the known parents and ancestors for each class that has any.
        self._placed = np.diff(self.known.indptr) > 0
        is_open = ~self._placed[:, np.newaxis]
        self._direct = csr_array(self.direct * is_open + self.known)
        self._above = csr_array(self.above * is_open + ancestors(size, *known))
        self._through = self.direct @ self._above
        self._between = self.above.power(2) @ self._above.power(2)
        self._votes = dict(self._counted_votes())

    def _counted_votes(self) -> Iterator[tuple[str, Sparse]]:
        pool, wording = self.pool, self.pool.of(Wording)
        likenesses = {"context": pool.of(Context).alike, "text": pool.of(Spelling).alike}
        if Meaning.applies_to(pool):
            likenesses["name"] = pool.of(Meaning).alike
        axioms = {"parent": self._direct, "ancestor": self._above, "known parent": self.known}
        for kind, alike in likenesses.items():
            near = alike.copy()
            near.data = near.data**2 if kind == "text" else np.exp(_SHARPNESS * (near.data - 1))
            near = csr_array(near / (near.sum(axis=1) + 0.02)[:, np.newaxis])
            for name, edges in axioms.items():
                yield f"{name} of those alike in {kind}", near @ edges
        namesakes = np.maximum(wording.namesakes, 1)[:, np.newaxis]
        for name, edges in axioms.items():
            others = (wording.by_head(edges) - edges).maximum(0)
            yield f"{name} of namesakes", csr_array(others / namesakes)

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
        return {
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
