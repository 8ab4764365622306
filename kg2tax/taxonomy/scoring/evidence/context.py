"""How alike two tags are in the company that they keep: other tags, or properties."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core import arrays
from kg2tax.core.datatypes import Basis, Edges, Features, Floats, Ints, Sparse
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool
from kg2tax.taxonomy.scoring.language.english import is_present, unit
from kg2tax.taxonomy.scoring.neighbours import best_matches, neighbourhoods

_DIMENSIONS = 48
_MOST_CONTEXTS = 40
_AT_ONCE = 1 << 16
# The largest tags are proposed as parents of every class that a name or properties could place.
_LARGEST_FOR_ALL = 6


class Context(Evidence):
    """A tag's *contexts* are the properties of its subjects if those were read, or else their tags.

    Each context is weighed by its pointwise mutual information (PMI) with the tag. Violin and Cello
    are alike if the same contexts weigh most for both, even if no subject is both.
    """

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        use, contexts, self.basis = self.graph.observed.properties, self.graph.shared, Basis.COUNTS
        if use and use.links:
            contexts = arrays.widened(use.subjects, len(use.links), self.graph.size)
            self.basis = Basis.PROPERTIES
        self._pmi = arrays.strongest(_smoothed_pmi(contexts[pool.classes]), _MOST_CONTEXTS)
        self._total = np.maximum(self._pmi.sum(axis=1), 1e-9)
        self.vectors = vectors = _reduced(self._pmi)
        self._present, self._has = is_present(vectors), self._pmi.sign()
        self.alike = best_matches(vectors, vectors, pool.children, neighbourhoods(vectors), 10)

    def propose(self) -> Iterator[Edges]:
        pool, children = self.pool, self.pool.children
        yield pool.from_graph(self.graph.holders(pool.classes[children], 8, size_power=-0.4))
        yield arrays.edges_of(arrays.strongest(self.alike, 4))
        if self.basis != Basis.PROPERTIES:
            children = children[[bool(pool.table.phrases[at].words) for at in children.tolist()]]
        largest = np.argsort(-self.graph.counts[pool.classes], kind="stable")
        yield arrays.every_pair(children, largest[:_LARGEST_FOR_ALL])

    def measure(self, child: Ints, parent: Ints) -> Features:
        pmi, has, total = self._pmi, self._has, self._total
        return {
            "both have contexts": self._present[child] & self._present[parent],
            "likeness of contexts": arrays.dots(self.vectors, self.vectors, child, parent),
            # The share of the child's PMI that lies in contexts which the parent has too.
            "child's contexts shared": arrays.dots(pmi, has, child, parent) / total[child],
            "parent's contexts shared": arrays.dots(has, pmi, child, parent) / total[parent],
        }


def _smoothed_pmi(counts: Sparse) -> Sparse:
    """log(1 + P(context | class) / P(context)), times n / (n + 1) for n subjects."""
    rows, data = arrays.row_of_entries(counts), counts.data
    overall = counts.sum(axis=0)[counts.indices] / max(data.sum(), 1)
    lift = np.log1p(data / counts.sum(axis=1)[rows] / overall)
    smoothed = lift * data / (data + 1)
    return csr_array((smoothed, counts.indices.copy(), counts.indptr.copy()), counts.shape)


def _reduced(matrix: Sparse) -> Floats:
    """Unit vectors along the rows' main axes, so that rows with related contexts agree.

    This is a randomised singular value decomposition: random axes, improved by two power steps.
    """
    used, columns = np.unique(matrix.indices, return_inverse=True)
    matrix = csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], max(len(used), 1)))
    matrix = arrays.unit_rows(matrix)
    # An axis is as long as there are contexts, which may be millions, so it is made in pieces.
    by_context, random = matrix.T.tocsr(), np.random.RandomState(0)
    pieces = [by_context[at : at + _AT_ONCE] for at in range(0, by_context.shape[0], _AT_ONCE)]
    along = np.zeros((matrix.shape[0], _DIMENSIONS))
    for piece in pieces:
        along += piece.T @ random.normal(size=(piece.shape[0], _DIMENSIONS))
    for _ in range(2):
        gram, further = np.zeros((_DIMENSIONS, _DIMENSIONS)), np.zeros_like(along)
        for piece in pieces:
            axes = piece @ along
            gram += axes.T @ axes
            further += piece.T @ axes
        # Made orthonormal by way of their small Gram matrix, which is far quicker than QR.
        lengths, turn = np.linalg.eigh(gram)
        real = lengths > 1e-12 * lengths.max()
        along = further @ (turn * real / np.sqrt(np.where(real, lengths, 1)))
    return unit(along)
