"""Asks many small questions in few requests, each within the store's time limit.

The answers are kept on disk until the sample is complete, so that an interrupted run can resume.
"""

import hashlib
import json
import os
import time
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from kg2tax.core.errors import IncompleteResultError
from kg2tax.options import Progress

Question = TypeVar("Question")

_SECONDS_KEPT = 24 * 3600
# The cost of the first batch. A cost is a number of rows of an index that the store goes through.
_FIRST_CAPACITY = 300_000
_MOST_FAILURES = 5  # of single questions, one after another


class StaleJournalError(Exception):
    """The store no longer answers as it did."""


class Journal:
    """A file with a line of JSON for each batch. A run does without if it cannot be written."""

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
        self.answers, self.earlier = {}, {}
        with suppress(OSError):
            self._path.unlink()


class Batches:
    def __init__(self, journal: Journal, progress: Progress) -> None:
        self._journal = journal
        self._progress = progress
        self._capacity: dict[str, int] = {}  # by step, once the store has failed on a batch

    def answers(
        self,
        step: str,
        costs: Mapping[Question, int],
        ask: Callable[[Sequence[Question]], Mapping[Question, Any]],
        *,
        optional: bool = False,
        checked: int | None = None,
    ) -> dict[Question, Any]:
        """The answer to each question, except to those that the store fails on even alone.

        If it fails on all, or on many in a row, that is an error unless they are `optional`.
        `ask` may leave some of a batch for later, and its answers must be fit for JSON.
        Of the answers that an interrupted run got, about `checked` are asked for again, or all.
        """
        known, earlier = self._journal.answers, self._journal.earlier
        keys = {question: f"{step} {question!r}" for question in costs}
        if checked is not None:
            kept = [key for key in keys.values() if key in earlier]
            again = set(kept[:: len(kept) // checked + 1] if checked else ())
            known |= {key: earlier[key] for key in kept if key not in again}
        pending = [question for question in costs if keys[question] not in known]
        total, failures = sum(costs.values()), 0
        while pending:
            running = list(accumulate(costs[question] for question in pending))
            self._progress(step, total - running[-1], total)
            size = max(1, bisect_right(running, self._capacity.get(step, _FIRST_CAPACITY)))
            try:
                answered, failures = ask(pending[:size]), 0
            except IncompleteResultError:
                if size > 1:
                    self._capacity[step] = running[size - 1] // 2
                    continue
                failures += 1
                if failures == min(_MOST_FAILURES, len(costs)) and not optional:
                    raise
                pending = pending[1:] if failures < _MOST_FAILURES else []
                continue
            self._journal.record({keys[question]: answered[question] for question in answered})
            pending = [question for question in pending if question not in answered]
        return {question: known[key] for question, key in keys.items() if key in known}
