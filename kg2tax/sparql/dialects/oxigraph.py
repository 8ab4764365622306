"""Oxigraph."""

from kg2tax.sparql.dialects.dialect import Dialect

OXIGRAPH = Dialect(
    "Oxigraph",
    signature="^Server: .*Oxigraph",
    gives_asserted=True,
    aggregates_are_whole=True,
    # Its STR fails on a blank node, and each mention of ?s would look the IRI up again.
    subject_text='COALESCE(STR(?s), "_:")',
    lists_graphs_quickly=True,
    upload_address=lambda url: url.beside("store") if url.last_segment == "update" else None,
)
