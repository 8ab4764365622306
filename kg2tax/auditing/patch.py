"""Turns the decided changes into a patch, for each place that holds the ontology."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import polars as pl

from kg2tax.auditing.decided import Changes
from kg2tax.auditing.mending import SCHEME_PREDICATES, mend
from kg2tax.core.datatypes import Term
from kg2tax.core.errors import OutputError
from kg2tax.ontology.axioms import links_of
from kg2tax.rdf.vocabulary import OWL
from kg2tax.sources.protocol import (
    TRIPLE_COLUMNS,
    HasGraphs,
    NamesDefaultGraph,
    Source,
    statements_of,
)
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.ontology import respelt

# MERGED: Spells changes to an ontology's hierarchy as a SPARQL Update.

_ANNOTATED = OWL.all("annotatedSource annotatedProperty annotatedTarget")


class Statement(NamedTuple):
    graph: Term  # empty for the default graph
    subject: Term
    predicate: Term
    value: Term


def sparql_update(
    removed: Iterable[Statement], added: Iterable[Statement], default_name: Term | None = None
) -> str:
    """Holds nothing but IRIs, so no label can turn into a command. Applying it twice is safe.

    `default_name` is for RDF4J, where a deletion that names no graph reaches every graph.
    """
    operations = []
    for graph, triples in _by_graph(removed):
        if default_name and not graph:
            # DELETE DATA takes that name for an ordinary one.
            operations.append(f"DELETE {_group(default_name, _lines(triples))} WHERE {{ }}")
        else:
            operations.append(f"DELETE DATA {_group(graph, _lines(triples))}")
        operations.append(_delete_annotations(graph or default_name or "", triples))
    operations += [
        f"INSERT DATA {_group(graph, _lines(triples))}" for graph, triples in _by_graph(added)
    ]
    return (
        " ;\n".join(operations or ["# No decision changes the ontology.\nINSERT DATA { }"]) + "\n"
    )


def _by_graph(statements: Iterable[Statement]) -> Iterator[tuple[Term, list[str]]]:
    for graph, group in groupby(sorted(set(statements)), lambda statement: statement.graph):
        yield graph, [" ".join(statement[1:]) for statement in group]


def _lines(triples: list[str]) -> str:
    return "".join(f"  {triple} .\n" for triple in triples)


def _delete_annotations(graph: Term, triples: list[str]) -> str:
    """OWL reads an axiom from the node that annotates it, even without the triple."""
    names = ("?child", "?link", "?parent")
    pattern = "".join(f"  ?axiom {p} {o} .\n" for p, o in zip(_ANNOTATED, names, strict=True))
    rows = "".join(f"    ({triple})\n" for triple in triples)
    values = f"  VALUES ({' '.join(names)}) {{\n{rows}  }}\n"
    everything = "  ?axiom ?p ?o .\n"
    return (
        "# The annotations of those axioms, if they have any.\n"
        f"DELETE {_group(graph, everything)} WHERE {_group(graph, values + pattern + everything)}"
    )


def _group(graph: Term, lines: str) -> str:
    return f"{{ GRAPH {graph} {{\n{lines}}} }}" if graph else f"{{\n{lines}}}"


# How many of an ontology's links are looked up, to learn which graph holds it.
_PROBES = 50


def patch_of(changes: Changes, dataset: Dataset, source: Source) -> str:
    """Spells each axiom as the ontology does, and in the graph that keeps it."""
    existing = dataset.existing
    links = (
        set(links_of(triples, existing.hierarchy_predicate).select("child", "parent").rows())
        for triples in (existing.of_files, existing.of_source)
    )
    # A source that shares links with the files holds a copy of that ontology.
    source_has_it = not existing.names or bool(set.intersection(*links))
    of_source = changes if source_has_it else Changes((), changes.removed)
    removed, added = _statements([source], existing.of_source, of_source, dataset)
    removed_from_source = bool(removed)
    if existing.names:
        gone, new = _statements(existing.files, existing.of_files, changes, dataset)
        removed, added = removed + gone, added + new
    if blank := next((each for each in removed + added if each.graph.startswith("_:")), None):
        raise OutputError(
            f"The axioms about {blank.subject} are in a graph that has a blank node for a name.",
            "No update can name that. Give the graph an IRI.",
        )
    if isinstance(source, NamesDefaultGraph) and (source_has_it or removed_from_source):
        return sparql_update(removed, added, source.default_graph_name)
    return sparql_update(removed, added)


def _statements(
    holders: Sequence[Source], triples: pl.DataFrame, changes: Changes, dataset: Dataset
) -> tuple[list[Statement], list[Statement]]:
    existing = dataset.existing
    spellings = existing.spellings(dataset.tag_sets.tags, dataset.naming.terms)
    used = {*triples["s"], *triples["o"]} if spellings else set()
    original = {ours: theirs for theirs, ours in spellings.items() if theirs in used}
    triples = pl.concat([triples, *(statements_of(h, SCHEME_PREDICATES, None) for h in holders)])
    mending = mend(
        respelt(triples, spellings),
        dataset.ontology.stated,
        changes.removed,
        changes.added,
        existing.hierarchy_predicate,
    )
    gone, new, links = (respelt(part, original) for part in mending)
    removed = list(_located(holders, gone))
    if new.is_empty():
        return removed, []
    # An axiom joins those that its class had, or else most of the others.
    near = pl.col("s").is_in(new["s"].implode()) | pl.col("o").is_in(new["s"].implode())
    probed = pl.concat([links.filter(near), links]).head(_PROBES)
    neighbours = [*removed, *_located(holders, probed)]
    home = {term: each.graph for each in neighbours[::-1] for term in (each.value, each.subject)}
    usual = str(pl.Series([each.graph for each in neighbours], dtype=pl.String).mode().max() or "")
    return removed, [Statement(home.get(s, usual), s, p, o) for s, p, o in new.iter_rows()]


def _located(holders: Sequence[Source], triples: pl.DataFrame) -> Iterator[Statement]:
    for holder in holders if len(triples) else ():
        quads = triples.with_columns(g=None)
        if isinstance(holder, HasGraphs):
            quads = holder.graphs_of(triples.unique())
        graph = pl.col("g").cast(pl.String).fill_null("")
        yield from sorted(Statement(*row) for row in quads.select(graph, *TRIPLE_COLUMNS).rows())
