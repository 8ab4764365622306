"""A SPARQL endpoint as a `Source`, and as a place for results."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from SPARQLWrapper import SPARQLWrapper

from kg2tax.core.datatypes import PropertyUse, Tag, Term
from kg2tax.core.errors import IncompleteResultError, OutputError, UsageError
from kg2tax.options import ConnectionOptions, progress_of
from kg2tax.options.keywords import with_defaults
from kg2tax.rdf.own_results import refuse_unmarked_types
from kg2tax.rdf.terms import iri, text_of
from kg2tax.rdf.triples import Document
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.endpoint import inference, reads, values
from kg2tax.sources.endpoint.catalogue import StoreGraphs
from kg2tax.sources.endpoint.patterns import TagTriples
from kg2tax.sources.endpoint.sampling import Sampler, sampled
from kg2tax.sources.endpoint.signatures import read_signatures
from kg2tax.sources.files.reads import property_use
from kg2tax.sources.protocol import PairFacts, Reading, Selection, Survey
from kg2tax.sparql.client import Client
from kg2tax.sparql.failures import TimeLimitError
from kg2tax.sparql.publish import GraphChange, Publisher
from kg2tax.sparql.publish.staging import WORKING_GRAPHS
from kg2tax.sparql.publish.writer import Writer
from kg2tax.sparql.reader import Reader
from kg2tax.sparql.scope import Scope, only
from kg2tax.sparql.transport import Transport


class Endpoint:
    """Nothing is sent until the first question.

    `target` is the query URL, or a `SPARQLWrapper` whose settings are copied. `graphs` are the
    named graphs to read; by default that is all of the user's data.
    Of the `options`, the `ConnectionOptions` are used.
    """

    def __init__(
        self, target: str | SPARQLWrapper, *, graphs: Sequence[Term] = (), **options: Any
    ) -> None:
        transport = Transport(target, settings := with_defaults(options, ConnectionOptions))
        self._client = Client(transport, transport.queries)
        try:
            self._graphs = sorted(set(graphs or map(iri, transport.graphs)))
        except ValueError as error:
            raise UsageError(f"A default graph is not an absolute IRI: {error}.") from error
        self._progress = progress_of(settings)
        self._may_scan = True
        self._selection = Selection()
        self._sampler: Sampler | None = None  # of that selection
        self.names = (str(self._client),)
        self.warnings: list[str] = []

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        triples = self._select(replace(selection, value_paths=(), links=False))
        if self._sampler:
            found = self._sampler.with_values(selection.value_paths, links=selection.links)
        else:
            valued = replace(triples, selection=selection.with_values)
            found = read_signatures(valued, subjects=subjects)
        if asserted := inference.without_inferred(self._scope, found, selection):
            self._warn(inference.WARNING)
        reading = (asserted or found).reading(self._reader, selection, subjects=subjects)
        same_subjects = reads.joins_subjects(triples)
        return replace(reading, inferred=bool(asserted), same_subjects=same_subjects)

    def predicates(self, selection: Selection, expected: Callable[[Term], bool]) -> list[Term]:
        return values.predicates(*self._searched(selection))

    def value_counts(self, selection: Selection, predicates: Sequence[Term]) -> pl.DataFrame:
        return values.value_counts(*self._searched(selection), predicates)

    def paths(
        self, selection: Selection, firsts: Sequence[Term] | None, lasts: Sequence[Term]
    ) -> list[tuple[Term, Term]]:
        return values.paths(*self._searched(selection), firsts, lasts)

    def _searched(self, selection: Selection) -> tuple[Scope, Sequence[Term] | None]:
        """The graphs, and the subjects that were drawn if there is a sample."""
        scope = self._select(selection).scope
        return scope, self._sampler.subjects if self._sampler else None

    def _select(self, selection: Selection) -> TagTriples:
        """Makes sure that the tags can be trusted, and draws any sample once."""
        # A subject query runs in the graphs that are read, so those must be listed.
        self._may_scan = not selection.sample or bool(selection.subject_query)
        if selection.subject_query and self._scope.default and self._scope.named:
            self._warn("`subject_query` sees the default graph, and others only through GRAPH.")
        if selection != self._selection:
            self._selection, self._sampler = selection, None
        triples = TagTriples(self._scope, selection)
        if not selection.asserted:
            refuse_unmarked_types(reads.marks_in(self._scope), self.names[0])
        if selection.sample and not self._sampler:
            self._sampler = sampled(triples, selection.sample)
        return triples

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        return reads.statements(self._scope, predicates, about)

    def schema(self) -> pl.DataFrame:
        return self._schema

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        return reads.graphs_of(self._scope, triples)

    @property
    def default_graph_name(self) -> Term | None:
        scope = self._scope
        # A store with the URL of RDF4J whose default graph has triples, but not under that name.
        is_misjudged = scope.default and not (scope.default_name or scope.default_is_union)
        return None if is_misjudged else self._reader.dialect.default_graph_name

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        """Unless the store can count them outright, links are read as further tags, in slices."""
        if selection.sample and self._sampler:
            return self._sampler.with_links().property_use(tags)
        triples = TagTriples(self._scope, replace(selection, links=True))
        if not tags or not self._scope.finds("tags/has_links", is_link=triples.is_link):
            return PropertyUse((), csr_array((len(tags), 0), dtype=np.int64))
        if TagTriples(self._scope, selection).is_plain and selection.predicates == (TYPE,):
            with suppress(IncompleteResultError):
                return property_use(reads.link_counts(self._scope), tags)
        return read_signatures(triples, subjects=False).property_use(tags)

    def pair_facts(self, predicate: Term) -> PairFacts:
        self._progress("Reading pairs", 0, None)
        return self._reader.retry_on_change(partial(reads.pair_facts, self._scope, predicate))

    def links(self) -> pl.DataFrame:
        self._progress("Reading links", 0, None)
        return reads.links(self._scope)

    def survey(self) -> Survey:
        self._progress("Counting", 0, None)
        scope = self._scope
        try:
            return Survey(
                StoreGraphs(self._reader).summaries(),
                self._reader.count(scope.bind("survey/subjects")),
                self._reader.retry_on_change(partial(reads.predicate_summaries, scope)),
            )
        except TimeLimitError as error:
            raise replace(error, advice="Look at a sample instead, with `sample=50`.") from None

    def check_target(self, graph: Term) -> None:
        """Raise now what `publish` would raise later, as far as that is quick to find out."""
        self._publisher(graph).check(quickly=True)
        _ = self._writer.updater  # which raises unless the store takes updates from this user

    def publish(self, document: Document, graph: Term, *, dry_run: bool = False) -> GraphChange:
        """Replace a graph. Raises `OutputError` if it holds anything that kg2tax did not write."""
        return self._publisher(graph).publish(document, dry_run=dry_run)

    def remove(self, graph: Term, *, dry_run: bool = False) -> GraphChange:
        """Delete a result. Raises as `publish` does, or `InputError` if there is no such graph."""
        return self._publisher(graph).remove(dry_run=dry_run)

    def stored_statements(self, graph: Term, predicates: Sequence[Term]) -> pl.DataFrame:
        """The triples of a result graph that have these predicates and no blank node."""
        return reads.statements(only(self._writer.reader, graph), predicates, None)

    def _publisher(self, graph: Term) -> Publisher:
        name = text_of(graph)
        if graph in self._graphs:
            raise OutputError(f"{name} is being read.", "Write to another graph.", target=name)
        if graph.startswith(WORKING_GRAPHS):
            raise OutputError(f"{name} is a name that kg2tax keeps for staging.", target=name)
        # A scope that lists the graphs to leave out would not know of the new one.
        vars(self).pop("_scope", None)
        return Publisher(self._writer, graph)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._client.identified(), self._warn, self._progress)

    @cached_property
    def _scope(self) -> Scope:
        scope = StoreGraphs(self._reader, may_scan=self._may_scan).scope(self._graphs)
        switch = self._reader.dialect.asserted_on_demand
        if switch and inference.has_reasoner(scope):
            return replace(scope, asserted_only=switch)
        return scope

    @cached_property
    def _schema(self) -> pl.DataFrame:
        return reads.schema(self._scope, self._selection)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._reader)
