"""Graph operations on child-parent edges. Each works a level at a time, without recursion."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from math import inf
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from kg2tax.core import arrays
from kg2tax.core.arrays import distinct, entries_of, find, incidence, row_of_entries, spans
from kg2tax.core.datatypes import TOP, Counts, Ints, Mask
from kg2tax.core.errors import LimitError

# The pairs of a class and an ancestor that one hierarchy may have. Each takes about 100 bytes.
MAX_ANCESTOR_PAIRS = 20_000_000
# The same for the distinct tag sets of a graph, each with all the classes that it entails.
MAX_ENTAILED_TAGS = 50_000_000

_CUT_IT_DOWN = "Use only the part of the ontology that the data needs."
_Key = TypeVar("_Key", bound=Hashable)


def levels(size: int, child: Ints, parent: Ints) -> Iterator[Ints]:
    """The tags without parents, then those whose parents have all come, and so on.

    Tags on or below a cycle never come.
    """
    children = incidence(parent, child, (size, size))
    waiting = np.bincount(children.indices, minlength=size)
    level = np.flatnonzero(waiting == 0)
    while len(level):
        yield level
        below = children.indices[entries_of(children, level)[1]].astype(np.int64)
        np.subtract.at(waiting, below, 1)
        level = distinct(below[waiting[below] == 0])


def tree_levels(parents: Ints) -> list[Ints]:
    """The `levels` of a tree that is given as each tag's parent or `TOP`."""
    child = np.flatnonzero(parents != TOP)
    return list(levels(len(parents), child, parents[child]))


def depths(size: int, child: Ints, parent: Ints) -> Ints:
    """The edges on each tag's longest path upwards: 0 at the top, -1 on or below a cycle."""
    depth = np.full(size, -1, dtype=np.int64)
    for number, level in enumerate(levels(size, child, parent)):
        depth[level] = number
    return depth


def subtree_sums(parents: Ints, top_down: list[Ints], values: Ints) -> Ints:
    """Each tag's value plus those of all the tags below it in a tree."""
    sums = values.copy()
    for level in top_down[:0:-1]:
        np.add.at(sums, parents[level], sums[level])
    return sums


def subtree_ranges(parents: Ints, top_down: list[Ints]) -> tuple[Ints, Ints]:
    """Number a tree depth first. A tag's subtree runs from its first number up to its second."""
    sizes = subtree_sums(parents, top_down, np.ones(len(parents), dtype=np.int64))
    by_parent = np.argsort(parents, kind="stable")
    before = np.cumsum(sizes[by_parent]) - sizes[by_parent]
    eldest = np.searchsorted(parents[by_parent], parents[by_parent])
    first = np.empty_like(sizes)
    first[by_parent] = before - before[eldest]
    for level in top_down[1:]:
        first[level] += first[parents[level]] + 1
    return first, first + sizes


def ancestors(size: int, child: Ints, parent: Ints, *, max_depth: float = inf) -> Counts:
    """Ones from each tag (row) to every other tag that it reaches upwards (column).

    Indices are sorted. Tags on a cycle are each other's ancestors, but never their own.

    >>> ancestors(3, np.array([2, 1]), np.array([1, 0])).toarray().tolist()
    [[0, 0, 0], [1, 0, 0], [1, 1, 0]]
    """
    top_down, at_least = [], 0
    for depth, level in enumerate(levels(size, child, parent)):
        top_down.append(level)
        at_least += depth * len(level)
        _check_pairs(at_least)
        if depth > max_depth:
            raise LimitError(
                f"The hierarchy is over {max_depth:,} levels deep, which is the limit. Each "
                "nested class expression counts as a level.",
                _CUT_IT_DOWN,
                limit=int(max_depth),
            )
    if sum(map(len, top_down)) < size:
        return _ancestors_with_cycles(size, child, parent, max_depth)

    parents = incidence(child, parent, (size, size))
    # Rows are written to one pool in the order in which they are finished.
    pool, used = np.empty(len(child), dtype=np.int64), 0
    starts, lengths = np.zeros(size, dtype=np.int64), np.zeros(size, dtype=np.int64)
    for level in top_down[1:]:
        owner, places = entries_of(parents, level)
        direct = parents.indices[places]
        # Checked before the memory is taken. Parents share most ancestors, so a quarter counts.
        _check_pairs(used + int(lengths[direct].sum()) // 4)
        inherited = pool[spans(starts[direct], lengths[direct])]
        keys = [owner * size + direct, np.repeat(owner * size, lengths[direct]) + inherited]
        owner, found = np.divmod(distinct(np.concatenate(keys)), size)
        if used + len(found) > len(pool):
            pool = np.concatenate([pool[:used], np.empty(used + len(found), dtype=np.int64)])
        pool[used : used + len(found)] = found
        lengths[level] = np.bincount(owner, minlength=len(level))
        starts[level] = used + np.cumsum(lengths[level]) - lengths[level]
        used += len(found)
        _check_pairs(used)
    indptr = np.append(0, np.cumsum(lengths))
    ones = np.ones(used, dtype=np.int64)
    return csr_array((ones, pool[spans(starts, lengths)], indptr), shape=(size, size))


def rings(size: int, child: Ints, parent: Ints) -> Ints:
    """A number for each class. Classes on one cycle share theirs."""
    # Imported here because it is slow to load, and most hierarchies have no cycle.
    from scipy.sparse.csgraph import connected_components

    edges = incidence(child, parent, (size, size))
    return connected_components(edges, connection="strong")[1].astype(np.int64)


def _ancestors_with_cycles(size: int, child: Ints, parent: Ints, max_depth: float) -> Counts:
    ring = rings(size, child, parent)
    count = int(ring.max()) + 1
    between = ring[child] != ring[parent]
    above = ancestors(count, ring[child[between]], ring[parent[between]], max_depth=max_depth)
    member = incidence(np.arange(size), ring, (size, count))
    members = np.bincount(ring)
    _check_pairs(int((above @ members + members - 1) @ members))
    reached = (member @ above + member) @ member.T.tocsr()
    reached.setdiag(0)
    reached.eliminate_zeros()
    reached.sort_indices()
    return reached


def _check_pairs(count: int) -> None:
    if count > MAX_ANCESTOR_PAIRS:
        raise LimitError(
            "The hierarchy is too large, or its cycles too long: its classes have over "
            f"{MAX_ANCESTOR_PAIRS:,} ancestors in all, which is the limit.",
            _CUT_IT_DOWN,
            limit=MAX_ANCESTOR_PAIRS,
        )


def closure(sets: Counts, child: Ints, parent: Ints, above: "Counts | None" = None) -> Counts:
    """Rows of ones, each with all that its classes reach upwards. Indices are sorted.

    `above` saves working out the `ancestors` again.

    >>> closure(csr_array([[0, 0, 1]]), np.array([2, 1]), np.array([1, 0])).toarray().tolist()
    [[1, 1, 1]]
    """
    size = sets.shape[1]
    # Only a parent that a row lacks is followed, so rows that hold their ancestors cost one step.
    lacking = (sets @ incidence(child, parent, (size, size))).sign()
    lacking = lacking - lacking.multiply(sets)
    lacking.eliminate_zeros()
    if not lacking.nnz:
        return sets.sorted_indices()
    above = ancestors(size, child, parent) if above is None else above
    work, parts, entries = lacking @ np.diff(above.indptr), [], 0
    for start, end in arrays.blocks_of_work(work, MAX_ENTAILED_TAGS // 10):
        rows = lacking[start:end]
        parts.append((sets[start:end] + rows + rows @ above).sign().sorted_indices())
        entries += parts[-1].nnz
        if entries > MAX_ENTAILED_TAGS + sets.nnz:
            raise LimitError(
                f"The hierarchy adds over {MAX_ENTAILED_TAGS:,} classes to the distinct tag sets "
                "of the data, which is the limit.",
                "Raise `min_support`, or use a shallower ontology.",
                limit=MAX_ENTAILED_TAGS,
            )
    return vstack(parts, format="csr")


def has_pairs(matrix: Counts, rows: Ints, columns: Ints) -> Mask:
    """Whether a matrix with sorted indices, such as `ancestors`, has each of these entries."""
    width = matrix.shape[1]
    return find(row_of_entries(matrix) * width + matrix.indices, rows * width + columns)[1]


def transitive_reduction(size: int, child: Ints, parent: Ints) -> Mask:
    """Which edges no longer path implies. The edges must be distinct and form no cycle."""
    needed = np.ones(len(child), dtype=np.bool_)
    several = np.flatnonzero(np.bincount(child, minlength=size)[child] > 1)
    if len(several):
        parents = incidence(child[several], parent[several], (size, size))
        implied = parents @ ancestors(size, child, parent)
        implied.sort_indices()
        needed[several] = ~has_pairs(implied, child[several], parent[several])
    return needed


def reacher(links: Iterable[tuple[_Key, _Key]]) -> Callable[[Iterable[_Key]], set[_Key]]:
    """A function from some terms to all that one or more links lead to."""
    return partial(reached, grouped(links))


def grouped(pairs: Iterable[tuple[_Key, _Key]]) -> defaultdict[_Key, set[_Key]]:
    """The second ends of some pairs, by their first."""
    seconds = defaultdict(set)
    for first, second in pairs:
        seconds[first].add(second)
    return seconds


def reached(onwards: defaultdict[_Key, set[_Key]], starts: Iterable[_Key]) -> set[_Key]:
    """All that one or more steps lead to. A start is among them only if a step leads to it."""
    found: set[_Key] = set()
    waiting = list(starts)
    while waiting:
        fresh = onwards[waiting.pop()] - found
        found |= fresh
        waiting += fresh
    return found
