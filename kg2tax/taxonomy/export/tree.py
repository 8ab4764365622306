"""Draws a taxonomy as a text tree."""

import heapq
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import polars as pl

from kg2tax.core.dag import tree_levels
from kg2tax.core.datatypes import TOP, Ints
from kg2tax.core.segments import run_starts
from kg2tax.taxonomy.export.hierarchy import Hierarchy

# In a shortened tree, one wide level must not use up all the lines.
_MOST_SIBLINGS = 12
# Deeper levels are not indented further, or a long chain would print quadratic text.
_MOST_INDENT = 160


def text_tree(hierarchy: Hierarchy, max_lines: int | None) -> str:
    """Each class stands once, under its strongest parent."""
    classes, size = hierarchy.classes, len(hierarchy.classes)
    child, parent = (hierarchy.edges[end].to_numpy() for end in ("child", "parent"))
    parents, is_strongest = np.full(size, TOP), run_starts(child)
    parents[child[is_strongest]] = parent[is_strongest]
    names, sizes = classes["name"], classes["subjects"].to_numpy()
    weights = _weights(parents, sizes)
    order = classes.select(pl.arg_sort_by(pl.lit(pl.Series(-weights[:-1])), "name", "term"))
    ranked = order.to_series().to_numpy().astype(np.int64)
    by_parent = ranked[np.argsort(parents[ranked] - TOP, kind="stable")]
    bounds = np.append(0, np.cumsum(np.bincount(parents - TOP, minlength=size + 1)))

    def children(node: int) -> Ints:
        return by_parent[bounds[node - TOP] : bounds[node - TOP + 1]]

    shown = _largest(children, weights, max_lines) if max_lines and size >= max_lines else None
    further = defaultdict(list)
    for low, high in zip(
        child[~is_strongest].tolist(), parent[~is_strongest].tolist(), strict=True
    ):
        further[low].append(names[high])

    lines = []
    waiting: list[tuple[str, str, int | str]] = [("", "", TOP)]
    while waiting:
        branch, indent, node = waiting.pop()
        if isinstance(node, str):
            lines.append(branch + node)
            continue
        below: list[int | str] = list(
            children(node).tolist() if shown is None else shown.get(node, ())
        )
        hidden = len(children(node)) - len(below)
        line = "Thing" if node == TOP else f"{' '.join(names[node].split())} ({sizes[node]:,})"
        if node in further:
            line += f", also under {' '.join(', '.join(further[node]).split())}"
        if hidden == 1 and below:
            below.append(int(children(node)[-1]))
        elif hidden and below:
            below.append(f"… {hidden:,} more")
        elif hidden:
            line += f" … {hidden:,} below"
        lines.append(branch + line)
        for place, item in enumerate(reversed(below)):
            fork, rail = ("├─ ", "│  ") if place else ("└─ ", "   ")
            waiting.append((indent + fork, (indent + rail)[:_MOST_INDENT], item))
    return "\n".join(lines)


def _weights(parents: Ints, sizes: Ints) -> Ints:
    """Where a graph does not state ancestors, a main branch may have few subjects of its own."""
    # TOP picks the last entry.
    weights = np.zeros(len(sizes) + 1, dtype=np.int64)
    for level in reversed(tree_levels(parents)):
        weights[level] = np.maximum(weights[level], sizes[level])
        np.add.at(weights, parents[level], weights[level])
    return weights


def _largest(children: Callable[[int], Ints], sizes: Ints, max_lines: int) -> dict[int, list[int]]:
    """The children to show under each class, which are always its first."""
    shown: defaultdict[int, list[int]] = defaultdict(list)
    offers = [(0, TOP)]
    lines = 1
    while offers and lines < max_lines - 1:
        _, parent = heapq.heappop(offers)
        siblings = children(parent)
        child = int(siblings[len(shown[parent])])
        shown[parent].append(child)
        # A list that is begun and not finished takes a line to say so.
        lines += 1 + (len(shown[parent]) == 1) - (len(shown[parent]) == len(siblings))
        if len(shown[parent]) < min(len(siblings), _MOST_SIBLINGS):
            heapq.heappush(offers, (-sizes[siblings[len(shown[parent])]], parent))
        if len(children(child)):
            heapq.heappush(offers, (-sizes[children(child)[0]], child))
    return shown
