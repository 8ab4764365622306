"""Reads a caller's own objects: graphs, data frames, and pairs of a subject and a tag."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import quote

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.formats import RELATIVE_BASE
from kg2tax.rdf.terms import iri, literal

_IRI = re.compile(r"<?((?:[a-z][a-z0-9+.-]*://|urn:).*?)>?")
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"})


def terms_of_pairs(pairs: Any) -> pl.DataFrame:
    """Columns `s` and `o`, from pairs, a frame of two columns, or a mapping of subjects to tags."""
    pairs = pairs.collect() if isinstance(pairs, pl.LazyFrame) else pairs
    if not is_frame(pairs):
        return _terms_of_rows(pairs.items() if isinstance(pairs, Mapping) else pairs)
    if len(pairs.columns) != 2:
        advice = "Select two: the subjects, and then their tags."
        raise UsageError(f"The frame has {len(pairs.columns)} columns.", advice)
    if not isinstance(pairs, pl.DataFrame):
        return _terms_of_rows(pairs.itertuples(index=False))
    if set(pairs.dtypes) == {pl.String}:
        return _terms_of_texts(*pairs.drop_nulls())
    return _terms_of_rows(pairs.iter_rows())


def _terms_of_texts(subjects: pl.Series, tags: pl.Series) -> pl.DataFrame:
    """A column at a time, since a sheet may have millions of rows."""

    def spelt(texts: pl.Series, term: Callable[[object], Term]) -> pl.Series:
        distinct = texts.unique()
        try:
            return texts.replace_strict(distinct, list(map(term, distinct)), return_dtype=pl.String)
        except ValueError as error:
            raise InputError(f"Cannot read an IRI among the pairs: {error}.") from error

    # Most subjects are plain identifiers such as A-12, which need no escape and so no call.
    is_odd = ~subjects.str.contains("^[A-Za-z0-9_.~-]+$")
    plain = f"<{RELATIVE_BASE}" + subjects + ">"
    plain = plain.scatter(is_odd.arg_true(), spelt(subjects.filter(is_odd), _subject_term))
    return pl.DataFrame({"s": plain, "o": spelt(tags, _tag_term)})


def _terms_of_rows(rows: Iterable[Any]) -> pl.DataFrame:
    subject_term, tag_term = cache(_subject_term), cache(_tag_term)
    subjects, tags = [], []
    for row in rows:
        if not is_pair(row):
            raise InputError(f"{ascii(row)[:80]} is not a pair of a subject and a tag.")
        subject, given = row
        is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
        try:
            for tag in given if is_several else [given]:
                if not (_is_gap(subject) or _is_gap(tag)):
                    subjects.append(subject_term(subject))
                    tags.append(tag_term(tag))
        except (TypeError, ValueError) as error:
            raise InputError(f"Cannot read the pair {ascii(row)[:200]}: {error}.") from error
    return pl.DataFrame({"s": subjects, "o": tags}, {"s": pl.String, "o": pl.String})


def is_frame(source: object) -> bool:
    return isinstance(source, pl.DataFrame | pl.LazyFrame) or _is(source, "pandas", "DataFrame")


def is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


def is_graph(source: object) -> bool:
    return _is(source, "rdflib", "Graph") or _is(source, "owlready2", "Ontology", "World")


def snapshot(graph: Any) -> tuple[str, bytes, dict[str, str]]:
    """A graph's name, N-Quads and prefixes. Later changes to the graph do not reach a result."""
    buffer = io.BytesIO()
    if not _is(graph, "rdflib", "Graph"):
        graph.save(buffer, format="ntriples")
        return "owlready2 ontology", buffer.getvalue(), {}
    import rdflib

    def spelt(term: Any) -> str:
        if isinstance(term, rdflib.Literal):
            language = f"@{term.language}" if term.language else ""
            datatype = f"^^<{term.datatype}>" if term.datatype else ""
            return f'"{term.translate(_ESCAPES)}"{language}{datatype}'
        return _blank(term) if isinstance(term, rdflib.BNode) else f"<{term}>"

    # rdflib's own serialiser raises on a bad IRI, which here is skipped or named as in a file.
    for part in list(graph.store.contexts() if graph.context_aware else [graph]):
        name = part.identifier
        named = isinstance(name, rdflib.URIRef) and name != rdflib.graph.DATASET_DEFAULT_GRAPH_ID
        end = f" <{name}> .\n" if named else " .\n"
        buffer.writelines(f"{spelt(s)} <{p}> {spelt(o)}{end}".encode() for s, p, o in part)
    prefixes = {prefix: str(namespace) for prefix, namespace in graph.namespaces()}
    return "rdflib graph", buffer.getvalue(), prefixes


def _blank(node: object) -> Term:
    # Any string can label a blank node in rdflib, but not in N-Quads.
    return f"_:b{str(node).encode().hex()}"


def _is_gap(value: object) -> bool:
    """None, NaN, or one of the marks that pandas has for a missing value."""
    return type(value).__name__ in ("NoneType", "NAType", "NaTType") or value != value


def _subject_term(value: object) -> Term:
    return _node(value) or f"<{RELATIVE_BASE}{quote(as_text(value), safe='')}>"


def _tag_term(value: object) -> Term:
    # A list of IRIs is text, until `split` takes it apart.
    is_list = isinstance(value, str) and re.search(r"[|;,\s]<?https?://", value.strip())
    node = None if is_list else _node(value)
    return node or literal(as_text(value), language=getattr(value, "language", None))


def _node(value: object) -> Term | None:
    """The term for an IRI or a blank node, and None for anything else."""
    if _is(value, "rdflib", "BNode"):
        return _blank(value)
    found = _IRI.fullmatch(str(value).strip())
    if _is(value, "rdflib", "Literal") or not (found or _is(value, "rdflib", "URIRef")):
        return None
    return iri(found[1] if found else str(value))


def as_text(value: object) -> str:
    # A column of whole numbers turns to floats once it has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is(source: object, library: str, *class_names: str) -> bool:
    # A caller who holds such an object has imported its library; nobody else should pay for that.
    module = sys.modules.get(library)
    return bool(module) and any(isinstance(source, getattr(module, name)) for name in class_names)
