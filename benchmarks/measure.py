"""Times whole processes."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

KG2TAX = (sys.executable, "-m", "kg2tax")

# A child starts with its parent's peak memory, so a small go-between launches the command.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - started, usage.ru_maxrss / 1024, file=figures)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(
    command: Sequence[object], *, runs: int = 1, env: Mapping[str, str] | None = None
) -> Cost:
    """Wall time and peak memory of the fastest run. Raises if the command fails."""
    return min((_run(command, env) for _ in range(runs)), key=lambda cost: cost.seconds)


def python(program: str, *arguments: object) -> tuple[object, ...]:
    """The command that runs a Python program given as text."""
    return (sys.executable, "-c", program, *arguments)


def _run(command: Sequence[object], env: Mapping[str, str] | None) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder) / "figures"
        launch = [str(part) for part in python(_LAUNCHER, figures, *command)]
        done = subprocess.run(launch, env=env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return Cost(*map(float, figures.read_text().split()))
