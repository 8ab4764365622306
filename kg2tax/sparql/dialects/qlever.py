"""QLever."""

from kg2tax.sparql.dialects.dialect import Dialect

QLEVER = Dialect("QLever", signature="^meta: .*query-time-ms", gives_asserted=True)
