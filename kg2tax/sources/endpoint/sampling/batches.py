"""Asks many small questions in few requests, each within the store's time limit."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from kg2tax.core.errors import IncompleteResultError
from kg2tax.options import Progress

# MERGED: Keeps a sample's answers on disk until it is complete, so that an interrupted run can
# resume.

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


Question = TypeVar("Question")

# Costs are in rows of an index that the store must go through.
_FIRST_CAPACITY = 300_000
_MOST_FAILURES = 5  # of single questions, one after another


@dataclass
class Batches:
    journal: Journal
    progress: Progress
    _capacity: dict[str, int] = field(default_factory=dict)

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
        known = self.journal.answers
        keys = {question: f"{step} {question!r}" for question in costs}
        if checked is not None:
            earlier = [key for key in keys.values() if key in self.journal.earlier]
            again = set(earlier[:: len(earlier) // checked + 1] if checked else ())
            self.journal.reuse(key for key in earlier if key not in again)
        pending = [question for question in costs if keys[question] not in known]
        total, failures = sum(costs.values()), 0
        while pending:
            self.progress(step, total - sum(costs[question] for question in pending), total)
            batch, cost = _first(pending, costs, self._capacity.get(step, _FIRST_CAPACITY))
            try:
                answered = ask(batch)
                failures = 0
            except IncompleteResultError:
                if len(batch) > 1:
                    self._capacity[step] = cost // 2
                    continue
                failures += 1
                if failures == min(_MOST_FAILURES, len(costs)) and not optional:
                    raise
                pending = pending[1:] if failures < _MOST_FAILURES else []
                continue
            self.journal.record({keys[question]: answered[question] for question in answered})
            pending = [question for question in pending if question not in answered]
        return {question: known[key] for question, key in keys.items() if key in known}


def _first(
    pending: Sequence[Question], costs: Mapping[Question, int], capacity: int
) -> tuple[Sequence[Question], int]:
    """As many questions as fit, and at least one, with their cost."""
    cost = 0
    for count, question in enumerate(pending):
        if count and cost + costs[question] > capacity:
            return pending[:count], cost
        cost += costs[question]
    return pending, cost
