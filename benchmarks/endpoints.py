"""Times whole processes against real stores, each beside its baseline.

python -m benchmarks.endpoints DATA_FOLDER [--store NAME]... [--case NAME]... [--members N]
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import shapes
from benchmarks.measure import KG2TAX, Cost, measure, python
from tests.stores import STORES, Store
from tests.stores.server import DATA_GRAPH

DEFAULT_STORES = ("oxigraph", "fuseki-memory", "virtuoso-debian")
CASES = ("read", "axioms", "kinds", "write")
DBPEDIA_SUBJECTS = 50_000

_CONNECT = """
import os, sys
from SPARQLWrapper import JSON, POST, SPARQLWrapper
query_url, update_url, user, auth, argument = sys.argv[1:]
store = SPARQLWrapper(query_url, update_url, JSON)
store.setMethod(POST)
if user:
    store.setCredentials(user, os.environ["KG2TAX_PASSWORD"])
    store.setHTTPAuth(auth)
"""
# Virtuoso sends 10,000 rows at most, so there the download goes by pages.
_DOWNLOAD = f"""{_CONNECT}
page, offset = int(argument), 0
while True:
    paging = f"LIMIT {{page}} OFFSET {{offset}}" if page else ""
    store.setQuery("SELECT * {{ GRAPH <{DATA_GRAPH}> {{ ?s a ?o }} }} " + paging)
    rows = store.queryAndConvert()["results"]["bindings"]
    offset += page
    if not page or len(rows) < page:
        break
"""
_INSERT = f"""{_CONNECT}
for start in range(0, int(argument), 1000):
    triples = "".join(
        f"<http://example.org/plain/{{n}}> <urn:kg2tax:vocabulary#inCluster> "
        f"<urn:kg2tax:cluster:{{n % 400}}> .\\n"
        for n in range(start, start + 1000)
    )
    store.setQuery("INSERT DATA {{ GRAPH <http://example.org/graphs/plain> {{ " + triples + "}} }}")
    store.query().response.read()
"""
_PUBLISH = """
import os, sys
import polars as pl
from kg2tax.rdf.triples import Document
from kg2tax.sources.endpoint import Endpoint
from kg2tax.rdf.terms import integer
from kg2tax.rdf.vocabulary import FORMAT_VERSION, KG2TAX

query_url, _, user, _, argument = sys.argv[1:]
size, header = int(argument), "<urn:kg2tax:taxonomy:benchmark>"

def blocks():
    counts = {"p": [FORMAT_VERSION, KG2TAX["tripleCount"]], "o": [integer(1), integer(size + 2)]}
    yield pl.DataFrame({"s": header, **counts})
    for start in range(0, size, 100_000):
        n = pl.int_range(start, min(start + 100_000, size))
        yield pl.select(
            s=pl.format("<http://example.org/staged/{}>", n),
            p=pl.lit(KG2TAX["inCluster"]),
            o=pl.format("<urn:kg2tax:cluster:{}>", n % 400),
        )

endpoint = Endpoint(query_url, user=user or None, password=os.environ["KG2TAX_PASSWORD"])
endpoint.check_target("<http://example.org/graphs/taxonomy>")
endpoint.publish(Document(header, blocks), "<http://example.org/graphs/taxonomy>")
"""

Result = tuple[str, Cost, Cost]


def _store(kind: str, folder: str) -> Store:
    """Unlike the tests, a benchmark gives Java its best compiler."""
    options = {"short_lived": False} if kind.startswith(("fuseki", "blazegraph")) else {}
    return STORES[kind](Path(folder), **options)


def _cost(store: Store, command: tuple[object, ...], runs: int = 1) -> Cost:
    return measure(command, runs=runs, env={**os.environ, "KG2TAX_PASSWORD": store.password or ""})


def _program(store: Store, text: str, argument: int) -> tuple[object, ...]:
    login = store.user or "", store.auth or ""
    return python(text, store.query_url, store.update_url, *login, argument)


def _reading(store: Store, arguments: argparse.Namespace) -> Iterator[Result]:
    source = arguments.data / "taxonomy" / "dbpedia.nt.gz"
    store.load(shapes.write(store.folder / "data.nt", shapes.copies(source, arguments.copies)))
    page = 0 if store.has_default_graph else 10_000
    baseline = _cost(store, _program(store, _DOWNLOAD, page), arguments.runs)
    login = ("--user", store.user) if store.user else ()
    reads = [("read", "nt", ()), ("read", "owl", ()), ("axioms", "owl", ("--axioms-only",))]
    for case, extension, options in reads:
        if case in arguments.case:
            output = store.folder / f"{case}.{extension}"
            costs = []
            for _ in range(arguments.runs):
                output.unlink(missing_ok=True)
                command = (*KG2TAX, "induce", store.query_url, *login, "-o", output, *options)
                costs.append(_cost(store, command))
            name = f"{case} to .{extension}, {arguments.copies * DBPEDIA_SUBJECTS:,} subjects"
            yield name, min(costs, key=lambda cost: cost.seconds), baseline


def _kinds(store: Store, arguments: argparse.Namespace) -> Result:
    """The search needs more than the types, so its baseline downloads every triple."""
    cbm = shapes.museum(arguments.data / "kinds" / "cbm.nt.gz", arguments.museums)
    store.load(shapes.write(store.folder / "data.nt", cbm))
    every_triple = _DOWNLOAD.replace("?s a ?o", "?s ?p ?o")
    baseline = _cost(store, _program(store, every_triple, 0 if store.has_default_graph else 10_000))
    login = ("--user", store.user) if store.user else ()
    command = (*KG2TAX, "induce", store.query_url, *login, "-o", store.folder / "kinds.owl")
    return f"{arguments.museums} museums", _cost(store, command, arguments.runs), baseline


def _writing(kind: str, arguments: argparse.Namespace) -> Result:
    """Each writer gets a fresh store, since a fuller one is slower."""
    costs = []
    for text in (_PUBLISH, _INSERT):
        with tempfile.TemporaryDirectory() as folder, _store(kind, folder) as store:
            costs.append(_cost(store, _program(store, text, arguments.members)))
    return f"write, {arguments.members:,} memberships", costs[0], costs[1]


def _results(kind: str, arguments: argparse.Namespace) -> Iterator[Result]:
    if {"read", "axioms"} & set(arguments.case):
        with tempfile.TemporaryDirectory() as folder, _store(kind, folder) as store:
            yield from _reading(store, arguments)
    if "kinds" in arguments.case:
        with tempfile.TemporaryDirectory() as folder, _store(kind, folder) as store:
            yield _kinds(store, arguments)
    if "write" in arguments.case:
        yield _writing(kind, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", action="append", choices=STORES)
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--copies", type=int, default=5, help="of dbpedia, for reading")
    parser.add_argument("--museums", type=int, default=38, help="copies of cbm, for kinds")
    parser.add_argument("--members", type=int, default=1_000_000, help="for writing")
    parser.add_argument("--runs", type=int, default=3, help="of each read; the fastest counts")
    arguments = parser.parse_args()
    arguments.case = arguments.case or CASES
    print(
        "| Store | Case | Seconds | Baseline | Ratio | Peak MB | Baseline MB |\n" + "|---" * 7 + "|"
    )
    for kind in arguments.store or DEFAULT_STORES:
        for name, cost, baseline in _results(kind, arguments):
            print(
                f"| {kind} | {name} | {cost.seconds:.2f} | {baseline.seconds:.2f} "
                f"| {cost.seconds / baseline.seconds:.2f} | {cost.megabytes:.0f} "
                f"| {baseline.megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
