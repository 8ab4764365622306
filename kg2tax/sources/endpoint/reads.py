"""Answers the questions of a `Source` other than that for its tag sets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf import own_results
from kg2tax.rdf.own_results import MARK_PREDICATES, is_own_graph
from kg2tax.rdf.terms import is_iri, path_steps
from kg2tax.rdf.triples import TRIPLE_COLUMNS, stated
from kg2tax.rdf.vocabulary import SCHEMA_PREDICATES, SCHEMA_TYPES, TYPE, is_reserved
from kg2tax.sources.endpoint.patterns import TagTriples, one_of, path_triples, steps, subject_list
from kg2tax.sources.protocol import PairFacts, PredicateSummary, Selection
from kg2tax.sparql.binding import NOTHING, Query, bind, is_valid_iri, not_reserved
from kg2tax.sparql.failures import require_unchanged
from kg2tax.sparql.reader import BATCH, numbers
from kg2tax.sparql.scope import Scope, named_graphs, only

_TRIPLE = list(TRIPLE_COLUMNS)
# Reading this many unwanted statements costs about as much as asking about one subject.
_WASTE_ALLOWED = 3


def statements(
    scope: Scope, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    subjects = None if about is None else sorted(set(filter(is_iri, about)))
    parts = [stated()]
    if subjects != []:
        paths = [term for term in predicates if path_steps(term)]
        parts += [_path_statements(scope, path, subjects) for path in _in_use(scope, paths)]
        if plain := [term for term in predicates if term not in paths]:
            parts.append(_plain_statements(scope.with_results, plain, subjects))
    found = _without_results(scope, pl.concat(parts))
    return found.filter(~pl.col("o").str.starts_with("_:")).unique().sort(_TRIPLE)


def _plain_statements(
    scope: Scope, predicates: Sequence[Term], subjects: Sequence[Term] | None
) -> pl.DataFrame:
    reader, every = scope.reader, scope.bind("ontology/statements", p=predicates)
    if subjects is None:
        return reader.read(every)
    most = _WASTE_ALLOWED * len(subjects)
    if len(subjects) > BATCH and reader.count(every, up_to=most + 1) <= most:
        return reader.read(every).filter(pl.col("s").is_in(subjects))
    about = partial(scope.bind, "ontology/statements_about", is_wanted=one_of(predicates))
    return reader.read_about(subjects, lambda batch: about(s=batch))


def _in_use(scope: Scope, paths: Sequence[Term]) -> list[Term]:
    """The paths whose last step has a triple. SKOS-XL's share theirs, so one request tests all."""
    last_step = {path: path_steps(path)[-1].predicate for path in paths}
    is_used = {
        step: scope.reader.client.finds(bind("rows/page", rows=steps(scope, step), limit=1))
        for step in dict.fromkeys(last_step.values())
    }
    return [path for path in paths if is_used[last_step[path]]]


def _path_statements(scope: Scope, path: Term, subjects: Sequence[Term] | None) -> pl.DataFrame:
    def query(batch: Sequence[Term] | None) -> Query:
        triples = path_triples(scope, path, subject_list(batch) if batch else NOTHING)
        return bind("ontology/path_statements", triples=triples)

    return scope.reader.read_about(subjects, query) if subjects else scope.reader.read(query(None))


def schema(scope: Scope, selection: Selection) -> pl.DataFrame:
    """The user's axioms, which include those of a result that they merged into their ontology.

    A graph counts as data, and not as an ontology, if it has tags under the `selection`.
    """
    found = [_without_results(scope, _schema_in(scope))]
    if scope.merged and (clean := scope.without_merged):
        # What another graph states is the user's, even if a merged result states it too.
        has_blank = pl.any_horizontal(pl.col("s", "o").str.starts_with("_:"))
        found.append(_schema_in(clean).filter(~has_blank))
    for graph in scope.merged:
        place = scope.narrowed_to(graph)
        marks, is_data = marks_in(place), _gives_tags(place, selection)
        own = own_results.adopted(_schema_in(place), marks, is_data=is_data)
        for result in () if graph else scope.shown_results:
            own = own.join(_schema_in(only(scope.reader, result)), on=_TRIPLE, how="anti")
        found.append(own)
        if is_data and own_results.holds_guesses(marks) and (graph or not scope.shown_results):
            scope.reader.warn(own_results.GUESSES_WARNING)
    return pl.concat(found).unique().sort(_TRIPLE)


def _schema_in(scope: Scope) -> pl.DataFrame:
    """In one query, since a blank node's label may hold for one answer only."""
    query = scope.with_results.bind("ontology/schema", p=SCHEMA_PREDICATES, o=SCHEMA_TYPES)
    try:
        return scope.reader.read(replace(query, blank_labels=True)).unique()
    except IncompleteResultError as error:
        advice = "Its ontology could not be read whole: `ignore_ontology=True` does without."
        raise replace(error, advice=advice) from None


def _gives_tags(scope: Scope, selection: Selection) -> bool:
    triples = TagTriples(scope, Selection(selection.predicates))
    is_tag = Query(f"FILTER(!isBlank(?o) && {not_reserved('o')})")
    return scope.finds("tags/any", triples=triples.whole, is_tag=is_tag)


def marks_in(scope: Scope) -> pl.DataFrame:
    """The triples that tell what merged results have added to the data."""
    if not scope.merged:
        return stated()
    merged = scope.narrowed_to(*scope.merged).with_results
    query = replace(merged.bind("graphs/result_marks", p=MARK_PREDICATES), blank_labels=True)
    return own_results.result_marks(scope.reader.read(query))


def _without_results(scope: Scope, triples: pl.DataFrame) -> pl.DataFrame:
    if not scope.merged or triples.is_empty():
        return triples
    return own_results.without_results(triples, marks_in(scope))


def graphs_of(scope: Scope, triples: pl.DataFrame) -> pl.DataFrame:
    """Adds the column `g`, with a row for each graph that states a triple."""
    named = list(scope.named)
    if scope.others is not None:
        graphs = {*named, *named_graphs(scope.reader)} - set(scope.others)
        named = sorted(graph for graph in graphs if is_valid_iri(graph) and not is_own_graph(graph))
    predicates, subjects = (triples[column].unique().to_list() for column in "ps")
    parts = [pl.DataFrame(schema={"g": pl.String, **TRIPLE_COLUMNS})]
    for graph in [*named, *[None] * scope.default]:
        place = only(scope.reader, graph) if graph else scope.narrowed_to(None).with_results
        found = statements(place, predicates, subjects).join(triples, on=_TRIPLE)
        parts.append(found.select(pl.lit(graph, pl.String).alias("g"), *_TRIPLE))
    return pl.concat(parts)


def joins_subjects(triples: TagTriples) -> bool:
    """Whether one of the first owl:sameAs links joins two subjects that have tags."""
    links = triples.reader.probe(triples.scope.bind("tags/same_subjects"))
    if links.is_empty():
        return False
    ends = triples.of_subjects(subject_list(sorted({*links["s"], *links["o"]})))
    query = bind("tags/tagged_subjects", triples=ends, slice=NOTHING)
    tagged = set(triples.reader.probe(query)["s"])
    return any(tagged.issuperset(pair) for pair in links.iter_rows())


def link_counts(scope: Scope) -> pl.DataFrame:
    """For the types of all subjects, in the form that a file gives them."""
    found = []
    for is_incoming, pattern in ((False, "?s ?link ?other ."), (True, "?other ?link ?s .")):
        query = scope.bind("tags/link_counts", link=scope.match(pattern))
        rows = scope.reader.read(query, at_once=True)
        found.append(rows.with_columns(numbers("subjects"), incoming=pl.lit(is_incoming)))
    own = [link for rows in found for link in rows["link"].unique() if not is_reserved(link)]
    return pl.concat(found).filter(pl.col("link").is_in(own)).with_columns(predicate=pl.lit(TYPE))


def pair_facts(scope: Scope, predicate: Term) -> PairFacts:
    """Raises `ChangedError` if the number of pairs changes meanwhile."""
    every_pair = scope.bind("relations/pairs", p=[predicate], ends=NOTHING)
    size = scope.reader.count(every_pair)
    pairs = scope.read("relations/pairs", p=[predicate])
    ends = pl.concat([pairs["s"], pairs["o"]]).unique().sort().to_list()
    facts = {role: _facts(scope, predicate, ends, role) for role in ("type", "out", "in")}
    require_unchanged(size, scope.reader.count(every_pair))
    return PairFacts.of(pairs, facts, size - len(pairs))


def _facts(scope: Scope, predicate: Term, ends: Sequence[Term], role: str) -> pl.DataFrame:
    """The store finds the ends of the pairs itself, and is sent them in batches if that fails."""

    def query(nodes: Query | Sequence[Term]) -> Query:
        if role == "type":
            return scope.bind("relations/node_types", node=nodes)
        is_open = Query(f"FILTER({not_reserved('term')})")
        return scope.bind(f"relations/node_links_{role}", node=nodes, is_open=is_open)

    if not ends:
        return pl.DataFrame(schema={"node": pl.String, "term": pl.String})
    reader, every_end = scope.reader, scope.bind("relations/pair_ends", p=[predicate]).nested
    with suppress(IncompleteResultError):
        return reader.read(query(every_end.after(reader.dialect.subquery_first)))
    return reader.read_about(ends, query)


def links(scope: Scope) -> pl.DataFrame:
    is_open = Query(f"FILTER(?p = {TYPE} || {not_reserved('p')})")
    to_iris = scope.read("types/links", is_open=is_open)
    others = scope.read("types/attributes", is_open=is_open)
    return pl.concat([to_iris, others.with_columns(o=pl.lit('""'))])


def predicate_summaries(scope: Scope) -> tuple[PredicateSummary, ...]:
    """Raises `ChangedError` if its two queries count a predicate's triples differently."""
    predicates = scope.read("survey/predicates")["p"].sort().to_list()
    if not predicates:
        return ()

    def counted(name: str) -> pl.DataFrame:
        rows = scope.reader.read_about(predicates, lambda batch: scope.bind(name, p=batch))
        return rows.with_columns(numbers(*rows.columns[1:])).sort("p")

    subjects, values = counted("survey/predicate_subjects"), counted("survey/predicate_values")
    require_unchanged(subjects["p", "triples"].rows(), values["p", "triples"].rows())
    rows = subjects.select("p", "triples", "subjects", values["objects"], "several")
    return tuple(PredicateSummary(*row) for row in rows.iter_rows())
