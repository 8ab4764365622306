"""Operations on numpy arrays and sparse matrices that several tasks need.

A *run* is a stretch of equal keys, such as the entries of one row of a sparse matrix.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain, count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Counts, Edge, Edges, Floats, Ints, Mask, Sparse

Key = TypeVar("Key", bound=Hashable)

# Entries handled at once where a step needs several arrays per entry, so that those stay in cache.
BLOCK = 1 << 15
_PAIRS_AT_ONCE, _SPARSE_PAIRS_AT_ONCE = 512, 4096
# Candidates are measured 20,000 at a time. Each part also goes once through all classes, so a huge
# graph gets larger parts and not more than 40.
_PART, _MOST_PARTS = 20_000, 40
# Values are ranked in steps of one over this.
_STEPS = 2**16


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Consecutive numbers from each start, one run after another.

    >>> spans(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    offsets = np.cumsum(lengths) - lengths
    numbers = np.repeat(starts - offsets, lengths)
    numbers += np.arange(len(numbers))
    return numbers


def entries_of(matrix: Counts, rows: Ints) -> tuple[Ints, Ints]:
    """For every entry of these rows: its row's place in `rows`, and its place in the matrix."""
    starts = matrix.indptr[rows].astype(np.int64)
    lengths = matrix.indptr[rows + 1] - starts
    return np.repeat(np.arange(len(rows)), lengths), spans(starts, lengths)


def row_of_entries(matrix: Sparse) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def row_blocks(matrix: Counts, entries: int | None = None) -> Iterator[tuple[int, int]]:
    """Ranges of rows that hold about so many entries each, by default `BLOCK`."""
    return blocks_of_work(np.diff(matrix.indptr), entries or BLOCK)


def entry_blocks(matrix: Counts, entries: int | None = None) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The row, column and value of each entry, in `row_blocks`."""
    for start, stop in row_blocks(matrix, entries):
        block = matrix[start:stop]
        yield row_of_entries(block) + start, block.indices.astype(np.int64), block.data


def blocks_of_work(work: NDArray[np.integer], step: int) -> Iterator[tuple[int, int]]:
    """Ranges of items whose work adds up to about `step` each.

    >>> list(blocks_of_work(np.array([2, 2, 9, 1]), 4))
    [(0, 2), (2, 3), (3, 4)]
    """
    totals = np.append(0, np.cumsum(work))
    cuts = np.searchsorted(totals, np.arange(step, totals[-1], step))
    return pairwise(sorted({0, *cuts.tolist(), len(totals) - 1}))


def run_starts(keys: Ints | Floats) -> Mask:
    """Where each run of equal keys begins."""
    starts = np.ones(len(keys), dtype=np.bool_)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def place_in_run(keys: Ints) -> Ints:
    """How many equal keys come directly before each."""
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(np.where(run_starts(keys), places, 0))


def distinct(keys: Ints) -> Ints:
    """The sorted distinct keys. Sorting is several times faster here than `np.unique`."""
    keys = np.sort(keys)
    return keys[run_starts(keys)]


def find(sorted_keys: Ints, keys: Ints) -> tuple[Ints, Mask]:
    """Where each key stands among the sorted ones, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(keys), dtype=np.int64), np.zeros(len(keys), dtype=np.bool_)
    places = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return places, sorted_keys[places] == keys


def best_of_runs(keys: Ints, *scores: Floats | Ints) -> Ints:
    """The place of the highest score in each run of equal keys.

    Later scores break the ties of earlier ones, and the first place breaks what is left.

    >>> best_of_runs(np.array([4, 4, 4, 9]), np.array([1, 5, 5, 0])).tolist()
    [1, 3]
    """
    places = np.arange(len(keys))
    for score in scores:
        starts = np.flatnonzero(run_starts(keys))
        values = score[places] if len(places) < len(score) else score
        highest = np.maximum.reduceat(values, starts)
        tied = values == np.repeat(highest, np.diff(starts, append=len(keys)))
        places, keys = places[tied], keys[tied]
    return places[run_starts(keys)]


def numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct keys as they first appear, and which of them each is."""
    number: dict[Key, int] = {}
    numbers = np.array([number.setdefault(key, len(number)) for key in keys], dtype=np.int64)
    return list(number), numbers


def inverse(order: Ints) -> Ints:
    """The place of each number in a permutation.

    >>> inverse(np.array([2, 0, 1])).tolist()
    [1, 2, 0]
    """
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order))
    return places


def scrambled(size: int) -> Ints:
    """A fixed permutation. Only numpy's older generator promises never to change its stream."""
    return np.random.RandomState(0).permutation(size)


def unit_rows(matrix: Sparse) -> Sparse:
    rows = row_of_entries(matrix)
    lengths = np.sqrt(np.bincount(rows, matrix.data**2, matrix.shape[0])).clip(1e-9)
    return csr_array((matrix.data / lengths[rows], matrix.indices, matrix.indptr), matrix.shape)


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Counts:
    """A matrix with a one at each given place, however often it is given."""
    marks = csr_array((np.ones(len(rows), dtype=np.bool_), (rows, columns)), shape=shape)
    return csr_array((np.ones(marks.nnz, dtype=np.int64), marks.indices, marks.indptr), shape)


def widened(matrix: Counts, columns: int, rows: int = 0) -> Counts:
    """With empty columns, and rows if asked, for classes that are no tag."""
    indptr = np.pad(matrix.indptr, (0, max(rows - matrix.shape[0], 0)), "edge")
    return csr_array((matrix.data, matrix.indices, indptr), shape=(len(indptr) - 1, columns))


def distinct_rows(matrix: Counts) -> tuple[Counts, Ints]:
    """The distinct rows of a matrix of ones, and which of them each row is.

    Their order depends on their content alone.
    """
    matrix.sort_indices()
    for seed in count():
        # Sums of random keys propose the groups; the comparison below proves them.
        keys = np.random.default_rng(seed).integers(-(2**63), 2**63, size=matrix.shape[1])
        sums = np.asarray(matrix @ keys)
        kinds, group = np.unique(sums, return_inverse=True)
        example = np.empty(len(kinds), dtype=np.int64)
        example[group] = np.arange(len(group))
        distinct = matrix[example]
        if len(kinds) == matrix.shape[0]:
            break
        differences: Any = distinct.astype(np.bool_)[group] != matrix.astype(np.bool_)
        if not differences.nnz:
            break
    return distinct, group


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


def ends(edges: Collection[Edge]) -> tuple[Ints, Ints]:
    """The children of some edges, and their parents."""
    child, parent = np.fromiter(chain.from_iterable(edges), dtype=np.int64).reshape(-1, 2).T
    return child, parent


def row_of(matrix: Counts, row: int) -> Ints:
    """The columns that one row has. Slicing the matrix itself is much slower."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].astype(np.int64, copy=False)


def is_among(edges: Collection[Edge], child: Ints, parent: Ints) -> Mask:
    """Whether each pair of a child and a parent is one of the `edges`."""
    low, high = ends(edges)
    return np.isin((child << 32) + parent, (low << 32) + high)


def pairs_of(child: Ints, parent: Ints) -> list[Edge]:
    return list(zip(child.tolist(), parent.tolist(), strict=True))


def matrix_of(
    pairs: Collection[tuple[Any, Any]], rows: Sequence[Any], columns: Sequence[Any]
) -> Counts:
    """Ones at the pairs whose first is among the `rows`, and whose second among the `columns`."""
    row, column = (dict(zip(keys if pairs else (), count())) for keys in (rows, columns))
    places = [(row[one], column[other]) for one, other in pairs if one in row and other in column]
    return incidence(*ends(places), (len(rows), len(columns)))
