"""Files and in-memory graphs as a `Source`."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from kg2tax.errors import InputError, UsageError
from kg2tax.model import Progress, PropertyUse, Tag, Term, no_progress
from kg2tax.rdf.vocabulary import LABEL_PREDICATES, SCHEMA_PREDICATES, TYPE
from kg2tax.sources.files import questions
from kg2tax.sources.files.graphs import Census, input_number, scoped
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.parsing import read_blocks
from kg2tax.sources.files.table import TableBuilder
from kg2tax.sources.files.tags import link_counts, property_use, read_tags
from kg2tax.sources.protocol import PairFacts, Reading, Selection, Survey

# Nearly every run goes on to ask for these, so every pass keeps them.
ALWAYS_KEPT = frozenset({TYPE, *LABEL_PREDICATES, *SCHEMA_PREDICATES})


class FileSource:
    """Reads its inputs in one streaming pass, keeping only the predicates it is asked about.

    A large input takes a second pass if a later question needs what the first one let go.
    `results` also admits kg2tax's own output, which is right for an ontology and not for data.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        *,
        graphs: Sequence[Term] = (),
        skip_invalid: bool = False,
        results: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        self.names = tuple(source.name for source in inputs)
        self.warnings: list[str] = []
        self._inputs = inputs
        self._graphs = graphs
        self._skip_invalid = skip_invalid
        self._results = results
        self._progress = progress
        self._census = Census()
        self._held: Collection[Term] | None = ()
        self._triples = pl.DataFrame()

    def paths_read(self) -> list[Path]:
        """The files that have given data, and so must not be written over."""
        return paths_with_data(self._inputs, self._census, self._results)

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        refuse_subject_query(selection)
        table = self._table(selection.predicates or None)
        return read_tags(table, selection, subjects=subjects)

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        return questions.statements(self._table(predicates), predicates, about)

    def schema(self) -> pl.DataFrame:
        return questions.schema(self._table(ALWAYS_KEPT))

    def triples(self) -> pl.DataFrame:
        """Everything in the inputs."""
        return questions.triples(self._table(None))

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        return property_use(link_counts(self._table(None), selection), tags)

    def pair_facts(self, predicate: Term) -> PairFacts:
        return questions.pair_facts(self._table(None), predicate)

    def survey(self) -> Survey:
        table = self._table(None)
        summaries = questions.predicate_summaries(table)
        return Survey(self._census.summaries(), table["s"].n_unique(), summaries)

    def _table(self, predicates: Collection[Term] | None) -> pl.DataFrame:
        """Triples that include all with these predicates, or all of them for None."""
        if self._held is not None and (predicates is None or set(predicates) - set(self._held)):
            self._scan(None if predicates is None else {*ALWAYS_KEPT, *self._held, *predicates})
        return self._triples

    def _scan(self, wanted: Collection[Term] | None) -> None:
        builder, self._census = TableBuilder(wanted), Census()
        self._triples = pl.DataFrame()
        total = sum(source.size or 0 for source in self._inputs)
        done = 0
        for number, source in enumerate(self._inputs):

            def report(position: int, before: int = done) -> None:
                self._progress("Reading", before + position, total)

            for block in read_blocks(source, skip_invalid=self._skip_invalid, on_position=report):
                quads = scoped(block.quads, number)
                self._census.add(quads, skipped=len(block.bad_lines))
                builder.add(quads)
            done += source.size or 0
        parts, self.warnings = data_parts(self._census, self.names, self._graphs, self._results)
        self._triples = only_parts(builder.table(), parts, self._census)
        self._held = None if builder.complete else wanted


def paths_with_data(inputs: Sequence[Input], census: Census, results: bool) -> list[Path]:
    paths = (inputs[input_number(part)].path for part in census.chosen_parts((), results=results))
    return [path for path in paths if path]


def refuse_subject_query(selection: Selection) -> None:
    if selection.subject_query:
        raise UsageError("--subject-query needs an endpoint. For files, use --subject-class.")


def data_parts(
    census: Census, names: Sequence[str], graphs: Sequence[Term], results: bool
) -> tuple[list[str], list[str]]:
    """The parts to read, and what the user should know about the rest."""
    if not census.triples:
        raise InputError(f"{', '.join(names)} holds no triples.")
    parts = census.chosen_parts(graphs, results=results)
    if not parts:
        raise InputError(
            f"{', '.join(names)} holds only a result of kg2tax. Name the data instead."
        )
    unread = set(range(len(names))) - set(map(input_number, parts))
    warnings = [
        f"Nothing was read from {names[number]}: it is empty, or a result of kg2tax."
        for number in sorted(unread if not graphs else ())
    ]
    if census.skipped:
        warnings.append(f"Invalid statements skipped: {census.skipped:,}.")
    return parts, warnings


def only_parts(table: pl.DataFrame, parts: Sequence[str], census: Census) -> pl.DataFrame:
    if len(parts) < len(census.triples):
        table = table.filter(pl.col("g").is_in(list(parts)))
    return table.drop("g")
