"""What kg2tax asks of a source, whether that is an endpoint or a set of files.

Tables are polars frames of terms. A triple counts once, however many graphs state it. No answer
includes a store's system graphs or kg2tax's own results. Blank nodes count as subjects, and are
never tags.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import polars as pl

from kg2tax.model import PropertyUse, Tag, TagSets, Term
from kg2tax.rdf.vocabulary import TYPE

TRIPLE_COLUMNS = {"s": pl.String, "p": pl.String, "o": pl.String}


@dataclass(frozen=True)
class Selection:
    """Which triples give tags, and to which subjects."""

    # Empty means rdf:type and every predicate that is not reserved.
    predicates: tuple[Term, ...] = (TYPE,)
    # Whether a tag is the property alone, whatever its objects.
    bare: bool = False
    min_support: int = 1
    # Only subjects with this rdf:type.
    subject_class: Term | None = None
    # Only the values of the one variable that this SELECT query returns. Endpoints only.
    subject_query: str | None = None


@dataclass(frozen=True)
class Reading:
    """The tags of a source."""

    tag_sets: TagSets
    # Columns `subject` (every subject with an IRI, sorted) and `set` (its row in `tag_sets`).
    # None unless subjects were asked for.
    members: pl.DataFrame | None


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
        return cls(
            nodes.cast(pl.String),
            placed(placed(pairs, "s"), "o").sort("s", "o"),
            facts,
            left_out,
        )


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


class Source(Protocol):
    """Every answer is whole, or the call raises a `Kg2taxError`."""

    @property
    def names(self) -> tuple[str, ...]:
        """What to call the source in messages and provenance. Holds no secret."""

    @property
    def warnings(self) -> Sequence[str]:
        """What the user should know about the reads so far."""

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        """The tag sets, which have no tags if nothing matches."""

    def statements(self, predicates: Sequence[Term], about: Sequence[Term] | None) -> pl.DataFrame:
        """Triples without blank nodes that have these predicates and, if given, subjects."""

    def schema(self) -> pl.DataFrame:
        """Triples that match `SCHEMA_PREDICATES` or `SCHEMA_TYPES`, blank nodes included."""

    def property_use(self, selection: Selection, tags: Sequence[Tag]) -> PropertyUse:
        """How the selected subjects use predicates that are neither reserved nor selected."""

    def pair_facts(self, predicate: Term) -> PairFacts:
        """The contexts from which relations are discovered."""

    def survey(self) -> Survey:
        """The graphs and predicates."""
