"""What a pass over the inputs collects: a table of triples, and a census of all that it saw.

The table takes a few bytes for each triple, as its terms are numbered. The census decides which of
the triples are the user's data.

A *part* is one graph of one RDF file. Its name is the file's scope, a space and the graph. So
`2m0 <urn:g>` is the graph `urn:g` in member 0 of input 2, and `2m0 ` is its default graph.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import product

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError
from kg2tax.core.messages import first_few
from kg2tax.rdf.own_results import TAG_PROPERTY, TRIPLE_COUNT, is_own_graph, is_whole_result
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.files.lines import Flaw

# Triples that nobody has asked for yet are kept up to this much text, to spare a second pass.
_SPARE_BYTES = 64 << 20
_SHORT_PIECE = 1000  # rows


class TableBuilder:
    """Collects blocks of quads. `wanted` names the predicates to keep; None means all.

    Any that is `expected` to be wanted later is kept too.
    """

    def __init__(
        self, wanted: Collection[Term] | None, expected: Callable[[Term], bool] | None = None
    ) -> None:
        self._wanted, self._expected = None if wanted is None else list(wanted), expected
        nodes = pl.Categorical(pl.Categories.random())
        names = pl.Categorical(pl.Categories.random())
        # Subjects and objects share their numbers, so that one can be joined to the other.
        self._types = pl.Schema({"s": nodes, "p": names, "o": nodes, "g": names})
        self._kept = [self._types.to_frame()]
        self._spare: list[pl.DataFrame] = []
        self._spare_bytes = 0
        # Whether the table holds every triple, and not just the wanted ones.
        self.complete = True

    def add(self, quads: pl.DataFrame) -> pl.DataFrame:
        """Returns the rows that are wanted. Several threads may add at once."""
        if (wanted := self._wanted) is not None:
            further = filter(self._expected, quads["p"].unique()) if self._expected else ()
            is_wanted = quads["p"].is_in([*wanted, *further])
            if not is_wanted.all():
                self._set_aside(quads, ~is_wanted)
                quads = quads.filter(is_wanted)
        self._kept.append(kept := quads.cast(self._types))
        return kept

    def _set_aside(self, quads: pl.DataFrame, unwanted: pl.Series) -> None:
        if self.complete:
            self._spare.append(spare := quads.filter(unwanted))
            self._spare_bytes += int(spare.estimated_size())
        if self.complete and self._spare_bytes > _SPARE_BYTES:
            if self._expected and self._has_one_type_each():
                self._wanted = None
            else:
                self.complete = False
                self._spare.clear()

    def _has_one_type_each(self) -> bool:
        """Where subjects do, `induce` goes on to ask for all their properties."""
        typed = pl.concat(self._kept).filter(p=TYPE)["s"]
        return 0 < len(typed) <= 1.05 * typed.n_unique()

    def table(self) -> pl.DataFrame:
        spare = self._spare if self.complete else []
        table = pl.concat([*self._kept, *(rows.cast(self._types) for rows in spare)])
        # Thousands of small files would leave every later step as many pieces.
        return table.rechunk() if len(self._kept) * _SHORT_PIECE > len(table) else table


@dataclass
class Census:
    """What a pass saw, in all its inputs or in some of their lines."""

    triples: Counter[str] = field(default_factory=Counter)  # by part
    # By part, the sizes that the headers of results give for themselves.
    declared: dict[str, set[str]] = field(default_factory=dict)
    marked: set[str] = field(default_factory=set)  # the parts with a header or with added tags
    predicates: set[tuple[str, Term]] = field(default_factory=set)  # each with a part that has it
    invalid: int = 0  # the number of invalid statements
    flaws: dict[Term, Flaw] = field(default_factory=dict)  # the first under each predicate
    not_rdf: list[str] = field(default_factory=list)  # the names of the files that were skipped
    prefixes: dict[str, str] = field(default_factory=dict)

    def merge(self, other: "Census") -> None:
        """Adds the census of lines that come later."""
        self.triples.update(other.triples)
        for part, sizes in other.declared.items():
            self.declared.setdefault(part, set()).update(sizes)
        self.marked |= other.marked
        self.predicates |= other.predicates
        self.invalid += other.invalid
        for predicate, flaw in other.flaws.items():
            self.flaws.setdefault(predicate, flaw)
        self.not_rdf += other.not_rdf

    def first_flaw(self, used: Collection[Term] | None) -> Flaw | None:
        """The first that could concern these predicates. None stands for all."""
        return next((f for p, f in self.flaws.items() if used is None or p in ("", *used)), None)

    def result_parts(self) -> set[str]:
        """The parts that hold a result of kg2tax and nothing else."""
        totals: Counter[str] = Counter()
        for part, triples in self.triples.items():
            totals[graph_of(part)] += triples
        parts, graphs = set(), set(filter(is_own_graph, totals))
        for part, sizes in self.declared.items():
            if is_whole_result(sizes, self.triples[part]):
                parts.add(part)
            # A dump may spread a named graph over several files.
            if graph_of(part) and is_whole_result(sizes, totals[graph_of(part)]):
                graphs.add(graph_of(part))
        return parts | {part for part in self.triples if graph_of(part) in graphs}

    def chosen_parts(self, graphs: Sequence[Term], *, results: bool) -> list[str]:
        """The parts to read. Raises `InputError` if one of `graphs` has no data."""
        passed_over = set() if results else self.result_parts()
        parts = [part for part in self.triples if part not in passed_over]
        present = sorted(set(map(graph_of, parts)))
        for graph in graphs:
            if parts and graph not in present:
                where = first_few((text_of(name) or "the default graph" for name in present), 20)
                cause = f"The graph {text_of(graph)} holds no data. There is data in: {where}."
                raise InputError(cause)
        return [part for part in parts if not graphs or graph_of(part) in graphs]


def scoped(quads: pl.DataFrame, scope: str) -> tuple[pl.DataFrame, Census]:
    """The quads with their part as `g`, and their census.

    Blank nodes get the scope as well, since two files may use one label for two things.
    """
    ends = pl.col("s", "o")
    is_blank, is_named = ends.str.starts_with("_:"), pl.col("g") != ""
    *have_blanks, has_graphs = quads.select(is_blank.any(), is_named.any()).row(0)
    if any(have_blanks):
        quads = quads.with_columns(pl.when(is_blank).then(ends + f"x{scope}").otherwise(ends))
    counts = dict(quads["g"].value_counts().iter_rows()) if has_graphs else {"": len(quads)}
    sizes = {f"{scope} {graph}": size for graph, size in counts.items()}
    part = pl.lit(next(iter(sizes))) if len(sizes) == 1 else f"{scope} " + pl.col("g")
    quads = quads.with_columns(g=part)
    census = Census(Counter(sizes if len(quads) else ()))
    census.predicates.update(
        quads.select("g", "p").unique().iter_rows()
        if len(sizes) > 1
        else product(sizes, quads["p"].unique())
    )
    census.marked = {name for name, p in census.predicates if p in (TRIPLE_COUNT, TAG_PROPERTY)}
    if census.marked:
        for name, size in quads.filter(p=TRIPLE_COUNT).select("g", "o").iter_rows():
            census.declared.setdefault(name, set()).add(text_of(size))
    return quads, census


def input_of(part: str) -> int:
    return int(part.partition("m")[0])


def graph_of(part: str) -> str:
    return part.partition(" ")[2]
