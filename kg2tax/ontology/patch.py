"""Spells changes to an ontology's hierarchy as a SPARQL Update."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from kg2tax.model import Term
from kg2tax.rdf.vocabulary import OWL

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
