"""Reads from a SPARQL endpoint."""

from kg2tax.sources.endpoint.source import Endpoint

__all__ = ["Endpoint"]
