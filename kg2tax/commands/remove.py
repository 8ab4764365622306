"""`remove`: deletes a result graph."""

from collections.abc import Callable, Mapping

from kg2tax.commands.keywords import options_in
from kg2tax.errors import EndpointError, UsageError
from kg2tax.model import Progress
from kg2tax.rdf.terms import parse_iri
from kg2tax.sources.opening import SourceLike, connect, is_endpoint
from kg2tax.sources.options import ConnectionOptions, PathName


def remove(
    endpoint: SourceLike,
    graph: str,
    *,
    dry_run: bool = False,
    user: str | None = None,
    password: str | Callable[[], str] | None = None,
    token: str | None = None,
    timeout: float | None = None,
    ca_file: PathName | None = None,
    client_cert: PathName | None = None,
    client_key: PathName | None = None,
    headers: Mapping[str, str] | None = None,
    update_endpoint: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Delete a graph that kg2tax wrote, and return how many triples it held.

    Raises `OutputError`, and deletes nothing, if it holds anything else.

    Args:
        endpoint: The URL of a SPARQL endpoint, or a configured `SPARQLWrapper`.
        graph: The IRI of the result graph.
        dry_run: Check and count the graph, and leave it in place.

    The other keywords mean what they do for `induce`.
    """
    options = options_in(locals(), ConnectionOptions)
    if not is_endpoint(endpoint):
        raise UsageError("Give the endpoint's URL, starting with http:// or https://.")
    store = connect(endpoint, options)
    removed = store.remove(parse_iri(graph), dry_run=dry_run).triples_before
    if store.warnings:
        raise EndpointError(" ".join(["The graph is removed.", *store.warnings]))
    return removed
