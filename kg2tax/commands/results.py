"""What every result that is RDF can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from kg2tax.errors import InputError
from kg2tax.export.atomic import check_writable, replacing
from kg2tax.export.serialising import as_ntriples, syntax_for, write_triples
from kg2tax.export.taxonomy import BROADER, IN_CLUSTER
from kg2tax.model import no_progress
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import parse_iri, text_of
from kg2tax.rdf.vocabulary import FORMAT_VERSION, PREFIXES, RDFS, SUBCLASS_OF, THING
from kg2tax.reasoning.hermit import load_in_owlready2
from kg2tax.sources.files import file_inputs
from kg2tax.sources.files.parsing import read_blocks
from kg2tax.sources.opening import SourceLike, as_list, connect, is_endpoint, target_endpoint
from kg2tax.sources.options import ConnectionOptions, PathName, SourceOptions, check_names

if TYPE_CHECKING:
    import rdflib

_AXIOM_LINKS = (SUBCLASS_OF, BROADER, RDFS["subPropertyOf"])


@dataclass(frozen=True)
class Change:
    """What a write did, or would do. Axioms are pairs of a child's and a parent's IRI."""

    target: str
    triples: int
    replaces_result: bool
    added: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    dry_run: bool


@dataclass(frozen=True)
class Origin:
    """Where a result came from: what it must not overwrite, and where it is published."""

    source: SourceLike = field(repr=False)
    options: SourceOptions = field(repr=False)  # may hold a password
    inputs: frozenset[Path]


def origin_of(source: SourceLike, options: SourceOptions, inputs: Iterable[Path]) -> Origin:
    endpoints = [item for item in as_list(source) if is_endpoint(item)]
    return Origin(endpoints[0] if endpoints else "", options, frozenset(inputs))


def write_text(path: PathName, text: str, inputs: Iterable[Path]) -> None:
    with replacing(Path(path), list(inputs)) as output:
        output.write(text.encode())


class RdfResult(ABC):
    _origin: Origin

    @abstractmethod
    def _document(self, *, for_store: bool) -> Document: ...

    @abstractmethod
    def report(self, path: PathName) -> None:
        """Write one self-contained HTML page."""

    def check_destination(self, path: PathName) -> None:
        """Raises `OutputError` unless a file can be written there without losing an input."""
        check_writable(Path(path), self._origin.inputs)

    def save(self, path: PathName, *, dry_run: bool = False) -> Change:
        """Replace a file atomically. Its extension picks the syntax."""
        target = Path(path)
        syntax = syntax_for(target)
        self.check_destination(target)
        document = self._document(for_store=False)
        earlier = _axioms_in_file(target) if target.exists() else None
        if not dry_run:
            (self._origin.options.get("progress") or no_progress)("Writing", 0, None)
            with replacing(target) as output:
                write_triples(document.blocks(), output, syntax)
        return _change(str(path), document, document.size, earlier, dry_run)

    def publish(
        self,
        graph: str,
        endpoint: SourceLike = None,
        *,
        dry_run: bool = False,
        **options: Unpack[ConnectionOptions],
    ) -> Change:
        """Replace a named graph, by default at the endpoint that was read.

        Raises `OutputError` if the graph holds anything that kg2tax did not write. Another
        `endpoint` gets only the `options` given here, never the source's credentials.
        """
        check_names(options, ConnectionOptions)
        target = parse_iri(graph)
        if endpoint is None:
            store = target_endpoint(self._origin.source, {**self._origin.options, **options})
        else:
            store = connect(endpoint, options)
        document = self._document(for_store=True)
        stored = store.stored_statements(target, _AXIOM_LINKS)
        done = store.publish(document, target, dry_run=dry_run)
        earlier = _axioms([stored]) if done.triples_before else None
        return _change(text_of(target), document, done.triples_after, earlier, dry_run)

    def to_rdflib(self) -> "rdflib.Graph":
        """The triples that `save` writes."""
        import rdflib

        graph = rdflib.Graph()
        graph.bind("kg2tax", PREFIXES["kg2tax"])
        return graph.parse(data=as_ntriples(self._document(for_store=False).blocks()), format="nt")

    def to_owlready2(self) -> Any:
        """The same as an owlready2 ontology, in a world of its own."""
        document = self._document(for_store=False)
        return load_in_owlready2(document.blocks(), text_of(document.header))


def _axioms(blocks: Iterable[pl.DataFrame]) -> set[tuple[str, str]]:
    found: set[tuple[str, str]] = set()
    for block in blocks:
        links = block.filter(pl.col("p").is_in(_AXIOM_LINKS), pl.col("o") != THING)
        found.update(links.select(pl.col("s", "o").str.strip_chars("<>")).iter_rows())
        if (block["p"] == IN_CLUSTER).any() and found:
            break  # memberships come last, and may be millions
    return found


def _axioms_in_file(path: Path) -> set[tuple[str, str]] | None:
    """None unless the file is an earlier result."""
    with suppress(InputError):
        (source,) = file_inputs([path])
        blocks = read_blocks(source)
        first = next(blocks, None)
        if first and (first.quads["p"] == FORMAT_VERSION).any():
            return _axioms(block.quads for part in ([first], blocks) for block in part)
    return None


def _change(
    target: str,
    document: Document,
    triples: int,
    earlier: set[tuple[str, str]] | None,
    dry_run: bool,
) -> Change:
    if earlier is None:
        return Change(target, triples, False, (), (), dry_run)
    now = _axioms(document.blocks())
    added, removed = tuple(sorted(now - earlier)), tuple(sorted(earlier - now))
    return Change(target, triples, True, added, removed, dry_run)
