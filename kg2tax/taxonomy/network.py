"""Runs the small neural networks that weigh the evidence for a candidate."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from kg2tax.model import Floats
from kg2tax.taxonomy.pairs import Features

# The weights and biases of a dense network with rectifiers between its layers.
Layers: TypeAlias = list[tuple[Floats, Floats]]

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Network:
    """Its outputs are the log odds that an axiom is true, and that it is direct if true."""

    measures: tuple[str, ...]
    typical: Floats  # the mean of each measure over the candidates that it was trained on
    layers: Layers

    def inputs(self, features: Features) -> Floats:
        """A row for each candidate. A measure that could not be taken is 0."""
        inputs = np.zeros((len(self.measures), len(next(iter(features.values())))))
        for row, name in zip(inputs, self.measures, strict=True):
            row[:] = features.get(name, 0)
        return inputs.T

    def log_odds(self, inputs: Floats) -> Floats:
        return forward(self.layers, inputs)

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
            values = values @ weights
            values += bias
            np.maximum(values, 0, out=values)
        outputs[start : start + _ROWS_AT_ONCE] = values @ layers[-1][0] + layers[-1][1]
    return outputs


def probability_of(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
