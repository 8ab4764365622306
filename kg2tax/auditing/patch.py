"""Turns the decided changes into a SPARQL Update, for each place that holds the ontology."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import polars as pl

from kg2tax.auditing.mending import SCHEME_PREDICATES, Changes, mend
from kg2tax.core.datatypes import Term
from kg2tax.core.errors import OutputError
from kg2tax.ontology.axioms import links_of
from kg2tax.rdf.terms import literal, local_name
from kg2tax.rdf.triples import stated
from kg2tax.rdf.vocabulary import LABEL, LABEL_PREDICATES, OWL, SKOS, SUBCLASS_OF, TYPE
from kg2tax.sources.labels import statements_about
from kg2tax.sources.protocol import HasGraphs, Source, statements_of
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.ontology import respelt

# How many of an ontology's links are looked up, to learn which graph holds it.
_PROBES = 50


class Statement(NamedTuple):
    graph: Term  # empty for the default graph
    subject: Term
    predicate: Term
    value: Term


def patch_of(changes: Changes, dataset: Dataset, source: Source) -> str:
    """Spells each axiom as the ontology does, and in the graph that keeps it."""
    existing = dataset.existing
    links = (
        set(links_of(triples, existing.hierarchy_predicate).select("child", "parent").rows())
        for triples in (existing.of_files, existing.of_source)
    )
    # A source that shares links with the files holds a copy of that ontology.
    source_has_it = not existing.names or bool(set.intersection(*links))
    of_source = changes if source_has_it else Changes(frozenset(), changes.removed)
    removed, added = _statements([source], existing.of_source, of_source, dataset)
    default_name = None
    if isinstance(source, HasGraphs) and (source_has_it or removed):
        default_name = source.default_graph_name
    if existing.names:
        gone, new = _statements(existing.files, existing.of_files, changes, dataset)
        removed, added = removed + gone, added + new
    if blank := next((each for each in removed + added if each.graph.startswith("_:")), None):
        raise OutputError(
            f"The axioms about {blank.subject} are in a graph that has a blank node for a name.",
            "No update can name that. Give the graph an IRI.",
        )
    return _sparql_update(removed, added, default_name)


def _statements(
    holders: Sequence[Source], triples: pl.DataFrame, changes: Changes, dataset: Dataset
) -> tuple[list[Statement], list[Statement]]:
    """What to remove from the `holders` of these triples, and what to add to them."""
    existing = dataset.existing
    # The changes are in the data's spelling, such as https://schema.org/ for http://schema.org/.
    spellings = existing.spellings(dataset.tag_sets.tags, dataset.naming.terms)
    used = {*triples["s"], *triples["o"]} if spellings else set()
    original = {ours: theirs for theirs, ours in spellings.items() if theirs in used}
    triples = pl.concat([triples, *(statements_of(h, SCHEME_PREDICATES, None) for h in holders)])
    hierarchy, predicate = dataset.ontology.stated, existing.hierarchy_predicate
    mending = mend(respelt(triples, spellings), hierarchy, changes, predicate)
    gone, new, links = (respelt(part, original) for part in mending)
    removed = list(_located(holders, gone))
    if new.is_empty():
        return removed, []
    new = pl.concat([new, _declarations(holders, triples, new, dataset)])
    # A new triple goes in the graph that has its subject's other links, or else has most links.
    near = pl.col("s").is_in(new["s"].implode()) | pl.col("o").is_in(new["s"].implode())
    probed = pl.concat([links.filter(near), links]).head(_PROBES)
    neighbours = [*removed, *_located(holders, probed)]
    home = {term: each.graph for each in neighbours[::-1] for term in (each.value, each.subject)}
    usual = str(pl.Series([each.graph for each in neighbours], dtype=pl.String).mode().max() or "")
    return removed, [Statement(home.get(s, usual), s, p, o) for s, p, o in new.iter_rows()]


def _declarations(
    holders: Sequence[Source], triples: pl.DataFrame, new: pl.DataFrame, dataset: Dataset
) -> pl.DataFrame:
    """A type and a label for each class in the `new` links that the ontology does not have yet."""
    links = links_of(new, dataset.existing.hierarchy_predicate)
    terms = sorted({*links["child"], *links["parent"]}.difference(triples["s"], triples["o"]))
    said = statements_about(holders, terms, [TYPE, *LABEL_PREDICATES])
    typed, labelled = (set(said.filter((pl.col("p") == TYPE) == e)["s"]) for e in (True, False))
    names = dataset.naming.name_of | {
        made.iri or term: made.name or dataset.naming.name_of.get(term) or local_name(term)
        for term, made in dataset.decisions.classes.items()
    }
    is_thesaurus = links["p"].str.starts_with(f"<{SKOS.iri}").any()
    kind, label = SKOS.all("Concept prefLabel") if is_thesaurus else (OWL["Class"], LABEL)
    has_kind = is_thesaurus or SUBCLASS_OF in links["p"]
    found = [(term, TYPE, kind) for term in terms if has_kind and term not in typed]
    for term in (term for term in terms if term not in labelled):
        found.append((term, label, literal(names.get(term) or local_name(term))))
    return stated(found)


def _located(holders: Sequence[Source], triples: pl.DataFrame) -> Iterator[Statement]:
    """Each triple in every graph that has it."""
    for holder in holders if len(triples) else ():
        quads = triples.with_columns(g=None)
        if isinstance(holder, HasGraphs):
            quads = holder.graphs_of(triples.unique())
        graph = pl.col("g").cast(pl.String).fill_null("")
        yield from sorted(Statement(*row) for row in quads.select(graph, "s", "p", "o").rows())


def _sparql_update(
    removed: Iterable[Statement], added: Iterable[Statement], default_name: Term | None
) -> str:
    """Applying it twice is safe.

    `default_name` is for RDF4J, where a deletion that names no graph reaches every graph.
    """
    operations = []
    for graph, triples in _by_graph(removed):
        if default_name and not graph:
            # DELETE DATA takes that name for an ordinary one.
            operations.append(f"DELETE {_block(default_name, triples)} WHERE {{ }}")
        else:
            operations.append(f"DELETE DATA {_block(graph, triples)}")
        operations.append(_delete_annotations(graph or default_name or "", triples))
    operations += [f"INSERT DATA {_block(graph, triples)}" for graph, triples in _by_graph(added)]
    nothing = "# No decision changes the ontology.\nINSERT DATA { }"
    return " ;\n".join(operations or [nothing]) + "\n"


def _by_graph(statements: Iterable[Statement]) -> Iterator[tuple[Term, list[str]]]:
    for graph, group in groupby(sorted(set(statements)), lambda statement: statement.graph):
        yield graph, [" ".join(statement[1:]) for statement in group]


def _delete_annotations(graph: Term, triples: list[str]) -> str:
    """OWL reads an axiom from the node that annotates it, even without the triple."""
    rows = "".join(f"    ({triple})\n" for triple in triples)
    values = f"  VALUES (?child ?link ?parent) {{\n{rows}  }}\n"
    source, link, target = OWL.all("annotatedSource annotatedProperty annotatedTarget")
    pattern = [f"?axiom {source} ?child", f"?axiom {link} ?link", f"?axiom {target} ?parent"]
    everything = ["?axiom ?p ?o"]
    return (
        "# The annotations of those axioms, if they have any.\n"
        f"DELETE {_block(graph, everything)} WHERE {_block(graph, pattern + everything, values)}"
    )


def _block(graph: Term, triples: list[str], values: str = "") -> str:
    lines = values + "".join(f"  {triple} .\n" for triple in triples)
    return f"{{ GRAPH {graph} {{\n{lines}}} }}" if graph else f"{{\n{lines}}}"
