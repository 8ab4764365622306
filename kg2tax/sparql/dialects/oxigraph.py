"""Oxigraph."""

from kg2tax.sparql.dialects.dialect import Dialect

OXIGRAPH = Dialect(
    "Oxigraph",
    signature="^Server: .*Oxigraph",
    aggregates_are_whole=True,
    lists_graphs_quickly=True,
    upload_address=lambda url: url.beside("store") if url.last_segment == "update" else None,
)
