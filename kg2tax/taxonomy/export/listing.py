"""Lists a taxonomy from the top down, as a text tree or as a sheet.

In both, each class stands once, under its strongest parent.
"""

import codecs
import heapq
import io
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl

from kg2tax.core.dag import tree_levels
from kg2tax.core.datatypes import TOP, Floats, Ints
from kg2tax.core.errors import OutputError
from kg2tax.export.files import table_lines
from kg2tax.rdf.terms import local_names
from kg2tax.taxonomy.defined import Verdict
from kg2tax.taxonomy.export.hierarchy import Hierarchy

Children = defaultdict[int, list[int]]

# In a shortened tree, one wide level must not use up all the lines.
_MOST_SIBLINGS = 12
# Deeper levels are not indented further, or a long chain would print quadratic text.
_MOST_INDENT = 160
# For the same reason, a sheet cuts a path of more classes in the middle.
_LONGEST_PATH = 50
_EXCEL_ROWS = 1 << 20


def text_tree(hierarchy: Hierarchy, max_lines: int | None) -> str:
    """With `max_lines`, only the largest classes that fit."""
    names, sizes = hierarchy.classes["name"], hierarchy.classes["subjects"].to_numpy()
    # Small print comes last: identifiers and titles must not bury the objects that have them.
    result, divisions = hierarchy.result, hierarchy.result.dataset.discovery.divisions
    kinds = [each for each in divisions if each.verdict == Verdict.KIND]
    minor = {each.base for each in kinds} - {each.base for each in kinds if not each.is_minor}
    counted = sizes.astype(np.float64)
    for each in (each for each in kinds if each.base in minor):
        places = map(result.naming.number.get, [each.base, *(made.term for made in each.classes)])
        listed = [at for at in places if at is not None and at < len(sizes)]
        counted[listed] = sizes[listed] / result.dataset.tag_sets.subject_count
    weights = _weights(result.taxonomy.strongest_parent, counted)
    shown = children = _children(hierarchy, pl.lit(pl.Series(-weights[:-1])), "name")
    if max_lines and len(sizes) >= max_lines:
        shown = _largest(children, weights, max_lines)
    weaker = hierarchy.edges.filter(~pl.col("child").is_first_distinct())
    weaker = weaker.with_columns(name=names.gather(weaker["parent"]))
    further = dict(weaker.group_by("child").agg(pl.col("name").str.join(", ")).rows())

    lines = []
    waiting: list[tuple[str, str, int | str]] = [("", "", TOP)]
    while waiting:
        branch, indent, node = waiting.pop()
        if isinstance(node, str):
            lines.append(branch + node)
            continue
        below: list[int | str] = list(shown[node])
        hidden = len(children[node]) - len(below)
        line = "Thing" if node == TOP else f"{' '.join(names[node].split())} ({sizes[node]:,})"
        if node in further:
            line += f", also under {' '.join(further[node].split())}"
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


def _weights(parents: Ints, sizes: Floats) -> Floats:
    """weight = max(the class's subjects, the sum of its children's weights).

    Where a graph does not state ancestors, a main branch may have few subjects of its own.
    """
    # As an index, `TOP` picks the extra entry at the end.
    weights = np.zeros(len(sizes) + 1)
    for level in reversed(tree_levels(parents)):
        weights[level] = np.maximum(weights[level], sizes[level])
        np.add.at(weights, parents[level], weights[level])
    return weights


def _largest(children: Children, sizes: Floats, max_lines: int) -> Children:
    """The children to show under each class, which are always its first.

    Each class that is shown offers its next child, and the largest offer gets the next line.
    """
    shown: Children = defaultdict(list)
    offers = [(0.0, TOP)]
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


def _children(hierarchy: Hierarchy, *order: pl.Expr | str) -> Children:
    """The classes under each class, and under `TOP`, in this order."""
    above = hierarchy.result.taxonomy.strongest_parent
    classes = hierarchy.classes.with_row_index("child").with_columns(above=above)
    return defaultdict(list, classes.sort(*order, "term").group_by("above").agg("child").rows())


def taxonomy_sheet(hierarchy: Hierarchy) -> pl.DataFrame:
    """A row for each class, with its path from the top. Siblings are in alphabetical order."""
    classes, names = hierarchy.classes, hierarchy.classes["name"].to_list()
    children = _children(hierarchy, pl.col("name").str.to_lowercase())
    rows, waiting = [], [(child, 1, [names[child]]) for child in children[TOP][::-1]]
    while waiting:
        row, level, path = waiting.pop()
        rows.append((row, " > ".join(path), level))
        path = path if len(path) < _LONGEST_PATH else [path[0], "…", *path[3:]]
        waiting += ((child, level + 1, [*path, names[child]]) for child in children[row][::-1])
    table = pl.DataFrame(rows, ["child", "path", "level"], orient="row")

    edges = hierarchy.edges.with_columns(name=classes["name"].gather(hierarchy.edges["parent"]))
    parents = edges.group_by("child").agg(
        pl.first("probability").round(2),
        parent=pl.first("name"),
        other_parents=pl.col("name").slice(1).str.join("; "),
    )
    merged = hierarchy.merged.with_columns(label=local_names(hierarchy.merged["label"]))
    synonyms = merged.group_by("term").agg(synonyms=pl.col("label").unique().sort().str.join("; "))
    table = table.hstack(classes[table["child"]])
    table = table.join(parents, "child", "left", maintain_order="left")
    return table.join(synonyms, "term", "left", maintain_order="left").select(
        pl.col("name").alias("class"),
        *("path", "level", "parent", "probability", "other_parents", "synonyms", "subjects"),
        iri=pl.col("term").str.strip_chars("<>"),
    )


def sheet_bytes(table: pl.DataFrame, extension: str) -> Iterator[bytes]:
    if extension == ".xlsx":
        yield _workbook(table)
    elif extension == ".csv":
        # Excel needs the byte-order mark to read the file as UTF-8.
        yield codecs.BOM_UTF8
        yield from table_lines(table, ",")
    else:
        yield from table_lines(table)


def _workbook(table: pl.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    if len(table) >= _EXCEL_ROWS:
        raise OutputError(f"Excel holds under {_EXCEL_ROWS:,} rows.", "Write a .csv file.")
    content, as_text = io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(content, {"in_memory": True, **as_text}) as book:
        # With a fixed date, the same result is the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        table.write_excel(book, "Taxonomy", float_precision=2, autofit=True, freeze_panes=(1, 0))
    return content.getvalue()
