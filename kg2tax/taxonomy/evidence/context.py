"""How alike two tags are in the company that they keep: other tags, or properties."""

import numpy as np
from scipy.sparse import csr_array

from kg2tax.model import Floats, Ints
from kg2tax.segments import row_of_entries
from kg2tax.taxonomy.neighbours import best_matches, neighbourhoods
from kg2tax.taxonomy.pairs import Features, Weights, dots, strongest
from kg2tax.taxonomy.vectors import is_present, unit

_DIMENSIONS = 48
_MOST_CONTEXTS = 40
_AT_ONCE = 1 << 16


class Context:
    def __init__(self, counts: Weights, asking: Ints) -> None:
        """`counts` has a row for each class, and the subjects that it has in each context."""
        self._surprise = strongest(_surprise(counts), _MOST_CONTEXTS)
        self._total = np.maximum(self._surprise.sum(axis=1), 1e-9)
        self.vectors = _reduced(self._surprise)
        self._present, self._has = is_present(self.vectors), self._surprise.sign()
        self.alike = best_matches(
            self.vectors, self.vectors, asking, neighbourhoods(self.vectors), 10
        )

    def features(self, child: Ints, parent: Ints) -> Features:
        present, has = self._present, self._has
        return {
            "both have contexts": present[child] & present[parent],
            "likeness of contexts": dots(self.vectors, self.vectors, child, parent),
            "child's contexts shared": dots(self._surprise, has, child, parent)
            / self._total[child],
            "parent's contexts shared": dots(has, self._surprise, child, parent)
            / self._total[parent],
        }


def _surprise(counts: Weights) -> Weights:
    """How much commoner each context is in a class than elsewhere, trusted as far as it is seen."""
    rows, data = row_of_entries(counts), counts.data
    overall = counts.sum(axis=0)[counts.indices] / max(data.sum(), 1)
    lift = np.log1p(data / counts.sum(axis=1)[rows] / overall)
    return csr_array(
        (lift * data / (data + 1), counts.indices.copy(), counts.indptr.copy()), counts.shape
    )


def _reduced(matrix: Weights) -> Floats:
    """Unit vectors along the rows' main axes, so that rows with related contexts agree."""
    used, columns = np.unique(matrix.indices, return_inverse=True)
    matrix = csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], max(len(used), 1)))
    matrix = csr_array(
        matrix / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), 1e-12))[:, np.newaxis]
    )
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
