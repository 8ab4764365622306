"""Files and in-memory graphs as a `Source`.

A *pass* streams all the inputs, and keeps the triples of some predicates. A large dump does not fit
in memory whole, so a later question may need triples that the last pass let go. Every question
therefore starts with `_read_unless_held`, the one place where a pass begins, and is then answered
from memory. Most runs take one pass, and any further one shows as "Reading again".
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

import polars as pl

from kg2tax.core.datatypes import PropertyUse, Tag, Term
from kg2tax.core.errors import InputError
from kg2tax.core.messages import first_few
from kg2tax.options import ReadingOptions, progress_of
from kg2tax.rdf import own_results
from kg2tax.rdf.terms import abbreviated
from kg2tax.rdf.vocabulary import ANNOTATION_PREDICATES, SAME_AS, SCHEMA_PREDICATES, TYPE
from kg2tax.sources import protocol
from kg2tax.sources.files import reads
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.json_ld import read_contexts
from kg2tax.sources.files.parsing import Scan, declared_prefixes, flaw_error, read_blocks
from kg2tax.sources.files.table import Census, TableBuilder, graph_of, input_of
from kg2tax.sources.protocol import GraphSummary, PairFacts, Reading, Selection, Survey

Answer = TypeVar("Answer")
Question: TypeAlias = Callable[[pl.DataFrame], Answer]
Predicates: TypeAlias = Collection[Term] | None  # None stands for all

# Nearly every run goes on to ask for these, so every pass keeps them.
ALWAYS_KEPT = reads.plain_predicates(
    [TYPE, *SCHEMA_PREDICATES, *ANNOTATION_PREDICATES, *own_results.MARK_PREDICATES]
) | {own_results.ADDED_TAG}


class Files(ABC):
    """What is the same whether one process holds the triples or a cluster does.

    `results` also admits kg2tax's own output, which is right for an ontology and not for data.
    """

    default_graph_name = None  # an update reaches the default graph of files without a name

    def __init__(
        self,
        inputs: Sequence[Input],
        options: ReadingOptions | None = None,
        *,
        graphs: Sequence[Term] = (),
        results: bool = False,
    ) -> None:
        options = options or {}
        self.names = tuple(dict.fromkeys(source.folder or source.name for source in inputs))
        self._inputs, self._graphs, self._results = inputs, graphs, results
        self._skip_invalid = options.get("skip_invalid", False)
        self._contexts = read_contexts(options.get("contexts") or {})
        self._progress = progress_of(options)
        self._selection = Selection()  # that of the last `read_tags`
        self._held: Predicates = ()  # those of which every triple is in memory
        self._expected: Callable[[Term], bool] | None = None  # see `TableBuilder`
        self._census = Census()  # of the last pass
        # The `reads.traces` of the inputs, if a result is merged into them.
        self._traces = pl.DataFrame(schema=dict.fromkeys("spog", pl.String))
        self._holds_guesses = False

    @abstractmethod
    def _read(self, wanted: Predicates, scan: Scan) -> None:
        """Makes a pass that keeps at least these predicates. Sets `_held`, `_census`, `_traces`."""

    @abstractmethod
    def _ask(self, step: str, question: Question[Answer], needed: Predicates) -> list[Answer]:
        """The answer from each table of the triples that are held. It reads no input."""

    def _read_unless_held(self, needed: Predicates, used: Predicates = ()) -> None:
        """Makes a pass over all inputs, unless the triples of the `needed` predicates are held.

        Raises `InputError` for an invalid statement under one that is `used` for tags or axioms.
        """
        scan = Scan(used, self._skip_invalid, self._contexts)
        if self._held is not None:
            if needed is None:
                self._read(None, scan)
            elif not (plain := reads.plain_predicates(needed)).issubset(self._held):
                self._read(ALWAYS_KEPT.union(self._held, plain), scan)
        self._require_valid(used)

    def schema(self) -> pl.DataFrame:
        used = (TYPE, *SCHEMA_PREDICATES) if self._results else SCHEMA_PREDICATES
        self._read_unless_held(ALWAYS_KEPT, used)
        found = self._ask("Reading axioms", reads.schema, ALWAYS_KEPT)
        return reads.triples(pl.concat([*found, *self._adopted_axioms()]))

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        needed, locate = set(triples["p"]), partial(reads.located, wanted=triples)
        self._read_unless_held(needed)
        quads = pl.concat([*self._ask("Finding axioms", locate, needed), locate(self._traces)])
        graphs = [graph_of(part) or None for part in quads["g"]]
        return quads.with_columns(g=pl.Series(graphs, dtype=pl.String)).unique()

    def predicates(self, selection: Selection, expected: Callable[[Term], bool]) -> list[Term]:
        self._expected = expected
        self._select(selection)
        parts = set(self._data_parts())
        return sorted({predicate for part, predicate in self._census.predicates if part in parts})

    def value_counts(self, selection: Selection, predicates: Sequence[Term]) -> pl.DataFrame:
        self._read_unless_held(predicates)
        question = partial(reads.value_uses, predicates=predicates)
        uses = pl.concat(self._ask("Counting values", question, predicates))
        return uses.group_by("p").agg(pl.sum("triples"), objects=pl.n_unique("o"))

    def paths(
        self, selection: Selection, firsts: Sequence[Term] | None, lasts: Sequence[Term]
    ) -> list[tuple[Term, Term]]:
        self._read_unless_held(firsts and [*firsts, *lasts])
        nodes = pl.concat(self._ask("Finding paths", partial(reads.users, predicates=lasts), lasts))
        question = partial(reads.steps_to, firsts=firsts, nodes=nodes)
        return pl.concat(self._ask("Finding paths", question, firsts)).unique().rows()

    def paths_read(self) -> list[Path]:
        unread = self._unread_inputs()
        inputs = (source for number, source in enumerate(self._inputs) if number not in unread)
        return [source.path for source in inputs if source.path]

    @property
    def warnings(self) -> list[str]:
        census, found = self._census, []
        if census.not_rdf:
            found.append(f"Skipped as hidden or not RDF: {first_few(census.not_rdf)}.")
        unread = {self._inputs[number].name for number in self._unread_inputs()}
        if names := first_few(sorted(unread.difference(census.not_rdf))):
            found.append(f"Nothing was read from {names}: empty, or a result of kg2tax.")
        if census.invalid:
            found.append(f"Invalid statements skipped: {census.invalid:,}.")
            if not self._skip_invalid:
                predicates = first_few(sorted(map(abbreviated, census.flaws)))
                found[-1] += f" They give no tags or axioms, and stand under {predicates}."
        if self._holds_guesses:
            found.append(own_results.GUESSES_WARNING)
        return found

    def _select(self, selection: Selection) -> None:
        """Makes sure that the triples of these tags are held, and that they can be trusted."""
        protocol.refuse_endpoint_options(selection)
        self._selection = selection
        used = reads.plain_predicates(selection.predicates)
        if used and selection.subject_class:
            used |= {TYPE}
        self._read_unless_held(self._tag_predicates, used or None)
        if not selection.asserted:
            own_results.refuse_unmarked_types(self._traces, ", ".join(self.names))

    @property
    def _tag_predicates(self) -> Predicates:
        """Those that `reads.read_tags` looks at."""
        predicates = reads.plain_predicates(self._selection.with_values.predicates)
        return {TYPE, SAME_AS, *predicates} if predicates and not self._selection.links else None

    def _adopted_axioms(self) -> list[pl.DataFrame]:
        """The axioms of merged results that the user has made their own."""
        if self._traces.is_empty():
            return []
        self._read_unless_held(self._tag_predicates)
        question = partial(reads.tagging_parts, selection=self._selection)
        data = set().union(*self._ask("Finding the data", question, self._tag_predicates))
        found = []
        for (part,), rows in self._traces.group_by("g"):
            if len(marks := own_results.result_marks(rows)):
                found.append(own_results.adopted(reads.schema(rows), marks, is_data=part in data))
                self._holds_guesses |= part in data and own_results.holds_guesses(marks)
        return found

    def _unread_inputs(self) -> set[int]:
        """The numbers of those that a pass has found to be empty, or results."""
        read = set(map(input_of, self._census.chosen_parts((), results=self._results)))
        return set(range(len(self._inputs))) - read if self._census.triples else set()

    def _require_valid(self, used: Predicates) -> None:
        if not self._skip_invalid and (flaw := self._census.first_flaw(used)):
            raise flaw_error(flaw, self._inputs[flaw.input])

    def _data_parts(self) -> list[str]:
        """The parts to read after a pass. Raises `InputError` if there are none."""
        name = ", ".join(self.names) or "The folder"
        if not self._census.triples:
            self._require_valid(None)
            skipped = self.warnings[:1] if self._census.not_rdf else []
            raise InputError(" ".join([f"{name} holds no triples.", *skipped]), source=name)
        parts = self._census.chosen_parts(self._graphs, results=self._results)
        if not parts:
            cause = f"{name} holds only a result of kg2tax."
            raise InputError(cause, "Name the data instead.", source=name)
        return parts


class FileSource(Files):
    """Holds the triples in one table, in this process."""

    _table = pl.DataFrame()

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        self._select(selection)
        return reads.read_tags(self._table, selection, subjects=subjects)

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        self._read_unless_held(predicates)
        return reads.statements(self._table, predicates, about)

    def triples(self) -> pl.DataFrame:
        """Everything in the inputs."""
        self._read_unless_held(None)
        return reads.triples(self._table)

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        self._read_unless_held(None)
        return reads.property_use(reads.link_counts(self._table, selection), tags)

    def pair_facts(self, predicate: Term) -> PairFacts:
        self._read_unless_held(None, used=[predicate])
        return reads.pair_facts(self._table, predicate)

    def links(self) -> pl.DataFrame:
        self._read_unless_held(None)
        return reads.tag_triples(self._table, ())

    def survey(self) -> Survey:
        self._read_unless_held(None, used=[TYPE])
        sizes: Counter[tuple[str, bool]] = Counter()  # by graph, and whether it is a result
        results = self._census.result_parts()
        for part, triples in self._census.triples.items():
            sizes[graph_of(part), part in results] += triples
        # The census counts repeated triples too. Those of the data can be counted exactly.
        predicates = reads.predicate_summaries(self._table)
        total = sum(summary.triples for summary in predicates)
        for graph, size in reads.graph_sizes(self._table, total).items():
            sizes[graph, False] = size
        graphs = tuple(
            GraphSummary(graph or None, size, "result" if is_result else "data")
            for (graph, is_result), size in sorted(sizes.items())
        )
        return Survey(graphs, self._table["s"].n_unique(), predicates)

    def prefixes(self, needed: Collection[str] = ()) -> Mapping[str, str]:
        if self._census.triples:
            return self._census.prefixes
        return declared_prefixes(self._inputs, needed, self._contexts)

    def _ask(self, step: str, question: Question[Answer], needed: Predicates) -> list[Answer]:
        return [question(self._table)]

    def _read(self, wanted: Predicates, scan: Scan) -> None:
        step = "Reading again" if self._census.triples else "Reading"
        # The old table goes first, so that the two are never in memory together.
        self._table, self._held = pl.DataFrame(), ()
        builder = TableBuilder(wanted, self._expected)
        total, done = sum(source.size for source in self._inputs), 0
        scan = replace(
            scan, keep=builder.add, on_position=lambda at: self._progress(step, done + at, total)
        )
        for number, source in enumerate(self._inputs):
            scan.census.prefixes = {**source.prefixes, **scan.census.prefixes}
            for _ in read_blocks(source, scan, number):
                pass
            done += source.size
        self._census = scan.census
        parts, table = self._data_parts(), builder.table()
        if len(parts) < len(self._census.triples):
            table = table.filter(pl.col("g").is_in(parts))
        if self._results:
            self._table = own_results.without_provenance(table)
        else:
            marks = own_results.result_marks(table)
            self._table = own_results.without_results(table, marks)
            self._traces = reads.traces(table) if len(marks) else self._traces
        self._held = None
        if wanted is not None and not builder.complete:
            seen = (predicate for _, predicate in self._census.predicates)
            self._held = {*wanted, *(filter(self._expected, seen) if self._expected else ())}
