"""Times the work on an existing ontology at two sizes, to show that it grows linearly.

python -m benchmarks.enriching [--classes N] [--keep FOLDER]

The ontology is a random tree with some disjoint siblings. A tenth of its classes have subjects,
which state most of their ancestors. A hundredth are left out of it, and as many are misplaced.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import KG2TAX, measure, python
from kg2tax.rdf.vocabulary import OWL, SUBCLASS_OF, TYPE, Namespace

_EX = Namespace("http://example.org/")
_SUBJECTS_PER_CLASS = 10
_BRANCHES = 8
# The command line would exit with 1 for the errors that it finds.
_AUDIT = """
import sys, kg2tax
data, ontology, decisions, table, patch = sys.argv[1:]
result = kg2tax.audit(data, ontology=ontology, decisions=decisions)
result.save_table(table)
result.save_patch(patch)
"""
_INPUTS = ("data.nt", "ontology.nt", "decisions.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=100_000, help="of the larger ontology")
    parser.add_argument("--keep", type=Path, help="only write the larger inputs, to this folder")
    arguments = parser.parse_args()
    if arguments.keep:
        write_inputs(arguments.keep, arguments.classes)
        return
    sizes = arguments.classes // 10, arguments.classes
    print(f"| Job | {sizes[0]:,} classes | {sizes[1]:,} classes |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = Path(small), Path(large)
        for folder, size in zip(folders, sizes, strict=True):
            write_inputs(folder, size)
        for (job, one), (_, other) in zip(*map(_jobs, folders), strict=True):
            costs = (measure(command) for command in (one, other))
            cells = (f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB" for cost in costs)
            print(f"| {job} | {' | '.join(cells)} |", flush=True)


def write_inputs(folder: Path, classes: int) -> None:
    rng, names = random.Random(0), [_EX[f"C{number}"] for number in range(classes)]
    used = rng.sample(range(classes // 2, classes), classes // 10)
    absent, misplaced = set(used[: classes // 100]), used[classes // 100 : classes // 50]
    parents = {child: (child - 1) // _BRANCHES for child in range(1, classes)}
    wrong = {child: parents[rng.choice(used)] for child in misplaced}
    wrong = {child: parent for child, parent in wrong.items() if parent != parents[child]}
    data, ontology, decisions = (folder / name for name in _INPUTS)
    with data.open("w") as lines:
        for number, own in enumerate(used * _SUBJECTS_PER_CLASS):
            lines.write(f"{_EX[f's{number}']} {TYPE} {names[own]} .\n")
            above = own
            while above:
                above = parents[above]
                if rng.random() < 0.97:
                    lines.write(f"{_EX[f's{number}']} {TYPE} {names[above]} .\n")
    with ontology.open("w") as lines:
        for child, parent in (parents | wrong).items():
            if child not in absent:
                lines.write(f"{names[child]} {SUBCLASS_OF} {names[parent]} .\n")
            if child % _BRANCHES == 1 and child < classes // 10:
                lines.write(f"{names[child]} {OWL['disjointWith']} {names[child + 1]} .\n")
    decisions.write_text(
        "".join(
            f"reject {names[child]} {names[parent]}\n"
            f"accept {names[child]} {names[parents[child]]}\n"
            for child, parent in wrong.items()
        )
    )


def _jobs(folder: Path) -> Iterator[tuple[str, Sequence[object]]]:
    data, ontology, decisions = (folder / name for name in _INPUTS)
    inputs = [data, "--ontology", ontology]
    yield "`induce --ontology`", [*KG2TAX, "induce", *inputs]
    yield (
        "`induce --add-types -o`",
        [*KG2TAX, "induce", *inputs, "--add-types", "-o", folder / "out.ttl"],
    )
    outputs = folder / "out.tsv", folder / "out.ru"
    yield "`audit` with a table and a patch", python(_AUDIT, data, ontology, decisions, *outputs)


if __name__ == "__main__":
    main()
