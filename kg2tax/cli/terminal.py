"""Everything that reaches the terminal: text, JSON and progress."""

import io
import json
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import click

from kg2tax.core.errors import OutputError
from kg2tax.core.messages import counted, first_few

if TYPE_CHECKING:
    from rich.progress import Progress

    from kg2tax import ModelReport, Split

# Control characters would act on the terminal, and direction overrides would reorder the line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A step that ends sooner is not worth a display, or the time that rich takes to load.
_PROGRESS_DELAY = 0.7
# How many of the requests to a language model a dry run prints.
_SHOWN = 5
# From this weight up, a model's answers are said to count in full.
_FULL_TRUST = 0.95


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def in_flags(advice: str, commands: click.Group) -> str:
    """Turns advice for Python callers into advice for the command line.

    For example, `force=True` becomes --force, and `method="smict"` becomes --method smict.
    """
    flags = {
        option.name: option.opts[-1]
        for command in commands.commands.values()
        for option in command.params
        if isinstance(option, click.Option)
    }

    def as_flag(found: re.Match[str]) -> str:
        name, value = found[1], (found[2] or "").strip("\"'")
        return f"{flags[name]} {value}".strip() if name in flags else found[0]

    return re.sub(r"`(\w+)(?:=True|=([^`]+))?`", as_flag, advice)


def say(*lines: str) -> None:
    """Each line stays one line, whatever a label in it holds."""
    _echo("\n".join(printable(line).replace("\n", "\\n") for line in lines))


def _echo(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # UTF-8 whatever the locale, since few other encodings can spell a graph's labels.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        click.echo(text)
    except BrokenPipeError:
        # The reader has all that it wants, so the command goes on to its own exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise OutputError(f"Cannot write to standard output: {error.strerror}.") from error


def as_flags(advice: str) -> str:
    """`in_flags`, while a command runs."""
    return in_flags(advice, cast(click.Group, click.get_current_context().find_root().command))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {printable(as_flags(warning))}", err=True)


def say_json(content: Mapping[str, Any]) -> None:
    _echo(json.dumps(content))


def roughly(expected: float) -> str:
    return "fewer than 1" if expected < 1 else f"about {expected:,.0f}"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned columns: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    ]


def shortened(lines: Sequence[str], most: int, rest: str = "--json lists all") -> list[str]:
    """The first lines, and one that counts the others. A single other line is kept instead."""
    extra = len(lines) - most
    return [*lines[:most], f"  … and {extra:,} more; {rest}"] if extra > 1 else list(lines)


class ProgressLine:
    """One line on standard error, drawn on terminals only."""

    def __init__(self) -> None:
        self._step: tuple[str, int, int | None] = ("Working", 0, None)
        self._timer: threading.Timer | None = None
        self._bar: Progress | None = None

    def show(self, step: str, done: int, total: int | None) -> None:
        previous, self._step = self._step, (step, done, total)
        if self._bar and (previous[0], previous[2]) == (step, total):
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif self._bar:
            self._bar.add_task(printable(step), completed=done, total=total)
            self._bar.remove_task(self._bar.task_ids[0])
        elif not self._timer and sys.stderr.isatty():
            self._timer = threading.Timer(_PROGRESS_DELAY, self._start)
            self._timer.start()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        if self._bar:
            self._bar.stop()
        self._timer = self._bar = None

    def _start(self) -> None:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        step, done, total = self._step
        bar.add_task(printable(step), completed=done, total=total)
        bar.start()
        self._bar = bar


def model_lines(report: "ModelReport | None") -> Iterator[str]:
    """What the summary of any command says about a language model."""
    if not report:
        return
    for number, messages in enumerate(report.planned[:_SHOWN], start=1):
        yield f"Request {number} of {len(report.planned):,}:"
        for message in messages:
            yield from (f"  {line}" for line in message["content"].split("\n"))
    cost = f"{counted(report.requests, 'request')} of about {report.tokens:,} tokens in all"
    if report.planned:
        rest = " --json shows them all." * (len(report.planned) > _SHOWN)
        yield f"Would send the model {cost}, and then ask again about conflicts.{rest}"
    elif report.requests:
        yield f"Sent the model {cost}."
    elif not report.answered:
        yield "The model was not asked, since nothing that has a name was left open."
    if report.trust is None:
        return
    name = f"The model ({', '.join(report.names)})" if report.names else "The model"
    test = (
        f"agreed on {report.agreed:,} of {report.tested:,} classes whose parent is known or likely"
    )
    yield f"{name} answered for {counted(report.answered, 'class', 'classes')}" + (
        f", and {test}." if report.tested else "."
    )
    if not report.trust:
        yield "This graph does not bear out its answers about parents, so those were left out."
    elif report.trust < _FULL_TRUST:
        yield f"This graph bears its answers out only in part, so they count {report.trust:.0%}."


def split_lines(splits: Sequence["Split"], most: int = 8) -> Iterator[str]:
    """Each split with its largest classes and its reason, under a heading for what became of it."""
    headings = (
        "Splits into kinds:",
        "Splits that wait for a decision:",
        "Splits that are left out:",
    )
    lines: list[list[str]] = [[], [], []]
    for each in splits:
        values = first_few((made.label for made in each.classes), 3)
        place = 0 if each.written else 1 if each.verdict == "doubtful" else 2
        into = f": {values}" if place < 2 else ""
        lines[place].append(f"  {each.label} by {each.path_label}{into}. {each.reason}")
    for heading, listed in zip(headings, lines, strict=True):
        yield from [heading, *shortened(listed, most)] if listed else ()
