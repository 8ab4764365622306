"""`remove`: deletes a result graph."""

from typing import Unpack

from kg2tax.errors import UsageError
from kg2tax.rdf.terms import parse_iri
from kg2tax.sources.opening import SourceLike, connect, is_endpoint
from kg2tax.sources.options import ConnectionOptions, check_names


def remove(
    endpoint: SourceLike, graph: str, *, dry_run: bool = False, **options: Unpack[ConnectionOptions]
) -> int:
    """Delete a graph that kg2tax wrote, and return how many triples it held.

    Raises `OutputError`, and deletes nothing, if it holds anything else.
    """
    check_names(options, ConnectionOptions)
    if not is_endpoint(endpoint):
        raise UsageError("Give the endpoint's URL, starting with http:// or https://.")
    return connect(endpoint, options).remove(parse_iri(graph), dry_run=dry_run).triples_before
