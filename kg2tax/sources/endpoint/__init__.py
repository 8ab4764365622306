"""A SPARQL endpoint as a `Source`, and as a place for results."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from kg2tax.core.datatypes import PropertyUse, Tag, Term
from kg2tax.core.errors import OutputError, UsageError
from kg2tax.options import Progress, no_progress
from kg2tax.rdf.document import Document
from kg2tax.rdf.own_results import refuse_unmarked_types
from kg2tax.rdf.terms import iri, text_of
from kg2tax.sources.endpoint import inference, reads
from kg2tax.sources.endpoint.catalogue import Catalogue
from kg2tax.sources.endpoint.patterns import TagTriples
from kg2tax.sources.endpoint.sampling import Sampler
from kg2tax.sources.endpoint.sampling.batches import StaleJournalError
from kg2tax.sources.endpoint.signatures import SignatureReader
from kg2tax.sources.endpoint.tags import joins_subjects, property_use, reading_of, tags_by_links
from kg2tax.sources.protocol import PairFacts, Reading, Selection, Survey
from kg2tax.sparql.client import Client
from kg2tax.sparql.failures import TimeLimitError
from kg2tax.sparql.publish import GraphChange, Publisher
from kg2tax.sparql.publish.staging import WORKING_GRAPHS
from kg2tax.sparql.publish.writer import Writer
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import Scope, only
from kg2tax.sparql.transport import Target, Transport


class Endpoint:
    """Nothing is sent until the first question.

    `target` is the query URL, or a `SPARQLWrapper` whose settings are copied. `graphs` are the
    named graphs to read; by default that is all of the user's data. `settings` go to `Transport`.
    """

    def __init__(
        self,
        target: Target,
        *,
        graphs: Sequence[Term] = (),
        progress: Progress = no_progress,
        **settings: Any,
    ) -> None:
        transport = Transport(target, **settings)
        self._client = Client(transport)
        try:
            self._graphs = sorted(set(graphs or map(iri, transport.graphs)))
        except ValueError as error:
            raise UsageError(f"A default graph is not an absolute IRI: {error}.") from error
        self._progress = progress
        self._may_scan = True
        self._selection = Selection()
        self._sampler: Sampler | None = None
        self.names = (str(self._client),)
        self.warnings: list[str] = []

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        # A subject query runs in the graphs that are read, so those must be listed.
        self._may_scan = not selection.sample or bool(selection.subject_query)
        if selection.subject_query and self._scope.default and self._scope.named:
            self._warn("`subject_query` sees the default graph, and others only through GRAPH.")
        self._selection = selection
        triples = TagTriples(self._reader.dialect, self._scope, selection)
        if not selection.asserted:
            refuse_unmarked_types(reads.marks_in(self._reader, self._scope), self.names[0])
        if selection.sample:
            sampler = partial(Sampler, self._reader, triples, selection.sample, self._progress)
            try:
                self._sampler = sampler(resume=True)
                found = self._sampler.read()
            except StaleJournalError:
                self._sampler = sampler(resume=False)
                found = self._sampler.read()
        else:
            found = SignatureReader(self._reader, triples, self._progress, subjects=subjects).read()
        asserted = inference.without_inferred(self._reader, self._scope, found, selection)
        if inferred := asserted is not None:
            self._warn(inference.WARNING)
        found = asserted or found
        reading = reading_of(self._reader, found, selection, subjects=subjects)
        return replace(
            reading, inferred=inferred, same_subjects=joins_subjects(self._reader, triples)
        )

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        return reads.statements(self._reader, self._scope, predicates, about)

    def schema(self) -> pl.DataFrame:
        return self._schema

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        return reads.graphs_of(self._reader, self._scope, triples)

    @property
    def default_graph_name(self) -> Term | None:
        scope = self._scope
        is_misjudged = scope.default and not (scope.default_name or scope.default_is_union)
        return None if is_misjudged else self._reader.dialect.default_graph_name

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        if selection.sample and self._sampler:
            return tags_by_links(self._sampler.with_links(), tags)
        return property_use(
            self._reader,
            TagTriples(self._reader.dialect, self._scope, selection),
            tags,
            self._progress,
        )

    def pair_facts(self, predicate: Term) -> PairFacts:
        self._progress("Reading pairs", 0, None)
        return reads.pair_facts(self._reader, self._scope, predicate)

    def links(self) -> pl.DataFrame:
        self._progress("Reading links", 0, None)
        return reads.links(self._reader, self._scope)

    def survey(self) -> Survey:
        self._progress("Counting", 0, None)
        scope = self._scope
        try:
            return Survey(
                Catalogue(self._reader).summaries(),
                self._reader.count(scope.bind("survey/subjects")),
                reads.predicate_summaries(self._reader, scope),
            )
        except TimeLimitError as error:
            raise replace(error, advice="Look at a sample instead, with `sample=50`.") from None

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
        return reads.statements(self._writer.reader, only(graph), predicates, None)

    def _publisher(self, graph: Term) -> Publisher:
        name = text_of(graph)
        if graph in self._graphs:
            raise OutputError(f"{name} is being read.", "Write to another graph.", target=name)
        if graph.startswith(WORKING_GRAPHS):
            raise OutputError(f"{name} is a name that kg2tax keeps for staging.", target=name)
        # A scope that lists the graphs to leave out would not know of the new one.
        vars(self).pop("_scope", None)
        return Publisher(self._writer, graph, self._progress)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @cached_property
    def _reader(self) -> Reader:
        self._client.identify()
        return Reader(self._client, self._warn)

    @cached_property
    def _scope(self) -> Scope:
        scope = Catalogue(self._reader, may_scan=self._may_scan).scope(self._graphs)
        switch = self._reader.dialect.asserted_on_demand
        if switch and inference.has_reasoner(self._reader, scope):
            return replace(scope, asserted_only=switch)
        return scope

    @cached_property
    def _schema(self) -> pl.DataFrame:
        return reads.schema(self._reader, self._scope, self._selection)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._reader)
