"""The sizes of two tags, and the subjects that they share.

a is the child, b the parent, and N counts subjects. Of a sample, only those that were seen count.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import TOP, Basis, Ints
from kg2tax.core.sparse import Edges, Features, at, behind, edges_of, logit, strongest
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName, Pool, capped_log


class Overlap(Evidence):
    NETWORKS = NetworkName.STATED, NetworkName.UNSTATED
    FEATURES: ClassVar = {
        "parent is a tag": "b has subjects. If not, the next five are 0",
        "parent's subjects": "log N(b)",
        "parent's size among the tags": "log N(b), less its mean over the tags",
        "parent's share of all": "√(N(b) / N)",
        "size ratio": "log(N(b) / N(a))",
        "parent's partners": "the tags that b meets, over √N(b)",
        "parent stands alone": "the share of b's subjects that have no other tag",
        "child's subjects": "log N(a)",
        "child has one subject": "N(a) = 1",
        "they meet": "N(a,b) > 0",
        "support": "log N(a,b)",
        "confidence": "N(a,b) / N(a)",
        "sure confidence": "N(a,b) / (N(a) + 2)",
        "confidence behind the best": "how far the last falls short of a's best candidate",
        "wholly inside": "log N(a), if b holds all of a",
        "misses": "log(N(a) - N(a,b))",
        "reverse confidence": "N(a,b) / (N(b) + 1)",
        "lift": "the smoothed PMI of a and b",
        "information within its parent": "N(a,b) · log(N(parent of b) / N(b))",
        "tags inside parent": "how many tags b holds wholly, beyond chance",
        "parent's generality": "how much of other tags b holds",
        "child's generality": "the same for a",
        "coextensive": "a and b have the same subjects",
        "coextensive with child": "how many other tags have a's subjects",
        "coextensive with parent": "how many other tags have b's subjects",
        "rivals": "a's containers that the likelihood model passed over",
        "no rival": "there is none",
    }
    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        graph, observed = self.graph, self.graph.observed
        self._seen = graph.counts if observed.seen is None else graph.padded(observed.seen)
        self._alone = graph.mean_over_subjects(np.diff(observed.tag_sets.sets.indptr) == 1)
        self._holds, self._partners = graph.padded(graph.regime.holds), np.diff(graph.shared.indptr)
        self._usual_size = np.log(observed.tag_sets.counts).mean()

    def measure(self, child: Ints, parent: Ints) -> Features:
        graph, child, parent = self.graph, self.pool.classes[child], self.pool.classes[parent]
        counts, nesting = graph.counts, graph.nesting
        everyone = graph.observed.tag_sets.subject_count
        low, high = np.maximum(counts[child], 1), np.maximum(counts[parent], 1)
        estimated = at(graph.shared, child, parent)
        confidence, seen = estimated / low, self._seen[child]
        shared, used = confidence * seen, counts[parent] > 0
        sure = shared / (seen + 2)
        above = graph.first_guess[parent]
        around = np.where(above == TOP, everyone, counts[above])
        of_parent = {
            "parent is a tag": 1.0,
            "parent's subjects": np.minimum(np.log(high), 7),
            "parent's size among the tags": np.clip(np.log(high) - self._usual_size, -4, 6),
            "parent's share of all": np.sqrt(high / everyone),
            "size ratio": np.clip(np.log(high / low), -5, 7),
            "parent's partners": capped_log(self._partners[parent] / np.sqrt(high), 3),
        }
        information = shared * np.maximum(np.log(around / high), 0)
        return {
            **{name: values * used for name, values in of_parent.items()},
            "parent stands alone": self._alone[parent],
            "child's subjects": capped_log(seen, 6),
            "child has one subject": seen == 1,
            "they meet": shared > 0,
            "support": capped_log(shared, 5),
            "confidence": confidence,
            "sure confidence": sure,
            "confidence behind the best": behind(child, sure),
            "wholly inside": (confidence == 1) * capped_log(seen, 4),
            "misses": capped_log(seen - shared, 4),
            "reverse confidence": estimated / (high + 1),
            "lift": np.clip(np.log((shared + 0.5) / (seen * high / everyone + 0.5)), -3, 5),
            "information within its parent": capped_log(information, 4),
            "tags inside parent": capped_log(self._holds[parent], 3),
            "parent's generality": capped_log(nesting.generality[parent], 5),
            "child's generality": capped_log(nesting.generality[child], 5),
            "coextensive": graph.extension[child] == graph.extension[parent],
            "coextensive with child": capped_log(graph.coextensive[child] - 1, 2.5),
            "coextensive with parent": capped_log(graph.coextensive[parent] - 1, 2.5),
            "rivals": capped_log(nesting.rivals[child], 4),
            "no rival": nesting.rivals[child] == 0,
        }


# MERGED: What the likelihood model of `counts` makes of each pair.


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
