"""Presents a caller's rdflib graph or owlready2 ontology as an input."""

import io
import sys
from functools import partial
from typing import Any, BinaryIO

from kg2tax.sources.files.inputs import Input


def is_in_memory(source: object) -> bool:
    return _is(source, "rdflib", "Graph") or _is(source, "owlready2", "Ontology", "World")


def graph_input(graph: Any) -> Input:
    """A snapshot, so that later changes to the graph do not reach a result."""
    buffer = io.BytesIO()
    if _is(graph, "rdflib", "Graph"):
        name = "rdflib graph"
        _write_quads(graph, buffer)
    else:
        name = "owlready2 ontology"
        graph.save(buffer, format="ntriples")
    content = buffer.getvalue()
    return Input(name, "", partial(_reader, content), len(content), syntax_hint=".nq")


def _write_quads(graph: Any, buffer: BinaryIO) -> None:
    import rdflib

    def spelt(term: Any) -> str:
        if isinstance(term, rdflib.Literal):
            suffix = f"@{term.language}" if term.language else ""
            return f'"{term.translate(_ESCAPES)}"{suffix}' + (
                f"^^<{term.datatype}>" if term.datatype else ""
            )
        # Any string can label a blank node in rdflib, but not in N-Quads.
        return f"_:b{term.encode().hex()}" if isinstance(term, rdflib.BNode) else f"<{term}>"

    parts = graph.store.contexts() if graph.context_aware else [graph]
    for part in list(parts):
        name = part.identifier
        named = isinstance(name, rdflib.URIRef) and name != rdflib.graph.DATASET_DEFAULT_GRAPH_ID
        end = f" <{name}> .\n" if named else " .\n"
        buffer.writelines(f"{spelt(s)} <{p}> {spelt(o)}{end}".encode() for s, p, o in part)


_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"})


def _reader(content: bytes) -> BinaryIO:
    return io.BufferedReader(io.BytesIO(content))


def _is(source: object, library: str, *class_names: str) -> bool:
    # A caller who holds such an object has imported its library; nobody else should pay for that.
    module = sys.modules.get(library)
    return module is not None and any(
        isinstance(source, getattr(module, name)) for name in class_names
    )
