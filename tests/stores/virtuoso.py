"""Virtuoso, set up like a public endpoint: a row cap, anonymous reads and Digest for writes."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tests.stores.server import CACHE, PASSWORD, USER, NotInstalledError, Store, free_port

_CONDA_PROGRAMS = CACHE / "virtuoso-7.2.16" / "bin"
_SETTINGS = """\
[Database]
DatabaseFile = data.db
ErrorLogFile = data.log
LockFile = data.lck
TransactionFile = data.trx
xa_persistent_file = data.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = temporary.db
TransactionFile = temporary.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = ., {folder}
NumberOfBuffers = 100000
MaxDirtyBuffers = 75000
MaxQueryMem = 1G
ThreadsPerQuery = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 8
[SPARQL]
ResultSetMaxRows = {row_cap}
MaxQueryExecutionTime = {seconds}
"""


class Virtuoso(Store):
    has_default_graph = False

    def __init__(
        self, folder: Path, *, from_conda: bool = False, row_cap: int = 10_000, seconds: int = 600
    ) -> None:
        super().__init__(folder)
        self.query_url = f"{self.origin}/sparql"
        self.update_url = f"{self.origin}/sparql-auth"
        self.auth, self.user, self.password = "digest", USER, PASSWORD
        self._from_conda = from_conda
        self._sql_port = free_port()
        self._system_graphs: set[str] | None = None
        (folder / "virtuoso.ini").write_text(
            _SETTINGS.format(
                folder=folder,
                sql_port=self._sql_port,
                http_port=self.port,
                row_cap=row_cap,
                seconds=seconds,
            )
        )

    def command(self) -> Sequence[str]:
        return [self._program("virtuoso-t"), "+foreground", "+configfile", "virtuoso.ini"]

    def start(self) -> None:
        (self.folder / "data.lck").unlink(missing_ok=True)
        super().start()
        if self._system_graphs is None:
            self.sql(
                f"DB.DBA.USER_CREATE('{USER}', '{PASSWORD}'); GRANT SPARQL_UPDATE TO \"{USER}\";"
                "DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 1);"
                f"DB.DBA.RDF_DEFAULT_USER_PERMS_SET('{USER}', 7); checkpoint;"
            )
            self._system_graphs = set(super().sizes())

    def sizes(self) -> dict[str, int]:
        system_graphs = self._system_graphs or set()
        return {name: size for name, size in super().sizes().items() if name not in system_graphs}

    def clear(self) -> None:
        drops = "".join(f"SPARQL DROP SILENT GRAPH <{graph}>;" for graph in self.sizes())
        self.sql(f"log_enable(3, 1); {drops}")

    def sql(self, statements: str) -> str:
        """Run SQL as the administrator, with the factory password."""
        client = self._program("isql" if self._from_conda else "isql-vt")
        done = subprocess.run(
            [client, f"127.0.0.1:{self._sql_port}", "dba", "dba"],
            input=statements.replace(";", ";\n").encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=True,
        )
        if b"*** Error" in done.stdout:
            raise RuntimeError(done.stdout.decode(errors="replace"))
        return done.stdout.decode(errors="replace")

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        if graph is None:
            raise ValueError("Virtuoso has named graphs only.")
        upload = self.folder / "upload.nt"
        upload.write_bytes(n_triples)
        # Mode 2 commits row by row without a log, so only the checkpoint makes the load last.
        self.sql(
            f"log_enable(2, 1); DB.DBA.TTLP_MT(file_to_string_output('{upload}'), '', '{graph}');"
            "checkpoint;"
        )

    def _program(self, name: str) -> str:
        program = shutil.which(name, path=_CONDA_PROGRAMS if self._from_conda else None)
        if not program:
            raise NotInstalledError("Virtuoso 7.2.16" if self._from_conda else "Virtuoso")
        return program
