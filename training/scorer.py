"""Trains the networks that weigh the evidence for a candidate axiom."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optax
from numpy.typing import NDArray
from scipy.linalg import block_diag

from kg2tax.core.arrays import edges_of
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Mask
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName
from kg2tax.taxonomy.scoring.graph import analyse
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.measuring import (
    Batch,
    batches,
    placing_batches,
    stated_pool,
    unstated_pool,
)
from kg2tax.taxonomy.scoring.network import Network, as_matrix
from kg2tax.taxonomy.scoring.predicting import predict_unstated
from training.corpus import Example
from training.graphs import Rng
from training.networks import Layers, fit, forward, layer_arrays, new_layers

_BATCH = 1024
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
    NetworkName.STATED: Recipe((32, 16), 1200, 0.3, 0, 4),
    NetworkName.UNSTATED: Recipe((48, 24), 1000, 0.3, 0.25, 5),
    NetworkName.PLACING: Recipe((64, 32), 1200, 0.3, 0.15, 3),
}


@dataclass(frozen=True)
class Rows:
    """The candidates of one graph."""

    features: dict[str, NDArray[np.float16]]
    labels: Mask  # whether the gold entails each, and whether it is direct
    weight: float


class Measured:
    """An example with its evidence measured, which many networks can then learn from."""

    def __init__(self, example: Example, english: English | None) -> None:
        self._example, self._direct = example, example.graph.direct
        graph = analyse(example.graph.observed(), english)
        self._pool, own = unstated_pool(graph), example.teaches
        self.stated = self._rows(batches(stated_pool(graph), NetworkName.STATED, own), graph.stated)
        self.unstated = []
        if graph.unplaced.any():
            measured = batches(self._pool, NetworkName.UNSTATED, own)
            self.unstated = self._rows(measured, graph.unplaced)

    def placing(self, network: Network, rng: Rng) -> list[Rows]:
        """The candidates of some classes, given the parents of most others, or of a few."""
        pool, unplaced = self._pool, self._pool.graph.unplaced
        if unplaced.mean() < 0.5:
            return []
        first, found = predict_unstated(pool, network), []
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
            known = known[np.isin(known, pool.classes).all(axis=1)]
            measured = placing_batches(pool, network, first, known, hidden & self._example.teaches)
            found += self._rows(measured, unplaced, share * real)
        return found

    def _rows(self, measured: Iterable[Batch], children: Mask, share: float = 1) -> list[Rows]:
        found = [batch for batch in measured if len(batch.child)]
        total, golds = (
            sum(len(batch.child) for batch in found),
            (self._example.graph.above, self._direct),
        )
        return [
            Rows(
                {
                    name: values.astype(np.float16)
                    for name, values in (batch.features | batch.placing).items()
                },
                np.column_stack([has_pairs(gold, batch.child, batch.parent) for gold in golds]),
                self._example.weight * share * children.mean() * len(batch.child) / total,
            )
            for batch in found
        ]


def train_networks(
    graphs: Sequence[Measured],
    folder: Path,
    seed: int,
    recipes: Mapping[NetworkName, Recipe] = RECIPES,
) -> None:
    rng = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)

    def trained(name: NetworkName, rows: Iterable[list[Rows]]) -> Network:
        network = _train([part for of_graph in rows for part in of_graph], recipes[name], rng)
        layers = layer_arrays("layers", network.layers, np.float32)
        np.savez_compressed(
            folder / f"{name}.npz", features=network.features, typical=network.typical, **layers
        )
        return network

    trained(NetworkName.STATED, (graph.stated for graph in graphs))
    unstated = trained(NetworkName.UNSTATED, (graph.unstated for graph in graphs))
    trained(NetworkName.PLACING, (graph.placing(unstated, rng) for graph in graphs))


def _train(graphs: Sequence[Rows], recipe: Recipe, rng: Rng) -> Network:
    names = sorted({name for rows in graphs for name in rows.features})
    # The members share the sample, so averaging them does not remove its noise. With a smaller one,
    # the number of axioms on a graph can differ twofold between seeds.
    inputs, labels, weights = _sample(graphs, names, recipe.steps * _BATCH, rng)
    # The placing network learns what to add to the outputs of the unstated one.
    columns = dict(zip(names, inputs.T, strict=True))
    given = as_matrix(columns, ["odds of truth", "odds of directness"]).astype(np.float32)
    mean, spread = inputs[::5].mean(axis=0), np.maximum(inputs[::5].std(axis=0), 0.15)
    inputs -= mean
    inputs /= spread
    kept = (rng.random((8 * _BATCH, inputs.shape[1])) > recipe.dropout) / (1 - recipe.dropout)
    kept = kept.astype(np.float32)

    def drawn() -> Iterator[tuple[Any, ...]]:
        while True:
            rows, start = rng.integers(0, len(inputs), _BATCH), rng.integers(0, 7 * _BATCH)
            yield (
                inputs[rows] * kept[start : start + _BATCH],
                given[rows],
                labels[rows],
                weights[rows],
            )

    def loss(layers: Layers, values: Any, given: Any, wanted: Any, weight: Any) -> Any:
        errors = optax.sigmoid_binary_cross_entropy(given + forward(layers, values), wanted)
        return (weight * (errors[:, 0] + wanted[:, 0] * errors[:, 1])).mean()

    members = [
        fit(
            new_layers([inputs.shape[1], *recipe.hidden, 2], rng),
            loss,
            drawn(),
            recipe.steps,
            rate=6e-3,
            decay=recipe.decay,
        )
        for _ in range(recipe.members)
    ]
    (first, bias), *others = _as_one(members)
    return Network(
        names, mean, [(first / spread[:, np.newaxis], bias - mean / spread @ first), *others]
    )


def _sample(graphs: Sequence[Rows], names: list[str], size: int, rng: Rng) -> list[Any]:
    total, parts = sum(rows.weight for rows in graphs), []
    for rows in graphs:
        chance = np.where(rows.labels[:, 0], _OVERSAMPLING, 1)
        drawn = rng.choice(
            len(chance), int(rows.weight / total * size) + 1, p=chance / chance.sum()
        )
        inputs = as_matrix({name: values[drawn] for name, values in rows.features.items()}, names)
        parts.append((inputs.astype(np.float32), rows.labels[drawn], chance.mean() / chance[drawn]))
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
        *((block_diag(*weights), np.concatenate(biases)) for weights, biases in middle),
        (np.vstack(last[0]) / len(members), np.mean(last[1], axis=0)),
    ]
