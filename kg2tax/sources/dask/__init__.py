"""Reads N-Triples and N-Quads shards on a Dask cluster. Needs the `dask` extra."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import polars as pl

from kg2tax.core.datatypes import Ints, PropertyUse, Tag, Term
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.options import Progress
from kg2tax.rdf.own_results import result_marks, without_results
from kg2tax.rdf.terms import path_steps
from kg2tax.rdf.vocabulary import SAME_AS, SCHEMA_PREDICATES, TYPE
from kg2tax.sources.dask.parts import replacing_folder, write_part
from kg2tax.sources.dask.scheduler import Scheduler
from kg2tax.sources.dask.shards import (
    Piece,
    Request,
    bucket_table,
    dealing_tasks,
    plan,
    remote_or_local_inputs,
)
from kg2tax.sources.files import reads
from kg2tax.sources.files.census import Census
from kg2tax.sources.files.source import ALWAYS_KEPT, Files, used_by
from kg2tax.sources.files.table import plain_predicates, text
from kg2tax.sources.files.tags import link_counts, property_use, read_tags
from kg2tax.sources.protocol import TRIPLE_COLUMNS, Reading, Selection
from kg2tax.sources.tag_sets import merge_tag_sets

# MERGED: Shards on a Dask cluster as a `Source`.
#
# All triples of a subject meet in one bucket, wherever they stood and however often. So each bucket
# can answer with the code that a single process uses, and the answers add up exactly. Dask redoes
# the work of a lost worker from the files.

Answer = TypeVar("Answer")


class DaskSource(Files):
    def __init__(
        self,
        names: Sequence[str],
        scheduler: str,
        graphs: Sequence[Term],
        *,
        skip_invalid: bool,
        progress: Progress,
    ) -> None:
        super().__init__(remote_or_local_inputs(names), graphs=graphs, skip_invalid=skip_invalid)
        self._shards, self._bucket_count = plan(self._inputs)
        self._scheduler = Scheduler(scheduler, progress)
        self._parts: list[str] = []
        self._marks = pl.DataFrame(schema=TRIPLE_COLUMNS)  # of results merged into the data
        self._dealt: Request | None = None
        self._buckets: list[Any] = []
        self._set_of_local_set: list[Ints] = []

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        used = used_by(selection)
        if any(map(path_steps, selection.predicates)):
            raise UsageError("`scheduler` follows no path in `predicates`. Use one process.")
        # Only the sum over all buckets can say which tags are rare.
        self._selection = replace(selection, min_support=1)
        question = partial(read_tags, selection=self._selection, subjects=subjects)
        readings = self._ask("Grouping subjects", question, self._tag_predicates, used)
        self._check_added_types()
        tag_sets, self._set_of_local_set = merge_tag_sets(
            [reading.tag_sets for reading in readings], selection.min_support
        )
        members = [
            reading.members.with_columns(set=set_of[reading.members["set"].to_numpy()])
            for reading, set_of in zip(readings, self._set_of_local_set, strict=True)
            if reading.members is not None
        ]
        found = pl.concat(members).sort("subject") if subjects else None
        return Reading(tag_sets, found, same_subjects=any(each.same_subjects for each in readings))

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        question = partial(_statements_and_steps, predicates=predicates, about=about)
        found = self._ask("Reading labels", question, plain_predicates(predicates))
        return reads.statements(pl.concat(found), predicates, about)

    def schema(self) -> pl.DataFrame:
        found = self._ask("Reading axioms", reads.schema, ALWAYS_KEPT, SCHEMA_PREDICATES)
        return self._with_adopted(reads.triples(pl.concat(found)), self._tagging_parts)

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        question = partial(reads.located, wanted=triples)
        return self._in_graphs(triples, *self._ask("Finding axioms", question, set(triples["p"])))

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        self._deal(Request(None, incoming=True))
        counts = self._ask("Counting properties", partial(link_counts, selection=selection), None)
        return property_use(pl.concat(counts), tags)

    def write_parts(
        self, folder: str, final_set: Ints, spell: Callable[[pl.DataFrame], bytes]
    ) -> int:
        """Write what `spell` makes of each bucket's `subject` and `set` columns."""
        with replacing_folder(folder) as (filesystem, draft):
            tasks = [
                partial(
                    _write_members,
                    selection=self._selection,
                    final_set=final_set[set_of],
                    spell=spell,
                    write=partial(write_part, filesystem, draft, number),
                )
                for number, set_of in enumerate(self._set_of_local_set)
            ]
            return len(self._ask_each("Writing memberships", tasks, self._tag_predicates))

    def _tagging_parts(self) -> set[str]:
        question = partial(reads.tagging_parts, selection=self._selection)
        return set().union(*self._ask("Finding the data", question, self._tag_predicates))

    @property
    def _tag_predicates(self) -> set[Term] | None:
        return {TYPE, SAME_AS, *self._selection.predicates} if self._selection.predicates else None

    def _ask(
        self,
        step: str,
        question: Callable[[pl.DataFrame], Answer],
        needs: Collection[Term] | None,
        used: Collection[Term] | None = (),
    ) -> list[Answer]:
        held = self._dealt.wanted if self._dealt else frozenset()
        if held is not None and (needs is None or not held.issuperset(needs)):
            self._deal(
                Request(None if needs is None else ALWAYS_KEPT.union(held, needs), used=used)
            )
        self._require_valid(used)
        return self._ask_each(step, [question] * len(self._buckets), needs)

    def _ask_each(
        self,
        step: str,
        tasks: Sequence[Callable[[pl.DataFrame], Answer]],
        needs: Collection[Term] | None,
    ) -> list[Answer]:
        answer = partial(_answer, parts=self._parts, marks=self._marks, needs=needs)
        futures = self._scheduler.client.map(answer, tasks, self._buckets, pure=False)
        return self._scheduler.gather(futures, step)

    def _deal(self, request: Request) -> None:
        """Reads every shard. The buckets stay on the workers, which spill them to disk."""
        reporting, buckets = dealing_tasks(
            self._shards, request, self._bucket_count, self._skip_invalid
        )
        futures = self._scheduler.start([*reporting, *buckets])
        self._buckets, self._dealt = futures[len(reporting) :], request
        reports = self._scheduler.gather(futures[: len(reporting)], "Reading shards")
        if len({probe for _, probe in reports}) > 1:
            raise EndpointError(
                "The workers run different versions of polars.", "Install the same."
            )
        self._census = Census()
        for census, _ in reports:
            self._census.merge(census)
        self._parts = self._data_parts()
        if self._marks.is_empty() and self._census.marked.intersection(self._parts):
            finding = partial(_traces_in, parts=self._parts)
            futures = self._scheduler.client.map(finding, self._buckets, pure=False)
            self._traces = pl.concat(self._scheduler.gather(futures, "Finding earlier results"))
            self._marks = result_marks(self._traces)


def _answer(
    question: Callable[[pl.DataFrame], Answer],
    pieces: Sequence[Piece],
    parts: Sequence[str],
    marks: pl.DataFrame,
    needs: Collection[Term] | None,
) -> Answer:
    table = bucket_table(pieces, parts, needs if marks.is_empty() else None)
    return question(without_results(table, marks))


def _traces_in(pieces: Sequence[Piece], parts: Sequence[str]) -> pl.DataFrame:
    return reads.traces(bucket_table(pieces, parts, ALWAYS_KEPT))


def _statements_and_steps(
    table: pl.DataFrame, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    """A path leaves its bucket, so its steps go to the client."""
    paths = list(filter(path_steps, predicates))
    steps = table.filter(pl.col("p").is_in(plain_predicates(paths))).select(text("s", "p", "o"))
    plain = [predicate for predicate in predicates if predicate not in paths]
    return pl.concat([reads.statements(table, plain, about), steps.drop_nulls()])


def _write_members(
    table: pl.DataFrame,
    selection: Selection,
    final_set: Ints,
    spell: Callable[[pl.DataFrame], bytes],
    write: Callable[[bytes], None],
) -> None:
    members = read_tags(table, selection, subjects=True).members
    assert members is not None
    write(spell(members.select("subject", set=final_set[members["set"].to_numpy()])))
