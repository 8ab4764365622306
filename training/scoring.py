"""Trains the networks that weigh the evidence for a candidate axiom."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optax

from kg2tax.dag import has_pairs
from kg2tax.model import Floats, Mask
from kg2tax.taxonomy import stated
from kg2tax.taxonomy.estimates import Measured
from kg2tax.taxonomy.evidence.meaning import english_for
from kg2tax.taxonomy.evidence.overlap import Overlap
from kg2tax.taxonomy.network import Network
from kg2tax.taxonomy.pairs import edges_of
from kg2tax.taxonomy.scorer import without_counted_parent
from kg2tax.taxonomy.unstated import Unstated
from kg2tax.taxonomy.weights import English
from training.corpus import Example
from training.networks import Layers, fit, forward, layer_arrays, new_layers

_BATCH = 1024
_SAMPLE = 400_000
# True candidates are few, so they are drawn this much more often, and weigh that much less.
_OVERSAMPLING = 3


@dataclass(frozen=True)
class Recipe:
    """The networks are small and held back, or they would learn to tell the families apart."""

    hidden: tuple[int, ...]
    steps: int
    decay: float
    dropout: float
    members: int  # networks whose log odds are averaged


RECIPES = {
    "stated": Recipe((32, 16), 1200, 0.3, 0, 4),
    "unstated": Recipe((48, 24), 1000, 2, 0.1, 5),
    "placing": Recipe((64, 32), 1000, 1.5, 0.08, 3),
}


@dataclass(frozen=True)
class Rows:
    """The candidates of one graph."""

    columns: dict[str, Any]
    labels: Floats  # whether the gold entails each, and whether it is direct
    weight: float


class Prepared:
    """An example with its evidence measured, which many networks can then learn from."""

    def __init__(self, example: Example, english: English | None) -> None:
        self._example, self._direct = example, example.graph.direct
        observed = example.graph.observed()
        overlap, english = Overlap(observed), english_for(observed.names, english)
        asking = without_counted_parent(overlap)
        self.stated = self._rows(
            stated.measure(overlap, lambda: stated.read_names(observed, english)), overlap.stated
        )
        self._unstated = Unstated(observed, overlap, english, asking) if asking.any() else None
        self.unstated = self._rows(self._unstated.measure(), asking) if self._unstated else []
        self._asking = asking

    def placing(self, network: Network, rng: np.random.Generator) -> list[Rows]:
        """The candidates of some classes, given the parents of most others, or of a few."""
        if not self._unstated or self._asking.mean() < 0.5:
            return []
        first, found = self._unstated.estimate(network), []
        edges = np.column_stack(edges_of(self._direct))
        # Where similar classes stand says the most on whole, real graphs.
        real = 3 if self._example.weight > 1 else 1
        is_leaf = self._direct.sum(axis=0) == 0
        for leaves, others, share in (
            (0.3, rng.choice([0, 0.15]), 0.7),
            (*[rng.uniform(0.5, 1)] * 2, 0.3),
        ):
            hidden = rng.random(len(is_leaf)) < np.where(is_leaf, leaves, others)
            hidden |= np.diff(self._direct.indptr) == 0
            known = edges[~hidden[edges[:, 0]]]
            known = known[np.isin(known, self._unstated.classes).all(axis=1)]
            measured = self._unstated.measure_placing(first, network, known, hidden & self._asking)
            found += self._rows(measured, self._asking, share * real)
        return found

    def _rows(self, parts: Iterable[Measured], whose: Mask, share: float = 1) -> list[Rows]:
        measured = [part for part in parts if len(part.child)]
        total = sum(len(part.child) for part in measured)
        return [
            Rows(
                {
                    name: np.asarray(values, dtype=np.float16)
                    for name, values in part.features.items()
                },
                np.column_stack(
                    [
                        has_pairs(gold, part.child, part.parent)
                        for gold in (self._example.graph.above, self._direct)
                    ]
                ),
                self._example.weight * share * whose.mean() * len(part.child) / total,
            )
            for part in measured
        ]


def train(graphs: Sequence[Rows], recipe: Recipe) -> Network:
    rng = np.random.default_rng(0)
    measures = tuple(dict.fromkeys(name for rows in graphs for name in rows.columns))
    inputs, labels, weights = _sample(graphs, measures, rng)
    mean, spread = inputs[::5].mean(axis=0), np.maximum(inputs[::5].std(axis=0), 0.15)
    inputs -= mean
    inputs /= spread
    kept = (rng.random((8 * _BATCH, len(measures))) > recipe.dropout) / (1 - recipe.dropout)
    kept = kept.astype(np.float32)

    def batches() -> Iterator[tuple[Any, ...]]:
        while True:
            rows, start = rng.integers(0, len(inputs), _BATCH), rng.integers(0, 7 * _BATCH)
            yield inputs[rows] * kept[start : start + _BATCH], labels[rows], weights[rows]

    def loss(layers: Layers, values: Any, wanted: Any, weight: Any) -> Any:
        errors = optax.sigmoid_binary_cross_entropy(forward(layers, values), wanted)
        return (weight * (errors[:, 0] + wanted[:, 0] * errors[:, 1])).mean()

    members = [
        fit(
            new_layers([len(measures), *recipe.hidden, 2], rng),
            loss,
            batches(),
            recipe.steps,
            rate=6e-3,
            decay=recipe.decay,
        )
        for _ in range(recipe.members)
    ]
    (first, bias), *others = _as_one(members)
    return Network(
        measures, mean, [(first / spread[:, np.newaxis], bias - mean / spread @ first), *others]
    )


def save_network(path: Path, network: Network) -> None:
    layers = layer_arrays("layers", network.layers, np.float32)
    np.savez_compressed(path, measures=network.measures, typical=network.typical, **layers)


def _sample(graphs: Sequence[Rows], measures: Sequence[str], rng: np.random.Generator) -> list[Any]:
    total, parts = sum(rows.weight for rows in graphs), []
    for rows in graphs:
        chance = np.where(rows.labels[:, 0], _OVERSAMPLING, 1)
        drawn = rng.choice(
            len(chance), int(rows.weight / total * _SAMPLE) + 1, p=chance / chance.sum()
        )
        absent = np.zeros(len(chance), dtype=np.float16)
        inputs = np.array([rows.columns.get(name, absent)[drawn] for name in measures]).T
        parts.append((inputs, rows.labels[drawn], chance.mean() / chance[drawn]))
    return [
        np.ascontiguousarray(np.concatenate(part), dtype=np.float32)
        for part in zip(*parts, strict=True)
    ]


def _as_one(members: Sequence[Layers]) -> Layers:
    """One network that runs the members side by side, and gives the mean of their outputs."""
    first, *middle, last = (
        [list(part) for part in zip(*layer, strict=True)] for layer in zip(*members, strict=True)
    )
    return [
        (np.hstack(first[0]), np.concatenate(first[1])),
        *((np.stack(weights), np.concatenate(biases)) for weights, biases in middle),
        (np.vstack(last[0]) / len(members), np.mean(last[1], axis=0)),
    ]
