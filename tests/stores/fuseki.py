"""Apache Jena Fuseki, in memory or on TDB2."""

from collections.abc import Sequence
from pathlib import Path

from tests.stores.server import PASSWORD, USER, Store, java

_REASONING_SERVICE = """\
PREFIX fuseki: <http://jena.apache.org/fuseki#>
PREFIX ja: <http://jena.hpl.hp.com/2005/11/Assembler#>
[] a fuseki:Service ; fuseki:name "films" ; fuseki:dataset <#dataset> ; fuseki:endpoint
  [ fuseki:name "sparql" ; fuseki:operation fuseki:query ] ,
  [ fuseki:name "update" ; fuseki:operation fuseki:update ] ,
  [ fuseki:name "data" ; fuseki:operation fuseki:gsp-rw ] .
<#dataset> a ja:RDFDataset ; ja:defaultGraph <#inferred> .
<#inferred> a ja:InfModel ; ja:baseModel [ a ja:MemoryModel ] ;
  ja:reasoner [ ja:reasonerURL <http://jena.hpl.hp.com/2003/{}Reasoner> ] .
"""


class Fuseki(Store):
    def __init__(
        self,
        folder: Path,
        *,
        on_disk: bool = False,
        auth: str | None = None,
        writable: bool = True,
        reasoner: str | None = None,
        rdfs: str | None = None,
        short_lived: bool = True,
        options: Sequence[str] = (),
    ) -> None:
        super().__init__(folder)
        self.query_url = f"{self.origin}/films/sparql"
        self.update_url = f"{self.origin}/films/update"
        self._options = [*options, *(["--update"] if writable else [])]
        if on_disk:
            (folder / "data").mkdir()
        self._options += ["--tdb2", "--loc=data"] if on_disk else ["--mem"]
        self._options.append("/films")
        self._short_lived = short_lived
        if reasoner:
            (folder / "service.ttl").write_text(_REASONING_SERVICE.format(reasoner))
            self._options = ["--config=service.ttl"]
        if rdfs:
            (folder / "schema.ttl").write_text(rdfs)
            self._options.insert(0, "--rdfs=schema.ttl")
        if auth:
            self.auth, self.user, self.password = auth, USER, PASSWORD
            (folder / "passwords").write_text(f"{USER}: {PASSWORD}\n")
            self._options = ["--passwd=passwords", f"--auth={auth}", *self._options]

    def command(self) -> Sequence[str]:
        return [
            *java("fuseki-5.6.0", short_lived=self._short_lived),
            "org.apache.jena.fuseki.main.cmds.FusekiMainCmd",
            *("--localhost", "--quiet", f"--port={self.port}", *self._options),
        ]

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        self._upload(f"{self.origin}/films/data", n_triples, graph)
