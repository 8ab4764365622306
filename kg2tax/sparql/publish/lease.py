"""Has runs publish to one graph one after another.

A store that runs two updates side by side would keep the triples of both. So a run takes a lease
of some seconds, and renews it for as long as it is at work. A lease that runs out is a dead run's,
and has given that run's last update time to end.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kg2tax.errors import EndpointError
from kg2tax.sparql.binding import bind
from kg2tax.sparql.publish.staging import Staging
from kg2tax.sparql.reader import Table, numbers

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
