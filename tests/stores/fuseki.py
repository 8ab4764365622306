"""Apache Jena Fuseki, in memory or on TDB2."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from tests.stores.server import CACHE, PASSWORD, USER, NotInstalledError, Store

_JARS = CACHE / "fuseki-5.6.0"


class Fuseki(Store):
    def __init__(
        self,
        folder: Path,
        *,
        on_disk: bool = False,
        auth: str | None = None,
        writable: bool = True,
        options: Sequence[str] = (),
    ) -> None:
        super().__init__(folder)
        self.query_url = f"{self.origin}/films/sparql"
        self.update_url = f"{self.origin}/films/update"
        self._options = [*options, *(["--update"] if writable else [])]
        if on_disk:
            (folder / "data").mkdir()
        self._options += ["--tdb2", "--loc=data"] if on_disk else ["--mem"]
        if auth:
            self.auth, self.user, self.password = auth, USER, PASSWORD
            (folder / "passwords").write_text(f"{USER}: {PASSWORD}\n")
            self._options += ["--passwd=passwords", f"--auth={auth}"]

    def command(self) -> Sequence[str]:
        if not shutil.which("java"):
            raise NotInstalledError("Java")
        if not _JARS.is_dir():
            raise NotInstalledError("Fuseki")
        return [
            *("java", "-Xmx4g", "-cp", f"{_JARS}/*"),
            "org.apache.jena.fuseki.main.cmds.FusekiMainCmd",
            *("--localhost", "--quiet", f"--port={self.port}", *self._options, "/films"),
        ]

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        self._upload(f"{self.origin}/films/data", n_triples, graph)
