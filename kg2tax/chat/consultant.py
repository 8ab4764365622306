"""Puts questions to a model, several requests at a time, until each has an answer."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from kg2tax.chat.answers_file import AnswersFile
from kg2tax.chat.requests import (
    SURENESS,
    Questions,
    Request,
    TooLongError,
    WordQuestions,
    keyed,
    one_line,
)
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.options import SMALLEST_CONTEXT, ModelOptions, progress_of

if TYPE_CHECKING:
    from kg2tax.chat.client import Chat

# The most items in a request, at each attempt. A model would answer the same request in the same
# way, so the questions that are left are asked in smaller groups.
_BATCHES = (60, 20, 8)
# An attempt ends after so many replies in a row that hold no answer.
_PATIENCE = 6
# A local model may need minutes for each request, and takes them in turn.
_TIMEOUT = 1800


@dataclass(frozen=True)
class ModelReport:
    """What a language model was asked, and how it did.

    Attributes:
        names: The models whose answers were used, as far as they are known.
        answered: The classes or relations that have an answer.
        requests: How many this run sent, or would send.
        tokens: An estimate of the tokens in those requests.
        planned: In a dry run, the messages of each request.
        tested: The classes with a known or likely parent, on which the answers were tested.
        agreed: Those on which the model gave that parent, or had a reason for another.
        trust: How far its answers count, from 0 to 1. `None` where nothing tests them.
        same: Pairs of IRIs that it calls the same class.
    """

    names: tuple[str, ...]
    answered: int
    requests: int
    tokens: int
    planned: tuple[list[dict[str, str]], ...] = field(repr=False)
    tested: int = 0
    agreed: int = 0
    trust: float | None = None
    same: tuple[tuple[str, str], ...] = field(default=(), repr=False)


class Consultant:
    """A model, its answers file or both. It contacts nothing until it must `ask`."""

    def __init__(self, options: ModelOptions) -> None:
        self.model, self._url = options.get("model"), options.get("model_url")
        self._context = options["model_context"]
        self._at_once = options["model_requests"]
        if bool(self.model) != bool(self._url):
            raise UsageError("`model` and `model_url` need each other.")
        path = options.get("answers")
        self.file = AnswersFile(Path(path) if path else None, may_be_new=bool(self.model))
        self.dry_run, self._progress = options["dry_run"], progress_of(options)
        self._timeout = options.get("timeout") or _TIMEOUT
        self._sent: list[int] = []  # the tokens of each request
        self._planned: list[Request] = []
        self._has_answered = False
        self.warnings: list[str] = []

    @staticmethod
    def of(options: ModelOptions) -> "Consultant | None":
        is_wanted = options.get("model") or options.get("model_url") or options.get("answers")
        return Consultant(options) if is_wanted else None

    def report(self, models: Sequence[str], answered: int, **trial: Any) -> ModelReport:
        tokens = [*self._sent, *(request.tokens for request in self._planned)]
        planned = tuple(request.messages for request in self._planned)
        names = tuple(sorted(set(models) - {""}))
        if self.model and not self.dry_run and (others := set(names) - {self.model}):
            self.warnings.append(
                f"The answers of {', '.join(sorted(others))} were kept. To ask this model about "
                "everything, give other `answers`."
            )
        self.warnings += [each for each in self.file.warnings if each not in self.warnings]
        return ModelReport(names, answered, len(tokens), sum(tokens), planned, **trial)

    def answers_to(self, questions: WordQuestions, *, is_vital: bool = True) -> pl.DataFrame:
        """Their rows in the `file`, after asking those that it lacks."""
        answered = set(self.file.rows(questions.question)["child"])
        lacking = [at for at, iri in enumerate(questions.iris) if iri not in answered]
        self.ask(questions, lacking, is_vital=is_vital)
        return self.file.rows(questions.question).filter(pl.col("child").is_in(questions.iris))

    def ask(
        self, questions: Questions, items: Sequence[int], hierarchy: str = "", is_vital: bool = True
    ) -> None:
        """Adds the answers to the `file`. If it `is_vital`, having none at all is an error."""
        if not (self.model and len(items)):
            return
        if self.dry_run:
            self._planned += questions.requests(items, self._context, _BATCHES[0])
            return
        self.file.start_round()
        marks, waiting = {"model": self.model, "hierarchy": hierarchy}, dict.fromkeys(items)
        for most in _BATCHES:
            while waiting and (cuts := self._attempt(questions, waiting, most, marks, len(items))):
                self._shorten(cuts)
        self._has_answered |= len(waiting) < len(items)
        if is_vital and not self._has_answered:
            raise EndpointError(
                f"The model at {self._chat.url} gave no usable answer to "
                f"{len(self._sent):,} requests.",
                "It must reply in JSON. Check `model` and `model_url`, or try a larger model.",
                url=self._chat.url,
            )
        if waiting:
            self.warnings.append(f"Questions that the model left unanswered: {len(waiting):,}.")

    @cached_property
    def _chat(self) -> "Chat":
        # Imported on use, as a run without a model needs no HTTP library.
        from kg2tax.chat.client import Chat

        return Chat(self.model or "", self._url or "", self._timeout)

    def _attempt(
        self,
        questions: Questions,
        waiting: dict[int, None],
        most: int,
        marks: Mapping[str, str],
        total: int,
    ) -> list[Exception]:
        """Takes what is answered out of `waiting`. Returns an error for each prompt too long."""
        chat, stop, failures = self._chat, threading.Event(), list[Exception]()
        in_vain: list[Request] = []

        def send(request: Request) -> None:
            if stop.is_set():
                return
            try:
                self._sent.append(request.tokens)
                reply, items = chat.ask(request), keyed(request.items)
                rows = {item: _rows(questions, item, reply.get(key)) for key, item in items.items()}
                self.file.add([{**row, **marks} for of_item in rows.values() for row in of_item])
                for item in filter(rows.get, rows):
                    del waiting[item]
                in_vain[:] = [] if any(rows.values()) else [*in_vain, request]
            except Exception as error:
                # Raised once the requests that are under way have been answered and kept.
                failures.append(error)
            if failures or len(in_vain) >= _PATIENCE:
                stop.set()

        requests = list(questions.requests(list(waiting), self._context, most))
        self._progress("Asking the model", total - len(waiting), total)
        # Unlike an executor's, these threads do not hold up a process that is interrupted.
        with ThreadPool(min(self._at_once, len(requests))) as pool:
            for _ in pool.imap_unordered(send, requests):
                self._progress("Asking the model", total - len(waiting), total)
        for failure in failures:
            if not isinstance(failure, TooLongError):
                raise failure
        return failures

    def _shorten(self, failures: Sequence[Exception]) -> None:
        """Lowers the context by three tenths, or to what the server has read if that is less."""
        if self._context <= SMALLEST_CONTEXT:
            raise EndpointError(
                f"The model at {self._chat.url} cuts or refuses even the shortest prompts.",
                "Give it a context of 4,000 tokens or more.",
                url=self._chat.url,
            )
        read = [tokens for failure in failures for tokens in failure.args]
        self._context = max(min([int(0.7 * self._context), *read]), SMALLEST_CONTEXT)
        self.warnings[:] = [
            f"The server cut or refused long prompts, so they were sent again for a context of "
            f"{self._context:,} tokens. A larger context gives better answers."
        ]


def _rows(questions: Questions, item: int, answer: object) -> list[dict[str, str]]:
    """Models are wrong more often about a second parent, so a further row is one step less sure."""
    sureness = one_line(answer.get("sureness")).lower() if isinstance(answer, dict) else ""
    if not (isinstance(answer, dict) and sureness in SURENESS):
        return []
    less_sure = "probable" if sureness == "sure" else "guess"
    rows = enumerate(questions.rows(item, answer))
    return [{**row, "sureness": less_sure if place else sureness} for place, row in rows]
