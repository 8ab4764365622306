"""How far names and subjects bear each other out in this graph, which says how far each holds.

A *head-word pair* is a class and the longest name that ends its own, such as "Desk lamp" and
"Lamp". If such pairs keep the same company throughout a graph, its names are a good guide.
"""

import numpy as np

from kg2tax.core.arrays import at, dots, edges_of, strongest
from kg2tax.core.datatypes import Basis, Features, Floats, Ints
from kg2tax.core.regime import BORNE_OUT
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.wording import Wording


class Agreement(Evidence):
    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        wording, context, size = pool.of(Wording), pool.of(Context), len(pool.classes)
        spelling, self._ends = pool.of(Spelling), wording.ends
        child, parent = edges_of(strongest(wording.ends, 1))
        alike = dots(context.vectors, context.vectors, child, parent)
        self._common, self._company = len(child) / (size + 10), _mean(alike)
        children = np.bincount(parent, minlength=size)
        self._of_parent = np.bincount(parent, alike, size) / (children + 2)
        self._shared = _mean(self.graph.confidence(pool.classes[child], pool.classes[parent]))
        # Conversely, how alike the texts of two tags are where one mostly lies inside the other.
        child, parent = self.graph.holders(pool.classes[pool.children], 1, size_power=0)
        kept = (self.graph.confidence(child, parent) >= BORNE_OUT) & (pool.place[parent] >= 0)
        pairs = pool.from_graph((child[kept], parent[kept]))
        self._in_texts = _mean(dots(spelling.vectors, spelling.vectors, *pairs))

    def measure(self, child: Ints, parent: Ints) -> Features:
        ends, classes = at(self._ends, child, parent) > 0, self.pool.classes
        confidence = self.graph.confidence(classes[child], classes[parent])
        return {
            "endings are common": ends * self._common,
            "endings keep company": ends * self._company,
            "its endings keep company": ends * self._of_parent[parent],
            # Where head-word pairs share subjects, a pair that shares none is suspect.
            "endings share subjects": (confidence == 0) * self._shared,
            "overlap shows endings": confidence * self._shared,
            "overlap shows in texts": confidence * self._in_texts * 4,
        }


def _mean(values: Floats) -> float:
    """As if there were five more zeros, so that a few pairs say little."""
    return float(values.sum() / (len(values) + 5))
