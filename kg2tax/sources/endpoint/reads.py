"""Answers the questions of a `Source` other than those about tags."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg2tax.errors import IncompleteResultError
from kg2tax.model import Term
from kg2tax.rdf.terms import is_iri
from kg2tax.rdf.vocabulary import SCHEMA_PREDICATES, SCHEMA_TYPES
from kg2tax.sources.protocol import TRIPLE_COLUMNS, PairFacts, PredicateSummary
from kg2tax.sparql.binding import NOTHING, Query, bind, checked, not_reserved
from kg2tax.sparql.reader import BATCH, ChangedError, Reader, Table, numbers
from kg2tax.sparql.scope import Scope

_TRIPLE = list(TRIPLE_COLUMNS)
# Reading this many unwanted statements costs about as much as asking about one subject.
_WASTE_ALLOWED = 3


def statements(
    reader: Reader, scope: Scope, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    subjects = None if about is None else sorted(set(filter(is_iri, about)))
    if not predicates or subjects == []:
        return pl.DataFrame(schema=TRIPLE_COLUMNS)
    every = scope.bind("ontology/statements", p=predicates)
    if subjects is None:
        found = reader.read(Table(every, _TRIPLE))
    elif len(subjects) > BATCH and _has_at_most(reader, every, _WASTE_ALLOWED * len(subjects)):
        found = reader.read(Table(every, _TRIPLE)).filter(pl.col("s").is_in(subjects))
    else:
        is_wanted = Query(f"FILTER(?p IN ({', '.join(map(checked, predicates))}))")

        def table(batch: Sequence[Term]) -> Table:
            return Table(
                scope.bind("ontology/statements_about", s=batch, is_wanted=is_wanted), _TRIPLE
            )

        found = reader.read_about(table, subjects)
    return found.filter(~pl.col("o").str.starts_with("_:")).unique().sort(_TRIPLE)


def _has_at_most(reader: Reader, query: Query, rows: int) -> bool:
    return reader.count(bind("rows/page", rows=query.nested, limit=rows + 1)) <= rows


def schema(reader: Reader, scope: Scope) -> pl.DataFrame:
    """In one query, since a blank node's label may hold for one answer only."""
    query = scope.bind("ontology/schema", p=SCHEMA_PREDICATES, o=SCHEMA_TYPES)
    try:
        return reader.read(Table(query, _TRIPLE, blank_labels=True)).unique().sort(_TRIPLE)
    except IncompleteResultError as error:
        advice = "Its ontology could not be read whole: `ignore_ontology=True` does without."
        raise replace(error, advice=advice) from None


def pair_facts(reader: Reader, scope: Scope, predicate: Term) -> PairFacts:
    every_pair = scope.bind("relations/pairs", p=[predicate], ends=NOTHING)
    is_open = Query(f"FILTER({not_reserved('term')})")
    pairs_of_iris = scope.bind("relations/pairs", p=[predicate])
    every_end = scope.bind("relations/pair_ends", p=[predicate]).nested

    def facts_about(ends: Sequence[Term], role: str) -> pl.DataFrame:
        def table(nodes: Query | Sequence[Term]) -> Table:
            if role == "type":
                return Table(scope.bind("relations/node_types", node=nodes), ["node", "term"])
            query = scope.bind(f"relations/node_links_{role}", node=nodes, is_open=is_open)
            return Table(query, ["node", "term"])

        if not ends:
            return pl.DataFrame(schema={"node": pl.String, "term": pl.String})
        try:
            return reader.read(table(every_end))
        except IncompleteResultError:
            return reader.read_about(table, ends)

    def read() -> PairFacts:
        stated = reader.count(every_pair)
        pairs = reader.read(Table(pairs_of_iris, ["s", "o"]))
        ends = pl.concat([pairs["s"], pairs["o"]]).unique().sort().to_list()
        facts = {role: facts_about(ends, role) for role in ("type", "out", "in")}
        if reader.count(every_pair) != stated:
            raise ChangedError
        return PairFacts.of(pairs, facts, stated - len(pairs))

    return reader.retry_on_change(read)


def predicate_summaries(reader: Reader, scope: Scope) -> tuple[PredicateSummary, ...]:
    def counted(name: str, columns: Sequence[str], predicates: Sequence[Term]) -> pl.DataFrame:
        rows = reader.read_about(
            lambda batch: Table(scope.bind(name, p=batch), ["p", *columns]), predicates
        )
        counts = (pl.Series(column, numbers(rows[column]), pl.Int64) for column in columns)
        return rows.with_columns(counts).sort("p")

    def read() -> tuple[PredicateSummary, ...]:
        predicates = (
            reader.read(Table(scope.bind("survey/predicates"), ["p"]))["p"].sort().to_list()
        )
        if not predicates:
            return ()
        subjects = counted(
            "survey/predicate_subjects", ["triples", "subjects", "several"], predicates
        )
        values = counted("survey/predicate_values", ["triples", "objects"], predicates)
        # Both queries count each predicate's triples, by different roads.
        if not subjects.select("p", "triples").equals(values.select("p", "triples")):
            raise ChangedError
        rows = subjects.select("p", "triples", "subjects", values["objects"], "several")
        return tuple(PredicateSummary(*row) for row in rows.iter_rows())

    return reader.retry_on_change(read)
