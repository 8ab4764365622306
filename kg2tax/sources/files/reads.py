"""Answers the questions of a `Source` from a table of triples, as `TableBuilder` makes it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import distinct, incidence, run_starts
from kg2tax.core.datatypes import Counts, Link, PropertyUse, Tag, Term
from kg2tax.core.errors import LimitError
from kg2tax.rdf.own_results import MARK_PREDICATES
from kg2tax.rdf.terms import abbreviated, path_steps, steps_of
from kg2tax.rdf.vocabulary import (
    LINK_MARKS,
    RESERVED_STARTS,
    SAME_AS,
    SCHEMA_PREDICATES,
    SCHEMA_TYPES,
    TYPE,
)
from kg2tax.sources.files.table import graph_of
from kg2tax.sources.protocol import PairFacts, PredicateSummary, Reading, Selection
from kg2tax.sources.tag_sets import DROPPED, collect_tag_sets, members_of, numbered_terms

_MOST_PATH_PAIRS = 50_000_000
_IN_SCHEMA = pl.col("p").is_in(SCHEMA_PREDICATES) | (
    (pl.col("p") == TYPE) & pl.col("o").is_in(SCHEMA_TYPES)
)


def read_tags(
    table: pl.DataFrame, selection: Selection, *, subjects: bool, is_bucket: bool = False
) -> Reading:
    """A table that `is_bucket` of a cluster has the links to its nodes as rows without subject."""
    links = _link_tags(table, is_bucket) if selection.links else ()
    own = table.drop_nulls("s") if is_bucket else table
    tags, nodes, rows = _tagged_subjects(own, selection.with_values, *links)
    ones, least = np.ones(len(nodes), dtype=np.int64), selection.min_support
    tag_sets, set_of = collect_tag_sets(tags, rows, ones, least, selection.value_paths)
    del tags, rows  # Spelling the subjects out is the peak of memory, and needs neither.
    same = table.filter(pl.col("s") != pl.col("o"), p=SAME_AS).select("s", "o")
    if not same.is_empty():
        counted = nodes.filter(set_of != DROPPED).implode()
        same = same.filter(pl.col("s").is_in(counted), pl.col("o").is_in(counted))
    members = members_of(nodes, set_of) if subjects else None
    return Reading(tag_sets, members, same_subjects=not same.is_empty())


def tag_triples(table: pl.DataFrame, predicates: Sequence[Term]) -> pl.DataFrame:
    """Those with the predicates of a `Selection`, where none means all that could give tags."""
    return _matching(table, predicates or [TYPE, *_own_predicates(table)])


def _link_tags(table: pl.DataFrame, is_bucket: bool) -> Iterator[pl.DataFrame]:
    """Triples that give each node its links, as `Selection.links` asks."""
    # Every bucket is given the ends of the paths, which are no links.
    plain = [predicate for predicate in _own_predicates(table) if not path_steps(predicate)]
    links = table.filter(pl.col("p").is_in(plain))
    objects, object_of = numbered_terms(links["o"])
    links = links.with_columns(is_literal=objects.cast(pl.String).str.starts_with('"')[object_of])
    has_subject, is_literal = pl.col("s").is_not_null(), pl.col("is_literal")
    outgoing, to_literal, incoming = (pl.lit(mark, table["o"].dtype) for mark in LINK_MARKS)
    yield links.filter(has_subject).select(
        "s", "p", o=pl.when(is_literal).then(to_literal).otherwise(outgoing)
    )
    yield links.filter(~has_subject if is_bucket else ~is_literal).select(s="o", p="p", o=incoming)


def _tagged_subjects(
    table: pl.DataFrame, selection: Selection, *further: pl.DataFrame
) -> tuple[list[Tag], pl.Series, Counts]:
    """Every tag before any is dropped, the selected subjects, and a row of tags for each."""
    found = pl.concat([tag_triples(table, selection.predicates), *further])
    if selection.subject_class:
        chosen = table.filter(pl.col("o").is_in(selection.subject_classes), p=TYPE).select("s")
        found = found.join(chosen, on="s", how="semi")

    subjects, subject_of = numbered_terms(found["s"])
    predicates, predicate_of = numbered_terms(found["p"])
    names = predicates.cast(pl.String)
    # A tag's key is: the number of its predicate × how many values there are + that of its value.
    if selection.bare:
        values, keys, tag_of = pl.Series([""]), np.arange(len(names)), predicate_of
    else:
        values, tag_of = numbered_terms(found["o"])
        keys = np.arange(len(values))
        if len(names) > 1:
            key_of = predicate_of.astype(np.int64) * len(values) + tag_of
            keys = distinct(key_of)
            tag_of = np.searchsorted(keys, key_of)
    predicate, value = np.divmod(keys, max(len(values), 1))
    # Sorted here, a million tags take `collect_tag_sets` no time to sort again.
    ordered = pl.DataFrame(
        {"rank": names.rank()[predicate], "value": values[value].cast(pl.String), "p": predicate}
    )
    ordered = ordered.with_row_index().sort("rank", "value")
    tag_of = ordered["index"].arg_sort().cast(pl.Int32).to_numpy()[tag_of]
    # The tags of one predicate share one string, which saves memory.
    shared = np.array(names.to_list(), dtype=object)[ordered["p"].to_numpy()]
    # The constructor of a named tuple is Python code, and would take twice as long.
    new_tag = partial(tuple.__new__, Tag)
    tags = list(map(new_tag, zip(shared, ordered["value"].to_list(), strict=True)))
    return tags, subjects, incidence(subject_of, tag_of, (len(subjects), len(tags)))


def link_counts(table: pl.DataFrame, selection: Selection) -> pl.DataFrame:
    """How many `subjects` of a tag (`predicate`, `value`) have each `link`, `incoming` or not."""
    tags, subjects, rows = _tagged_subjects(table, selection)
    links = [name for name in _own_predicates(table) if name not in selection.predicates]
    linking, named, found = table.filter(pl.col("p").is_in(links)), _tag_frame(tags), []
    used, link_of = numbered_terms(linking["p"])
    # The code of a term leads to its row, in a third of the time that a join takes.
    codes = subjects.to_physical().to_numpy()
    row_of = np.full(int(codes.max(initial=0)) + 2, DROPPED, dtype=np.int32)
    row_of[codes] = np.arange(len(codes))
    for end in "so":
        row = row_of.take(linking[end].to_physical().fill_null(len(row_of)), mode="clip")
        is_subject = row != DROPPED
        having = incidence(row[is_subject], link_of[is_subject], (len(codes), len(used)))
        counts = (rows.T @ having).tocoo()
        found.append(
            named[counts.row].with_columns(
                link=used.gather(counts.col).cast(pl.String),
                incoming=pl.lit(end == "o"),
                subjects=counts.data,
            )
        )
    return pl.concat(found)


def property_use(counts: pl.DataFrame, tags: Sequence[Tag]) -> PropertyUse:
    """Sums rows of `link_counts` into a matrix for the given tags."""
    counts = counts.join(_tag_frame(tags).with_row_index("row"), on=["predicate", "value"])
    links = counts.select(text("link"), "incoming").unique().sort("link", "incoming")
    counts = counts.join(links.with_row_index("column"), on=["link", "incoming"])
    places = counts["row"].to_numpy(), counts["column"].to_numpy()
    matrix = csr_array((counts["subjects"].to_numpy(), places), shape=(len(tags), len(links)))
    return PropertyUse(tuple(Link(*link) for link in links.iter_rows()), matrix)


def _tag_frame(tags: Sequence[Tag]) -> pl.DataFrame:
    return pl.DataFrame(list(tags), {"predicate": pl.String, "value": pl.String}, orient="row")


def triples(table: pl.DataFrame) -> pl.DataFrame:
    """Distinct, as text, and sorted."""
    return table.select("s", "p", "o").unique().select(text("s", "p", "o")).sort("s", "p", "o")


def statements(
    table: pl.DataFrame, predicates: Sequence[Term], about: Sequence[Term] | None
) -> pl.DataFrame:
    found = _matching(table, predicates)
    if about is not None and not found.is_empty():
        found = found.filter(text("s").is_in(pl.Series(about, dtype=pl.String).implode()))
    return triples(found.filter(~pl.any_horizontal(text("s", "o").str.starts_with("_:"))))


def schema(table: pl.DataFrame) -> pl.DataFrame:
    """The triples of the ontology, in any order and perhaps repeated."""
    return table.filter(_IN_SCHEMA).select(text("s", "p", "o"))


def traces(table: pl.DataFrame) -> pl.DataFrame:
    """All axioms, and the marks of results, from a table that still holds what results added."""
    wanted = _IN_SCHEMA | pl.col("p").is_in(MARK_PREDICATES)
    return table.filter(wanted).select(text("s", "p", "o", "g"))


def tagging_parts(table: pl.DataFrame, selection: Selection) -> list[str]:
    """The parts that give tags, and so are data rather than an ontology."""
    predicates = plain_predicates(selection.predicates) or [TYPE, *_own_predicates(table)]
    uses = table.filter(pl.col("p").is_in(predicates)).select("o", "g").unique()
    is_reserved = pl.any_horizontal(map(text("o").str.starts_with, ("_:", *RESERVED_STARTS)))
    return uses.filter(~is_reserved)["g"].unique().cast(pl.String).to_list()


def located(table: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """The `wanted` triples, once for each part `g` that states them."""
    about = table.filter(text("s").is_in(wanted["s"].implode())).select(text("g", "s", "p", "o"))
    return about.join(wanted, on=["s", "p", "o"], how="semi")


def pair_facts(table: pl.DataFrame, predicate: Term) -> PairFacts:
    stated = table.filter(p=predicate).select("s", "o").unique()
    pairs = stated.filter(_is_iri("s"), _is_iri("o"))
    links = table.filter(pl.col("p").is_in(_own_predicates(table)))
    predicates = pl.col("p").cast(table["o"].dtype)
    roles = {
        "type": table.filter(p=TYPE).filter(_is_iri("o")).select(node="s", term="o"),
        "out": links.select(node="s", term=predicates),
        "in": links.select(node="o", term=predicates),
    }
    return PairFacts.of(pairs, roles, len(stated) - len(pairs))


def graph_sizes(table: pl.DataFrame, total: int) -> dict[Term, int]:
    """The distinct triples of each graph, given those of the whole table."""
    graphs = {part: graph_of(part) for part in table["g"].unique()}
    if len(set(graphs.values())) < 2:
        return dict.fromkeys(graphs.values(), total)
    graph = text("g").replace_strict(graphs, return_dtype=pl.Categorical)
    return dict(table.with_columns(graph).unique()["g"].value_counts().iter_rows())


def predicate_summaries(table: pl.DataFrame) -> tuple[PredicateSummary, ...]:
    predicates, predicate_of = numbered_terms(table["p"])
    subjects, values = (table[end].to_physical().to_numpy() for end in "so")
    rows = np.split(np.argsort(predicate_of, kind="stable"), np.cumsum(np.bincount(predicate_of)))
    summaries = []
    for predicate, own in zip(predicates.cast(pl.String), rows, strict=False):
        # A pair is one number: 2³² × subject + value. Sorting those takes a fraction of the time
        # and memory that hashing rows does.
        pairs = distinct(subjects[own].astype(np.int64) << 32 | values[own])
        starts = run_starts(pairs >> 32)
        several = starts[:-1] & ~starts[1:]  # a subject's first pair, which a second follows
        sizes = len(pairs), int(starts.sum()), len(distinct(values[own])), int(several.sum())
        summaries.append(PredicateSummary(predicate, *sizes))
    return tuple(sorted(summaries, key=lambda summary: summary.predicate))


def value_uses(table: pl.DataFrame, predicates: Sequence[Term]) -> pl.DataFrame:
    """How many distinct `triples` each of these predicates `p` has with each object `o`."""
    found = _matching(table, predicates).group_by("p", "o").agg(triples=pl.n_unique("s"))
    return found.with_columns(text("p", "o"))


def users(table: pl.DataFrame, predicates: Sequence[Term]) -> pl.DataFrame:
    """Each `node` that has one of these predicates, which is the `last` step of a path."""
    return _matching(table, predicates).select(node=text("s"), last=text("p"))


def steps_to(
    table: pl.DataFrame, firsts: Sequence[Term] | None, nodes: pl.DataFrame
) -> pl.DataFrame:
    """The distinct pairs of one of the `firsts`, or any, and the `last` of its object."""
    links = _matching(table, firsts or _own_predicates(table)).select(first="p", node="o")
    nodes = nodes.cast({"node": table["o"].dtype})
    return links.join(nodes, on="node").select("first", "last").unique().select(text("*"))


def _is_iri(column: str) -> pl.Expr:
    return text(column).str.contains("^<[^<]")


def text(*columns: str) -> pl.Expr:
    return pl.col(*columns).cast(pl.String)


def _own_predicates(table: pl.DataFrame) -> list[Term]:
    """The predicates that are the data's own, sorted."""
    used = table["p"].unique().cast(pl.String).sort()
    return [predicate for predicate in used if not predicate.startswith(RESERVED_STARTS)]


def plain_predicates(predicates: Iterable[Term]) -> frozenset[Term]:
    """With each property path as the predicates of its steps."""
    return frozenset(step.predicate for term in predicates for step in steps_of(term))


def _matching(table: pl.DataFrame, predicates: Collection[Term]) -> pl.DataFrame:
    """The triples with these predicates, and one for each pair of nodes that a path joins."""
    # On a cluster, a row without a subject is the copy of a link that comes in from elsewhere.
    is_wanted = table["p"].is_in(list(predicates)) & table["s"].is_not_null()
    found = [(table if is_wanted.all() else table.filter(is_wanted)).select("s", "p", "o")]
    for path in filter(path_steps, predicates):
        found.append(_ends(table, path).select("s", p=pl.lit(path).cast(table["p"].dtype), o="o"))
    return pl.concat(found)


def _ends(table: pl.DataFrame, path: Term) -> pl.DataFrame:
    """The distinct pairs of a start `s` and an end `o` that the path joins."""

    def pairs(step: Link) -> pl.DataFrame:
        start, end = "os" if step.incoming else "so"
        return table.filter(p=step.predicate).select(s=start, o=end).unique()

    reached, *steps = map(pairs, path_steps(path))
    # A path that starts backwards may start at a literal, which is no subject.
    reached = reached.filter(~text("s").str.starts_with('"'))
    for step in steps:
        # The size of the join is counted first, since making it could fill the memory.
        ways = step["s"].value_counts(name="ways").join(reached, left_on="s", right_on="o")
        if ways["ways"].cast(pl.Int64).sum() > _MOST_PATH_PAIRS:
            raise LimitError(
                f"The path {abbreviated(path)} joins over {_MOST_PATH_PAIRS:,} pairs, the limit.",
                "Choose a path through nodes that fewer subjects share.",
                limit=_MOST_PATH_PAIRS,
            )
        onwards = step.select(o="s", end="o")
        reached = reached.join(onwards, on="o").select("s", o="end").unique()
    return reached
