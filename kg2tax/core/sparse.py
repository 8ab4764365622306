"""Sparse matrices that hold a number for pairs of classes."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Floats, Ints
from kg2tax.core.segments import distinct, inverse, place_in_run, row_of_entries

Sparse: TypeAlias = "csr_array[Any]"
Edges: TypeAlias = tuple[Ints, Ints]
# A column of numbers for each named measure of some pairs.
Features: TypeAlias = dict[str, Any]

_PAIRS_AT_ONCE, _SPARSE_PAIRS_AT_ONCE = 512, 4096
# Candidates are measured 20,000 at a time. Each part also goes once through all classes, so a huge
# graph gets larger parts and not more than 40.
_PART, _MOST_PARTS = 20_000, 40
# Values are ranked in steps of one over this.
_STEPS = 2**16


def weighted(child: Ints, parent: Ints, values: Any, size: int) -> Sparse:
    """A square matrix with these values, or one value, at these pairs. Repeats are added up."""
    return csr_array((np.broadcast_to(values, len(child)) * 1.0, (child, parent)), (size, size))


def at(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """The entries at these places."""
    if not len(rows) or not matrix.nnz:
        return np.zeros(len(rows))
    # scipy searches a row by bisection only once it knows the row to be in order.
    matrix.sum_duplicates()
    return np.asarray(matrix[rows, columns], dtype=np.float64)


def dots(first: Any, second: Any, rows: Ints, columns: Ints) -> Floats:
    """The product of each given row of the first with the given row of the second."""
    is_sparse = isinstance(first, csr_array)
    step, products = _SPARSE_PAIRS_AT_ONCE if is_sparse else _PAIRS_AT_ONCE, np.zeros(len(rows))
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        left, right = first[rows[part]], second[columns[part]]
        products[part] = (
            left.multiply(right).sum(axis=1) if is_sparse else np.einsum("ij,ij->i", left, right)
        )
    return products


def best_first(rows: Ints, values: Floats) -> Ints:
    """The order by row, then by falling value.

    Values are compared in coarse steps, so that rounding errors, which differ between machines, do
    not reorder equal ones.
    """
    steps = np.round((values.max(initial=0) - values) * _STEPS).astype(np.int64)
    return np.argsort(rows * (steps.max(initial=0) + 1) + steps, kind="stable")


def ranks(rows: Ints, values: Floats) -> Ints:
    """How many values of the same row come before each."""
    order = best_first(rows, values)
    return place_in_run(rows[order])[inverse(order)]


def behind(rows: Ints, values: Floats) -> Floats:
    """How far each value falls short of the highest in its row."""
    highest = np.full(rows.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, rows, values)
    return highest[rows] - values


def strongest(matrix: Sparse, count: int) -> Sparse:
    """The highest positive entries of each row."""
    matrix.sum_duplicates()
    rows = row_of_entries(matrix)
    kept = np.flatnonzero(matrix.data > 0)
    if np.diff(matrix.indptr).max(initial=0) > count:
        kept = kept[ranks(rows[kept], matrix.data[kept]) < count]
    indptr = np.searchsorted(kept, matrix.indptr)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)


def edges_of(matrix: Sparse) -> Edges:
    return row_of_entries(matrix), matrix.indices.astype(np.int64)


def every_pair(children: Ints, parents: Ints) -> Edges:
    return np.repeat(children, len(parents)), np.tile(parents, len(children))


def union(parts: Iterable[Edges], size: int) -> Edges:
    """The distinct pairs of two different classes, sorted."""
    keys = distinct(np.concatenate([child * size + parent for child, parent in parts]))
    child, parent = np.divmod(keys, size)
    return child[child != parent], parent[child != parent]


def in_parts(child: Ints, parent: Ints) -> Iterator[Edges]:
    """Sorted pairs in parts whose measures fit in memory. No part splits a child's pairs."""
    step = max(_PART, len(child) // _MOST_PARTS)
    cuts = np.unique(np.searchsorted(child, child[step::step]))
    return zip(np.split(child, cuts), np.split(parent, cuts), strict=True)


def logit(probability: Any) -> Floats:
    bounded = np.clip(probability, 1e-3, 1 - 1e-3)
    return np.asarray(np.log(bounded / (1 - bounded)))


def probability_of(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
