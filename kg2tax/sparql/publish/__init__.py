"""Writes a result to a staging graph, counts it there and publishes it in one transaction.

A published graph holds the document, a `kg2tax:checksum` on its header, and the triple that
declares this annotation property. Its `kg2tax:tripleCount` includes both. Only a graph whose count
and checksum still fit is ever replaced or removed.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError, IncompleteResultError, InputError, OutputError
from kg2tax.rdf.own_results import TRIPLE_COUNT
from kg2tax.rdf.terms import integer, text_of
from kg2tax.rdf.triples import Document, pieces, stated
from kg2tax.rdf.vocabulary import KG2TAX, OWL, TYPE
from kg2tax.sparql.binding import Query
from kg2tax.sparql.decoding import packing
from kg2tax.sparql.failures import TimeLimitError
from kg2tax.sparql.publish.staging import Staging, lease
from kg2tax.sparql.publish.writer import Writer
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import only, scanning, size_of

_UPLOAD_SIZE = 50_000  # triples in one request
# The first check of a graph with more triples only counts them. Its checksum takes a scan, which
# is left to the second check, just before the graph is changed.
_QUICK_CHECKSUM = 50_000
_SLOWEST_DELETION = 10_000  # triples a second

_CHECKSUM = KG2TAX["checksum"]
# Without this, a download of the graph would not be OWL 2 DL.
_DECLARATION = (_CHECKSUM, TYPE, OWL["AnnotationProperty"])

# A triple of three IRIs in ASCII. Its checksum is worked out here, which saves the store a slow
# scan. Other triples are left to the store, because stores rewrite literals, and Virtuoso hashes
# other alphabets in a way of its own.
_IS_PLAIN = pl.all_horizontal(pl.col("s", "p", "o").str.contains(r"^<[!-;=-~]+$"))
_CHECKSUM_TRIPLES = 2  # the checksum and its declaration


class GraphChange(NamedTuple):
    """The size of a graph before and after, or what it would be after a dry run."""

    triples_before: int
    triples_after: int


@dataclass(frozen=True)
class _GraphState:
    triples: int
    # What the graph's header says, if it has one.
    stated_triples: int | None = None
    stated_checksum: int | None = None

    @property
    def is_complete(self) -> bool:
        return self.stated_triples == self.triples


class Publisher:
    """Replaces or removes one result graph, and never any other."""

    def __init__(self, writer: Writer, target: Term) -> None:
        self._writer = writer
        self._reader = writer.reader
        self._target = target
        self._run = Staging(writer, target)
        self._before = 0  # the triples of the target at the last `check`
        self._staging_is_only_copy = False

    def check(self, *, quickly: bool = False) -> None:
        """Raises `OutputError` if the target holds anything that kg2tax did not write."""
        state = _state_of(self._reader, self._target)
        while state.triples and not self._is_untouched(state, quickly) and not self._is_torn():
            # Another run may have published between the queries.
            earlier, state = state, _state_of(self._reader, self._target)
            if state == earlier:
                raise self._not_ours(state)
        self._before = state.triples

    def publish(self, document: Document, *, dry_run: bool) -> GraphChange:
        size = document.size + _CHECKSUM_TRIPLES
        self.check(quickly=not dry_run)
        if not dry_run:
            with self._running():
                started = time.monotonic()
                staged = self._write(document, self._run.graph, "Staging")
                # Publishing takes less time than staging did, plus the time to delete.
                seconds = 2 * (time.monotonic() - started) + self._before / _SLOWEST_DELETION
                self._reader.progress("Publishing", 0, None)
                with lease(self._run, seconds, self.check):
                    self._replace(document, staged)
        return GraphChange(self._before, size)

    def remove(self, *, dry_run: bool) -> GraphChange:
        self.check(quickly=not dry_run)
        if not dry_run:
            with self._running(), lease(self._run, self._before / _SLOWEST_DELETION, self.check):
                self._writer.drop(self._target)
        if not self._before:
            raise InputError(f"There is no graph {text_of(self._target)} to remove.")
        return GraphChange(self._before, 0)

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Clears away this run's graphs, also on Ctrl-C, and after a success everyone's."""
        leftovers = [self._run]
        try:
            self._run.begin()
            yield
            leftovers += self._run.others()
        finally:
            try:
                for run in [] if self._staging_is_only_copy else leftovers:
                    run.clear_away()
            except EndpointError as error:
                self._reader.warn(f"A staging graph is left for the next run. {error}")

    def _write(self, document: Document, graph: Term, step: str) -> _GraphState:
        """Fills an empty graph with the document and its checksum, and proves that it is whole.

        The triples that only the store can hash go in first, so that it need scan no others.
        """
        size, done = document.size + _CHECKSUM_TRIPLES, 0

        def add(triples: pl.DataFrame) -> None:
            nonlocal done
            for piece in pieces(triples, _UPLOAD_SIZE):
                self._reader.progress(step, done, size)
                self._run.require_lock()
                self._writer.add(graph, piece)
                done += len(piece)

        is_count = (pl.col("s") == document.header) & (pl.col("p") == TRIPLE_COUNT)
        add(stated([(document.header, TRIPLE_COUNT, integer(size)), _DECLARATION]))
        for block in document.blocks():
            add(block.filter(~_IS_PLAIN, ~is_count))
        total = _checksum(self._reader, graph)
        for block in document.blocks():
            plain = block.filter(_IS_PLAIN)
            add(plain)
            total += _plain_checksum(plain)
        add(stated([(document.header, _CHECKSUM, integer(total))]))

        state = _state_of(self._reader, graph)
        if state != _GraphState(size, size, total):
            self._run.require_lock()
            raise self._reader.client.incomplete(
                f"took {size:,} triples into {text_of(graph)} and holds {state.triples:,}",
                "Check the server's log and its free space.",
            )
        return state

    def _replace(self, document: Document, staged: _GraphState) -> None:
        """Publishes, and judges by what the target then holds, since a reply may be lost."""
        failure = None
        try:
            self._run.replace_target()
        except EndpointError as error:
            failure = error
        except KeyboardInterrupt:
            state = _state_of(self._reader, self._target)
            self._staging_is_only_copy = bool(state.triples) and not state.is_complete
            raise
        held_lock = self._run.holds_lock()
        # The update may still be running, or may yet arrive. Without the lock it does nothing.
        self._run.revoke()
        state = _state_of(self._reader, self._target)
        if state == staged:
            return
        stopped = isinstance(failure, TimeLimitError) and self._writer.dialect.commits_at_time_limit
        if stopped and not state.is_complete:
            self._mend(document)
        elif state.is_complete and not held_lock and not stopped:
            raise self._run.overtaken()
        elif state.is_complete or not state.triples:
            failure = failure or EndpointError("The store ignored the update.")
            cause = f"{text_of(self._target)} is unchanged. {failure.cause}"
            raise replace(failure, cause=cause)
        else:
            self._staging_is_only_copy = True
            raise IncompleteResultError(
                f"{text_of(self._target)} has {state.triples:,} triples where {staged.triples:,} "
                f"were published. The whole result is in {text_of(self._run.graph)}.",
                "Run again.",
                url=str(self._reader.client),
            )

    def _mend(self, document: Document) -> None:
        """Writes the target afresh, where a store has kept half of an update that timed out."""
        self._staging_is_only_copy = True
        self._run.begin()
        self._writer.drop(self._target)
        self._write(document, self._target, "Publishing")
        self._staging_is_only_copy = False
        self._reader.warn(
            "The store's time limit is too short to publish this result in one step, so it went "
            "in piece by piece. Raise MaxQueryExecutionTime to keep readers from seeing a part."
        )

    def _is_untouched(self, state: _GraphState, quickly: bool) -> bool:
        if not state.is_complete:
            return False
        if quickly and state.triples > _QUICK_CHECKSUM:
            return True
        self._reader.progress("Checking the earlier result", 0, None)
        return _checksum(self._reader, self._target) == state.stated_checksum

    def _is_torn(self) -> bool:
        """Whether the target is half-way to a whole result that an earlier run staged."""
        return any(
            _state_of(self._reader, run.graph).is_complete and run.accounts_for_target()
            for run in self._run.others()
        )

    def _not_ours(self, state: _GraphState) -> OutputError:
        what = (
            "holds a result of kg2tax that someone has since added to or changed"
            if state.stated_triples
            else f"holds {state.triples:,} triples that kg2tax did not publish there"
        )
        return OutputError(
            f"The graph {text_of(self._target)} {what}, so it is left as it is.",
            "Name another graph, or drop this one yourself if nothing in it is needed.",
            target=text_of(self._target),
        )


def _state_of(reader: Reader, graph: Term) -> _GraphState:
    triples = size_of(reader, graph)
    rows = reader.client.select(only(reader, graph).bind("publish/header")) if triples else []
    try:
        (row,) = rows
        return _GraphState(triples, int(row["size"]["value"]), int(row["checksum"]["value"]))
    except ValueError:
        return _GraphState(triples)


def _checksum(reader: Reader, graph: Term) -> int:
    """The checksum of a graph as it is now. `publish/checksum.rq` has the formula."""
    subject, value = (packing(variable, reader.dialect) for variable in "so")
    text = Query(f'(CONCAT({subject}, " ", STR(?p), " ", {value}) AS ?text)')
    query = only(reader, graph).bind("publish/checksum", text=text)
    return reader.client.number(scanning(reader, query), "checksum")


def _plain_checksum(triples: pl.DataFrame) -> int:
    """What `_checksum` would give for triples that pass `_IS_PLAIN`."""
    bare = pl.col("s", "p", "o").str.strip_chars("<>")
    texts = triples.select(pl.concat_str(bare, separator=" ").cast(pl.Binary)).to_series()
    hashes = [hashlib.md5(text, usedforsecurity=False).hexdigest() for text in texts.to_list()]
    digits = "0" + pl.Series(hashes, dtype=pl.String).str.head(12).str.replace_all("[a-f]", "")
    return int(digits.cast(pl.Int64).sum())
