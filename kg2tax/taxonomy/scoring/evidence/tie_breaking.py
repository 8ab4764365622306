"""What names say where ancestors are stated. Their meaning is read only for tags in doubt."""

from typing import ClassVar

import numpy as np

from kg2tax.core.datatypes import Basis, Ints
from kg2tax.core.sparse import Features
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName, Pool
from kg2tax.taxonomy.scoring.evidence.structure import Siblings
from kg2tax.taxonomy.scoring.language.senses import Embedding, Senses


class TieBreaking(Evidence):
    NETWORKS = (NetworkName.STATED,)
    FEATURES: ClassVar = {
        "extends its name": "the child's name has the parent's and more",
        "its name extends": "the reverse",
        **Embedding.FEATURES,
        **Senses.FEATURES,
        **Siblings.features_in("name"),
    }
    basis = Basis.NAMES

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        graph = self.graph
        self._readers: tuple[Embedding | Senses | Siblings, ...] = ()
        if graph.english and graph.doubtful.any():
            phrases, belief = pool.table.phrases, graph.belief[: graph.tags, : graph.tags]
            embedding = Embedding(phrases, graph.english)
            siblings = Siblings("name", embedding.vectors, belief)
            self._readers = embedding, Senses(phrases, graph.english), siblings

    def measure(self, child: Ints, parent: Ints) -> Features:
        extension = self.graph.likelihood.names.extension(child, parent)
        features: Features = dict.fromkeys(self.FEATURES, 0)
        features |= {"extends its name": extension > 0, "its name extends": extension < 0}
        rows = np.flatnonzero(self.graph.doubtful[child])
        for reader in self._readers:
            for name, values in reader.measure(child[rows], parent[rows]).items():
                features[name] = np.bincount(rows, values, len(child))
        return features
