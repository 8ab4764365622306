"""`oxigraph serve`, from the PyPI package."""

import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from tests.stores.server import NotInstalledError, Store


class Oxigraph(Store):
    def __init__(self, folder: Path, *, on_disk: bool = True, options: Sequence[str] = ()) -> None:
        super().__init__(folder)
        self.query_url = f"{self.origin}/query"
        self.update_url = f"{self.origin}/update"
        self._options = [*options, *(["--location", "data"] if on_disk else [])]

    def command(self) -> Sequence[str]:
        program = shutil.which("oxigraph", path=sysconfig.get_path("scripts"))
        if not program:
            raise NotInstalledError("Oxigraph")
        return [program, "serve", "--bind", f"127.0.0.1:{self.port}", *self._options]

    def _load(self, n_triples: bytes, graph: str | None) -> None:
        self._upload(f"{self.origin}/store", n_triples, graph)
