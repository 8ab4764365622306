"""What the likelihood model of `counts` makes of each pair."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from kg2tax.model import Basis, Ints
from kg2tax.scoring.evidence.kind import Evidence, NetworkName, Pool, capped_log
from kg2tax.scoring.pairs import Edges, Features, at, edges_of, logit, strongest


class Likelihood(Evidence):
    NETWORKS = NetworkName.STATED, NetworkName.UNSTATED
    FEATURES: ClassVar = {
        "belief": "the posterior that this is the direct parent",
        "odds of belief": "its log odds",
        "belief in or below it": "the posterior that the parent is this one or lies below it",
        "odds in or below it": "its log odds",
        "best belief": "the child's highest posterior",
        "believed siblings": "the expected number of the parent's other children",
        "guessed": "the model chose this edge",
        "first guess": "it chose it as the strongest",
        "guessed above": "its edges entail this one",
        "guessed below": "its edges entail the reverse",
        "omitted": "the child's subjects state ancestors, and miss this one, which others state",
        "breadth if coextensive": "the log odds, by its name, that the parent is the broader",
    }
    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        belief = self.graph.belief
        self._below = (belief + belief @ self.graph.guessed_above).sorted_indices()
        self._is_parent = (self.graph.guessed.sum(axis=0) > 0) & ~self.graph.universal
        self._children = belief.sum(axis=0)
        self._breadth = self.graph.padded(self.graph.likelihood.ordering.breadth)

    def propose(self) -> Iterator[Edges]:
        guessed = self.graph.guessed
        for matrix in (guessed, strongest(self.graph.belief, 8), strongest(guessed @ guessed, 2)):
            yield self.pool.from_graph(edges_of(matrix))

    def measure(self, child: Ints, parent: Ints) -> Features:
        graph, child, parent = self.graph, self.pool.classes[child], self.pool.classes[parent]
        belief, below = at(graph.belief, child, parent), at(self._below, child, parent)
        breadth, above = self._breadth, at(graph.guessed_above, child, parent)
        return {
            "belief": belief,
            "odds of belief": logit(belief),
            "belief in or below it": np.minimum(below, 1),
            "odds in or below it": logit(below),
            "best belief": graph.best_belief[child],
            "believed siblings": capped_log(np.maximum(self._children[parent] - belief, 0), 5),
            "guessed": at(graph.guessed, child, parent),
            "first guess": graph.first_guess[child] == parent,
            "guessed above": above,
            "guessed below": at(graph.guessed_above, parent, child),
            "omitted": graph.stated[child] & self._is_parent[parent] & (above == 0),
            "breadth if coextensive": (graph.extension[child] == graph.extension[parent])
            * np.clip(breadth[parent] - breadth[child], -6, 6),
        }
