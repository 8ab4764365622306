"""Keeps a sample's answers on disk until it is complete, so that an interrupted run can resume."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_SECONDS_KEPT = 24 * 3600


class StaleJournalError(Exception):
    """The store no longer answers as it did."""


class Journal:
    """A run goes on without it where it cannot be written."""

    def __init__(self, job: str) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
        self._path = cache / "kg2tax" / "samples" / hashlib.sha256(job.encode()).hexdigest()
        self.answers: dict[str, Any] = {}
        self.earlier: dict[str, Any] = {}  # those of an interrupted run
        with suppress(OSError):
            for path in self._path.parent.iterdir():
                if time.time() - path.stat().st_mtime > _SECONDS_KEPT:
                    path.unlink()
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError):  # a line that a kill has cut short
                    self.earlier |= json.loads(line)

    def reuse(self, keys: Iterable[str]) -> None:
        self.answers |= {key: self.earlier[key] for key in keys if key in self.earlier}

    def record(self, answers: Mapping[str, Any]) -> None:
        """Raises `StaleJournalError` if the interrupted run got another answer."""
        text = json.dumps(answers)
        if any(self.earlier.get(key, new) != new for key, new in json.loads(text).items()):
            raise StaleJournalError
        self.answers |= answers
        with suppress(OSError):
            # The data may be private.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{text}")

    def discard(self) -> None:
        self.earlier = {}
        with suppress(OSError):
            self._path.unlink()
