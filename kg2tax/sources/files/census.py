"""Keeps count of what a pass over the inputs saw, and decides which of it is the user's data.

A *part* is one graph of one document. Its name is the document's scope, a space and the graph.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.rdf.own_results import TAG_PROPERTY, TRIPLE_COUNT, is_own_graph, is_whole_result
from kg2tax.rdf.terms import text_of
from kg2tax.sources.files.lines import BadLine, Block


@dataclass(frozen=True)
class Flaw:
    input: int
    member: int  # of an archive
    start: int  # the byte from which `line` counts
    line: int
    bad: BadLine


@dataclass
class Census:
    triples: Counter[str] = field(default_factory=Counter)  # by part
    # By part, the sizes that the headers of results give for themselves.
    declared: dict[str, set[str]] = field(default_factory=dict)
    marked: set[str] = field(default_factory=set)  # the parts with a header or with added tags
    invalid: int = 0
    flaws: dict[Term, Flaw] = field(default_factory=dict)  # the first under each predicate
    not_rdf: list[str] = field(default_factory=list)
    prefixes: dict[str, str] = field(default_factory=dict)

    def merge(self, other: "Census") -> None:
        self.triples.update(other.triples)
        for part, sizes in other.declared.items():
            self.declared.setdefault(part, set()).update(sizes)
        self.marked |= other.marked
        self.invalid += other.invalid
        for predicate, flaw in other.flaws.items():
            self.flaws.setdefault(predicate, flaw)
        self.not_rdf += other.not_rdf

    def first_flaw(self, used: Collection[Term] | None) -> Flaw | None:
        """The first that could concern these predicates. None stands for all."""
        return next((f for p, f in self.flaws.items() if used is None or p in ("", *used)), None)

    def result_parts(self) -> set[str]:
        totals: Counter[str] = Counter()
        for part, triples in self.triples.items():
            totals[graph_of(part)] += triples
        declared = self.declared.items()
        whole = {part for part, sizes in declared if is_whole_result(sizes, self.triples[part])}
        # A dump may spread a named graph over several files.
        named = [(graph_of(part), sizes) for part, sizes in declared]
        spread = {graph for graph, sizes in named if is_whole_result(sizes, totals[graph])}
        own = spread - {""} | set(filter(is_own_graph, totals))
        return whole | {part for part in self.triples if graph_of(part) in own}

    def chosen_parts(self, graphs: Sequence[Term], *, results: bool) -> list[str]:
        """The parts to read. Raises `InputError` if one of `graphs` has no data."""
        passed_over = set() if results else self.result_parts()
        parts = [part for part in self.triples if part not in passed_over]
        present = sorted(set(map(graph_of, parts)))
        for graph in graphs:
            if parts and graph not in present:
                listed = ", ".join(text_of(name) or "the default graph" for name in present[:20])
                raise InputError(
                    f"The graph {text_of(graph)} holds no data. There is data in: {listed}."
                )
        return [part for part in parts if not graphs or graph_of(part) in graphs]


def scoped(block: Block, scope: str) -> tuple[pl.DataFrame, Census]:
    """Ties blank nodes and graphs to their document: two may use one label for two things."""
    quads = block.quads
    if block.has_blanks:
        ends = pl.col("s", "o")
        renamed = pl.when(ends.str.starts_with("_:")).then(ends + f"x{scope}").otherwise(ends)
        quads = quads.with_columns(renamed)
    counts = dict(quads["g"].value_counts().iter_rows()) if block.has_graphs else {"": len(quads)}
    sizes = {f"{scope} {graph}": size for graph, size in counts.items()}
    part = pl.lit(next(iter(sizes))) if len(sizes) == 1 else f"{scope} " + pl.col("g")
    quads = quads.with_columns(g=part)
    census = Census(+Counter(sizes), invalid=len(block.bad_lines))
    if (is_mark := quads["p"].is_in([TRIPLE_COUNT, TAG_PROPERTY])).any():
        census.marked.update(quads["g"].filter(is_mark).unique())
        for name, size in quads.filter(p=TRIPLE_COUNT).select("g", "o").iter_rows():
            census.declared.setdefault(name, set()).add(text_of(size))
    return quads, census


def input_of(part: str) -> int:
    return int(part.partition("m")[0])


def graph_of(part: str) -> str:
    return part.partition(" ")[2]
