"""Draws a taxonomy as a text tree."""

import heapq
from collections import defaultdict

import polars as pl

from kg2tax.export.hierarchy import Hierarchy
from kg2tax.model import TOP

# In a shortened tree, one wide level must not use up all the lines.
_MOST_SIBLINGS = 12
# Deeper levels are not indented further, or a long chain would print quadratic text.
_MOST_INDENT = 160


def text_tree(hierarchy: Hierarchy, max_lines: int | None) -> str:
    """Each class stands once, under its strongest parent."""
    names, sizes = (hierarchy.classes[column].to_list() for column in ("name", "subjects"))
    strongest = hierarchy.edges.unique("child", keep="first")
    parent_of = dict(strongest.select("child", "parent").iter_rows())
    children: defaultdict[int, list[int]] = defaultdict(list)
    for child in hierarchy.classes.select(pl.arg_sort_by("name", "term")).to_series():
        children[parent_of.get(child, TOP)].append(child)
    weights = _weights(children, sizes)
    for siblings in children.values():
        siblings.sort(key=weights.__getitem__, reverse=True)
    shown = _largest(children, weights, max_lines) if max_lines else children
    further = defaultdict(list)
    later_edges = hierarchy.edges.filter(~pl.col("child").is_first_distinct())
    for child, parent in later_edges.select("child", "parent").iter_rows():
        further[child].append(names[parent])

    lines = []
    waiting: list[tuple[str, str, int | str]] = [("", "", TOP)]
    while waiting:
        branch, indent, node = waiting.pop()
        if isinstance(node, str):
            lines.append(branch + node)
            continue
        below: list[int | str] = list(shown.get(node, ()))
        hidden = len(children[node]) - len(below)
        line = "Thing" if node == TOP else f"{' '.join(names[node].split())} ({sizes[node]:,})"
        if node in further:
            line += f", also under {' '.join(', '.join(further[node]).split())}"
        if hidden == 1 and below:
            below.append(children[node][-1])
        elif hidden and below:
            below.append(f"… {hidden:,} more")
        elif hidden:
            line += f" … {hidden:,} below"
        lines.append(branch + line)
        for place, item in enumerate(reversed(below)):
            fork, rail = ("├─ ", "│  ") if place else ("└─ ", "   ")
            waiting.append((indent + fork, (indent + rail)[:_MOST_INDENT], item))
    return "\n".join(lines)


def _weights(children: dict[int, list[int]], sizes: list[int]) -> list[int]:
    """Where a graph does not state ancestors, a main branch may have few subjects of its own."""
    downwards = [TOP]
    for node in downwards:
        downwards.extend(children.get(node, ()))
    weights = list(sizes)
    for node in reversed(downwards[1:]):
        if node in children:
            weights[node] = max(sizes[node], sum(weights[child] for child in children[node]))
    return weights


def _largest(
    children: defaultdict[int, list[int]], sizes: list[int], max_lines: int
) -> dict[int, list[int]]:
    """The children to show under each class, which are always its first."""
    if len(sizes) < max_lines:
        return children
    shown: defaultdict[int, list[int]] = defaultdict(list)
    offers = [(0, TOP)]
    lines = 1
    while offers and lines < max_lines - 1:
        _, parent = heapq.heappop(offers)
        siblings = children[parent]
        child = siblings[len(shown[parent])]
        shown[parent].append(child)
        # A list that is begun and not finished takes a line to say so.
        lines += 1 + (len(shown[parent]) == 1) - (len(shown[parent]) == len(siblings))
        if len(shown[parent]) < min(len(siblings), _MOST_SIBLINGS):
            heapq.heappush(offers, (-sizes[siblings[len(shown[parent])]], parent))
        if children[child]:
            heapq.heappush(offers, (-sizes[children[child][0]], child))
    return shown
