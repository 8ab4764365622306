"""What relation discovery needs of its pairs, whether they come from a graph or from text."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints
from kg2tax.relation_discovery.clustering.graph_method import GraphContexts
from kg2tax.relation_discovery.clustering.text_method import TextContexts
from kg2tax.relation_discovery.export import Parent

EXAMPLES = 5
# How many types, properties or words describe a relation.
TRAITS = 5

LABEL_COLUMNS = {"term": pl.String, "label": pl.String}


@dataclass(frozen=True)
class Portrait:
    """A cluster in words."""

    label: str
    # Under each heading, names with the share of the pairs that have them.
    traits: dict[str, list[tuple[str, float]]]
    domain: str | None = None
    range: str | None = None


@dataclass(frozen=True)
class Pairs:
    """Rows are in one order throughout, which the order of the input does not affect."""

    sources: tuple[str, ...]  # as provenance may name them
    inputs: frozenset[Path]
    warnings: tuple[str, ...]
    parent: Parent
    # How a table names each pair: by `subject` and `object`, or by `line`.
    keys: pl.DataFrame
    # What tells each pair from the others, wherever it stands in the input.
    contents: pl.DataFrame
    contexts: GraphContexts | TextContexts
    # Takes the rows of each cluster.
    portray: Callable[[list[Ints]], list[Portrait]]
    in_words: Callable[[Ints], list[str]]
    # The terms `s` and `o` of each pair, and the labels of any that kg2tax made up.
    ends: Callable[[], tuple[pl.DataFrame, pl.DataFrame]]


def keys_of(ends: pl.DataFrame) -> pl.DataFrame:
    bare = pl.col("s", "o").str.strip_chars("<>")
    return ends.select(bare).rename({"s": "subject", "o": "object"})


def members_of(of_pair: Ints) -> list[Ints]:
    """The rows of each cluster."""
    return [np.flatnonzero(of_pair == cluster) for cluster in range(of_pair.max() + 1)]


def in_words(pairs: Pairs, groups: list[Ints]) -> list[list[str]]:
    """Asks for all the groups at once, as that may take a query."""
    worded = iter(pairs.in_words(np.concatenate(groups)) if groups else [])
    return [list(dict.fromkeys(next(worded) for _ in rows)) for rows in groups]


def spread(rows: Ints, count: int) -> Ints:
    """Some rows, evenly spaced, as neighbouring rows tend to share their subject."""
    return rows[:: max(len(rows) // count, 1)][:count]
