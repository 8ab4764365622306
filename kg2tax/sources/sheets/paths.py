"""The classes that paths state. One name in two branches is two classes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import LimitError
from kg2tax.rdf.minting import minted
from kg2tax.rdf.terms import literal
from kg2tax.rdf.triples import Triple
from kg2tax.rdf.vocabulary import LABEL, OWL, SUBCLASS_OF, TYPE
from kg2tax.sources.keywords import folded
from kg2tax.sources.sheets.lists import STEP, without_placeholders
from kg2tax.sources.sheets.tables import Column, Table

Key = tuple[str, ...]  # the steps of a path, however they are spelt

_MOST_STEPS = 100


def declared(term: Term, name: str, parents: Iterable[Term]) -> list[Triple]:
    above = ((term, SUBCLASS_OF, parent) for parent in parents)
    return [(term, TYPE, OWL["Class"]), (term, LABEL, literal(name)), *above]


def classes_along(paths: Iterable[str]) -> tuple[dict[str, list[Term]], list[Triple]]:
    """The classes of each path from the top down, and what is said of them.

    Spellings that differ only in case are one class. A name that two have gets the parent's beside
    it, as in "Beds (Dogs)".
    """
    along, names = dict[str, list[Key]](), dict[Key, str]()
    for path in paths:
        if len(steps := path.split(STEP)) > _MOST_STEPS:
            cause = f"The path that starts with {steps[0][:80]!r} has over {_MOST_STEPS} steps."
            raise LimitError(cause, "Check `path_separator`.", limit=_MOST_STEPS)
        along[path] = list(accumulate((folded(step),) for step in steps))
        for key, step in zip(along[path], steps, strict=True):
            names.setdefault(key, " ".join(step.split()))
    terms, triples = {key: minted(key[-1], *key) for key in names}, list[Triple]()
    uses = Counter(key[-depth:] for key in names for depth in range(1, len(key) + 1))
    for key, name in names.items():
        depth = next((at for at in range(1, len(key)) if uses[key[-at:]] == 1), len(key))
        above = ", ".join(names[key[:-at]] for at in range(1, depth))
        parents = [terms[key[:-1]]] if key[1:] else []
        triples += declared(terms[key], f"{name} ({above})" if above else name, parents)
    return {path: [terms[key] for key in keys] for path, keys in along.items()}, triples


def paths_of_levels(table: Table, columns: Sequence[Column], *, is_outline: bool) -> pl.DataFrame:
    """`row` and `text`. Only in an outline does a row take its empty first levels from above."""
    cells = pl.concat(
        without_placeholders(column).cells.with_columns(level=level)
        for level, column in enumerate(columns)
    )
    rows = cells.group_by("row").agg(pl.col("text").str.join(STEP), pl.min("level")).sort("row")
    if not is_outline and len(gaps := rows.filter(pl.col("level") > 0)):
        cause = f"{columns[0].name} is empty, but a level below it is not."
        raise table.error(cause, "Fill it in.", gaps["row"][0])
    paths, above = [], list[str]()
    for row, text, level in rows.iter_rows() if is_outline else ():
        if level > len(above):
            raise table.error("no row above gives the levels that are empty here.", row=row)
        above = [*above[:level], *text.split(STEP)]
        paths.append(STEP.join(above))
    return rows.select("row", text=pl.Series(paths, dtype=pl.String) if is_outline else "text")
