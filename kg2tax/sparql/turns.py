"""Has runs publish to one graph one after another.

Fuseki and Virtuoso carry out one update at a time. Oxigraph would run two side by side and keep
the triples of both. So a run claims some seconds, and claims more for as long as it is at work.
A claim that runs out is a dead run's, and has given that run's last update time to end.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kg2tax.errors import EndpointError
from kg2tax.rdf.vocabulary import KG2TAX
from kg2tax.sparql.binding import bind
from kg2tax.sparql.products import ONE_UPDATE_AT_A_TIME
from kg2tax.sparql.runs import Run
from kg2tax.sparql.tables import Table, numbers

_CLAIMS = KG2TAX["claimsSeconds"]
_SHORTEST_CLAIM = 10
_RENEWAL_SECONDS = 1.0


@contextmanager
def turn(run: Run, seconds: float, check: Callable[[], object]) -> Iterator[None]:
    """Waits for a turn of about this length, and calls `check` just before it."""
    if run.writer.product in ONE_UPDATE_AT_A_TIME:
        # Revoking a run waits for its update there. The claim only keeps the checks undisturbed.
        _wait_and_claim(run, _SHORTEST_CLAIM, check)
        yield
        return
    length = _SHORTEST_CLAIM + seconds
    _wait_and_claim(run, length, check)
    started, over = time.monotonic(), threading.Event()

    def renew() -> None:
        while not over.wait(_RENEWAL_SECONDS):
            # The update itself reports a server that has gone.
            with suppress(EndpointError):
                _claim(run, length + 2 * (time.monotonic() - started))

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        over.set()
        renewing.join()


def _wait_and_claim(run: Run, seconds: float, check: Callable[[], object]) -> None:
    first_seen: dict[Run, float] = {}
    while True:
        if not (rivals := _rival_claims(run)):
            check()
            claim = _claim(run, seconds)
            # Of two runs that claim at once, at least one now sees the other.
            if not _rival_claims(run):
                run.require_valid()
                return
            run.writer.update(f"DELETE DATA {{ {claim} }}")
        # A rival that has withdrawn its claim starts afresh with the next.
        first_seen = {rival: first_seen.get(rival, time.monotonic()) for rival in rivals}
        for rival, claimed in rivals.items():
            if time.monotonic() - first_seen[rival] > claimed:
                rival.revoke()
        time.sleep(random.uniform(0.1, 0.5))


def _claim(run: Run, seconds: float) -> str:
    claim = f"GRAPH {run.ticket} {{ {run.ticket} {_CLAIMS} {round(seconds)} }}"
    run.writer.update(f"INSERT {{ {claim} }} WHERE {{ {run.has_ticket} }}")
    return claim


def _rival_claims(run: Run) -> dict[Run, int]:
    table = Table(bind("claims", target=[run.target]), ["ticket", "seconds"])
    claims = run.writer.reader.read(table)
    found = zip(map(run.owner_of, claims["ticket"]), numbers(claims["seconds"]), strict=True)
    return {rival: seconds for rival, seconds in found if rival != run}
