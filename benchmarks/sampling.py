"""Compares a sample with the whole read, on Blazegraph with a time limit of 3 seconds.

python -m benchmarks.sampling DATA_FOLDER [--case NAME:COPIES]... [--stores FOLDER]
"""

import argparse
import tempfile
import time
from pathlib import Path

import kg2tax
from benchmarks import shapes
from tests.sparql.relay import Relay
from tests.stores import Blazegraph

CASES = ("dbpedia:1", "wordnet:1", "dbpedia:5", "dbpedia:50")


def _axioms(result: kg2tax.Induction) -> set[tuple[str, str]]:
    return {(axiom.child, axiom.parent) for axiom in result.axioms}


def _whole_read(url: str) -> str:
    started = time.perf_counter()
    try:
        kg2tax.induce(url)
    except kg2tax.IncompleteResultError:
        return "refused"
    return f"{time.perf_counter() - started:.0f}"


def _row(source: Path, copies: int, folder: Path, size: int) -> str:
    """A folder that holds the data from an earlier run is not loaded again."""
    folder.mkdir(parents=True, exist_ok=True)
    data = folder / "data.nt"
    with Blazegraph(folder, quads=False, seconds=3, short_lived=False) as store:
        if not data.exists():
            for copy in shapes.copies(source, copies):
                store.load(shapes.write(folder / "copy.nt", [copy]), None)
            shapes.write(data, shapes.copies(source, copies))
        (count,) = store.select("SELECT (COUNT(*) AS ?triples) { ?s ?p ?o }")
        counter = Relay(store)
        started = time.perf_counter()
        sampled = kg2tax.induce(counter.query_url, sample=size)
        seconds = time.perf_counter() - started
        counter.close()
        whole_read = _whole_read(store.query_url)
    found, expected = _axioms(sampled), _axioms(kg2tax.induce(data))
    f1 = 2 * len(found & expected) / (len(found) + len(expected))
    return (
        f"| {source.name.partition('.')[0]} | {int(count['triples']['value']):,} "
        f"| {sampled.summary()['sample']['subjects']:,} | {len(counter.requests)} | {seconds:.0f} "
        f"| {f1:.3f} | {whole_read} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--case", action="append", help=f"by default {', '.join(CASES)}")
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--stores", type=Path, help="keeps the loaded stores for the next run")
    arguments = parser.parse_args()
    print("| Graph | Triples | Subjects drawn | Requests | Seconds | F1 | Whole read, seconds |")
    print("|---" * 7 + "|")
    for case in arguments.case or CASES:
        name, copies = case.split(":")
        source = arguments.data / "taxonomy" / f"{name}.nt.gz"
        with tempfile.TemporaryDirectory() as temporary:
            folder = (arguments.stores or Path(temporary)) / f"{name}-{copies}"
            print(_row(source, int(copies), folder, arguments.sample), flush=True)


if __name__ == "__main__":
    main()
