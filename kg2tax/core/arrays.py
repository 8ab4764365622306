"""Array operations on runs: the rows of a sparse matrix, laid end to end."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Counts, Floats, Ints, Mask

Key = TypeVar("Key", bound=Hashable)

# Entries handled at once where a step needs several arrays per entry, so that those stay in cache.
BLOCK = 1 << 15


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


def row_of_entries(matrix: "csr_array[Any]") -> Ints:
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


def unit_rows(matrix: "csr_array[Any]") -> "csr_array[Any]":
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
        if len(kinds) == matrix.shape[0] or _same_pattern(distinct, group, matrix):
            break
    return distinct, group


def _same_pattern(distinct: Counts, group: Ints, matrix: Counts) -> bool:
    rebuilt = distinct.astype(np.bool_)[group]
    return np.array_equal(rebuilt.indptr, matrix.indptr) and np.array_equal(
        rebuilt.indices, matrix.indices
    )
