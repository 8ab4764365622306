"""A taxonomy as a sheet, with a row for each class."""

import codecs
import io
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import polars as pl

from kg2tax.core.errors import OutputError
from kg2tax.export.files import table_lines
from kg2tax.rdf.terms import local_names
from kg2tax.taxonomy.export.hierarchy import Hierarchy

# A path is cut in the middle past this, or a long chain would give quadratic text.
_LONGEST_PATH = 50
_EXCEL_ROWS = 1 << 20


def taxonomy_sheet(hierarchy: Hierarchy) -> pl.DataFrame:
    """Each class follows its strongest parent, which its path goes through."""
    classes, names = hierarchy.classes, hierarchy.classes["name"].to_list()
    edges = hierarchy.edges.with_columns(name=classes["name"].gather(hierarchy.edges["parent"]))
    parents = edges.group_by("child", maintain_order=True).agg(
        pl.first("probability").round(2),
        above=pl.first("parent"),
        parent=pl.first("name"),
        other_parents=pl.col("name").slice(1).str.join("; "),
    )
    table = classes.with_row_index("child").join(
        parents.cast({"child": pl.UInt32}), "child", "left"
    )
    below = table.sort(pl.col("name").str.to_lowercase(), "term", descending=True).select(
        "above", "child"
    )
    children = defaultdict(list, below.group_by("above").agg("child").rows())
    rows, waiting = [], [(child, 1, [names[child]]) for child in children[None]]
    while waiting:
        row, level, path = waiting.pop()
        rows.append((row, " > ".join(path), level))
        path = path if len(path) < _LONGEST_PATH else [path[0], "…", *path[3:]]
        waiting += ((child, level + 1, [*path, names[child]]) for child in children[row])
    order = pl.DataFrame(
        rows, {"child": pl.UInt32, "path": pl.String, "level": pl.Int64}, orient="row"
    )
    merged = hierarchy.merged.with_columns(label=local_names(hierarchy.merged["label"]))
    synonyms = merged.group_by("term").agg(synonyms=pl.col("label").unique().sort().str.join("; "))
    table = order.join(table, "child", maintain_order="left").join(
        synonyms, "term", "left", maintain_order="left"
    )
    return table.select(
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
