"""Fits small dense networks by gradient descent."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

Layers = list[tuple[Any, Any]]


def new_layers(widths: Sequence[int], rng: np.random.Generator) -> Layers:
    return [
        (rng.normal(0, inputs**-0.5, (inputs, outputs)).astype("f4"), np.zeros(outputs, "f4"))
        for inputs, outputs in pairwise(widths)
    ]


def forward(layers: Layers, values: Any) -> Any:
    for weights, bias in layers[:-1]:
        values = jnp.maximum(values @ weights + bias, 0)
    return values @ layers[-1][0] + layers[-1][1]


def fit(
    parameters: Any,
    loss: Callable[..., Any],
    batches: Iterable[tuple[Any, ...]],
    steps: int,
    *,
    rate: float,
    decay: float,
) -> Any:
    """One step of AdamW for each batch."""
    optimiser = optax.adamw(optax.cosine_onecycle_schedule(steps, rate, 0.1), weight_decay=decay)

    def step(parameters: Any, state: Any, batch: tuple[Any, ...]) -> tuple[Any, Any]:
        change, state = optimiser.update(jax.grad(loss)(parameters, *batch), state, parameters)
        return optax.apply_updates(parameters, change), state

    state, compiled = optimiser.init(parameters), jax.jit(step)
    for _, batch in zip(range(steps), batches, strict=False):
        parameters, state = compiled(parameters, state, batch)
    return jax.tree.map(np.asarray, parameters)


def layer_arrays(name: str, layers: Layers, precision: type) -> dict[str, Any]:
    """As `kg2tax.taxonomy.scoring.network.layers_in` reads them."""
    arrays = {f"{name}.count": np.array(len(layers))}
    for at, (weights, bias) in enumerate(layers):
        arrays[f"{name}.{at}.weights"] = weights.astype(precision)
        arrays[f"{name}.{at}.bias"] = bias.astype(precision)
    return arrays
