"""Times induction, clusters and all metrics within one process, beside reading the same file.

python -m benchmarks.computing DATA_FOLDER
"""

import argparse
import gzip
import time
from pathlib import Path

import pyoxigraph

import kg2tax


def _parsing(path: Path) -> float:
    started = time.perf_counter()
    with gzip.open(path) as file:
        for _ in pyoxigraph.parse(file, pyoxigraph.RdfFormat.N_TRIPLES):
            pass
    return time.perf_counter() - started


def _computing(source: Path, gold: Path, method: str) -> float:
    steps: dict[str, float] = {}
    kg2tax.evaluate(
        source,
        gold,
        method=method,
        progress=lambda step, *_: steps.setdefault(step, time.perf_counter()),
    )
    return time.perf_counter() - steps["Inducing"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    arguments = parser.parse_args()
    runs = range(arguments.runs)
    print("| Set | `auto` | `smict` | Parse | `auto` / parse |\n" + "|---" * 5 + "|")
    for name in ("life", "tate"):
        source, gold = (arguments.data / "taxonomy" / f"{name}{end}.nt.gz" for end in ("", ".gold"))
        auto, smict = (min(_computing(source, gold, m) for _ in runs) for m in ("auto", "smict"))
        parse = min(_parsing(source) for _ in runs)
        print(f"| {name} | {auto:.2f} | {smict:.2f} | {parse:.2f} | {auto / parse:.2f} |")


if __name__ == "__main__":
    main()
