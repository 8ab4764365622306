"""Scores both methods against every gold taxonomy in a folder, and prints Markdown tables.

python -m benchmarks.quality DATA_FOLDER [--damaged]
"""

import argparse
import gzip
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean

import kg2tax
from kg2tax.commands.evaluate import Scores
from kg2tax.rdf.vocabulary import TYPE

_GOLD = ".gold.nt.gz"
# The share of subjects that each kind of damage keeps, and the share of their ancestors.
_DAMAGE = {
    "A fifth of the subjects": (0.2, 1.0),
    "20% of ancestors dropped": (1.0, 0.8),
    "50% of ancestors dropped": (1.0, 0.5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.nt.gz and NAME{_GOLD}, at any depth")
    parser.add_argument(
        "--damaged", action="store_true", help="score thinned copies of the graphs instead"
    )
    arguments = parser.parse_args()
    golds = {gold.name.removesuffix(_GOLD): gold for gold in arguments.folder.rglob(f"*{_GOLD}")}
    if not golds:
        parser.error(f"{arguments.folder} holds no file named NAME{_GOLD}")
    sets = [(name, gold.with_name(f"{name}.nt.gz"), gold) for name, gold in sorted(golds.items())]
    for line in damage_table(sets) if arguments.damaged else quality_table(sets):
        print(line, flush=True)


def quality_table(sets: Sequence[tuple[str, Path, Path]]) -> Iterator[str]:
    """Each cell has `auto` first, then `smict` at its default α."""
    yield from _header(["Set", "Hie-F1", "smict, best α", "Wrong axioms", "Sub-F1", "Tag-F1"])
    ratios, grouped = [], []
    for name, graph, gold in sets:
        auto, smict, best = _scores(graph, gold)
        if auto.triplet_agreement is not None:
            grouped.append(f"Triplet agreement on {name}: {auto.triplet_agreement:.3f}.")
            continue
        if smict.wrong_axioms:
            ratios.append(auto.wrong_axioms / smict.wrong_axioms)
        both = (auto, smict)
        yield _row(
            [
                name,
                " / ".join(f"{scores.hie_f1:.3f}" for scores in both),
                f"{best.hie_f1:.3f} at {best.alpha}",
                " / ".join(f"{scores.wrong_axioms:,} of {scores.axioms:,}" for scores in both),
                " / ".join(f"{scores.sub_f1:.3f}" for scores in both),
                " / ".join(f"{scores.tag_f1:.3f}" for scores in both),
            ]
        )
    yield ""
    if ratios:
        yield f"Wrong axioms of auto over those of smict, averaged over sets: {mean(ratios):.2f}."
    yield from grouped


def damage_table(sets: Sequence[tuple[str, Path, Path]]) -> Iterator[str]:
    """Each cell has the Hie-F1 of `auto`, then that of `smict` at its best α."""
    yield from _header(["Set", *_DAMAGE])
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "damaged.nt"
        for name, graph, gold in sets:
            cells = []
            for subjects, ancestors in _DAMAGE.values():
                copy.write_text("".join(_damaged(graph, gold, subjects, ancestors)), "utf-8")
                auto, _, best = _scores(copy, gold)
                if auto.triplet_agreement is None:
                    cells.append(f"{auto.hie_f1:.3f} / {best.hie_f1:.3f}")
            if len(cells) == len(_DAMAGE):
                yield _row([name, *cells])


def _scores(graph: Path, gold: Path) -> tuple[Scores, Scores, Scores]:
    smict = kg2tax.evaluate(graph, gold, method="smict", sweep=True)
    return kg2tax.evaluate(graph, gold), smict, max(smict.sweep, key=lambda at: at.hie_f1)


def _damaged(graph: Path, gold: Path, subjects: float, ancestors: float) -> Iterator[str]:
    """The graph with a share of its subjects, and of those types that another type implies."""
    parents = defaultdict(set)
    for child, _, parent in _triples(gold):
        parents[child].add(parent)
    types = defaultdict(list)
    for subject, predicate, value in _triples(graph):
        if predicate == TYPE:
            types[subject].append(value)
        else:
            yield f"{subject} {predicate} {value} .\n"
    rng = random.Random(0)
    for subject, tags in types.items():
        if rng.random() < subjects:
            implied = {parent for tag in tags for parent in parents[tag]}
            kept = (tag for tag in tags if tag not in implied or rng.random() < ancestors)
            yield from (f"{subject} {TYPE} {tag} .\n" for tag in kept)


def _triples(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from (line.rstrip().removesuffix(" .").split(" ", 2) for line in lines)


def _header(titles: Sequence[str]) -> Iterator[str]:
    yield _row(titles)
    yield "|---" * len(titles) + "|"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
