"""Measures whether the audit raises false alarms, and whether it catches real faults.

python -m benchmarks.auditing DATA_FOLDER [--errors]

Each graph is audited against its own gold taxonomy, where few findings should be errors. Then
20 leaves of the gold are moved under a parent with which they share no subject.
"""

import argparse
import gzip
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import kg2tax
from kg2tax.rdf.vocabulary import SUBCLASS_OF, TYPE

_GOLD = ".gold.nt.gz"
_MOVED = 20
# A leaf is moved only if it has this many subjects, and nine in ten of them have its parent.
_SUBJECTS = 5


class Sharpness(NamedTuple):
    caught: int
    as_errors: int
    true_parent: int
    other_errors: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.nt.gz and NAME{_GOLD}")
    parser.add_argument("sets", nargs="*", help="only these")
    parser.add_argument("--errors", action="store_true", help="print each error against the gold")
    arguments = parser.parse_intermixed_args()
    print(f"| Set | Errors against its gold | Of {_MOVED} moved: caught | as errors | placed |")
    print("|---|---|---|---|---|")
    for gold in sorted(arguments.folder.rglob(f"*{_GOLD}")):
        name = gold.name.removesuffix(_GOLD)
        if arguments.sets and name not in arguments.sets:
            continue
        graph = gold.with_name(f"{name}.nt.gz")
        errors = [f for f in kg2tax.audit(graph, ontology=gold).findings if f.severity == "error"]
        found = sharpness(graph, gold, seed=0)
        cells = [name, len(errors), *(found[:3] if found else "   ")]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        for finding in errors if arguments.errors else ():
            print("   ", finding.message)


def sharpness(graph: Path, gold: Path, seed: int) -> Sharpness | None:
    """None for a graph that bears out too few of its leaves to move."""
    subjects = defaultdict(set)
    for subject, tag in _pairs(graph, TYPE):
        subjects[tag].add(subject)
    axioms = list(_pairs(gold, SUBCLASS_OF))
    parents = {parent for _, parent in axioms}
    attested = {
        child: parent
        for child, parent in axioms
        if child not in parents and len(subjects[child]) >= _SUBJECTS
        if len(subjects[child] & subjects[parent]) >= 0.9 * len(subjects[child])
    }
    if len(attested) < _MOVED or len(attested) < len(axioms) / 50:
        return None
    rng, wrong = random.Random(seed), {}
    for leaf in rng.sample(sorted(attested), _MOVED):
        unrelated = [
            p for p in sorted(parents) if subjects[p] and subjects[p].isdisjoint(subjects[leaf])
        ]
        wrong[leaf] = rng.choice(unrelated)
    moved = [*(axiom for axiom in axioms if axiom[0] not in wrong), *wrong.items()]
    with tempfile.TemporaryDirectory() as folder:
        ontology = Path(folder, "moved.nt")
        ontology.write_text("".join(f"<{c}> {SUBCLASS_OF} <{p}> .\n" for c, p in moved), "utf-8")
        findings = kg2tax.audit(graph, ontology=ontology).findings
    caught = [f for f in findings if f.kind == "unsupported" and wrong.get(f.child) == f.parent]
    as_errors = sum(finding.severity == "error" for finding in caught)
    placed = sum((finding.child, finding.proposed_parent) in axioms for finding in caught)
    errors = sum(finding.severity == "error" for finding in findings)
    return Sharpness(len(caught), as_errors, placed, errors - as_errors)


def _pairs(path: Path, predicate: str) -> Iterator[tuple[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for words in map(str.split, lines):
            if words[1] == predicate:
                yield words[0][1:-1], words[2][1:-1]


if __name__ == "__main__":
    main()
