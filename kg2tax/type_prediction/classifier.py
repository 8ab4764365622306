"""Softmax regression of low rank, which names a hidden type from features and the visible types.

A subject's scores are inputs · vectors · outputs + prior, and its chances are their softmax.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from kg2tax.core.arrays import dots, edges_of
from kg2tax.core.datatypes import Counts, Floats, Ints, Mask, Sparse
from kg2tax.type_prediction.graph import TypedGraph, evened

_RANK = 48  # the length of an input's vector
_BATCH = 256  # subjects in a step of training
_CHUNK = 1 << 15  # subjects whose inputs are prepared together
# Training makes so many passes over the subjects, within these bounds on the steps.
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 16, 200, 2000
_RATE, _OUTPUT_RATE = 0.04, 0.015  # of learning, for `vectors` and for `outputs`
_DROPOUT = 0.35  # the share of a subject's features that a step does not see
SHOWN = 5  # the most types that the classifier names for a subject


@dataclass(frozen=True)
class Classifier:
    graph: TypedGraph
    vectors: NDArray[np.float32]  # for each feature, and then for each class as a visible type
    outputs: NDArray[np.float32]  # a column for each type that is learnt
    prior: NDArray[np.float32]  # for each of those, the logarithm of its number of subjects

    def inputs(self, features: Sparse, visible: Counts) -> Sparse:
        return hstack([features, evened(self.graph.closed(visible))], "csr")

    def blind_to(self, features: Mask) -> "Classifier":
        vectors = self.vectors.copy()
        vectors[np.flatnonzero(features)] = 0
        return replace(self, vectors=vectors)

    def chances(self, hidden: Any, visible: Counts) -> Any:
        """For each type that a subject lacks, the chance that it is the hidden one."""
        scores = hidden @ self.outputs + self.prior
        scores[edges_of(visible[:, self.graph.learnt])] = -1e4
        # The clip avoids subnormal floats, which are slow to compute with.
        np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-30), out=scores)
        return scores / scores.sum(axis=1, keepdims=True)

    def likeliest(self, subjects: Ints, visible: Counts, barred: Counts) -> Sparse:
        """Each subject's highest `chances`, with a column per class. The `barred` get none."""
        inputs = self.inputs(self.graph.features[subjects], visible)
        chances = self.chances(inputs @ self.vectors, barred)
        count, rows = min(SHOWN, chances.shape[1]), np.arange(len(subjects))
        columns, values = np.zeros((len(rows), count), np.int64), np.zeros((len(rows), count))
        for place in range(count):
            columns[:, place] = best = chances.argmax(axis=1)
            values[:, place], chances[rows, best] = chances[rows, best], 0
        places = rows.repeat(count), self.graph.learnt[columns.ravel()]
        return csr_array((values.ravel(), places), visible.shape)

    def contributions(self, subjects: Ints, types: Ints) -> tuple[Ints, Ints, Floats]:
        """For each input of each subject: the subject's place, the input, and its gain.

        The gain is what the input adds to the type's score, beyond what it adds to an average type.
        """
        inputs = self.inputs(self.graph.features[subjects], self.graph.stated[subjects])
        shares = np.exp(self.prior) / np.exp(self.prior).sum()
        pair, column = edges_of(inputs)
        output = np.searchsorted(self.graph.learnt, types)[pair]
        beyond_usual = self.outputs.T - self.outputs @ shares
        return pair, column, inputs.data * dots(self.vectors, beyond_usual, column, output)


def train(graph: TypedGraph, subjects: Ints) -> Classifier:
    """By AdaGrad. In each pass, half the subjects hide all their types, and the others one."""
    features, stated = graph.features[subjects], graph.stated[subjects]
    rng = np.random.default_rng(0)
    model = Classifier(
        graph,
        np.zeros((features.shape[1] + stated.shape[1], _RANK), np.float32),
        (rng.normal(size=(_RANK, len(graph.learnt))) / _RANK**0.5).astype(np.float32),
        np.log(stated.sum(axis=0)[graph.learnt] + 0.1).astype(np.float32),
    )
    vectors, outputs = model.vectors, model.outputs
    squares = np.full((len(vectors), 1), 1e-2, np.float32)
    output_squares = np.full(len(graph.learnt), 1e-3, np.float32)
    steps = np.clip(_EPOCHS * len(subjects) // _BATCH, _FEWEST_STEPS, _MOST_STEPS)
    order = rng.permutation(len(subjects))
    drawn = np.resize(order, steps * min(_BATCH, 4 * len(subjects)))
    for rows in np.array_split(drawn, -(-len(drawn) // _CHUNK)):
        kept, types = features[rows], stated[rows]
        kept.data *= (rng.random(kept.nnz, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        visible = graph.with_one_hidden(types, rng)
        visible.data *= np.repeat(rng.random(len(rows)) < 0.5, np.diff(visible.indptr))
        kept.eliminate_zeros()
        visible.eliminate_zeros()
        inputs = model.inputs(kept, visible)
        # Each of a subject's n hidden types is wanted with the chance 1/n.
        wanted = evened((types > visible)[:, graph.learnt]).power(2)
        size = len(drawn) // steps
        for batch in (slice(start, start + size) for start in range(0, len(rows), size)):
            part, targets = inputs[batch], wanted[batch].toarray()
            # Only the vectors of the inputs that occur in the batch are read and changed.
            used, columns = np.unique(part.indices, return_inverse=True)
            part = csr_array((part.data, columns, part.indptr), (len(targets), len(used)))
            hidden = part @ vectors[used]
            errors = model.chances(hidden, visible[batch]) * targets.sum(axis=1)[:, None] - targets
            slope, output_slope = part.T @ (errors @ outputs.T), hidden.T @ errors
            squares[used] += np.square(slope).mean(axis=1, keepdims=True)
            output_squares += np.square(output_slope).mean(axis=0)
            vectors[used] -= _RATE * slope / np.sqrt(squares[used])
            outputs -= _OUTPUT_RATE * output_slope / np.sqrt(output_squares)
    return model
