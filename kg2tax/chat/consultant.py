"""Puts questions to a model, several requests at a time, until each has an answer."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from kg2tax.chat.answers_file import AnswersFile
from kg2tax.chat.requests import (
    SURENESS,
    BatchError,
    CrowdedError,
    FilteredError,
    Questions,
    Request,
    TooLongError,
    WordQuestions,
    keyed,
    one_line,
)
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.core.messages import first_few
from kg2tax.options import SMALLEST_CONTEXT, ModelOptions, progress_of

if TYPE_CHECKING:
    from kg2tax.chat.client import Chat

# The most items in a request, at each attempt. A model would answer the same request in the same
# way, so the questions that are left are asked in smaller groups.
_BATCHES = (60, 20, 8)
# An attempt ends after so many replies in a row that hold no answer.
_PATIENCE = 6


@dataclass(frozen=True)
class ModelReport:
    """What a language model was asked, and how it did.

    Attributes:
        names: The models whose answers were used, as far as they are known.
        answered: The classes or relations that have an answer.
        requests: How many this run sent, or would send.
        tokens: An estimate of the tokens in those requests.
        planned: In a dry run, the messages of each request.
        unanswered: The names of what it was asked about in vain.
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
    unanswered: tuple[str, ...] = ()
    tested: int = 0
    agreed: int = 0
    trust: float | None = None
    same: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass
class _Asking:
    questions: Questions
    marks: dict[str, str]  # for each row
    total: int
    waiting: dict[int, str]  # the items without an answer, each with what came instead
    given_up: set[int] = field(default_factory=set)  # those on which the server has failed
    failure: BatchError | None = None  # the last

    @property
    def open(self) -> list[int]:
        return [item for item in self.waiting if item not in self.given_up]


class Consultant:
    """A model, its answers file or both. It contacts nothing until it must `ask`."""

    def __init__(self, options: ModelOptions) -> None:
        self.model, self._options = options.get("model"), options
        self._context = options["model_context"]
        self._at_once = options["model_requests"]
        if bool(self.model) != bool(options.get("model_url")):
            raise UsageError("`model` and `model_url` need each other.")
        path = options.get("answers")
        self.file = AnswersFile(Path(path) if path else None, may_be_new=bool(self.model))
        self.dry_run, self._progress = options["dry_run"], progress_of(options)
        self._sent: list[int] = []  # the tokens of each request
        self._planned: list[Request] = []
        self._has_answered = False
        self._unanswered: list[str] = []
        self._on_cuts = ""  # the warning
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
        sent = len(tokens), sum(tokens), planned
        return ModelReport(names, answered, *sent, tuple(self._unanswered), **trial)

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
        marks = {"model": self.model, "hierarchy": hierarchy}
        asking = _Asking(questions, marks, len(items), dict.fromkeys(items, ""))
        for most in _BATCHES:
            while asking.open and (cuts := self._attempt(asking, most)):
                self._shorten(cuts)
        if not asking.waiting:
            return
        reasons = first_few(dict.fromkeys(filter(None, asking.waiting.values())), 2)
        if is_vital and not (self._has_answered or self.model in self.file.models):
            raise asking.failure or EndpointError(
                f"The model at {self._chat.url} gave no usable answer to "
                f"{len(self._sent):,} requests. What came instead: {reasons}",
                "It must reply in JSON. Check `model`, `model_url` and `model_parameters`.",
                url=self._chat.url,
            )
        self._unanswered += (names := [questions.name(item) for item in asking.waiting])
        self.warnings.append(
            f"The model gave no answer about {first_few(names, _BATCHES[0])}. "
            f"What came instead: {reasons}"
        )

    @cached_property
    def _chat(self) -> "Chat":
        # Imported on use, as a run without a model needs no HTTP library.
        from kg2tax.chat.client import Chat

        return Chat(self._options)

    def _attempt(self, asking: _Asking, most: int) -> list[TooLongError]:
        """Asks what is open once. Returns an error for each prompt that was too long."""
        chat, questions, waiting = self._chat, asking.questions, asking.waiting
        stop, errors, in_vain = threading.Event(), list[Exception](), list[Request]()

        def send(request: Request) -> None:
            if stop.is_set():
                return
            self._sent.append(request.tokens)
            try:
                (answers, reason), items = chat.ask(request), keyed(request.items)
                in_vain.append(request)
                waiting.update(dict.fromkeys(request.items, reason))
                rows = {at: _rows(questions, at, answers.get(key)) for key, at in items.items()}
                self.file.add([row | asking.marks for of_item in rows.values() for row in of_item])
                for item in filter(rows.get, rows):
                    del waiting[item]
                    self._has_answered = True
                    in_vain.clear()
            except BatchError as error:
                in_vain.append(request)
                asking.failure = error
                waiting.update(dict.fromkeys(request.items, error.cause))
                if not isinstance(error, FilteredError):
                    asking.given_up.update(request.items)
                    # Then it is the server that fails, and not the batch.
                    if len(in_vain) >= _PATIENCE or not (error.status or self._has_answered):
                        errors.append(error)
            except Exception as error:
                # Raised once the requests that are under way have been answered and kept.
                errors.append(error)
            if errors or len(in_vain) >= _PATIENCE:
                stop.set()

        requests = list(questions.requests(asking.open, self._context, most))
        self._progress("Asking the model", asking.total - len(waiting), asking.total)
        # Unlike an executor's, these threads do not hold up a process that is interrupted.
        with ThreadPool(min(self._at_once, len(requests))) as pool:
            for _ in pool.imap_unordered(send, requests):
                self._progress("Asking the model", asking.total - len(waiting), asking.total)
        for error in errors:
            if not isinstance(error, TooLongError):
                raise error
        return [error for error in errors if isinstance(error, TooLongError)]

    def _shorten(self, cuts: Sequence[TooLongError]) -> None:
        """Lowers the context to the server's if that shows, and else by three tenths."""
        known = [cut.context for cut in cuts if cut.context and cut.context < self._context]
        if self._at_once > 1 and any(isinstance(cut, CrowdedError) for cut in cuts):
            self._at_once = 1
            if not known:
                return
        if self._context <= SMALLEST_CONTEXT:
            raise EndpointError(
                f"The model at {self._chat.url} cuts or refuses even the shortest prompts. "
                f"{cuts[0].reason}".strip(),
                "Give it a context of 4,000 tokens or more.",
                url=self._chat.url,
            )
        self._context = max(min(known or [int(0.7 * self._context)]), SMALLEST_CONTEXT)
        self.warnings[:] = [each for each in self.warnings if each != self._on_cuts]
        self._on_cuts = (
            f"The server cut or refused long prompts, so they were sent again for a context of "
            f"{self._context:,} tokens. A larger context gives better answers."
        )
        self.warnings.append(self._on_cuts)


def _rows(questions: Questions, item: int, answer: object) -> list[dict[str, str]]:
    """Models are wrong more often about a second parent, so a further row is one step less sure."""
    sureness = one_line(answer.get("sureness")).lower() if isinstance(answer, dict) else ""
    if not (isinstance(answer, dict) and sureness in SURENESS):
        return []
    less_sure = "probable" if sureness == "sure" else "guess"
    rows = enumerate(questions.rows(item, answer))
    return [{**row, "sureness": less_sure if place else sureness} for place, row in rows]
