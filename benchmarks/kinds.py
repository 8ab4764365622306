"""How many kinds in the values of twelve graphs get a class, and how many classes are wanted.

Usage: python -m benchmarks.kinds DATA [OPTIONS...]

DATA is the folder of the public data, with `kinds/` and its scorer. The options go to `induce`,
with `{}` for the name of each graph, as in `--answers benchmarks/answers/{}.tsv`.
"""

import runpy
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import KG2TAX


def main(data: Path, *options: str) -> None:
    score = runpy.run_path(str(data / "score_kinds.py"))["score"]
    print("| Graph | Kinds found | Classes wanted |\n|---|---|---|")
    rows = []
    for graph in sorted((data / "kinds").glob("*.nt.gz")):
        name = graph.name.removesuffix(".nt.gz")
        with tempfile.TemporaryDirectory() as folder:
            result, own = f"{folder}/result.nt", [each.format(name) for each in options]
            command = [*KG2TAX, "induce", str(graph), "--add-types", "-o", result, *own]
            subprocess.run(command, check=True, capture_output=True)
            rows.append(score(str(graph), str(graph.with_name(f"{name}.kinds.tsv")), result))
        print(_line(name, rows[-1]), flush=True)
    columns = ([cell for cell in column if cell is not None] for column in zip(*rows, strict=True))
    print(_line("Mean", tuple(map(statistics.mean, columns))))


def _line(name: str, shares: tuple[float | None, ...]) -> str:
    return f"| {name} | {' | '.join('' if each is None else f'{each:.2f}' for each in shares)} |"


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
