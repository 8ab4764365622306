"""Keeps runs that write to one graph out of each other's way, whether they are alive or killed.

Each run has a staging graph and a ticket, which is a graph too. The update that publishes does
nothing without the ticket. So a run may clear away any other without knowing whether it is dead:
it drops the ticket first, and the other can then no longer publish what is left of its staging.

Fuseki and Virtuoso carry out one such update at a time. Oxigraph would run two side by side and
keep the triples of both, so a run also claims its turn and waits for other claims to end.
"""

import hashlib
import random
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from kg2tax.errors import EndpointError, OutputError
from kg2tax.model import Term
from kg2tax.sparql.binding import bind, checked
from kg2tax.sparql.products import Product
from kg2tax.sparql.scope import Catalogue, only
from kg2tax.sparql.tables import Table, numbers
from kg2tax.sparql.writing import Writer
from kg2tax.terms import text_of
from kg2tax.vocabulary import KG2TAX

WORKING_GRAPHS = ("<urn:kg2tax:staging:", "<urn:kg2tax:lock:")
_WRITES_TO = KG2TAX["writesTo"]
_CLAIMS = KG2TAX["claimsSeconds"]
_SHORTEST_CLAIM = 3


@dataclass(frozen=True)
class Run:
    writer: Writer
    target: Term
    name: str

    @classmethod
    def new(cls, writer: Writer, target: Term) -> "Run":
        return cls(writer, checked(target), secrets.token_hex(8))

    @property
    def staging(self) -> Term:
        return f"{WORKING_GRAPHS[0]}{self._target_key}:{self.name}>"

    @property
    def ticket(self) -> Term:
        return f"{WORKING_GRAPHS[1]}{self._target_key}:{self.name}>"

    @property
    def _target_key(self) -> str:
        return hashlib.sha256(self.target.encode()).hexdigest()[:16]

    @property
    def _has_ticket(self) -> str:
        return f"GRAPH {self.ticket} {{ {self.ticket} {_WRITES_TO} {self.target} }}"

    def begin(self) -> None:
        # Virtuoso can drop only a graph that was created by name.
        self.writer.update(
            f"CREATE SILENT GRAPH {self.ticket}; INSERT DATA {{ {self._has_ticket} }}"
        )
        if not self.is_valid():
            raise EndpointError(
                f"An update was accepted, but {self.writer.reader.client} does not show it. "
                "Check that --update-endpoint belongs to the same dataset."
            )

    def is_valid(self) -> bool:
        return self.writer.reader.client.finds(only(self.ticket).bind("has_triples"))

    def require_valid(self) -> None:
        if not self.is_valid():
            raise self.overtaken()

    def overtaken(self) -> OutputError:
        return OutputError(
            f"Another run wrote to {text_of(self.target)} at the same time, and its result stands. "
            "Run again to replace it."
        )

    def others(self) -> list["Run"]:
        """Every other run on this target that has left a graph in the store."""
        starts = tuple(f"{start}{self._target_key}:" for start in WORKING_GRAPHS)
        graphs = Catalogue(self.writer.reader).named_graphs()
        names = {graph[:-1].rpartition(":")[2] for graph in graphs if graph.startswith(starts)}
        return [Run(self.writer, self.target, name) for name in sorted(names - {self.name})]

    def take_turn(self, seconds: float, check: Callable[[], object]) -> None:
        """Wait for a turn of about this length, and `check` the target just before it."""
        if self.writer.product in (Product.FUSEKI, Product.VIRTUOSO):
            seconds = 0
        length = _SHORTEST_CLAIM + round(seconds)
        claim = f"GRAPH {self.ticket} {{ {self.ticket} {_CLAIMS} {length} }}"
        first_seen: dict[Run, float] = {}
        while True:
            if not (rivals := self._rival_claims()):
                check()
                self.writer.update(f"INSERT {{ {claim} }} WHERE {{ {self._has_ticket} }}")
                # Of two runs that claim at once, at least one now sees the other.
                if not self._rival_claims():
                    self.require_valid()
                    return
                self.writer.update(f"DELETE DATA {{ {claim} }}")
            for rival, claimed in rivals.items():
                if time.monotonic() - first_seen.setdefault(rival, time.monotonic()) > claimed:
                    rival.revoke()
            time.sleep(random.uniform(0.1, 0.5))

    def replace_target(self) -> None:
        """Make the target equal to the staging graph and give up the ticket, in one transaction."""
        target, staging = self.target, self.staging
        if self.writer.product is Product.VIRTUOSO:
            # Its DELETE/INSERT stops at 10,000 triples. Here the failing DROP of a lost ticket
            # ends the request, and a second run waits for the row lock of the shared graph.
            turn = f"{WORKING_GRAPHS[1]}{self._target_key}>"
            self.writer.update(
                f"DROP SILENT GRAPH {turn}; CREATE GRAPH {turn}; DROP GRAPH {self.ticket}; "
                f"COPY {staging} TO {target}; DROP GRAPH {turn}"
            )
            return
        # Only the differences are written, which makes a rerun cheap.
        old, new = "{ ?s0 ?p0 ?o0 }", "{ ?s1 ?p1 ?o1 }"
        self.writer.update(
            f"DELETE {{ GRAPH {target} {old} }} INSERT {{ GRAPH {target} {new} }} WHERE {{ "
            f"{self._has_ticket} "
            f"{{ GRAPH {target} {old} FILTER NOT EXISTS {{ GRAPH {staging} {old} }} }} UNION "
            f"{{ GRAPH {staging} {new} FILTER NOT EXISTS {{ GRAPH {target} {new} }} }} }}; "
            f"DROP SILENT GRAPH {self.ticket}"
        )

    def revoke(self) -> None:
        """On Fuseki and Virtuoso this waits for an update that is already publishing."""
        self.writer.update(f"DROP SILENT GRAPH {self.ticket}")

    def clear_away(self) -> None:
        self.revoke()
        self.writer.drop(self.staging)

    def _rival_claims(self) -> dict["Run", int]:
        table = Table(bind("claims", target=[self.target]), ["ticket", "seconds"])
        claims = self.writer.reader.read(table)
        names = (ticket[:-1].rpartition(":")[2] for ticket in claims["ticket"])
        return {
            Run(self.writer, self.target, name): seconds
            for name, seconds in zip(names, numbers(claims["seconds"]), strict=True)
            if name != self.name
        }
