"""Files and in-memory graphs as a `Source`."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from kg2tax.core.datatypes import PropertyUse, Tag, Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.options import Progress, no_progress
from kg2tax.rdf import own_results
from kg2tax.rdf.own_results import ADDED_TAG, MARK_PREDICATES, result_marks
from kg2tax.rdf.terms import abbreviated
from kg2tax.rdf.vocabulary import (
    CLASS_FACT_PREDICATES,
    LABEL_PREDICATES,
    SCHEMA_PREDICATES,
    TYPE,
)
from kg2tax.sources.files import reads
from kg2tax.sources.files.census import Census, graph_of, input_of
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.json_ld import Contexts
from kg2tax.sources.files.parsing import Scan, declared_prefixes, flaw_error, read_blocks
from kg2tax.sources.files.table import (
    TableBuilder,
    matching,
    numbered,
    open_predicates,
    plain_predicates,
)
from kg2tax.sources.files.tags import link_counts, property_use, read_tags
from kg2tax.sources.protocol import (
    TRIPLE_COLUMNS,
    GraphSummary,
    PairFacts,
    Reading,
    Selection,
    Survey,
)

# Nearly every run goes on to ask for these, so every pass keeps them.
ALWAYS_KEPT = plain_predicates(
    [
        TYPE,
        *CLASS_FACT_PREDICATES,
        *LABEL_PREDICATES,
        *SCHEMA_PREDICATES,
        *MARK_PREDICATES,
        ADDED_TAG,
    ]
)
_MOST_LISTED = 5


class Files:
    """What one process and a cluster both know of their inputs.

    `results` also admits kg2tax's own output, which is right for an ontology and not for data.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        *,
        graphs: Sequence[Term] = (),
        skip_invalid: bool = False,
        results: bool = False,
    ) -> None:
        self.names = tuple(dict.fromkeys(source.folder or source.name for source in inputs))
        self._inputs = inputs
        self._graphs = graphs
        self._skip_invalid = skip_invalid
        self._results = results
        self._census = Census()
        self._selection = Selection()
        self._traces = pl.DataFrame(schema={**TRIPLE_COLUMNS, "g": pl.String})  # of merged results
        self._of_last_pass: list[str] = []
        self._of_results: list[str] = []

    @property
    def warnings(self) -> list[str]:
        return [*self._of_last_pass, *self._of_results]

    def paths_read(self) -> list[Path]:
        unread = self._unread() if self._census.triples else ()
        inputs = (source for number, source in enumerate(self._inputs) if number not in unread)
        return [source.path for source in inputs if source.path]

    def _check_added_types(self) -> None:
        if not self._selection.asserted:
            own_results.refuse_unmarked_types(self._traces, ", ".join(self.names))

    def _with_adopted(
        self, schema: pl.DataFrame, tagging_parts: Callable[[], Collection[str]]
    ) -> pl.DataFrame:
        """The sifted `schema`, and the axioms of results that the user has made their own."""
        if self._traces.is_empty():
            return schema
        found, data = [schema], tagging_parts()
        for (part,), rows in self._traces.group_by("g"):
            if len(marks := result_marks(rows)):
                found.append(own_results.adopted(reads.schema(rows), marks, is_data=part in data))
                if part in data and own_results.holds_guesses(marks):
                    self._of_results = [own_results.GUESSES_WARNING]
        return reads.triples(pl.concat(found))

    def _in_graphs(self, triples: pl.DataFrame, *located: pl.DataFrame) -> pl.DataFrame:
        quads = pl.concat([*located, reads.located(self._traces, triples)])
        graphs = [graph_of(part) or None for part in quads["g"]]
        return quads.with_columns(g=pl.Series(graphs, dtype=pl.String)).unique()

    def _unread(self) -> set[int]:
        parts = self._census.chosen_parts((), results=self._results)
        return set(range(len(self._inputs))) - set(map(input_of, parts))

    def _require_valid(self, used: Collection[Term] | None) -> None:
        if not self._skip_invalid and (flaw := self._census.first_flaw(used)):
            raise flaw_error(flaw, self._inputs[flaw.input])

    def _data_parts(self) -> list[str]:
        """The parts to read after a pass. The warnings say what was left."""
        census, name = self._census, ", ".join(self.names) or "The folder"
        not_rdf = (
            [f"Skipped as hidden or not RDF: {_listed(census.not_rdf)}."] if census.not_rdf else []
        )
        if not census.triples:
            self._require_valid(None)
            raise InputError(" ".join([f"{name} holds no triples.", *not_rdf]), source=name)
        parts = census.chosen_parts(self._graphs, results=self._results)
        if not parts:
            cause = f"{name} holds only a result of kg2tax."
            raise InputError(cause, "Name the data instead.", source=name)
        unread = {self._inputs[number].name for number in self._unread()} - set(census.not_rdf)
        self._of_last_pass = not_rdf
        if unread:
            self._of_last_pass.append(
                f"Nothing was read from {_listed(sorted(unread))}: empty, or a result of kg2tax."
            )
        if census.invalid and self._skip_invalid:
            self._of_last_pass.append(f"Invalid statements skipped: {census.invalid:,}.")
        elif census.invalid:
            self._of_last_pass.append(
                f"Invalid statements skipped: {census.invalid:,}. They give no tags or axioms, "
                f"and stand under {_listed(sorted(map(abbreviated, census.flaws)))}."
            )
        return parts


class FileSource(Files):
    """Reads its inputs in one streaming pass, keeping only the predicates it is asked about.

    A large input takes a second pass if a later question needs what the first one let go.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        *,
        graphs: Sequence[Term] = (),
        skip_invalid: bool = False,
        results: bool = False,
        contexts: Contexts | None = None,
        progress: Progress = no_progress,
    ) -> None:
        super().__init__(inputs, graphs=graphs, skip_invalid=skip_invalid, results=results)
        self._contexts = contexts or {}
        self._progress = progress
        self._held: Collection[Term] | None = ()
        self._triples = pl.DataFrame()

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        self._selection = selection
        table = self._table(selection.predicates or None, used_by(selection))
        self._check_added_types()
        return read_tags(table, selection, subjects=subjects)

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        return reads.statements(self._table(predicates), predicates, about)

    def schema(self) -> pl.DataFrame:
        used = (TYPE, *SCHEMA_PREDICATES) if self._results else SCHEMA_PREDICATES
        table = self._table(ALWAYS_KEPT, used)
        tagging_parts = partial(reads.tagging_parts, table, self._selection)
        return self._with_adopted(reads.schema(table), tagging_parts)

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        table = self._table(triples["p"].unique().to_list())
        return self._in_graphs(triples, reads.located(table, triples))

    def triples(self) -> pl.DataFrame:
        """Everything in the inputs."""
        return reads.triples(self._table(None))

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        return property_use(link_counts(self._table(None), selection), tags)

    def pair_facts(self, predicate: Term) -> PairFacts:
        return reads.pair_facts(self._table(None, [predicate]), predicate)

    def links(self) -> pl.DataFrame:
        table = self._table(None)
        return matching(table, [TYPE, *open_predicates(table)])

    def survey(self) -> Survey:
        table = self._table(None, [TYPE])
        sizes: Counter[tuple[str, bool]] = Counter()
        results = self._census.result_parts()
        for part, triples in self._census.triples.items():
            sizes[graph_of(part), part in results] += triples
        predicates = reads.predicate_summaries(table)
        in_graphs = reads.graph_sizes(table, sum(summary.triples for summary in predicates))
        distinct = {(graph, False): size for graph, size in in_graphs.items()}
        graphs = tuple(
            GraphSummary(graph or None, size, "result" if is_result else "data")
            for (graph, is_result), size in sorted({**sizes, **distinct}.items())
        )
        return Survey(graphs, len(numbered(table["s"])[0]), predicates)

    def prefixes(self, needed: Collection[str] = ()) -> Mapping[str, str]:
        if self._census.triples:
            return self._census.prefixes
        return declared_prefixes(self._inputs, needed, self._contexts)

    def _table(
        self, predicates: Collection[Term] | None, used: Collection[Term] | None = ()
    ) -> pl.DataFrame:
        """Triples that include all with these predicates, or all of them for None.

        An invalid statement is an error only under a predicate that is `used`.
        """
        wanted = None if predicates is None else plain_predicates(predicates)
        if self._held is not None and (wanted is None or not wanted.issubset(self._held)):
            self._scan(None if wanted is None else ALWAYS_KEPT.union(self._held, wanted), used)
        self._require_valid(used)
        return self._triples

    def _scan(self, wanted: Collection[Term] | None, used: Collection[Term] | None) -> None:
        builder, self._triples, self._held = TableBuilder(wanted), pl.DataFrame(), ()
        scan = Scan(used, self._skip_invalid, self._contexts, keep=builder.add)
        total, done = sum(source.size for source in self._inputs), 0
        for number, source in enumerate(self._inputs):

            def report(position: int, before: int = done) -> None:
                self._progress("Reading", before + position, total)

            scan.census.prefixes = {**source.prefixes, **scan.census.prefixes}
            for _ in read_blocks(source, scan, number, on_position=report):
                pass
            done += source.size
        self._census = scan.census
        parts, table = self._data_parts(), builder.table()
        if len(parts) < len(self._census.triples):
            table = table.filter(pl.col("g").is_in(parts))
        if self._results:
            self._triples = own_results.without_provenance(table)
        else:
            marks = result_marks(table)
            self._triples = own_results.without_results(table, marks)
            self._traces = reads.traces(table) if len(marks) else self._traces
        self._held = None if builder.complete else wanted


def used_by(selection: Selection) -> frozenset[Term] | None:
    """The predicates that a selection reads from files, or None for all."""
    if selection.subject_query:
        raise UsageError("`subject_query` needs an endpoint.", "For files, use `subject_class`.")
    if selection.sample:
        raise UsageError("`sample` needs an endpoint. Files are always read whole.")
    restriction = [TYPE] if selection.subject_class else []
    return plain_predicates([*selection.predicates, *restriction]) if selection.predicates else None


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
