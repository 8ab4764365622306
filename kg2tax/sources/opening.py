"""Turns whatever a caller names as a source into a `Source`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from kg2tax.errors import UsageError
from kg2tax.model import Progress, Term, no_progress
from kg2tax.rdf.addresses import public_name, safe_address
from kg2tax.rdf.terms import parse_iri
from kg2tax.sources.files import FileSource, Input, file_inputs, graph_input, is_in_memory
from kg2tax.sources.options import ConnectionOptions, SourceOptions, parse_iris, prefixes_for
from kg2tax.sources.protocol import ReadsFiles, Source

if TYPE_CHECKING:
    from kg2tax.sources.endpoint import Endpoint

# A URL, a path, an rdflib Graph or Dataset, a SPARQLWrapper, an owlready2 ontology, or a list.
SourceLike: TypeAlias = Any

_RDF_FILE_URL = re.compile(
    r"[^/]/[^/?]+\.(nt|nq|ttl|trig|n3|jsonld|owl|owx)(\.(gz|bz2|xz))?($|\?)", re.IGNORECASE
)


def as_list(source: SourceLike) -> list[SourceLike]:
    several = isinstance(source, Iterable) and not isinstance(source, str)
    return list(source) if several and not is_in_memory(source) else [source]


def _is_web_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_endpoint(source: SourceLike) -> bool:
    if isinstance(source, str):
        return _is_web_url(source) and not _RDF_FILE_URL.search(source)
    return hasattr(type(source), "queryAndConvert")


def open_source(source: SourceLike, options: SourceOptions, scheduler: str | None = None) -> Source:
    items = as_list(source)
    graphs = parse_iris(options.get("graphs", ()))
    progress = options.get("progress") or no_progress
    skip_invalid = options.get("skip_invalid", False)
    if not items:
        raise UsageError("Name a source: an endpoint URL or RDF files.")
    if scheduler:
        return _on_cluster(items, scheduler, graphs, skip_invalid, progress)
    if not any(map(is_endpoint, items)):
        return FileSource(
            inputs_of(items), graphs=graphs, skip_invalid=skip_invalid, progress=progress
        )
    if len(items) > 1:
        raise UsageError("A source is one endpoint or some files. An endpoint cannot be combined.")
    return connect(items[0], options, graphs)


def _on_cluster(
    items: list[SourceLike],
    scheduler: str,
    graphs: tuple[Term, ...],
    skip_invalid: bool,
    progress: Progress,
) -> Source:
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError("--scheduler reads files and their URLs, not graphs in memory.")
    if any(map(is_endpoint, items)):
        raise UsageError("--scheduler reads files. An endpoint does its own counting.")
    try:
        from kg2tax.sources.dask.source import ClusterSource
    except ImportError as error:
        raise UsageError("--scheduler needs Dask. Install kg2tax with its [dask] extra.") from error
    names = [os.fspath(item) for item in items]
    return ClusterSource(names, scheduler, graphs, skip_invalid=skip_invalid, progress=progress)


def open_documents(source: SourceLike, options: SourceOptions) -> FileSource:
    """For an ontology or a gold standard, which may well be an earlier result."""
    items = as_list(source)
    return FileSource(
        inputs_of(items), results=True, skip_invalid=options.get("skip_invalid", False)
    )


def inputs_of(items: list[SourceLike]) -> list[Input]:
    graphs = [graph_input(item) for item in items if is_in_memory(item)]
    names = [item for item in items if not is_in_memory(item)]
    for name in names:
        if isinstance(name, str) and _is_web_url(name):
            raise UsageError(f"kg2tax fetches no files. Download {safe_address(name)} first.")
        if not isinstance(name, str | os.PathLike):
            raise UsageError(
                f"A {type(name).__name__} is not a source. Give a URL, a path, an rdflib graph, "
                "a SPARQLWrapper or an owlready2 ontology."
            )
    return file_inputs(map(os.fspath, names)) + graphs


def connect(
    target: SourceLike, options: ConnectionOptions, graphs: Iterable[str] = ()
) -> "Endpoint":
    # Imported on use: SPARQLWrapper and rdflib take a tenth of a second that files do not need.
    from kg2tax.sources.endpoint import Endpoint

    ca_file = options.get("ca_file")
    return Endpoint(
        target,
        graphs=tuple(graphs),
        update_url=options.get("update_endpoint"),
        user=options.get("user"),
        password=options.get("password") or os.environ.get("KG2TAX_PASSWORD"),
        token=options.get("token") or os.environ.get("KG2TAX_TOKEN"),
        timeout=options.get("timeout") or 300,
        ca_file=Path(ca_file) if ca_file else None,
        progress=options.get("progress") or no_progress,
    )


def target_endpoint(source: SourceLike, options: SourceOptions) -> "Endpoint":
    """Where a result graph goes: back to the source, or to `update_endpoint` for files."""
    first = as_list(source)[0]
    if is_endpoint(first):
        return connect(first, options, parse_iris(options.get("graphs", ())))
    update_url = options.get("update_endpoint")
    if not update_url:
        raise UsageError("--to-graph needs a store. Name its update URL with --update-endpoint.")
    # Writes are verified by queries, which Fuseki and Oxigraph take next door.
    return connect(re.sub(r"/update/?(?=$|\?)", "/query", update_url), options)


def resolve_iri(text: str, source: Source) -> Term:
    """The term for an IRI as a user types it, perhaps with one of the source's own prefixes."""
    return parse_iri(text, prefixes_for([text], source))


def public_names(source: Source) -> tuple[str, ...]:
    """Names for provenance, which is passed on and so shows no folder and no secret."""
    return tuple(sorted(set(map(public_name, source.names))))


def paths_read(*sources: Source | None) -> frozenset[Path]:
    readers: list[ReadsFiles] = [each for each in sources if isinstance(each, ReadsFiles)]
    return frozenset(path for source in readers for path in source.paths_read())
