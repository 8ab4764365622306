"""Apache Jena Fuseki."""

from kg2tax.sparql.dialects.dialect import Dialect

FUSEKI = Dialect(
    "Fuseki",
    signature="^Fuseki-Request-Id:",
    aggregates_are_whole=True,
    # The dataset's own URL takes everything.
    upload_address=lambda url: url.beside("data") if url.last_segment == "update" else url,
    one_update_at_a_time=True,
)
