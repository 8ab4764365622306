"""Measures relation discovery: `python -m benchmarks.relations DATA_FOLDER [PART...]`.

DATA_FOLDER holds `relations/` with codex, dbpedia, fewrel and semeval, and `taxonomy/` with
dbpedia-leaf. The parts are quality, alone, mixtures and cost; all run by default.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.relations import cost, quality

PARTS = {
    "quality": quality.quality,
    "alone": quality.alone,
    "mixtures": quality.mixtures,
    "cost": cost.cost,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or PARTS:
            for number, row in enumerate(PARTS[name](arguments.data, Path(scratch))):
                print(f"| {' | '.join(row)} |", flush=True)
                if not number:
                    print("|---" * len(row) + "|")
            print()


if __name__ == "__main__":
    main()
