"""A SPARQL endpoint as a `Source`, and as a place for results."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from kg2tax.errors import OutputError, UsageError
from kg2tax.model import Progress, PropertyUse, Tag, Term, no_progress
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import iri, text_of
from kg2tax.sources.protocol import PairFacts, Reading, Selection, Survey
from kg2tax.sparql import questions
from kg2tax.sparql.client import Client
from kg2tax.sparql.login import Password
from kg2tax.sparql.products import identify
from kg2tax.sparql.publishing import GraphChange, Publisher
from kg2tax.sparql.runs import WORKING_GRAPHS
from kg2tax.sparql.scope import Catalogue, Scope, only
from kg2tax.sparql.tables import Reader
from kg2tax.sparql.tags import property_use, read_tags
from kg2tax.sparql.transport import Target, Transport
from kg2tax.sparql.writing import Writer


class Endpoint:
    """Nothing is sent until the first question.

    `target` is the query URL, or a `SPARQLWrapper` whose settings are copied. `graphs` are the
    named graphs to read; by default that is all of the user's data. A callable `password` is
    called once, and only if the server asks. The server may be silent for `timeout` seconds.
    """

    def __init__(
        self,
        target: Target,
        *,
        graphs: Sequence[Term] = (),
        update_url: str | None = None,
        user: str | None = None,
        password: Password = None,
        token: str | None = None,
        timeout: float = 300,
        ca_file: Path | None = None,
        progress: Progress = no_progress,
    ) -> None:
        transport = Transport(
            target,
            update_url=update_url,
            user=user,
            password=password,
            token=token,
            timeout=timeout,
            ca_file=ca_file,
        )
        self._client = Client(transport, transport.query_door)
        try:
            self._graphs = sorted(set(graphs or map(iri, transport.graphs)))
        except ValueError as error:
            raise UsageError(f"A default graph is not an absolute IRI: {error}.") from error
        self._progress = progress
        self.names = (str(self._client),)
        self.warnings: list[str] = []

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        if selection.subject_query and self._scope.default and self._scope.named:
            self._warn("--subject-query sees the default graph, and others only through GRAPH.")
        return read_tags(self._reader, self._scope, selection, self._progress, subjects=subjects)

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        return questions.statements(self._reader, self._scope, predicates, about)

    def schema(self) -> pl.DataFrame:
        return questions.schema(self._reader, self._scope)

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        return property_use(self._reader, self._scope, selection, tags, self._progress)

    def pair_facts(self, predicate: Term) -> PairFacts:
        self._progress("Reading pairs", 0, None)
        return questions.pair_facts(self._reader, self._scope, predicate)

    def survey(self) -> Survey:
        self._progress("Counting", 0, None)
        return Survey(
            Catalogue(self._reader).summaries(),
            self._reader.count(self._scope.bind("subjects")),
            questions.predicate_summaries(self._reader, self._scope),
        )

    def check_target(self, graph: Term) -> None:
        """Raise now what `publish` would raise later, as far as that is quick to find out."""
        self._publisher(graph).check(quickly=True)
        self._writer.require_access()

    def publish(self, document: Document, graph: Term, *, dry_run: bool = False) -> GraphChange:
        """Replace a graph. Raises `OutputError` if it holds anything that kg2tax did not write."""
        return self._publisher(graph).publish(document, dry_run=dry_run)

    def remove(self, graph: Term, *, dry_run: bool = False) -> GraphChange:
        """Delete a result. Raises as `publish` does, or `InputError` if there is no such graph."""
        return self._publisher(graph).remove(dry_run=dry_run)

    def stored_statements(self, graph: Term, predicates: Sequence[Term]) -> pl.DataFrame:
        """The triples of a result graph that have these predicates and no blank node."""
        return questions.statements(self._writer.reader, only(graph), predicates, None)

    def _publisher(self, graph: Term) -> Publisher:
        if graph in self._graphs:
            raise OutputError(f"{text_of(graph)} is being read. Write to another graph.")
        if graph.startswith(WORKING_GRAPHS):
            raise OutputError(f"{text_of(graph)} is a name that kg2tax keeps for staging.")
        # A scope that lists the graphs to leave out would not know of the new one.
        vars(self).pop("_scope", None)
        return Publisher(self._writer, graph, self._progress)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._client, self._warn, identify(self._client))

    @cached_property
    def _scope(self) -> Scope:
        return Catalogue(self._reader).scope(self._graphs)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._reader)
