"""Real SPARQL servers on loopback, for tests and benchmarks. `.ci/install-stores` installs them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.stores.blazegraph import Blazegraph
from tests.stores.fuseki import Fuseki
from tests.stores.oxigraph import Oxigraph
from tests.stores.rdf4j import Rdf4j
from tests.stores.server import NotInstalledError, Store
from tests.stores.virtuoso import Virtuoso

__all__ = [
    "STORES",
    "Blazegraph",
    "Fuseki",
    "NotInstalledError",
    "Oxigraph",
    "Rdf4j",
    "Store",
    "Virtuoso",
]

# Each takes an empty folder for the server's files.
STORES: dict[str, Callable[[Path], Store]] = {
    "oxigraph": Oxigraph,
    "fuseki-memory": Fuseki,
    "fuseki-tdb2-password": partial(Fuseki, on_disk=True, auth="basic"),
    "virtuoso-debian": Virtuoso,
    "virtuoso-7.2.16": partial(Virtuoso, from_conda=True),
    "blazegraph": Blazegraph,
    "rdf4j": Rdf4j,
}
