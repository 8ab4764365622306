"""RDF4J's engine in memory. Its default graph shows the named graphs too, as in GraphDB."""

from collections.abc import Sequence
from pathlib import Path

from tests.stores.server import Store, java


class Rdf4j(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.query_url = f"{self.origin}/repositories/films"
        self.update_url = f"{self.query_url}/statements"

    def command(self) -> Sequence[str]:
        program = str(Path(__file__).with_name("Rdf4jServer.java"))
        return [*java("rdf4j-5.2.1"), program, str(self.port)]

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        self._upload(self.update_url, n_triples, graph)
