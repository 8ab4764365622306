"""Induces from a large dump on two memory-capped Dask workers, which write the memberships.

python -m benchmarks.cluster DATA_FOLDER [--subjects N]
"""

import argparse
import resource
import tempfile
from pathlib import Path

from distributed import LocalCluster

from benchmarks import shapes
from benchmarks.measure import KG2TAX, measure

_SUBJECTS_PER_COPY = 50_000
_COPIES_PER_FILE = 10


def _worker_peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--subjects", type=int, default=10_000_000)
    parser.add_argument("--memory", default="1GB", help="the cap on each worker")
    arguments = parser.parse_args()
    source, copies = (
        arguments.data / "taxonomy" / "dbpedia.nt.gz",
        arguments.subjects // _SUBJECTS_PER_COPY,
    )
    workers = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=arguments.memory,
        host="127.0.0.1",
        dashboard_address=None,
        env={"POLARS_MAX_THREADS": "1"},
    )
    with tempfile.TemporaryDirectory() as scratch, workers, workers.get_client() as client:
        folder = Path(scratch)
        files = [
            shapes.write(
                folder / f"dump-{first}.nt",
                shapes.copies(source, min(_COPIES_PER_FILE, copies - first), first),
            )
            for first in range(0, copies, _COPIES_PER_FILE)
        ]
        started = set(client.nthreads())
        outputs = ("-o", folder / "taxonomy.ttl", "--parts", folder / "parts")
        cost = measure(
            (*KG2TAX, "induce", *files, "--scheduler", workers.scheduler_address, *outputs)
        )
        memberships = sum(
            part.read_bytes().count(b"#inCluster>") for part in (folder / "parts").iterdir()
        )
        print(f"Input: {sum(file.stat().st_size for file in files) / 1e9:.1f} GB")
        print(f"Memberships written: {memberships:,}")
        print(f"Seconds: {cost.seconds:.1f}")
        print(f"Peak MB, client: {cost.megabytes:.0f}")
        print(f"Peak MB, worker: {max(client.run(_worker_peak).values()):.0f}")
        print(f"Workers lost: {len(started - set(client.nthreads()))}")


if __name__ == "__main__":
    main()
