"""Eclipse RDF4J, and GraphDB, which is built on it."""

from kg2tax.sparql.dialects.dialect import Dialect

RDF4J = Dialect(
    "RDF4J",
    signature="^path: .*/repositories/[^/]+/?$",
    update_addresses=lambda query, has_user: [query.below("statements")],
)
