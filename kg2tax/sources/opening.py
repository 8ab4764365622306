"""Turns whatever a caller names as a source into a `Source`."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import UsageError
from kg2tax.options import ConnectionOptions, SourceLike, TagOptions
from kg2tax.rdf.addresses import public_name, safe_address
from kg2tax.rdf.formats import ARCHIVES, FOREIGN, SYNTAXES, extension_of
from kg2tax.rdf.terms import parse_iri
from kg2tax.sources.files.documents import is_sheet
from kg2tax.sources.files.inputs import Input, file_inputs
from kg2tax.sources.files.source import Files, FileSource
from kg2tax.sources.memory import is_frame, is_graph, is_pair, snapshot
from kg2tax.sources.protocol import PairSource, Source
from kg2tax.sources.selection import listed, parse_iris, prefixes_for
from kg2tax.sources.sheets import SheetSource
from kg2tax.sources.sheets.taxonomies import as_ontology

if TYPE_CHECKING:
    from kg2tax.sources.endpoint import Endpoint


# A URL that ends in one of these is a file. An endpoint's path may well end in .json or .html.
_FILE_EXTENSIONS = {*SYNTAXES, *ARCHIVES, *FOREIGN} - {".json", ".xml", ".html", ".htm"}


def as_list(source: SourceLike) -> list[SourceLike]:
    """The sources that a caller has named. All their pairs, or a frame, are one source."""
    if is_frame(source) or isinstance(source, Mapping):
        return [PairSource(source)]
    is_one = isinstance(source, str | bytes | io.IOBase | Source) or is_graph(source)
    if is_one or not isinstance(source, Iterable):
        return [source]
    items = list(source)
    return [PairSource(items)] if items and is_pair(items[0]) else items


def _is_web_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_endpoint(source: SourceLike) -> bool:
    if isinstance(source, str):
        # scheme://login@host/PATH?query, where the login may hold any character but a ?.
        path = re.fullmatch(r"[^/]*//(?:[^?]*@)?[^/?#]*([^?#;]*).*", source, re.DOTALL)
        is_file = path and extension_of(path[1]) in _FILE_EXTENSIONS and path[1][-1] != "/"
        return _is_web_url(source) and not is_file
    return hasattr(type(source), "queryAndConvert")


def open_source(source: SourceLike, options: TagOptions, scheduler: str | None = None) -> Source:
    items, graphs = as_list(source), listed(options.get("graphs"))
    if not items:
        raise UsageError("Name a source: an endpoint URL or RDF files.")
    if len(items) > 1 and any(is_endpoint(item) or isinstance(item, Source) for item in items):
        raise UsageError("Only files and graphs can be combined. Name an endpoint alone.")
    are_files = not (scheduler or isinstance(items[0], Source) or is_endpoint(items[0]))
    inputs = inputs_of(items) if are_files else []
    if inputs and all(map(is_sheet, inputs)) and not graphs:
        return SheetSource(inputs, options)
    if options.get("columns") or options.get("path_separator"):
        raise UsageError("`columns` and `path_separator` need a spreadsheet as the source.")
    if scheduler:
        return _on_cluster(items, options, scheduler)
    if isinstance(items[0], Source):
        if graphs:
            raise UsageError("`graphs` needs files, an rdflib dataset or an endpoint.")
        return items[0]
    if is_endpoint(items[0]):
        return connect(items[0], options, parse_iris(graphs))
    declared = prefixes_for(graphs, FileSource(inputs, options))
    return FileSource(inputs, options, graphs=parse_iris(graphs, declared))


def open_documents(source: SourceLike, options: TagOptions) -> FileSource:
    """For an ontology or a gold standard, which may well be an earlier result."""
    quietly: TagOptions = {**options, "progress": None}
    inputs = [as_ontology(each) if is_sheet(each) else each for each in inputs_of(as_list(source))]
    return FileSource(inputs, quietly, results=True)


def _on_cluster(items: list[SourceLike], options: TagOptions, scheduler: str) -> Source:
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError("`scheduler` reads files and their URLs, not data in memory.")
    if any(map(is_endpoint, items)):
        raise UsageError("`scheduler` reads files. An endpoint does its own counting.")
    try:
        from kg2tax.sources.dask import DaskSource
    except ImportError as error:
        advice = "Install kg2tax with its [dask] extra."
        raise UsageError("`scheduler` needs Dask.", advice) from error
    graphs = parse_iris(options.get("graphs", ()))
    return DaskSource(list(map(os.fspath, items)), options, graphs, scheduler)


def inputs_of(items: list[SourceLike]) -> list[Input]:
    """The files, and then the graphs in memory."""
    graphs = []
    for label, content, prefixes in map(snapshot, filter(is_graph, items)):
        opener = partial(io.BytesIO, content)
        graphs.append(Input(label, opener, len(content), file_name="graph.nq", prefixes=prefixes))
    names = [item for item in items if not is_graph(item)]
    for name in names:
        if isinstance(name, str) and _is_web_url(name):
            raise UsageError(
                f"{safe_address(name)} is taken for a file, and kg2tax fetches no files.",
                "Download it, and name the local copy.",
            )
        if not isinstance(name, str | os.PathLike):
            raise UsageError(
                f"A {type(name).__name__} is not a source here.",
                "Give a URL, a path, an rdflib graph, a SPARQLWrapper or an owlready2 ontology. "
                "Tags may also come as (subject, tag) pairs, or as a frame of two columns.",
            )
    return file_inputs(map(os.fspath, names)) + graphs


def connect(
    target: SourceLike, options: ConnectionOptions, graphs: Iterable[str] = ()
) -> "Endpoint":
    # Imported on use: SPARQLWrapper and rdflib take a tenth of a second that files do not need.
    from kg2tax.sources.endpoint import Endpoint

    settings: dict[str, Any] = {**options, "graphs": tuple(graphs)}
    return Endpoint(target, **settings)


def target_endpoint(source: SourceLike, options: TagOptions) -> "Endpoint":
    """Where a result graph goes: back to the source, or to `update_endpoint` for files."""
    first = as_list(source)[0]
    if is_endpoint(first):
        return connect(first, options, parse_iris(options.get("graphs", ())))
    update_url = options.get("update_endpoint")
    if not update_url:
        raise UsageError("Writing a graph needs a store.", "Name its URL with `update_endpoint`.")
    return connect(update_url, options)


def resolve_iri(text: str, source: Source) -> Term:
    """The term for an IRI as a user types it, perhaps with one of the source's own prefixes."""
    return parse_iri(text, prefixes_for([text], source))


def public_names(source: Source) -> tuple[str, ...]:
    """Names for provenance, which is passed on and so shows no folder and no secret."""
    return tuple(sorted(set(map(public_name, source.names))))


def paths_read(*sources: object) -> frozenset[Path]:
    """The files that must not be written over: all but those that turned out to be results."""
    readers = (source for source in sources if isinstance(source, Files | SheetSource))
    return frozenset(path for source in readers for path in source.paths_read())
