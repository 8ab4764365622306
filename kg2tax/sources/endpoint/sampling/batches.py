"""Asks many small questions in few requests, each within the store's time limit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kg2tax.errors import IncompleteResultError
from kg2tax.model import Progress
from kg2tax.sources.endpoint.sampling.journal import Journal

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
