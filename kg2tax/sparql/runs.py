"""Keeps runs that write to one graph out of each other's way, whether they are alive or killed.

Each run has a staging graph and a ticket, which is a graph too. The update that publishes does
nothing without the ticket. So a run may clear away any other without knowing whether it is dead:
it drops the ticket first, and the other can then no longer publish what is left of its staging.
"""

import hashlib
import secrets
from dataclasses import dataclass, replace

from kg2tax.errors import EndpointError, OutputError
from kg2tax.model import Term
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX
from kg2tax.sparql.binding import Query, checked
from kg2tax.sparql.products import Product
from kg2tax.sparql.scope import Catalogue
from kg2tax.sparql.writing import Writer

WORKING_GRAPHS = ("<urn:kg2tax:staging:", "<urn:kg2tax:lock:")
_WRITES_TO = KG2TAX["writesTo"]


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
    def has_ticket(self) -> str:
        """A pattern that matches until the run is revoked."""
        return f"GRAPH {self.ticket} {{ {self.ticket} {_WRITES_TO} {self.target} }}"

    def begin(self) -> None:
        # Virtuoso can drop only a graph that was created by name.
        self.writer.update(
            f"CREATE SILENT GRAPH {self.ticket}; INSERT DATA {{ {self.has_ticket} }}"
        )
        if not self.is_valid():
            raise EndpointError(
                f"An update was accepted, but {self.writer.reader.client} does not show it. "
                "Check that --update-endpoint belongs to the same dataset."
            )

    def is_valid(self) -> bool:
        return self.writer.reader.count(Query(self.has_ticket)) > 0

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
        runs = {self.owner_of(graph) for graph in graphs if graph.startswith(starts)}
        return sorted(runs - {self}, key=lambda run: run.name)

    def owner_of(self, graph: Term) -> "Run":
        """The run on the same target whose ticket or staging graph this is."""
        return replace(self, name=graph[:-1].rpartition(":")[2])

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
            f"{self.has_ticket} "
            f"{{ GRAPH {target} {old} FILTER NOT EXISTS {{ GRAPH {staging} {old} }} }} UNION "
            f"{{ GRAPH {staging} {new} FILTER NOT EXISTS {{ GRAPH {target} {new} }} }} }}; "
            f"{self.writer.dropping(self.ticket)}"
        )

    def revoke(self) -> None:
        """On Fuseki and Virtuoso this waits for an update that is already publishing."""
        self.writer.update(self.writer.dropping(self.ticket))

    def clear_away(self) -> None:
        self.revoke()
        self.writer.drop(self.staging)
