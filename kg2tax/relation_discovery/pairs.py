"""What relation discovery needs of its pairs, whether they come from a graph or from text."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints, Term
from kg2tax.relation_discovery.clustering import Method
from kg2tax.relation_discovery.clustering.space import Space
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.protocol import Source

# How many types, properties or words describe a relation under each heading.
TRAITS = 5


@dataclass(frozen=True)
class Portrait:
    """A cluster in words."""

    label: str
    # Under each heading, such as "Subject types": names, with the share of pairs that have them.
    traits: dict[str, list[tuple[str, float]]]
    domain: str | None = None
    range: str | None = None


class RelatedPairs(ABC):
    """Each table has a row per pair. The rows are sorted, so the input's order has no effect."""

    default_method: Method
    predicate: Term  # the parent of the discovered sub-properties
    is_annotation = False  # whether that is an annotation property, and not an object property
    sources: tuple[str, ...]  # as provenance may name them
    inputs: frozenset[Path]
    warnings: list[str]
    keys: pl.DataFrame  # how `--pairs` and `--gold` name a pair: `subject` and `object`, or `line`
    contents: pl.DataFrame  # what identifies a pair in a later run, even if its line has moved
    ends: pl.LazyFrame  # the terms `s` and `o` that the export links
    labels = pl.LazyFrame(schema=dict.fromkeys(("term", "label"), pl.String))  # of minted ends

    @abstractmethod
    def space(self, method: Method, sample_limit: int) -> Space:
        """The contexts as vectors, with features that are chosen on a sample of the pairs."""

    @abstractmethod
    def portray(self, clusters: list[Ints]) -> list[Portrait]:
        """Each cluster is given by its rows."""

    @abstractmethod
    def _in_words(self, rows: Ints) -> list[str]: ...

    def examples(self, groups: list[Ints]) -> list[list[str]]:
        """Each group's pairs in words, without repeats. One query gets the labels for all."""
        worded = iter(self._in_words(np.concatenate(groups)) if groups else [])
        return [list(dict.fromkeys(next(worded) for _ in rows)) for rows in groups]

    def _note_source(self, source: Source, terms: pl.DataFrame) -> None:
        """For pairs that were read from RDF, where the IRIs `s` and `o` name each."""
        self.sources, self.inputs = public_names(source), paths_read(source)
        self.warnings = list(source.warnings)
        self.keys = terms.select(subject="s", object="o").select(pl.all().str.strip_chars("<>"))


def spread(rows: Ints, count: int) -> Ints:
    """Some rows, evenly spaced, as neighbouring rows tend to share their subject."""
    return rows[:: max(len(rows) // count, 1)][:count]
