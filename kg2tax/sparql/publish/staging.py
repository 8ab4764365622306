"""Keeps runs that write to one graph out of each other's way, whether they are alive or killed.

Each run has a staging graph and a lock, which is a graph too. The update that publishes does
nothing without the lock. So a run may clear away any other without knowing whether it is dead:
it revokes the lock first, and the other can then no longer publish what is left of its staging.

Runs also publish one after another, since a store that runs two updates side by side would keep
the triples of both. A run takes a lease of some seconds, and renews it for as long as it works.
A lease that runs out belongs to a dead run, whose last update has had time to end.
"""

import hashlib
import random
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError, OutputError
from kg2tax.rdf.terms import text_of
from kg2tax.sparql.binding import bind, bind_known
from kg2tax.sparql.publish.writer import Writer
from kg2tax.sparql.reader import numbers
from kg2tax.sparql.scope import has_triples, scanning

WORKING_GRAPHS = _STAGING, _LOCK = ("<urn:kg2tax:staging:", "<urn:kg2tax:lock:")
_SHORTEST_LEASE = 10  # seconds
_RENEWAL_SECONDS = 1.0


class Staging:
    """The working graphs of one run, such as <urn:kg2tax:lock:HASH_OF_TARGET:NAME_OF_RUN>."""

    def __init__(self, writer: Writer, target: Term, name: str | None = None) -> None:
        self.writer = writer
        self.target = target
        self.name = secrets.token_hex(8) if name is None else name
        self._key = hashlib.sha256(target.encode()).hexdigest()[:16]
        self.graph = f"{_STAGING}{self._key}:{self.name}>"
        self.lock = f"{_LOCK}{self._key}:{self.name}>"
        # For the target's outdated triples, where a store must collect them beforehand.
        self._stale = f"{_STAGING}{self._key}:stale:{self.name}>"
        self._graphs = {"target": target, "staging": self.graph, "stale": self._stale}

    def begin(self) -> None:
        self.writer.update(bind("publish/lock.ru", lock=self.lock, target=self.target))
        if not self.holds_lock():
            client = self.writer.reader.client
            raise EndpointError(
                f"An update was accepted, but {client} does not show it.",
                "Check that `update_endpoint` belongs to the same dataset.",
                url=str(client),
            )

    def holds_lock(self) -> bool:
        return self.writer.reader.client.finds(bind("publish/has_lock", lock=self.lock))

    def require_lock(self) -> None:
        if not self.holds_lock():
            raise self.overtaken()

    def overtaken(self) -> OutputError:
        name = text_of(self.target)
        cause = f"Another run wrote to {name} at the same time, and its result stands."
        return OutputError(cause, "Run again to replace it.", target=name)

    def others(self) -> list["Staging"]:
        """Every other run on this target that has left a graph in the store."""
        starts = tuple(f"{start}{self._key}:" for start in WORKING_GRAPHS)
        graphs = self.writer.reader.read(bind("publish/working_graphs"))["graph"]
        names = {_run_of(graph) for graph in graphs if graph.startswith(starts)}
        return [Staging(self.writer, self.target, name) for name in sorted(names - {self.name})]

    def replace_target(self) -> None:
        """Makes the target equal to the staging graph and gives up the lock, in one transaction."""
        locks = {"lock": self.lock, "shared": f"{_LOCK}{self._key}>"}
        unlock = self.writer.dropping(self.lock)
        for name in self.writer.dialect.replace_updates:
            update = bind_known(name, **self._graphs, **locks, unlock=unlock)
            self.writer.update(scanning(self.writer.reader, update))

    def accounts_for_target(self) -> bool:
        """Whether the target holds only what this run has staged, or has set out to delete."""
        query = bind("publish/has_unstaged_triples", **self._graphs)
        return not self.writer.reader.client.finds(scanning(self.writer.reader, query))

    def revoke(self) -> None:
        """Drops the lock. If the store runs one update at a time, a running one ends first."""
        self.writer.update(self.writer.dropping(self.lock))

    def clear_away(self) -> None:
        self.revoke()
        if has_triples(self.writer.reader, self._stale):
            self.writer.drop(self._stale)
        self.writer.drop(self.graph)


@contextmanager
def lease(run: Staging, seconds: float, check: Callable[[], object]) -> Iterator[None]:
    """Waits for its turn, calls `check`, and holds a lease of about this length."""
    if run.writer.dialect.one_update_at_a_time:
        # Such a store cannot mix two updates, so the lease need only last from check to update.
        _wait_and_take(run, _SHORTEST_LEASE, check)
        yield
        return
    length = _SHORTEST_LEASE + seconds
    _wait_and_take(run, length, check)
    started, over = time.monotonic(), threading.Event()

    def renew() -> None:
        while not over.wait(_RENEWAL_SECONDS):
            # The update itself reports a server that has gone.
            with suppress(EndpointError):
                _take(run, length + 2 * (time.monotonic() - started))

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        over.set()
        renewing.join()


def _wait_and_take(run: Staging, seconds: float, check: Callable[[], object]) -> None:
    first_seen: dict[str, float] = {}
    while True:
        if not (rivals := _rival_leases(run)):
            check()
            _take(run, seconds)
            # Of two runs that take one at once, at least one now sees the other.
            if not _rival_leases(run):
                run.require_lock()
                return
            run.writer.update(bind("publish/return_lease.ru", lock=run.lock))
        # A rival that has withdrawn its lease starts afresh with the next.
        first_seen = {rival: first_seen.get(rival, time.monotonic()) for rival in rivals}
        for rival, length in rivals.items():
            if time.monotonic() - first_seen[rival] > length:
                Staging(run.writer, run.target, rival).revoke()
        time.sleep(random.uniform(0.1, 0.5))


def _take(run: Staging, seconds: float) -> None:
    run.writer.update(bind("publish/take_lease.ru", lock=run.lock, seconds=round(seconds)))


def _rival_leases(run: Staging) -> dict[str, int]:
    """The length of each other run's lease, by the name of the run."""
    query = bind("publish/leases", target=[run.target])
    leases = run.writer.reader.read(query).select("lock", numbers("seconds")).rows()
    return {_run_of(lock): seconds for lock, seconds in leases if _run_of(lock) != run.name}


def _run_of(graph: Term) -> str:
    return graph[:-1].rpartition(":")[2]
