"""Runs the small neural networks that weigh the evidence for a candidate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from kg2tax.core.datatypes import PRIOR, Features, Floats
from kg2tax.core.errors import InputError

# The weights and biases of a dense network with rectifiers between its layers.
Layers: TypeAlias = list[tuple[Floats, Floats]]

_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Network:
    """Its outputs are the log odds that an axiom is true, and that it is direct if true."""

    features: list[str]  # the names of its inputs, in order
    typical: Floats  # the mean of each feature over the candidates that it was trained on
    layers: Layers

    def inputs(self, measured: Features) -> Floats:
        """A row for each candidate. A feature that the graph has no evidence for is 0."""
        if unknown := measured.keys() - self.features:
            raise InputError(
                f"The weights lack these features: {', '.join(sorted(unknown))}.",
                "Train them again.",
            )
        return as_matrix(measured, self.features)

    def log_odds(self, inputs: Floats) -> Floats:
        return forward(self.layers, inputs)

    def parts(
        self, inputs: Floats, total: Floats, groups: Mapping[str, Features]
    ) -> dict[str, Floats]:
        """Splits the `total` log odds of truth into a prior and what each group of features adds.

        The prior is the output for typical values in all the groups. Each group then gets its real
        values in turn, in one order and in the reverse, and is credited with the mean change. So
        the parts add up exactly. Features in no group must be 0.
        """
        (weights, bias), *others = self.layers

        def with_typical(names: Sequence[str]) -> Floats:
            """The output if these groups had typical values, which are folded into the bias."""
            hidden = np.isin(self.features, [each for name in names for each in groups[name]])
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


def as_matrix(measured: Features, names: Sequence[str]) -> Floats:
    columns = np.zeros((len(names), len(next(iter(measured.values())))))
    for column, name in zip(columns, names, strict=True):
        column[:] = measured.get(name, 0)
    return columns.T


def layers_in(array: Callable[[str], Any], name: str) -> Layers:
    def each(part: str) -> list[Floats]:
        count = int(array(f"{name}.count"))
        return [array(f"{name}.{at}.{part}").astype(np.float64) for at in range(count)]

    return list(zip(each("weights"), each("bias"), strict=True))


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
