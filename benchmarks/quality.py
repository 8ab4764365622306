"""Scores the methods against the public gold taxonomies, and prints Markdown tables.

python -m benchmarks.quality DATA WORK [TABLE...]

WORK is the folder that `python -m training` filled. Each set is scored with the weights that were
built without its family.
"""

import argparse
import csv
import gzip
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import kg2tax
from kg2tax.taxonomy import weights
from training.corpus import AS_PUBLISHED, FOLDS, WITH_ANCESTORS, family_of

_SHIPPED = weights.SHIPPED
_SUBCLASS_OF = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"


@dataclass(frozen=True)
class Sets:
    data: Path
    work: Path

    def held_out(self, name: str) -> tuple[Path, Path]:
        """Switches to the weights that never saw this set, and gives its graph and its gold."""
        folds = [fold for fold in FOLDS if family_of(name) in fold]
        weights.SHIPPED = self.work / "-".join(("without", *folds[0])) if folds else _SHIPPED
        folder = self.data / "taxonomy"
        return folder / f"{name}.nt.gz", folder / f"{name}.gold.nt.gz"


def axioms(sets: Sets, names: Sequence[str]) -> Iterator[str]:
    titles = [
        "Written",
        "Right",
        "Right per gold edge",
        "Hie-F1",
        "Best guess, Hie-F1",
        "Calibration error",
        "`smict`, Hie-F1",
        "`smict`, right",
    ]
    rows = []
    for name in names:
        graph, gold = sets.held_out(name)
        auto, smict = kg2tax.evaluate(graph, gold), kg2tax.evaluate(graph, gold, method="smict")
        assert auto.best_guess and auto.calibration_error is not None
        right = auto.axioms - auto.wrong_axioms
        rows.append(
            [
                auto.axioms,
                right / max(auto.axioms, 1),
                right / len(_edges(gold)),
                auto.hie_f1,
                auto.best_guess.hie_f1,
                auto.calibration_error,
                smict.hie_f1,
                1 - smict.wrong_axioms / smict.axioms if smict.axioms else 0.0,
            ]
        )
    return _table(titles, names, rows)


def placements(sets: Sets) -> Iterator[str]:
    """The gold is given as the ontology, less the parents of a fifth of its leaves."""
    rows = []
    for name in AS_PUBLISHED:
        graph, gold = sets.held_out(name)
        edges, parents = _edges(gold), defaultdict(set)
        for child, parent in edges:
            parents[child].add(parent)
        leaves = sorted(set(parents).difference(parent for _, parent in edges))
        places: list[int] = []
        # Small sets are drawn several times, or a few leaves would decide their figure.
        for seed in range(min(5, 1 + 1000 // len(leaves))):
            hidden = set(random.Random(seed).sample(leaves, len(leaves) // 5))
            with tempfile.TemporaryDirectory() as folder:
                ontology = Path(folder) / "ontology.nt"
                lines = (
                    f"<{low}> {_SUBCLASS_OF} <{high}> .\n"
                    for low, high in edges
                    if low not in hidden
                )
                ontology.write_text("".join(lines), "utf-8")
                result = kg2tax.induce(graph, ontology=ontology, axioms_only=True)
                result.save_table(Path(folder) / "table.tsv")
                offered = _offered(Path(folder) / "table.tsv")
            for leaf in hidden:
                right = (
                    at for at, parent in enumerate(offered[leaf][:5]) if parent in parents[leaf]
                )
                places.append(next(right, 5))
        rows.append(
            [len(places), mean(at == 0 for at in places) * 1.0, mean(at < 5 for at in places) * 1.0]
        )
    return _table(["Leaves placed", "True parent first", "Among five"], AS_PUBLISHED, rows)


def new_classes(sets: Sets) -> Iterator[str]:
    names = ("dbpedia-leaf", "brick", "schemaorg")
    scores = (kg2tax.evaluate(*sets.held_out(name), new_classes=True) for name in names)
    return _table(
        ["Triplet agreement"], names, [[each.triplet_agreement or 0.0] for each in scores]
    )


_TABLES = {
    "published": lambda sets: axioms(sets, AS_PUBLISHED),
    "ancestors": lambda sets: axioms(sets, WITH_ANCESTORS),
    "placements": placements,
    "new-classes": new_classes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(_TABLES)}")
    arguments = parser.parse_args()
    for table in arguments.tables or _TABLES:
        print(*_TABLES[table](Sets(arguments.data, arguments.work)), "", sep="\n", flush=True)


def _edges(gold: Path) -> list[tuple[str, str]]:
    with gzip.open(gold, "rt", encoding="utf-8") as lines:
        return [(low[1:-1], high[1:-1]) for low, _, high, _ in map(str.split, lines)]


def _offered(table: Path) -> defaultdict[str, list[str]]:
    offered = defaultdict(list)
    with table.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            offered[row["child"]].append(row["parent"])
    return offered


def _table(
    titles: Sequence[str], names: Iterable[str], rows: Sequence[Sequence[float]]
) -> Iterator[str]:
    yield _row(["Set", *titles])
    yield "|---" * (len(titles) + 1) + "|"
    for name, row in zip(names, rows, strict=True):
        yield _row(
            [name, *(f"{cell:,}" if isinstance(cell, int) else f"{cell:.3f}" for cell in row)]
        )
    means = (
        "" if isinstance(column[0], int) else f"**{mean(column):.3f}**"
        for column in zip(*rows, strict=True)
    )
    yield _row(["**Mean**", *means])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
