"""What every command does alike: its help, and how it fails."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import click

from kg2tax.cli.terminal import in_flags, printable
from kg2tax.core.errors import Kg2taxError, UsageError
from kg2tax.options import OWN, PRINTING, SECTIONS


class Flag(click.Option):
    """An option that knows its section of the help."""

    def __init__(self, names: Sequence[str], section: str = OWN, **settings: Any) -> None:
        super().__init__(names, **settings)
        self.section = section


class Command(click.Command):
    # They are refused below, without click's echo: a surplus argument is often a password.
    allow_extra_args = True

    def __init__(self, *arguments: Any, failure_status: int = 1, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.failure_status = failure_status

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if super().parse_args(ctx, args) and not ctx.resilient_parsing:
            ctx.fail("There are too many arguments. They are not shown, as one may be a secret.")
        return ctx.args

    def sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """Each option's flags and help, grouped by purpose."""
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in SECTIONS}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (row := each.get_help_record(ctx)):
                sections[each.section if isinstance(each, Flag) else PRINTING].append(row)
        return {title: rows for title, rows in sections.items() if rows}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, rows in self.sections(ctx).items():
            with formatter.section(title):
                formatter.write_dl(rows)


class Program(click.Group):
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
