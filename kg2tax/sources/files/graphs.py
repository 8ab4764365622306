"""Keeps count of the graphs in the inputs, and decides which of them are the user's data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from kg2tax.errors import InputError
from kg2tax.model import Term
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX
from kg2tax.sources.protocol import GraphSummary

_TRIPLE_COUNT = KG2TAX["tripleCount"]


def scoped(quads: pl.DataFrame, input_number: int) -> pl.DataFrame:
    """Ties blank nodes and graphs to their input: two files may use one label for two things."""
    for column in "so":
        blank = quads[column].str.starts_with("_:")
        if blank.any():
            renamed = pl.when(blank).then(pl.col(column) + f"x{input_number}")
            quads = quads.with_columns(renamed.otherwise(column).alias(column))
    return quads.with_columns(g=f"{input_number} " + pl.col("g"))


@dataclass
class Census:
    """Counts by part, a part being one graph of one input, as `scoped` names it."""

    triples: Counter[str] = field(default_factory=Counter)
    # The size that a result's header gives for itself.
    declared: dict[str, str] = field(default_factory=dict)
    skipped: int = 0

    def add(self, quads: pl.DataFrame, *, skipped: int) -> None:
        self.skipped += skipped
        self.triples.update(dict(quads["g"].value_counts().iter_rows()))
        for part, size in quads.filter(p=_TRIPLE_COUNT).select("g", "o").iter_rows():
            self.declared[part] = text_of(size)

    def merge(self, other: "Census") -> None:
        self.triples.update(other.triples)
        self.declared.update(other.declared)
        self.skipped += other.skipped

    def result_parts(self) -> set[str]:
        """A result that someone has added triples to is data, or those would be lost."""
        totals: Counter[str] = Counter()
        for part, triples in self.triples.items():
            totals[_graph(part)] += triples
        whole = {part for part, size in self.declared.items() if size == str(self.triples[part])}
        # A dump may spread a named graph over several files.
        spread = {
            _graph(part)
            for part, size in self.declared.items()
            if size == str(totals[_graph(part)])
        }
        ours = spread - {""} | {graph for graph in totals if graph.startswith("<urn:kg2tax:")}
        return whole | {part for part in self.triples if _graph(part) in ours}

    def summaries(self) -> tuple[GraphSummary, ...]:
        sizes: Counter[tuple[str, bool]] = Counter()
        results = self.result_parts()
        for part, triples in self.triples.items():
            sizes[_graph(part), part in results] += triples
        return tuple(
            GraphSummary(graph or None, triples, "result" if is_result else "data")
            for (graph, is_result), triples in sorted(sizes.items())
        )

    def chosen_parts(self, graphs: Sequence[Term], *, results: bool) -> list[str]:
        """The parts to read. Raises `InputError` if one of `graphs` has no data."""
        passed_over = set() if results else self.result_parts()
        parts = [part for part in self.triples if part not in passed_over]
        present = sorted({_graph(part) for part in parts})
        for graph in graphs:
            if graph not in present:
                listed = ", ".join(text_of(name) or "the default graph" for name in present[:20])
                raise InputError(
                    f"The graph {text_of(graph)} holds no data. There is data in: {listed}."
                )
        return [part for part in parts if not graphs or _graph(part) in graphs]


def input_number(part: str) -> int:
    return int(part.partition(" ")[0])


def _graph(part: str) -> str:
    return part.partition(" ")[2]
