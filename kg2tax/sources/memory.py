"""A caller's own objects as sources: graphs, data frames, and pairs of a subject and a tag."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import Any, BinaryIO
from urllib.parse import quote

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.formats import RELATIVE_BASE
from kg2tax.rdf.terms import iri, literal
from kg2tax.rdf.vocabulary import DCAT, TYPE
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.files.source import used_by
from kg2tax.sources.files.table import TableBuilder
from kg2tax.sources.files.tags import read_tags
from kg2tax.sources.protocol import Reading, Selection

_IRI = re.compile(r"<?((?:[a-z][a-z0-9+.-]*://|urn:).*?)>?")


class PairSource:
    """Pairs of a subject and a tag, or a frame with two such columns, or tags by subject."""

    warnings = ()

    def __init__(self, pairs: Any) -> None:
        self.names = ("data frame" if is_frame(pairs) else "list of pairs",)
        self._pairs = pairs

    def read_tags(self, selection: Selection, *, subjects: bool) -> Reading:
        if used_by(selection) != frozenset([TYPE]) or selection.bare:
            raise UsageError("Pairs have no predicates for `predicates` or `tags` to choose from.")
        table = self._table
        predicates = tuple(table["p"].unique().cast(pl.String)) or (TYPE,)
        whole = Selection(predicates, False, selection.min_support, selection.subject_class)
        return read_tags(table, whole, subjects=subjects)

    @cached_property
    def _table(self) -> pl.DataFrame:
        pairs = self._pairs.collect() if isinstance(self._pairs, pl.LazyFrame) else self._pairs
        if is_frame(pairs) and len(pairs.columns) != 2:
            raise UsageError(
                f"The frame has {len(pairs.columns)} columns.",
                "Select two: the subjects, and then their tags.",
            )
        if isinstance(pairs, pl.DataFrame) and set(pairs.dtypes) == {pl.String}:
            terms = _terms_of_texts(*pairs.drop_nulls())
        else:
            terms = _terms_of_rows(pairs)
        predicate = DCAT["keyword"] if terms["o"].str.starts_with('"').any() else TYPE
        builder = TableBuilder(None)
        builder.add(terms.select("s", p=pl.lit(predicate), o="o", g=pl.lit("")))
        return builder.table()


def _terms_of_texts(subjects: pl.Series, tags: pl.Series) -> pl.DataFrame:
    """A column at a time, since a sheet may have millions of rows."""

    def spelt(texts: pl.Series, term: Callable[[object], Term]) -> pl.Series:
        distinct = texts.unique()
        try:
            return texts.replace_strict(distinct, list(map(term, distinct)), return_dtype=pl.String)
        except ValueError as error:
            raise InputError(f"Cannot read an IRI among the pairs: {error}.") from error

    is_odd = ~subjects.str.contains("^[A-Za-z0-9_.~-]+$")
    plain = f"<{RELATIVE_BASE}" + subjects + ">"
    plain = plain.scatter(is_odd.arg_true(), spelt(subjects.filter(is_odd), _subject_term))
    return pl.DataFrame({"s": plain, "o": spelt(tags, _tag_term)})


def _terms_of_rows(pairs: Any) -> pl.DataFrame:
    if is_frame(pairs):
        pairs = (
            pairs.iter_rows() if isinstance(pairs, pl.DataFrame) else pairs.itertuples(index=False)
        )
    subject_term, tag_term = cache(_subject_term), cache(_tag_term)
    subjects, tags = [], []
    for row in pairs.items() if isinstance(pairs, Mapping) else pairs:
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


def graph_input(graph: Any) -> Input:
    """A snapshot, so that later changes to the graph do not reach a result."""
    buffer, prefixes = io.BytesIO(), {}
    if _is(graph, "rdflib", "Graph"):
        name = "rdflib graph"
        _write_quads(graph, buffer)
        prefixes = {prefix: str(namespace) for prefix, namespace in graph.namespaces()}
    else:
        name = "owlready2 ontology"
        graph.save(buffer, format="ntriples")
    content = buffer.getvalue()
    opener = partial(_reader, content)
    return Input(name, opener, len(content), file_name="graph.nq", prefixes=prefixes)


def _is_gap(value: object) -> bool:
    """None, NaN, or one of the marks that pandas has for a missing value."""
    return type(value).__name__ in ("NoneType", "NAType", "NaTType") or value != value


def _subject_term(value: object) -> Term:
    return _node(value) or f"<{RELATIVE_BASE}{quote(as_text(value), safe='')}>"


def _tag_term(value: object) -> Term:
    # A list of IRIs is text, until `split` takes it apart.
    is_list = isinstance(value, str) and re.search(r"[|;,\s]<?https?://", value.strip())
    return (None if is_list else _node(value)) or literal(
        as_text(value), language=getattr(value, "language", None)
    )


def _node(value: object) -> Term | None:
    """The term for an IRI or a blank node, and None for anything else."""
    if _is(value, "rdflib", "BNode"):
        return f"_:b{str(value).encode().hex()}"
    found = _IRI.fullmatch(str(value).strip())
    if _is(value, "rdflib", "Literal") or not (found or _is(value, "rdflib", "URIRef")):
        return None
    return iri(found[1] if found else str(value))


def as_text(value: object) -> str:
    # A column of whole numbers turns to floats once it has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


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
