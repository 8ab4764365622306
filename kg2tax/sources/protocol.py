"""What kg2tax asks of a source. `Source` is all that one must do; the rest is optional.

Tables are polars frames of terms. A triple counts once, however many graphs state it. No answer
includes a store's system graphs or kg2tax's own results. Blank nodes count as subjects, and are
never tags. Every answer is whole, or the call raises a `Kg2taxError`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol, Self, runtime_checkable

import numpy as np
import polars as pl

from kg2tax.core.arrays import incidence
from kg2tax.core.datatypes import Ints, PropertyUse, Tag, TagSets, Term
from kg2tax.core.errors import UsageError
from kg2tax.rdf.terms import spellings
from kg2tax.rdf.triples import stated
from kg2tax.rdf.vocabulary import DCAT, TYPE
from kg2tax.sources.memory import is_frame, terms_of_pairs
from kg2tax.sources.tag_sets import collect_tag_sets, members_of, numbered_terms


@dataclass(frozen=True)
class Selection:
    """Which triples give tags, and to which subjects.

    Attributes:
        predicates: Whose objects are the tags, as terms; one may stand for a property path. If
            empty, rdf:type and every predicate outside RDF, RDFS and OWL.
        bare: Whether a tag is the property alone, whatever its objects.
        min_support: The fewest subjects that a tag must have.
        subject_class: Only subjects with this rdf:type count.
        subject_query: Only the values of this SELECT query's one variable count.
        sample: The most subjects to draw for each tag.
        tags_under: In a sample, only this class and its subclasses are tags.
        known_classes: The classes of the ontology files, which a sample looks for.
        known_axioms: Their subclass axioms, child first, with which a store may be reasoning.
        asserted: Whether the user vouches that nothing has added to the types.
        value_paths: For a source that `HasValues`, further predicates and paths. Their objects come
            as tags too, but make nobody a subject.
        links: For such a source, whether each property that leaves or reaches a node comes as a
            tag too, with one of the `LINK_MARKS` as its value. That does make the node a subject.
    """

    predicates: tuple[Term, ...] = (TYPE,)
    bare: bool = False
    min_support: int = 1
    subject_class: Term | None = None
    subject_query: str | None = None
    sample: int | None = None
    tags_under: Term | None = None
    known_classes: tuple[Term, ...] = ()
    known_axioms: tuple[tuple[Term, Term], ...] = ()
    asserted: bool = False
    value_paths: tuple[Term, ...] = ()
    links: bool = False

    @property
    def with_values(self) -> "Selection":
        """With the `value_paths` among its predicates."""
        return replace(self, predicates=(*self.predicates, *self.value_paths))

    @property
    def subject_classes(self) -> tuple[Term, ...]:
        """Each spelling of `subject_class`."""
        return spellings(self.subject_class) if self.subject_class else ()


@dataclass(frozen=True)
class Sample:
    """How an endpoint was sampled. The weights of the tag sets are then estimates.

    Attributes:
        size: The most subjects that were drawn for one tag.
        drawn: For each tag set, the subjects that were really read.
    """

    size: int
    drawn: Ints


@dataclass(frozen=True)
class Reading:
    """The tags of a source.

    Attributes:
        tag_sets: The distinct sets of tags, and how many subjects have each.
        members: The columns `subject` (every subject with an IRI, sorted) and `set` (its row in
            `tag_sets`). None unless subjects were asked for.
        sample: How the subjects were drawn, unless all were read.
        inferred: Whether a store's reasoner may have added types. Those are left out.
        same_subjects: Whether owl:sameAs is known to join two of the subjects.
        sheets: For each spreadsheet, how it was read, in words.
    """

    tag_sets: TagSets
    members: pl.DataFrame | None
    sample: Sample | None = None
    inferred: bool = False
    same_subjects: bool = False
    sheets: tuple[str, ...] = ()

    @staticmethod
    def from_pairs(pairs: Iterable[tuple[object, object]], *, subjects: bool = True) -> "Reading":
        """From (subject, tag) pairs, which is the easy way to write `Source.read_tags`."""
        return PairSource(pairs).read_tags(Selection(), subjects=subjects)


@dataclass(frozen=True)
class PairFacts:
    """The pairs of one predicate, and what is known of their ends."""

    # The ends of the pairs, sorted. The tables below hold places in it, as they may be very long.
    nodes: pl.Series
    # Columns `s` and `o`: the distinct pairs whose ends are both IRIs, sorted.
    pairs: pl.DataFrame
    # Columns `node`, `role` and `term`, distinct, in any order. The role is "type" (the term is an
    # IRI that the node has as rdf:type), "out" or "in" (the term is a predicate, not reserved, of
    # which the node is a subject or an object).
    facts: pl.DataFrame
    # Pairs left out because an end is a literal or a blank node.
    left_out: int

    @classmethod
    def of(cls, pairs: pl.DataFrame, by_role: Mapping[str, pl.DataFrame], left_out: int) -> Self:
        """From tables of terms. Those of the roles may repeat facts, and cover other nodes."""
        nodes = pl.concat([pairs["s"], pairs["o"]]).unique().sort()
        places = nodes.to_frame("node").with_row_index("place")

        def placed(table: pl.DataFrame, column: str) -> pl.DataFrame:
            joined = table.join(places, left_on=column, right_on="node")
            return joined.with_columns(pl.col("place").alias(column)).drop("place")

        facts = pl.concat(
            placed(table, "node")
            .unique()
            .select("node", role=pl.lit(role, pl.Categorical), term=pl.col("term"))
            for role, table in by_role.items()
        )
        pairs = placed(placed(pairs, "s"), "o").sort("s", "o")
        return cls(nodes.cast(pl.String), pairs, facts, left_out)


@dataclass(frozen=True)
class GraphSummary:
    name: Term | None  # None for the default graph
    triples: int
    kind: Literal["data", "result", "system"]


@dataclass(frozen=True)
class PredicateSummary:
    predicate: Term
    triples: int
    subjects: int
    values: int
    subjects_with_several: int  # subjects with more than one value: only they show a hierarchy


@dataclass(frozen=True)
class Survey:
    """A first look at a source. The counts cover the graphs that a run would read."""

    graphs: tuple[GraphSummary, ...]
    subjects: int
    predicates: tuple[PredicateSummary, ...]


@runtime_checkable
class Source(Protocol):
    """Anything that can say which subjects have which tags."""

    @property
    def names(self) -> tuple[str, ...]:
        """What to call the source in messages and provenance. Holds no secret."""

    @property
    def warnings(self) -> Sequence[str]:
        """What the user should know about the reads so far."""

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        """The tag sets, which have no tags if nothing matches."""


@runtime_checkable
class HasStatements(Protocol):
    """A source that also holds labels and axioms."""

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        """Triples without blank nodes that have these predicates and, if given, subjects."""

    def schema(self) -> pl.DataFrame:
        """Triples that match `SCHEMA_PREDICATES` or `SCHEMA_TYPES`, blank nodes included."""


@runtime_checkable
class HasPropertyUse(Protocol):
    """A source whose subjects have other properties, which are evidence of their classes."""

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        """How the selected subjects use predicates that are neither reserved nor selected."""


@runtime_checkable
class HasValues(Protocol):
    """A source in whose property values `induce` can look for subclasses.

    Under `Selection.sample`, each answer is about the subjects that are drawn.
    """

    def predicates(self, selection: Selection, expected: Callable[[Term], bool]) -> list[Term]:
        """All that are in use, sorted. The values of the `expected` ones may well be read next."""

    def value_counts(self, selection: Selection, predicates: Sequence[Term]) -> pl.DataFrame:
        """For each predicate `p` that is in use, its distinct `triples` and `objects`."""

    def paths(
        self, selection: Selection, firsts: Sequence[Term] | None, lasts: Sequence[Term]
    ) -> list[tuple[Term, Term]]:
        """Each first predicate, or any, with those of the last that one of its objects has."""


@runtime_checkable
class HasPairs(Protocol):
    """A source in which `relations` can split a predicate."""

    def pair_facts(self, predicate: Term) -> PairFacts:
        """The contexts from which relations are discovered."""


@runtime_checkable
class HasLinks(Protocol):
    """A source whose subjects `types` can describe."""

    def links(self) -> pl.DataFrame:
        """The triples with rdf:type, or with a predicate that is not reserved.

        Any object that is no IRI may be an empty literal, and rows may repeat.
        """


@runtime_checkable
class HasSurvey(Protocol):
    """A source that `inspect` can look at."""

    def survey(self) -> Survey:
        """The graphs and predicates."""


@runtime_checkable
class HasPrefixes(Protocol):
    """A source that declares prefixes, which options may then use."""

    def prefixes(self, needed: Collection[str] = ()) -> Mapping[str, str]:
        """The namespace of each prefix. The search may end once the `needed` ones are found."""


@runtime_checkable
class HasGraphs(Protocol):
    """A source that knows where its axioms stand, which a patch must name."""

    @property
    def default_graph_name(self) -> Term | None:
        """What reaches the default graph alone, in a store whose updates otherwise reach all."""

    def graphs_of(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Triples of IRIs, once for each graph `g` that states them. Null is the default graph."""


class PairSource:
    """The least that a `Source` is: pairs of a subject and a tag, as `terms_of_pairs` takes."""

    warnings = ()

    def __init__(self, pairs: Any) -> None:
        self.names = ("data frame" if is_frame(pairs) else "list of pairs",)
        self._pairs = pairs

    @cached_property
    def _terms(self) -> pl.DataFrame:
        return terms_of_pairs(self._pairs)

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        refuse_endpoint_options(selection)
        if selection.predicates != (TYPE,) or selection.bare:
            raise UsageError("Pairs have no predicates for `predicates` or `tags` to choose from.")
        pairs = self._terms
        predicate = DCAT["keyword"] if pairs["o"].str.starts_with('"').any() else TYPE
        if selection.subject_class:
            is_of_class = pl.col("o").is_in(selection.subject_classes).any().over("s")
            pairs = pairs.filter(is_of_class, predicate == TYPE)
        (nodes, row), (values, column) = numbered_terms(pairs["s"]), numbered_terms(pairs["o"])
        rows = incidence(row, column, (len(nodes), len(values)))
        tags, ones = [Tag(predicate, value) for value in values], np.ones(len(nodes), np.int64)
        tag_sets, set_of = collect_tag_sets(tags, rows, ones, selection.min_support)
        return Reading(tag_sets, members_of(nodes, set_of) if subjects else None)


def refuse_endpoint_options(selection: Selection) -> None:
    if selection.subject_query:
        raise UsageError("`subject_query` needs an endpoint.", "For files, use `subject_class`.")
    if selection.sample:
        raise UsageError("`sample` needs an endpoint. Files are always read whole.")


def statements_of(
    source: Source, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    if isinstance(source, HasStatements):
        return source.statements(predicates, about)
    return stated()


def schema_of(source: Source) -> pl.DataFrame:
    if isinstance(source, HasStatements):
        return source.schema()
    return stated()


def prefixes_of(source: Source, needed: Collection[str] = ()) -> Mapping[str, str]:
    return source.prefixes(needed) if isinstance(source, HasPrefixes) else {}
