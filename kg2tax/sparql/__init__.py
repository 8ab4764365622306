"""Reads from SPARQL endpoints, and writes results to their named graphs.

Stores answer with status 200 when they have cut a result short, so every read is held against a
count. A result is written to a staging graph, counted there and published in one transaction.

A published graph holds the document and a seal: a `kg2tax:checksum` on its header, with the triple
that declares this annotation property. Its `kg2tax:tripleCount` includes both. Only a graph whose
seal still fits is ever replaced or removed.
"""

from kg2tax.sparql.endpoint import Endpoint
from kg2tax.sparql.publishing import GraphChange

__all__ = ["Endpoint", "GraphChange"]
