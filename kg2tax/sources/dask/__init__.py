"""N-Triples and N-Quads on a Dask cluster as a `Source`. Needs the `dask` extra.

All triples of a subject meet in one bucket, wherever they stood and however often. So each bucket
can answer with the code that a single process uses, and the answers add up exactly. Dask redoes
the work of a lost worker from the files.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from kg2tax.core.datatypes import Ints, PropertyUse, Tag, Term
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.options import ReadingOptions
from kg2tax.rdf.own_results import result_marks, without_results
from kg2tax.rdf.terms import path_steps
from kg2tax.rdf.triples import stated
from kg2tax.sources.dask import shards
from kg2tax.sources.dask.cluster import Workers, replacing_parts
from kg2tax.sources.files import reads
from kg2tax.sources.files.parsing import Scan
from kg2tax.sources.files.source import ALWAYS_KEPT, Answer, Files, Predicates, Question
from kg2tax.sources.files.table import Census
from kg2tax.sources.protocol import Reading, Selection
from kg2tax.sources.tag_sets import merge_tag_sets, regrouped_members


class DaskSource(Files):
    def __init__(
        self, names: Sequence[str], options: ReadingOptions, graphs: Sequence[Term], scheduler: str
    ) -> None:
        super().__init__(shards.remote_or_local_inputs(names), options, graphs=graphs)
        self._shards, self._bucket_count = shards.plan(self._inputs)
        self._cluster = Workers(scheduler, self._progress)
        self._buckets: list[Any] = []  # futures, whose pieces stay on the workers
        # For each bucket, what each of its tag sets has become among those of all buckets.
        self._set_of_local_set: list[Ints] = []
        self._has_links = False
        self._path_ends = stated()  # a triple for each end of the last selection's value paths

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        if any(map(path_steps, selection.predicates)):
            raise UsageError("`scheduler` follows no path in `predicates`. Use one process.")
        # Only the sum over all buckets can say which tags are rare.
        if selection.links:
            self._read_links()
        self._select(replace(selection, min_support=1))
        self._path_ends = stated()
        # A path leads from one bucket to another, so the client follows it, and tells each bucket.
        if paths := list(filter(path_steps, selection.value_paths)):
            steps = partial(_statements_and_steps, predicates=paths, about=None)
            found = self._ask("Following paths", steps, reads.plain_predicates(paths))
            self._path_ends = reads.tag_triples(pl.concat(found), paths)
        question = partial(_read_tags, self._selection, self._path_ends, subjects)
        readings = self._ask("Grouping subjects", question, self._tag_predicates)
        local_sets = [reading.tag_sets for reading in readings]
        tag_sets, self._set_of_local_set = merge_tag_sets(local_sets, selection.min_support)
        members = map(_members, readings, self._set_of_local_set)
        named = pl.concat(members).sort("subject") if subjects else None
        return Reading(tag_sets, named, same_subjects=any(each.same_subjects for each in readings))

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        self._read_unless_held(predicates)
        question = partial(_statements_and_steps, predicates=predicates, about=about)
        found = self._ask("Reading labels", question, reads.plain_predicates(predicates))
        return reads.statements(pl.concat(found), predicates, about)

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        self._read_links()
        question = partial(reads.link_counts, selection=selection)
        return reads.property_use(pl.concat(self._ask("Counting properties", question, None)), tags)

    def write_parts(
        self, folder: str, final_set: Ints, spell: Callable[[pl.DataFrame], bytes]
    ) -> int:
        """Write what `spell` makes of each bucket's `subject` and `set` columns."""
        # The workers get this, and could not be sent `self`.
        read = partial(_read_tags, self._selection, self._path_ends, True)

        def write(number: int, set_of: Ints, table: pl.DataFrame) -> None:
            write_part(number, spell(_members(read(table), set_of)))

        with replacing_parts(folder) as write_part:
            local = enumerate(self._set_of_local_set)
            tasks = [partial(write, number, final_set[set_of]) for number, set_of in local]
            return len(self._ask_each("Writing memberships", tasks, self._tag_predicates))

    def _read_links(self) -> None:
        """Takes a pass of its own, since no other brings each link to its object's bucket."""
        if not self._has_links:
            self._read(None, Scan((), self._skip_invalid), incoming=True)
            self._has_links = True

    def _ask(self, step: str, question: Question[Answer], needed: Predicates) -> list[Answer]:
        return self._ask_each(step, [question] * len(self._buckets), needed)

    def _ask_each(
        self, step: str, questions: Sequence[Question[Answer]], needed: Predicates
    ) -> list[Answer]:
        """Puts one question to each bucket."""
        marks = result_marks(self._traces)
        answer = partial(_answer, parts=self._data_parts(), marks=marks, needed=needed)
        return self._cluster.map(step, answer, questions, self._buckets)

    def _read(self, wanted: Predicates, scan: Scan, *, incoming: bool = False) -> None:
        """Reads every shard. The buckets stay on the workers, which spill them to disk."""
        deal = partial(shards.deal, scan=scan, wanted=wanted, incoming=incoming)
        reporting, buckets = shards.dealing_tasks(self._shards, deal, self._bucket_count)
        futures = self._cluster.start([*reporting, *buckets])
        self._buckets, self._held = futures[len(reporting) :], wanted
        reports = self._cluster.gather("Reading shards", futures[: len(reporting)])
        if len({probe for _, probe in reports}) > 1:
            cause = "The workers run different versions of polars."
            raise EndpointError(cause, "Install the same.")
        self._census = Census()
        for census, _ in reports:
            self._census.merge(census)
        parts = self._data_parts()
        if self._traces.is_empty() and self._census.marked.intersection(parts):
            finding = partial(_traces_in, parts=parts)
            traces = self._cluster.map("Finding earlier results", finding, self._buckets)
            self._traces = pl.concat(traces)


def _answer(
    question: Question[Answer],
    pieces: Sequence[shards.Piece],
    parts: Sequence[str],
    marks: pl.DataFrame,
    needed: Predicates,
) -> Answer:
    # To take a merged result out, more predicates must be seen than the question needs.
    table = shards.bucket_table(pieces, parts, needed if marks.is_empty() else None)
    return question(without_results(table, marks))


def _read_tags(
    selection: Selection, path_ends: pl.DataFrame, subjects: bool, table: pl.DataFrame
) -> Reading:
    table = pl.concat([table.select("s", "p", "o"), path_ends.cast(table.drop("g").schema)])
    return reads.read_tags(table, selection, subjects=subjects, is_bucket=True)


def _traces_in(pieces: Sequence[shards.Piece], parts: Sequence[str]) -> pl.DataFrame:
    return reads.traces(shards.bucket_table(pieces, parts, ALWAYS_KEPT))


def _statements_and_steps(
    table: pl.DataFrame, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    """A path leads from one bucket to another, so the client gets its steps and follows it."""
    paths = list(filter(path_steps, predicates))
    steps = reads.triples(table.filter(pl.col("p").is_in(reads.plain_predicates(paths))))
    plain = [predicate for predicate in predicates if predicate not in paths]
    return pl.concat([reads.statements(table, plain, about), steps.drop_nulls()])


def _members(reading: Reading, set_of: Ints) -> pl.DataFrame:
    """The members of one bucket, with its tag sets numbered as `set_of` says."""
    assert reading.members is not None
    return regrouped_members(reading.members, set_of)
