"""Blazegraph on disk, with named graphs or, as at Wikidata, without."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

from tests.stores.server import Store, java

_SETTINGS = """\
com.bigdata.journal.AbstractJournal.bufferMode=DiskRW
com.bigdata.journal.AbstractJournal.file=data.jnl
com.bigdata.btree.writeRetentionQueue.capacity=4000
com.bigdata.btree.BTree.branchingFactor=256
com.bigdata.rdf.sail.bufferCapacity=100000
com.bigdata.rdf.sail.truthMaintenance={reasons}
com.bigdata.rdf.store.AbstractTripleStore.axiomsClass=com.bigdata.rdf.axioms.{axioms}Axioms
com.bigdata.rdf.store.AbstractTripleStore.quads={quads}
com.bigdata.rdf.store.AbstractTripleStore.textIndex=false
"""


class Blazegraph(Store):
    has_default_graph = False

    def __init__(
        self,
        folder: Path,
        *,
        quads: bool = True,
        reasons: bool = False,
        seconds: int = 0,
        short_lived: bool = True,
    ) -> None:
        super().__init__(folder)
        self.query_url = self.update_url = f"{self.origin}/blazegraph/sparql"
        self._seconds, self._short_lived = seconds, short_lived
        settings = _SETTINGS.format(quads=quads, reasons=reasons, axioms="Owl" if reasons else "No")
        (folder / "store.properties").write_text(settings)

    def command(self) -> Sequence[str]:
        program = str(Path(__file__).with_name("BlazegraphServer.java"))
        launcher = java("blazegraph-2.1.4", short_lived=self._short_lived)
        return [*launcher, program, str(self.port), str(self._seconds * 1000)]

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        target = f"?{urlencode({'context-uri': graph})}" if graph else ""
        kind = {"Content-Type": "text/turtle; charset=utf-8"}
        self._post(self.update_url + target, n_triples, kind)
