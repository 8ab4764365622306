"""What the results of all tasks share: saving files and graphs without harming an input.

`remove` undoes `publish` for any of them, and so it is here too.

A result extends the classes that fit it, and supplies one private method for each:

- `Result` gives `report`, from `_page`, which returns the HTML.
- `TableResult` adds `save_table`, from `_table`, which returns a frame.
- `RdfResult` adds `save`, `publish`, `to_rdflib` and `to_owlready2`, from `_document`.

It also sets `_origin` (a field, if it is a dataclass) to what `origin_of` returns. A file that only
one result has takes a line, such as `self._write(path, PATCH, self.patch(), force)` or
`self._write(path, TABLE, self.pairs(), force)`. For a notebook, `_repr_html_` returns `html_table`.
The settings that a document records come from `provenance_of`, in `kg2tax.export.assembly`.
"""

import html
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

import polars as pl

from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.export import files
from kg2tax.export.changes import Change, change_of, compared, outline_of_file
from kg2tax.export.serialising import serialised
from kg2tax.options import (
    ConnectionOptions,
    PathName,
    RemoveOptions,
    SourceLike,
    TagOptions,
    progress_of,
)
from kg2tax.options.keywords import takes_options
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import parse_iri, text_of
from kg2tax.rdf.triples import Document, as_ntriples
from kg2tax.sources.opening import as_list, connect, is_endpoint, target_endpoint
from kg2tax.sources.selection import tls_files

if TYPE_CHECKING:
    import rdflib


@dataclass(frozen=True)
class Origin:
    """Where a result came from: what it must not overwrite, and where it is published."""

    source: SourceLike = field(repr=False)
    options: TagOptions = field(repr=False)  # may hold a password
    inputs: frozenset[Path]


def origin_of(source: SourceLike, options: TagOptions, inputs: Iterable[Path]) -> Origin:
    """`inputs` are the files that were read. Of the `source`, only an endpoint is kept."""
    endpoints = [item for item in as_list(source) if is_endpoint(item)]
    paths = {*inputs, *tls_files(options)}
    return Origin(endpoints[0] if endpoints else "", options, frozenset(paths))


def html_table(records: Iterable[object], *fields: str, title: str = "") -> str:
    """These fields of each record as a table for a notebook, with cells that hold a sentence."""
    rows = [[getattr(record, name) for name in fields] for record in records]
    with pl.Config(fmt_str_lengths=300):
        return html.escape(title) + pl.DataFrame(rows, fields, orient="row")._repr_html_()


class Result(ABC):
    _origin: Origin

    @abstractmethod
    def _page(self) -> str: ...

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write the result as one self-contained web page.

        Args:
            path: A name that ends in .html.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        self._write(path, files.PAGE, self._page(), force)

    def _write(
        self, path: PathName, kind: files.FileKind, content: str | pl.DataFrame, force: bool
    ) -> None:
        chunks = [content.encode()] if isinstance(content, str) else files.table_lines(content)
        files.write_file(Path(path), kind, chunks, self._origin.inputs, force)


class TableResult(Result):
    @abstractmethod
    def _table(self) -> pl.DataFrame: ...

    def save_table(self, path: PathName, *, force: bool = False) -> None:
        """Write the table of `--table`, with a header and with tabs between the columns.

        Args:
            path: A name that ends in .tsv.
            force: Replace a file that kg2tax did not write, or that has been changed since.
        """
        self._write(path, files.TABLE, self._table(), force)


class RdfResult(Result):
    @abstractmethod
    def _document(self, *, for_store: bool) -> Document: ...

    def _check_replacing(self, target: str, earlier: pl.DataFrame) -> None:
        """May raise `OutputError`, given the axioms and definitions of an earlier result."""

    def check_destination(self, path: PathName) -> None:
        """Raises `OutputError` if this file was an input of the run."""
        files.refuse_input(Path(path), self._origin.inputs)

    def save(self, path: PathName, *, dry_run: bool = False, force: bool = False) -> Change:
        """Write a file atomically, and return what changed.

        Args:
            path: Its extension picks the syntax: .owl, .rdf, .ttl, .nt or .jsonld.
            dry_run: Only say what would change.
            force: Replace a file that kg2tax did not write, or that has been changed since.
                Otherwise that raises `OutputError`, as an input of the run always does.
        """
        files.check_output(path, files.RDF, inputs=self._origin.inputs, force=force or not dry_run)
        document = self._document(for_store=False)
        earlier = outline_of_file(Path(path), compared(document)) if Path(path).exists() else None
        if earlier is not None:
            self._check_replacing(str(path), earlier)
        if not dry_run:
            progress_of(self._origin.options)("Writing", 0, None)
            chunks = serialised(document.blocks(), Path(path).suffix.lower())
            files.write_file(Path(path), files.RDF, chunks, self._origin.inputs, force)
        return change_of(str(path), document, document.size, earlier, dry_run)

    @takes_options
    def publish(
        self,
        graph: str,
        endpoint: SourceLike = None,
        *,
        dry_run: bool = False,
        **options: Unpack[ConnectionOptions],
    ) -> Change:
        """Replace a named graph, and return what changed.

        Raises `OutputError` if the graph holds anything that kg2tax did not write.

        Args:
            graph: The IRI of the graph.
            endpoint: The store, by default the one that was read. Another store gets only the
                keywords given here, and never the source's credentials.
            dry_run: Only say what would change.
        """
        given = cast(ConnectionOptions, {k: v for k, v in options.items() if v is not None})
        target = parse_iri(graph)
        if endpoint is None:
            store = target_endpoint(self._origin.source, {**self._origin.options, **given})
        else:
            store = connect(endpoint, given)
        document = self._document(for_store=True)
        stored = store.stored_statements(target, compared(document))
        self._check_replacing(text_of(target), stored)
        done = store.publish(document, target, dry_run=dry_run)
        earlier = stored if done.triples_before else None
        change = change_of(text_of(target), document, done.triples_after, earlier, dry_run)
        return replace(change, warnings=tuple(store.warnings))

    def to_rdflib(self) -> "rdflib.Graph":
        """The triples that `save` writes."""
        import rdflib

        graph = rdflib.Graph()
        graph.bind("kg2tax", vocabulary.PREFIXES["kg2tax"])
        return graph.parse(data=as_ntriples(self._document(for_store=False).blocks()), format="nt")

    def to_owlready2(self) -> Any:
        """The same as an owlready2 ontology, in a world of its own."""
        import owlready2

        document = self._document(for_store=False)
        # owlready2's N-Triples reader mangles escapes; its RDF/XML reader does not.
        text = io.BytesIO(b"".join(serialised(document.blocks(), ".owl")))
        ontology = owlready2.World().get_ontology(text_of(document.header))
        return ontology.load(fileobj=text, format="rdfxml")


@takes_options
def remove(endpoint: SourceLike, graph: str, **options: Unpack[RemoveOptions]) -> int:
    """Delete a graph that kg2tax wrote, and return how many triples it held.

    Raises `OutputError`, and deletes nothing, if it holds anything else.

    Args:
        endpoint: The URL of a SPARQL endpoint, or a configured `SPARQLWrapper`.
        graph: The IRI of the result graph.
    """
    if not is_endpoint(endpoint):
        raise UsageError("Give the endpoint's URL, starting with http:// or https://.")
    store = connect(endpoint, options)
    removed = store.remove(parse_iri(graph), dry_run=options["dry_run"]).triples_before
    if store.warnings:
        raise EndpointError(" ".join(["The graph is removed.", *store.warnings]))
    return removed
