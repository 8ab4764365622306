"""Replaces or removes a result graph, and never any other."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from kg2tax.errors import EndpointError, IncompleteResultError, InputError, OutputError
from kg2tax.model import Progress, Term
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import integer, text_of
from kg2tax.sparql import seal
from kg2tax.sparql.binding import bind
from kg2tax.sparql.failures import TimeLimitError
from kg2tax.sparql.products import Product
from kg2tax.sparql.runs import Run
from kg2tax.sparql.seal import GraphState, Seal, state_of
from kg2tax.sparql.turns import turn
from kg2tax.sparql.writing import UPLOAD_SIZE, Writer, pieces

# An early look at a larger graph counts its triples, and leaves the checksum to `publish`.
_QUICK_CHECKSUM = 50_000
_SLOWEST_DELETION = 10_000  # triples a second
_SEAL_SIZE = 2


@dataclass(frozen=True)
class GraphChange:
    """The size of a graph before and after, or what it would be after a dry run."""

    graph: Term
    triples_before: int
    triples_after: int
    dry_run: bool


class Publisher:
    def __init__(self, writer: Writer, target: Term, progress: Progress) -> None:
        self._writer = writer
        self._target = target
        self._progress = progress
        self._run = Run.new(writer, target)
        self._before = 0
        self._staging_is_only_copy = False

    def check(self, *, quickly: bool = False) -> int:
        """The target's size. Raises `OutputError` if it holds anything kg2tax did not write."""
        reader = self._writer.reader
        state = state_of(reader, self._target)
        while state.triples and not self._is_untouched(state, quickly) and not self._is_torn():
            # Another run may have published between the queries.
            earlier, state = state, state_of(reader, self._target)
            if state == earlier:
                raise self._not_ours(state)
        self._before = state.triples
        return state.triples

    def publish(self, document: Document, *, dry_run: bool) -> GraphChange:
        size = document.size + _SEAL_SIZE
        self.check(quickly=not dry_run)
        if not dry_run:
            with self._running():
                started = time.monotonic()
                sealed = self._write(document, self._run.staging, "Staging")
                # Publishing takes less time than staging did, plus the time to delete.
                seconds = 2 * (time.monotonic() - started) + self._before / _SLOWEST_DELETION
                self._progress("Publishing", 0, None)
                with turn(self._run, seconds, self.check):
                    self._replace(document, sealed)
        return GraphChange(self._target, self._before, size, dry_run)

    def remove(self, *, dry_run: bool) -> GraphChange:
        self.check(quickly=not dry_run)
        if not dry_run:
            with self._running(), turn(self._run, self._before / _SLOWEST_DELETION, self.check):
                self._writer.drop(self._target)
        if not self._before:
            raise InputError(f"There is no graph {text_of(self._target)} to remove.")
        return GraphChange(self._target, self._before, 0, dry_run)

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
                self._writer.reader.warn(f"A staging graph is left for the next run. {error}")

    def _write(self, document: Document, graph: Term, step: str) -> Seal:
        """Fill an empty graph with the document and its seal, and prove that all of it is there."""
        size, done = document.size + _SEAL_SIZE, 0
        reader = self._writer.reader

        def add(triples: pl.DataFrame) -> None:
            nonlocal done
            for piece in pieces(triples, UPLOAD_SIZE):
                self._progress(step, done, size)
                self._run.require_valid()
                self._writer.add(graph, piece)
                done += len(piece)

        is_count = (pl.col("s") == document.header) & (pl.col("p") == seal.TRIPLE_COUNT)
        add(seal.frame_of((document.header, seal.TRIPLE_COUNT, integer(size)), seal.DECLARATION))
        for block in document.blocks():
            add(block.filter(~seal.IS_PLAIN, ~is_count))
        checksum = seal.stored_checksum(reader, graph)
        for block in document.blocks():
            plain = block.filter(seal.IS_PLAIN)
            add(plain)
            checksum += seal.plain_checksum(plain)
        add(seal.checksum_triple(document.header, checksum))

        sealed, state = Seal(size, checksum), state_of(reader, graph)
        if state != GraphState(size, sealed):
            self._run.require_valid()
            raise IncompleteResultError(
                f"{reader.client} took {size:,} triples into {text_of(graph)} and holds "
                f"{state.triples:,}. Check the server's log and its free space."
            )
        return sealed

    def _replace(self, document: Document, sealed: Seal) -> None:
        failure = None
        try:
            self._run.replace_target()
        except EndpointError as error:
            failure = error
        except KeyboardInterrupt:
            state = state_of(self._writer.reader, self._target)
            self._staging_is_only_copy = bool(state.triples) and not state.is_complete
            raise
        was_valid = self._run.is_valid()
        # The update may still be running, or may yet arrive. This settles it one way or the other.
        self._run.revoke()
        state = state_of(self._writer.reader, self._target)
        if state == GraphState(sealed.triples, sealed):
            return
        stopped = isinstance(failure, TimeLimitError) and self._writer.product is Product.VIRTUOSO
        if stopped and not state.is_complete:
            self._mend(document)
        elif state.is_complete and not was_valid and not stopped:
            raise self._run.overtaken()
        elif state.is_complete or not state.triples:
            reason = failure or "The store accepted the update and did not carry it out."
            raise EndpointError(f"{text_of(self._target)} is unchanged. {reason}")
        else:
            self._staging_is_only_copy = True
            raise IncompleteResultError(
                f"{text_of(self._target)} has {state.triples:,} triples where {sealed.triples:,} "
                f"were published. The whole result is in {text_of(self._run.staging)}. Run again."
            )

    def _mend(self, document: Document) -> None:
        """Recent Virtuosos keep half of a COPY that meets their time limit."""
        self._staging_is_only_copy = True
        self._run.begin()
        self._writer.drop(self._target)
        self._write(document, self._target, "Publishing")
        self._staging_is_only_copy = False
        self._writer.reader.warn(
            "The store's time limit is too short to publish this result in one step, so it went "
            "in piece by piece. Raise MaxQueryExecutionTime to keep readers from seeing a part."
        )

    def _is_untouched(self, state: GraphState, quickly: bool) -> bool:
        if not state.is_complete or state.seal is None:
            return False
        if quickly and state.triples > _QUICK_CHECKSUM:
            return True
        self._progress("Checking the earlier result", 0, None)
        return seal.stored_checksum(self._writer.reader, self._target) == state.seal.checksum

    def _is_torn(self) -> bool:
        """Whether the target is part of a whole result that an earlier run staged."""
        reader = self._writer.reader
        return any(
            state_of(reader, run.staging).is_complete
            and not reader.client.finds(
                bind("has_unstaged_triples", target=self._target, staging=run.staging)
            )
            for run in self._run.others()
        )

    def _not_ours(self, state: GraphState) -> OutputError:
        what = (
            "holds a result of kg2tax that someone has since added to or changed"
            if state.seal
            else f"holds {state.triples:,} triples that kg2tax did not publish there"
        )
        return OutputError(
            f"The graph {text_of(self._target)} {what}, so it is left as it is. "
            "Name another graph, or drop this one yourself if nothing in it is needed."
        )
