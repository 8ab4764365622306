"""Answers the questions of a `Source` other than those about tags."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf import own_results
from kg2tax.rdf.own_results import MARK_PREDICATES, is_own_graph
from kg2tax.rdf.terms import is_iri, path_steps
from kg2tax.rdf.vocabulary import SCHEMA_PREDICATES, SCHEMA_TYPES, TYPE
from kg2tax.sources.endpoint.patterns import TagTriples, listed, one_of, path_triples, steps
from kg2tax.sources.protocol import TRIPLE_COLUMNS, PairFacts, PredicateSummary, Selection
from kg2tax.sparql.binding import NOTHING, Query, bind, is_valid_iri, not_reserved
from kg2tax.sparql.reader import BATCH, ChangedError, Reader, Table, numbers
from kg2tax.sparql.scope import Scope, named_graphs, only

_TRIPLE = list(TRIPLE_COLUMNS)
# Reading this many unwanted statements costs about as much as asking about one subject.
_WASTE_ALLOWED = 3


def statements(
    reader: Reader, scope: Scope, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    subjects = None if about is None else sorted(set(filter(is_iri, about)))
    parts = [pl.DataFrame(schema=TRIPLE_COLUMNS)]
    if subjects != []:
        paths = [term for term in predicates if path_steps(term)]
        parts += [
            _path_statements(reader, scope, path, subjects)
            for path in _in_use(reader, scope, paths)
        ]
        if plain := [term for term in predicates if term not in paths]:
            parts.append(_plain_statements(reader, scope.unsifted, plain, subjects))
    found = _sifted(reader, scope, pl.concat(parts))
    return found.filter(~pl.col("o").str.starts_with("_:")).unique().sort(_TRIPLE)


def _plain_statements(
    reader: Reader, scope: Scope, predicates: Sequence[Term], subjects: Sequence[Term] | None
) -> pl.DataFrame:
    every = scope.bind("ontology/statements", p=predicates)
    if subjects is None:
        return reader.read(Table(every, _TRIPLE))
    most = _WASTE_ALLOWED * len(subjects)
    if len(subjects) > BATCH and reader.count(every, up_to=most + 1) <= most:
        return reader.read(Table(every, _TRIPLE)).filter(pl.col("s").is_in(subjects))
    is_wanted = one_of(predicates)

    def table(batch: Sequence[Term]) -> Table:
        return Table(scope.bind("ontology/statements_about", s=batch, is_wanted=is_wanted), _TRIPLE)

    return reader.read_about(table, subjects)


def _in_use(reader: Reader, scope: Scope, paths: Sequence[Term]) -> list[Term]:
    """The paths whose last step has a triple. SKOS-XL's share theirs, so one request tests all."""
    last_step = {path: path_steps(path)[-1].predicate for path in paths}
    is_used = {
        step: reader.client.finds(bind("rows/page", rows=steps(scope, step), limit=1))
        for step in dict.fromkeys(last_step.values())
    }
    return [path for path in paths if is_used[last_step[path]]]


def _path_statements(
    reader: Reader, scope: Scope, path: Term, subjects: Sequence[Term] | None
) -> pl.DataFrame:
    def table(batch: Sequence[Term] | None) -> Table:
        triples = path_triples(scope, path, listed(batch) if batch else NOTHING)
        return Table(bind("ontology/path_statements", triples=triples), _TRIPLE)

    return reader.read_about(table, subjects) if subjects else reader.read(table(None))


def schema(reader: Reader, scope: Scope, selection: Selection) -> pl.DataFrame:
    """The user's axioms. The `selection` tells the graphs of data from those of an ontology."""
    found = [_sifted(reader, scope, _schema_in(reader, scope))]
    if scope.merged and (clean := scope.without_merged):
        found.append(_of_iris(_schema_in(reader, clean)))
    for graph in scope.merged:
        place = scope.narrowed_to(graph)
        marks, is_data = marks_in(reader, place), _gives_tags(reader, place, selection)
        own = own_results.adopted(_schema_in(reader, place), marks, is_data=is_data)
        for result in () if graph else scope.shown_results:
            own = own.join(_schema_in(reader, only(result)), on=_TRIPLE, how="anti")
        found.append(own)
        if is_data and own_results.holds_guesses(marks) and (graph or not scope.shown_results):
            reader.warn(own_results.GUESSES_WARNING)
    return pl.concat(found).unique().sort(_TRIPLE)


def _schema_in(reader: Reader, scope: Scope) -> pl.DataFrame:
    """In one query, since a blank node's label may hold for one answer only."""
    query = scope.unsifted.bind("ontology/schema", p=SCHEMA_PREDICATES, o=SCHEMA_TYPES)
    try:
        return reader.read(Table(query, _TRIPLE, blank_labels=True)).unique()
    except IncompleteResultError as error:
        advice = "Its ontology could not be read whole: `ignore_ontology=True` does without."
        raise replace(error, advice=advice) from None


def _of_iris(triples: pl.DataFrame) -> pl.DataFrame:
    return triples.filter(~pl.any_horizontal(pl.col("s", "o").str.starts_with("_:")))


def _gives_tags(reader: Reader, scope: Scope, selection: Selection) -> bool:
    triples = TagTriples(reader.dialect, scope, Selection(selection.predicates))
    is_tag = Query(f"FILTER(!isBlank(?o) && {not_reserved('o')})")
    return reader.client.finds(bind("tags/any", triples=triples.whole, is_tag=is_tag))


def marks_in(reader: Reader, scope: Scope) -> pl.DataFrame:
    """Those of the results that are merged into the data."""
    if not scope.merged:
        return pl.DataFrame(schema=TRIPLE_COLUMNS)
    query = scope.narrowed_to(*scope.merged).unsifted.bind("graphs/result_marks", p=MARK_PREDICATES)
    return own_results.result_marks(reader.read(Table(query, _TRIPLE, blank_labels=True)))


def _sifted(reader: Reader, scope: Scope, triples: pl.DataFrame) -> pl.DataFrame:
    """Without what merged results have added."""
    if not scope.merged or triples.is_empty():
        return triples
    return own_results.without_results(triples, marks_in(reader, scope))


def graphs_of(reader: Reader, scope: Scope, triples: pl.DataFrame) -> pl.DataFrame:
    """Adds the column `g`, with a row for each graph that states a triple."""
    named = list(scope.named)
    if scope.others is not None:
        graphs = {*named, *named_graphs(reader)} - set(scope.others)
        named = sorted(graph for graph in graphs if is_valid_iri(graph) and not is_own_graph(graph))
    predicates, subjects = (triples[column].unique().to_list() for column in "ps")
    parts = [pl.DataFrame(schema={"g": pl.String, **TRIPLE_COLUMNS})]
    for graph in [*named, *[None] * scope.default]:
        place = only(graph) if graph else scope.narrowed_to(None).unsifted
        stated = statements(reader, place, predicates, subjects).join(triples, on=_TRIPLE)
        parts.append(stated.select(pl.lit(graph, pl.String).alias("g"), *_TRIPLE))
    return pl.concat(parts)


def pair_facts(reader: Reader, scope: Scope, predicate: Term) -> PairFacts:
    every_pair = scope.bind("relations/pairs", p=[predicate], ends=NOTHING)
    is_open = Query(f"FILTER({not_reserved('term')})")
    pairs_of_iris = scope.bind("relations/pairs", p=[predicate])
    every_end = scope.bind("relations/pair_ends", p=[predicate]).nested
    every_end = every_end.after(reader.dialect.subquery_first)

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


def links(reader: Reader, scope: Scope) -> pl.DataFrame:
    is_open = Query(f"FILTER(?p = {TYPE} || {not_reserved('p')})")
    to_iris = reader.read(Table(scope.bind("types/links", is_open=is_open), _TRIPLE))
    others = reader.read(Table(scope.bind("types/attributes", is_open=is_open), ["s", "p"]))
    return pl.concat([to_iris, others.with_columns(o=pl.lit('""'))])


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
