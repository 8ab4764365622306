"""Runs the small neural networks that weigh the evidence for a candidate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from kg2tax.core.datatypes import PRIOR, Floats, Mask

# The weights and biases of a dense network with rectifiers between its layers. Weights with three
# axes are those of several members, each of which sees only its own part of the layer before.
Layers: TypeAlias = list[tuple[Floats, Floats]]

_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Network:
    """Its outputs are the log odds that an axiom is true, and that it is direct if true."""

    typical: Floats  # the mean of each feature over the candidates that it was trained on
    layers: Layers

    def log_odds(self, inputs: Floats) -> Floats:
        return forward(self.layers, inputs)

    def parts(self, inputs: Floats, total: Floats, groups: Mapping[str, Mask]) -> dict[str, Floats]:
        """Splits the `total` log odds of truth into a prior and what each group of features adds.

        The prior is the output for typical values in all the groups. Each group then gets its real
        values in turn, in one order and in the reverse, and is credited with the mean change. So
        the parts add up exactly. Features in no group must be 0.
        """
        (weights, bias), *others = self.layers

        def with_typical(names: Sequence[str]) -> Floats:
            hidden = np.any([groups[name] for name in names], axis=0)
            first = weights * ~hidden[:, np.newaxis], bias + self.typical[hidden] @ weights[hidden]
            rows = inputs[:1] if len(names) == len(groups) else inputs
            return forward([first, *others], rows)[:, 0]

        prior = np.resize(with_typical(list(groups)), len(total))
        parts = {PRIOR: prior} | dict.fromkeys(groups, np.zeros(len(total)))
        for order in (list(groups), list(groups)[::-1]):
            steps = [prior, *(with_typical(order[at:]) for at in range(1, len(order))), total]
            for name, (before, after) in zip(order, pairwise(steps), strict=True):
                parts[name] = parts[name] + (after - before) / 2
        return parts


def layers_in(array: Callable[[str], Any], name: str) -> Layers:
    return [
        (
            array(f"{name}.{at}.weights").astype(np.float64),
            array(f"{name}.{at}.bias").astype(np.float64),
        )
        for at in range(int(array(f"{name}.count")))
    ]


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
