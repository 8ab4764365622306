"""The command line. Each command parses options, calls one function of the API and prints."""

import atexit
import gc
import io
import json
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import click

from kg2tax.cli.audit import audit
from kg2tax.cli.evaluate import evaluate
from kg2tax.cli.explain import explain
from kg2tax.cli.induce import induce
from kg2tax.cli.inspect import inspect
from kg2tax.cli.relations import relations
from kg2tax.cli.remove import remove
from kg2tax.cli.terminal import in_flags, printable
from kg2tax.cli.types import types
from kg2tax.core.errors import Kg2taxError, UsageError
from kg2tax.version import __version__


class Program(click.Group):
    """Reports every failure in one way: a line on standard error, any JSON, and a status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which a new user needs them."""
        return list(self.commands)

    def main(self, args: Sequence[str] | None = None, *others: Any, **keywords: Any) -> NoReturn:
        words = list(sys.argv[1:] if args is None else args)
        try:
            status = super().main(args, *others, **{**keywords, "standalone_mode": False})
        except (click.ClickException, click.Abort, Kg2taxError, MemoryError, OSError) as error:
            usage = isinstance(error, click.UsageError | UsageError)
            command = self.commands.get(words[0]) if words else None
            status = 2 if usage else getattr(command, "failure_status", 1)
            with suppress(OSError):
                self._report(error, words)
            _drop_unwritable_output()
        sys.exit(status)

    def _report(self, error: BaseException, words: list[str]) -> None:
        if isinstance(error, click.ClickException):
            error.show(shown := io.StringIO())
            click.echo(printable(_without_secrets(shown.getvalue(), words)), nl=False, err=True)
            message = _without_secrets(error.format_message(), words)
        else:
            message = self._message(error)
            click.echo(f"Error: {printable(message)}", err=True)
        if "--json" in words:
            data = vars(error) if isinstance(error, Kg2taxError) else {}
            facts = {name: value for name, value in data.items() if name not in ("cause", "advice")}
            kind = "UsageError" if isinstance(error, click.UsageError) else type(error).__name__
            click.echo(json.dumps({"error": {"type": kind, "message": message, **facts}}))

    def _message(self, error: BaseException) -> str:
        match error:
            case UsageError():
                return in_flags(str(error), self)
            case Kg2taxError():
                return f"{error.cause} {in_flags(error.advice, self)}".strip()
            case MemoryError():
                return (
                    "Out of memory. --min-support, --subject-class or --scheduler shrinks the job."
                )
            case OSError():
                return f"{error.strerror or type(error).__name__}."
        return "Interrupted."


def _without_secrets(message: str, words: list[str]) -> str:
    """click repeats a value that it refuses, which may be a misplaced login or URL."""
    values = {part for word in words for part in (word, *word.split("=", 1))}
    for value in sorted(values, key=len, reverse=True):
        if len(value) > 2 and any(mark in value for mark in ":@?;="):
            message = message.replace(repr(value)[1:-1], "…").replace(value, "…")
    return message


def _drop_unwritable_output() -> None:
    """Python would try to write it again as it exits, and then print its own error."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _prepare_process() -> None:
    """Settings for the whole process, which a program may make and a library must not."""
    # A run makes millions of small objects and hardly a cycle, so garbage is seldom collected.
    gc.set_threshold(2_000_000)
    # Python would search every object of every library for cycles as it exits.
    atexit.register(gc.freeze)
    # polars' allocator then returns freed memory at once, and not after a second. It reads this
    # variable as it loads.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0")
    if threading.current_thread() is threading.main_thread():
        # SIGTERM acts like Ctrl-C, so that drafts and staging graphs are cleared away.
        signal.signal(signal.SIGTERM, signal.default_int_handler)


@click.group(
    cls=Program,
    commands=[inspect, induce, explain, audit, types, evaluate, relations, remove],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="kg2tax")
def main() -> None:
    """Induce a class taxonomy, clusters and sub-properties from a knowledge graph.

    A SOURCE is a SPARQL endpoint's URL, or RDF files, or - for standard input.

    \b
    Examples:
      kg2tax inspect http://localhost:3030/films/sparql
      kg2tax induce films.ttl -o taxonomy.owl --report taxonomy.html
    """
    _prepare_process()
