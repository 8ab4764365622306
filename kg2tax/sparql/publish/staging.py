"""Keeps runs that write to one graph out of each other's way, whether they are alive or killed.

Each run has a staging graph and a lock, which is a graph too. The update that publishes does
nothing without the lock. So a run may clear away any other without knowing whether it is dead:
it revokes the lock first, and the other can then no longer publish what is left of its staging.
"""

import hashlib
import random
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import EndpointError, OutputError
from kg2tax.rdf.terms import text_of
from kg2tax.sparql.binding import bind, bind_known
from kg2tax.sparql.publish.writer import Writer
from kg2tax.sparql.reader import Table, numbers
from kg2tax.sparql.scope import has_triples, scanning

WORKING_GRAPHS = _STAGING, _LOCK = ("<urn:kg2tax:staging:", "<urn:kg2tax:lock:")


@dataclass(frozen=True)
class Staging:
    """The working graphs of one run."""

    writer: Writer
    target: Term
    name: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def graph(self) -> Term:
        return f"{_STAGING}{self._target_key}:{self.name}>"

    @property
    def stale(self) -> Term:
        """For the target's outdated triples, where a store must collect them beforehand."""
        return f"{_STAGING}{self._target_key}:stale:{self.name}>"

    @property
    def lock(self) -> Term:
        return f"{_LOCK}{self._target_key}:{self.name}>"

    @property
    def _target_key(self) -> str:
        return hashlib.sha256(self.target.encode()).hexdigest()[:16]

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
        starts = tuple(f"{start}{self._target_key}:" for start in WORKING_GRAPHS)
        graphs = self.writer.reader.read(Table(bind("publish/working_graphs"), ["graph"]))["graph"]
        runs = {self.owner_of(graph) for graph in graphs if graph.startswith(starts)}
        return sorted(runs - {self}, key=lambda run: run.name)

    def owner_of(self, graph: Term) -> "Staging":
        """The run on the same target whose working graph this is."""
        return replace(self, name=graph[:-1].rpartition(":")[2])

    def replace_target(self) -> None:
        """Make the target equal to the staging graph and give up the lock, in one transaction."""
        graphs = {"target": self.target, "staging": self.graph, "stale": self.stale}
        locks = {"lock": self.lock, "shared": f"{_LOCK}{self._target_key}>"}
        unlock = self.writer.dropping(self.lock)
        for name in self.writer.dialect.replace_updates:
            update = bind_known(name, **graphs, **locks, unlock=unlock)
            self.writer.update(scanning(self.writer.reader, update))

    def accounts_for_target(self) -> bool:
        """Whether the target holds only what this run has staged, or has set out to delete."""
        graphs = {"target": self.target, "staging": self.graph, "stale": self.stale}
        query = bind("publish/has_unstaged_triples", **graphs)
        return not self.writer.reader.client.finds(scanning(self.writer.reader, query))

    def revoke(self) -> None:
        """Where updates run one at a time, this waits for one that is already publishing."""
        self.writer.update(self.writer.dropping(self.lock))

    def clear_away(self) -> None:
        self.revoke()
        if has_triples(self.writer.reader, self.stale):
            self.writer.drop(self.stale)
        self.writer.drop(self.graph)


# MERGED: Has runs publish to one graph one after another.
#
# A store that runs two updates side by side would keep the triples of both. So a run takes a lease
# of some seconds, and renews it for as long as it works. A lease that runs out is a dead run's,
# and has given that run's last update time to end.

_SHORTEST_LEASE = 10
_RENEWAL_SECONDS = 1.0


@contextmanager
def lease(run: Staging, seconds: float, check: Callable[[], object]) -> Iterator[None]:
    """Waits for a lease of about this length, and calls `check` just before it."""
    if run.writer.dialect.one_update_at_a_time:
        # Revoking a run waits for its update there. The lease only keeps the checks undisturbed.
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
    first_seen: dict[Staging, float] = {}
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
                rival.revoke()
        time.sleep(random.uniform(0.1, 0.5))


def _take(run: Staging, seconds: float) -> None:
    run.writer.update(bind("publish/take_lease.ru", lock=run.lock, seconds=round(seconds)))


def _rival_leases(run: Staging) -> dict[Staging, int]:
    table = Table(bind("publish/leases", target=[run.target]), ["lock", "seconds"])
    leases = run.writer.reader.read(table)
    found = zip(map(run.owner_of, leases["lock"]), numbers(leases["seconds"]), strict=True)
    return {rival: seconds for rival, seconds in found if rival != run}
