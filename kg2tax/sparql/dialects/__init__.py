"""One record for each store. No other module asks which store it talks to."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from kg2tax.sparql.address import Address
from kg2tax.sparql.dialects.blazegraph import BLAZEGRAPH
from kg2tax.sparql.dialects.dialect import Dialect
from kg2tax.sparql.dialects.fuseki import FUSEKI
from kg2tax.sparql.dialects.neptune import NEPTUNE
from kg2tax.sparql.dialects.oxigraph import OXIGRAPH
from kg2tax.sparql.dialects.qlever import QLEVER
from kg2tax.sparql.dialects.rdf4j import RDF4J
from kg2tax.sparql.dialects.virtuoso import VIRTUOSO

STANDARD = Dialect(
    "SPARQL 1.1", time_limit="timed out|cancelled", no_named_graphs="on a single graph"
)
_DIALECTS = (FUSEKI, OXIGRAPH, VIRTUOSO, QLEVER, NEPTUNE, BLAZEGRAPH, RDF4J, STANDARD)


def recognised(signs: Iterable[tuple[str, str]]) -> Dialect:
    """The dialect that shows in these names and values."""
    lines = "\n".join(f"{name}: {value}" for name, value in signs)
    return next(each for each in _DIALECTS if re.search(each.signature, lines, re.M | re.I))


def query_address(address: Address) -> Address:
    """Where queries go, even if the address given is a store's usual place for updates."""
    if re.search("/repositories/[^/]+/statements/?$", address.path):
        return replace(address, path=address.path.rpartition("/statements")[0])
    return address.beside("query") if address.last_segment == "update" else address


def in_any_dialect(pattern: Callable[[Dialect], str]) -> re.Pattern[str]:
    """For reading errors, which may come before the store is known."""
    return re.compile("|".join(filter(None, map(pattern, _DIALECTS))), re.IGNORECASE | re.DOTALL)
