"""How far the kinds of evidence bear each other out in this graph, which says how far each holds.

A *head-word pair* is a class and the longest name that ends its own.
"""

from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import Basis, Floats, Ints
from kg2tax.core.regime import BORNE_OUT
from kg2tax.core.sparse import Features, at, dots, edges_of, strongest
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.wording import Wording


class Agreement(Evidence):
    FEATURES: ClassVar = {
        "endings are common": "for such a pair, the share of the classes that are in one",
        "endings keep company": "for such a pair, the mean likeness in context of all of them",
        "its endings keep company": "the same for those with this parent",
        "endings share subjects": "the mean confidence of all of them",
        "overlap shows endings": "that, times this pair's confidence",
        "overlap shows in texts": (
            "the likeness in text of tags that mostly overlap, times the same"
        ),
    }
    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        wording, context, spelling = pool.of(Wording), pool.of(Context), pool.of(Spelling)
        assert wording and context and spelling
        self._ends, graph, size = wording.ends, self.graph, len(pool.classes)
        child, parent = edges_of(strongest(wording.ends, 1))
        alike = dots(context.vectors, context.vectors, child, parent)
        self._common, self._company = len(child) / (size + 10), _mean(alike)
        self._of_parent = np.bincount(parent, alike, size) / (
            np.bincount(parent, minlength=size) + 2
        )
        self._shared = _mean(graph.confidence(pool.classes[child], pool.classes[parent]))
        child, parent = graph.holders(pool.classes[pool.children], 1, size_power=0)
        kept = (graph.confidence(child, parent) >= BORNE_OUT) & (pool.place[parent] >= 0)
        pairs = pool.from_graph((child[kept], parent[kept]))
        self._in_texts = _mean(dots(spelling.vectors, spelling.vectors, *pairs))

    def measure(self, child: Ints, parent: Ints) -> Features:
        ends, classes = at(self._ends, child, parent) > 0, self.pool.classes
        confidence = self.graph.confidence(classes[child], classes[parent])
        return {
            "endings are common": ends * self._common,
            "endings keep company": ends * self._company,
            "its endings keep company": ends * self._of_parent[parent],
            "endings share subjects": (confidence == 0) * self._shared,
            "overlap shows endings": confidence * self._shared,
            "overlap shows in texts": confidence * self._in_texts * 4,
        }


def _mean(values: Floats) -> float:
    """Drawn towards 0 where there are few."""
    return float(values.sum() / (len(values) + 5))
