"""How well the classes that are found in eight graphs without types match their publishers' own.

Usage: python -m benchmarks.untyped DATA

DATA is the folder of the public data, with `untyped/` and its scorer.
"""

import runpy
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from rdflib import RDF

import kg2tax


def main(data: Path) -> None:
    scorer, harmonic = runpy.run_path(str(data / "score_classes.py")), []
    print("| Graph | Found | Sound | H | Classes |\n" + "|---" * 5 + "|")
    for graph in sorted((data / "untyped").glob("*.nt.gz")):
        name, members = graph.name.removesuffix(".nt.gz"), defaultdict(set)
        result = kg2tax.induce(graph, add_types=True)
        for subject, kind in result.to_rdflib().subject_objects(RDF.type):
            if str(kind) in result.classes:
                members[kind].add(str(subject))
        gold = scorer["extensions"](str(graph.with_name(f"{name}.classes.tsv.gz")))
        found, sound, both, classes = scorer["scores"](gold, list(members.values()))
        harmonic.append(both)
        print(f"| {name} | {found:.2f} | {sound:.2f} | {both:.2f} | {classes} |", flush=True)
    print(f"| Mean | | | {statistics.mean(harmonic):.2f} | |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
