"""What every test server can do. It shares no code with kg2tax, so it can check kg2tax."""

import gzip
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import pyoxigraph

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kg2tax"
DATA_GRAPH = "http://example.org/graphs/data"
USER = "writer"
PASSWORD = "s3cret-Pa55"
_SECONDS_TO_START = 180
_PAGE = 5000


class NotInstalledError(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not installed: run .ci/install-stores")


def java(jars: str, *, short_lived: bool = True) -> list[str]:
    """What starts Java with one folder of jars. A short life never repays the best compiler."""
    if not shutil.which("java"):
        raise NotInstalledError("Java")
    if not (CACHE / jars).is_dir():
        raise NotInstalledError(jars)
    tuning = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if short_lived else []
    return ["java", "-Xmx4g", *tuning, "-cp", f"{CACHE / jars}/*"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Store(ABC):
    """A server process. Graphs go by bare IRIs here, and `None` is the default graph."""

    query_url: str
    update_url: str
    user: str | None = None
    password: str | None = None
    auth: str | None = None
    has_default_graph = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self._process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self) -> Sequence[str]:
        """What starts the server, in its folder."""

    @abstractmethod
    def _load(self, n_triples: bytes, graph: str | None) -> None: ...

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    @property
    def credentials(self) -> dict[str, str]:
        """Keyword arguments for whatever takes `user` and `password`."""
        return {"user": self.user, "password": self.password} if self.user and self.password else {}

    def start(self) -> None:
        """Start, or start again on the same port and files after `kill`."""
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=output, stderr=output
            )
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.select("SELECT (1 AS ?one) {}")
                return
            except OSError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{log.read_text()[-2000:]}")

    def kill(self) -> None:
        """End the server without warning, as a power cut would."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def load(self, data: Path | str, graph: str | None = DATA_GRAPH) -> None:
        """Add Turtle text, or an RDF file of triples, which may be gzipped."""
        if isinstance(data, str):
            content, extension = data.encode(), "ttl"
        elif data.suffix == ".gz":
            content, extension = gzip.decompress(data.read_bytes()), data.suffixes[-2][1:]
        else:
            content, extension = data.read_bytes(), data.suffix[1:]
        if extension != "nt":
            triples = pyoxigraph.parse(content, pyoxigraph.RdfFormat.from_extension(extension))
            content = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES) or b""
        self._load(content, graph)

    def clear(self) -> None:
        self.update("DROP SILENT ALL")

    def select(self, query: str) -> list[dict[str, Any]]:
        answer = self._query(query, "application/sparql-results+json")
        return list(json.loads(answer)["results"]["bindings"])

    def construct(self, query: str) -> bytes:
        return self._query(query, "text/turtle")

    def update(self, update: str) -> None:
        self._post(self.update_url, urlencode({"update": update}).encode(), {})

    def sizes(self) -> dict[str, int]:
        """The number of triples in each named graph that has any, system graphs aside."""
        rows = self.select("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
        return {row["g"]["value"]: int(row["n"]["value"]) for row in rows if "g" in row}

    def triples(self, graph: str) -> set[tuple[str, str, str]]:
        """The text of each triple's three terms, with "_:" for any blank node."""
        found = set()
        for offset in range(0, self.sizes().get(graph, 0), _PAGE):
            page = f"SELECT * {{ GRAPH <{graph}> {{ ?s ?p ?o }} }} LIMIT {_PAGE} OFFSET {offset}"
            for row in self.select(page):
                s, p, o = ("_:" if row[v]["type"] == "bnode" else row[v]["value"] for v in "spo")
                found.add((s, p, o))
        return found

    def _query(self, query: str, accept: str) -> bytes:
        return self._post(self.query_url, urlencode({"query": query}).encode(), {"Accept": accept})

    def _upload(self, url: str, n_triples: bytes, graph: str | None) -> None:
        """Load through the Graph Store Protocol."""
        target = urlencode({"graph": graph}) if graph else "default"
        self._post(f"{url}?{target}", n_triples, {"Content-Type": "application/n-triples"})

    def _post(self, url: str, body: bytes, headers: dict[str, str]) -> bytes:
        request = urllib.request.Request(url, body, headers)
        passwords = urllib.request.HTTPPasswordMgrWithPriorAuth()
        if self.user and self.password:
            # A server that refuses a large upload hangs up before its challenge can be read.
            passwords.add_password(
                None, self.origin, self.user, self.password, is_authenticated=self.auth == "basic"
            )
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPBasicAuthHandler(passwords),
            urllib.request.HTTPDigestAuthHandler(passwords),
        )
        try:
            with opener.open(request, timeout=900) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            error.add_note(error.read(1000).decode(errors="replace"))
            raise
