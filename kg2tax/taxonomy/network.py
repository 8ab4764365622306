"""Runs the small neural networks that weigh the evidence for a candidate."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from kg2tax.model import Floats, Ints
from kg2tax.segments import inverse, run_starts
from kg2tax.taxonomy.pairs import Features

# The weights and biases of a dense network with rectifiers between its layers. Weights with three
# axes are those of several members, each of which sees only its own part of the layer before.
Layers: TypeAlias = list[tuple[Floats, Floats]]

_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Network:
    """Its outputs are the log odds that an axiom is true, and that it is direct if true."""

    measures: tuple[str, ...]
    typical: Floats  # the mean of each measure over the candidates that it was trained on
    layers: Layers

    def inputs(self, features: Features) -> Floats:
        """A row for each candidate. A measure that could not be taken is 0."""
        inputs = np.empty((len(self.measures), len(next(iter(features.values())))))
        for row, name in zip(inputs, self.measures, strict=True):
            row[:] = features.get(name, 0)
        return inputs.T

    def log_odds(self, inputs: Floats) -> Floats:
        # In a graph of many rare tags, most candidates have the very same measures as others.
        examples, kind = _distinct_rows(inputs)
        if 2 * len(examples) > len(inputs):
            return forward(self.layers, inputs)
        return forward(self.layers, inputs[examples])[kind]

    def added_by(self, measures: Collection[str], inputs: Floats, log_odds: Floats) -> Floats:
        """What these measures add to the log odds of truth, against typical values for them."""
        hidden = np.array([name in measures for name in self.measures])
        if not hidden.any():
            return np.zeros(len(inputs))
        (weights, bias), *others = self.layers
        first = weights * ~hidden[:, np.newaxis], bias + self.typical[hidden] @ weights[hidden]
        return log_odds[:, 0] - forward([first, *others], inputs)[:, 0]


def forward(layers: Layers, inputs: Floats) -> Floats:
    outputs = np.empty((len(inputs), len(layers[-1][1])))
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        values = inputs[start : start + _ROWS_AT_ONCE]
        for weights, bias in layers[:-1]:
            values = _product(values, weights)
            values += bias
            np.maximum(values, 0, out=values)
        outputs[start : start + _ROWS_AT_ONCE] = values @ layers[-1][0] + layers[-1][1]
    return outputs


def _product(values: Floats, weights: Floats) -> Floats:
    if weights.ndim == 2:
        return values @ weights
    rows, (members, width, height) = len(values), weights.shape
    product = np.empty((rows, members, height))
    by_member = values.reshape(rows, members, width).swapaxes(0, 1)
    np.matmul(by_member, weights, out=product.swapaxes(0, 1))
    return product.reshape(rows, members * height)


def _distinct_rows(inputs: Floats) -> tuple[Ints, Ints]:
    """One of each kind of row, and the kind of each. Two random sums tell the rows apart."""
    sums = np.random.RandomState(0).normal(size=(2, inputs.shape[1])) @ inputs.T
    order = np.argsort(sums[0])
    starts = run_starts(sums[0, order]) | run_starts(sums[1, order])
    return order[starts], (np.cumsum(starts) - 1)[inverse(order)]


def probability_of(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
