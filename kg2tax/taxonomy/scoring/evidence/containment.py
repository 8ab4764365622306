"""How a pair compares with the rest of its graph, where that states ancestors.

A subject's *leaf tags* stand above none of its others. With one each, lying inside a tag means
being a kind of it. With many, it may mean being related. An *alternative* holds the whole child,
and is neither inside nor around the parent. On other graphs, a network would use these features to
recognise the families that it has seen.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import Basis, Floats, Ints
from kg2tax.core.regime import WELL_ATTESTED
from kg2tax.core.sparse import Edges, Features, at, dots, edges_of, strongest
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName, Pool, capped_log


class Containment(Evidence):
    NETWORKS = (NetworkName.STATED,)
    FEATURES: ClassVar = {
        "chance": "how readily a tag of this graph lies inside another by chance",
        "leaf tags": "the mean log of a subject's leaf tags, in the whole graph",
        "usual rivals": "the share of the tags of the child's size that have a rival",
        "rivals × leaf tags": "the log of the child's rivals, times the leaf tags",
        "any rival × leaf tags": "whether it has any, times the same",
        "misses × leaf tags": "whether a subject lacks the parent, times the same",
        "misses as usual": "the confidence of a partial overlap, times how common those are",
        "alternatives × leaf tags": "the log of the alternatives, times the leaf tags",
        "an alternative × leaf tags": "whether there is any, times the same",
        "child's leaf tags": "the mean log of the leaf tags of the child's subjects",
        "child's company": "the mean log of all tags of the child's subjects",
        "parent's company": "the same for the parent",
        "child is crossed": "the share of its partners that are neither inside nor around it",
        "parent is crossed": "the same for the parent",
        "child stands alone": "the share of its subjects that have no other tag",
        "ancestors stated": "how far the graph states ancestors",
        "alternatives": "the log of how many there are",
        "an alternative": "whether there is any",
    }
    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        graph, tag_sets = self.graph, self.graph.observed.tag_sets
        sets, guess = tag_sets.sets, graph.likelihood.taxonomy
        per_set = np.diff(sets.indptr)
        implied = (sets @ graph.guessed[: graph.tags, : graph.tags]).multiply(sets)
        leaves = np.log(np.maximum(per_set - np.diff(implied.indptr), 1))
        self._usual_leaves = min(leaves @ tag_sets.weights / tag_sets.subject_count, 1.5)
        self._leaves, self._company, self._alone = map(
            graph.mean_over_subjects, (leaves, np.log(np.maximum(per_set, 1)), per_set == 1)
        )
        attested = tag_sets.counts[guess.child] >= WELL_ATTESTED
        missing = attested & (guess.support < tag_sets.counts[guess.child])
        self._usual_misses = min(missing.sum() / (attested.sum() + 2), 0.5)
        octave = np.log2(np.maximum(graph.counts, 1)).astype(np.int64)
        with_rivals = np.bincount(octave, graph.nesting.rivals > 0)
        self._usual_rivals = (with_rivals / np.maximum(np.bincount(octave), 1))[octave]

    def propose(self) -> Iterator[Edges]:
        """Near misses, as users ask why those lost, and what a doubtful tag could fall back on."""
        graph, guessed = self.graph, self.graph.guessed
        doubtful = np.flatnonzero(graph.doubtful)
        yield edges_of(graph.nesting.near_misses)
        for higher, count in ((graph.belief[doubtful], 3), (guessed[doubtful] @ guessed, 2)):
            row, parent = edges_of(strongest(higher @ guessed, count))
            yield doubtful[row], parent
        yield graph.holders(doubtful, 4, size_power=-0.4)
        yield graph.holders(doubtful, 1, size_power=0.01)

    def measure(self, child: Ints, parent: Ints) -> Features:
        graph, leaves = self.graph, self._usual_leaves
        confidence, rivals = graph.confidence(child, parent), graph.nesting.rivals[child]
        alternatives = self._alternatives(child, parent)
        return {
            "chance": graph.likelihood.beliefs.chance,
            "leaf tags": leaves,
            "usual rivals": self._usual_rivals[child],
            "rivals × leaf tags": capped_log(rivals, 3) * leaves,
            "any rival × leaf tags": (rivals > 0) * leaves,
            "misses × leaf tags": (confidence < 1) * leaves,
            "misses as usual": (confidence < 1) * confidence * self._usual_misses,
            "alternatives × leaf tags": capped_log(alternatives, 4) * leaves,
            "an alternative × leaf tags": (alternatives > 0) * leaves,
            "child's leaf tags": np.minimum(self._leaves[child], 2),
            "child's company": np.minimum(self._company[child], 3),
            "parent's company": np.minimum(self._company[parent], 3),
            "child is crossed": graph.nesting.crossed[child],
            "parent is crossed": graph.nesting.crossed[parent],
            "child stands alone": self._alone[child],
            "ancestors stated": graph.regime.ancestors_stated,
            "alternatives": capped_log(alternatives, 4),
            "an alternative": alternatives > 0,
        }

    def _alternatives(self, child: Ints, parent: Ints) -> Floats:
        containers, rivals = self.graph.nesting.containers, self.graph.nesting.rivals
        rows = np.flatnonzero(rivals[child] > 0)
        child, parent, found = child[rows], parent[rows], np.zeros(len(child))
        around = dots(containers, containers, child, parent)
        children, row = np.unique(child, return_inverse=True)
        inside = at(containers[children] @ containers, row, parent)
        listed = containers.indptr[child + 1] - containers.indptr[child]
        others = listed - at(containers, child, parent)
        found[rows] = np.where(listed, np.maximum(others - around - inside, 0), rivals[child])
        return found
