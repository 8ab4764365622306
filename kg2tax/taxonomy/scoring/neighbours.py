"""Finds the best matches of vectors without comparing all pairs."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import weighted
from kg2tax.core.datatypes import Floats, Ints, Sparse

# Up to this many vectors are all compared with each other.
BLOCK = 3000
_ROWS_AT_ONCE = 512


def neighbourhoods(vectors: Floats) -> list[Ints]:
    """Blocks of similar vectors, made by halving along the axis of greatest spread."""
    blocks, waiting = [], [np.flatnonzero(vectors.any(axis=1))]
    while waiting:
        members = waiting.pop()
        if len(members) <= BLOCK:
            blocks.append(np.sort(members))
            continue
        sample = vectors[members[:: len(members) // 500 + 1]]
        sample = sample - sample.mean(axis=0)
        axis = np.ones(vectors.shape[1])
        for _ in range(6):
            axis = sample.T @ (sample @ axis)
            axis /= np.abs(axis).max() + 1e-12
        along = (vectors[members] @ axis).round(6)
        waiting += np.array_split(members[np.argsort(along, kind="stable")], 2)
    return blocks


def best_matches(
    queries: Floats,
    keys: Floats,
    queried: Ints,
    blocks: list[Ints],
    count: int,
    also: Ints | None = None,
) -> Sparse:
    """For each row in `queried`, its highest products with the keys of its block and of `also`."""
    found = [
        part for block in blocks for part in _within(queries, keys, queried, block, also, count)
    ]
    if not found:
        return csr_array((len(keys), len(keys)))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    return weighted(rows, columns, values, len(keys))


def _within(
    queries: Floats, keys: Floats, queried: Ints, block: Ints, also: Ints | None, count: int
) -> Iterator[tuple[Ints, Ints, Floats]]:
    offered = block if also is None else np.union1d(block, also)
    count = min(count, len(offered) - 1)
    # Small whole numbers multiply exactly in single precision, so every machine ranks alike.
    key_step, right = _in_steps(keys[offered])
    rows = np.intersect1d(block, queried)
    for start in range(0, len(rows) * (count > 0), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        query_step, left = _in_steps(queries[part])
        products = left @ right.T
        products[np.arange(len(part)), np.searchsorted(offered, part)] = -np.inf
        for _ in range(count):
            best = np.arange(len(part)), products.argmax(axis=1)
            yield part, offered[best[1]], products[best] * (key_step * query_step)
            products[best] = -np.inf


def _in_steps(vectors: Floats) -> tuple[np.float64, Floats]:
    step = np.abs(vectors).max(initial=1e-9) / 127
    return step, (vectors / step).round().astype(np.float32)
