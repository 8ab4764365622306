"""Makes the flags of a command from the declarations in `kg2tax.options`, and adds its outputs."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast, get_args, get_origin

import click

from kg2tax import options
from kg2tax.cli.run import Output, Run
from kg2tax.export.files import PAGE, TABLE, FileKind
from kg2tax.options import OWN, PRINTING, WHERE, Option
from kg2tax.options.keywords import choices_of, declared, flag_of

Function: TypeAlias = Callable[..., Any]

FILE = click.Path(dir_okay=False, path_type=Path)


class Flag(click.Option):
    """An option that knows its section of the help, and what it writes if it names an output."""

    def __init__(
        self, names: Sequence[str], section: str = OWN, writer: Output | None = None, **rest: Any
    ) -> None:
        super().__init__(names, **rest)
        self.section, self.writer = section, writer


class Command(click.Command):
    # `parse_args` refuses them itself. click would repeat them, and one may well be a password.
    allow_extra_args = True

    def __init__(self, *arguments: Any, failure_status: int = 1, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.failure_status = failure_status

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if super().parse_args(ctx, args) and not ctx.resilient_parsing:
            ctx.fail("There are too many arguments. They are not shown, as one may be a secret.")
        return ctx.args

    def invoke(self, ctx: click.Context) -> None:
        flags = (each for each in self.params if isinstance(each, Flag))
        run = Run(ctx.params, {str(flag.name): flag.writer for flag in flags if flag.writer})
        ctx.call_on_close(run.progress.stop)
        cast(Function, self.callback)(run)

    def sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """Each option's flags and help, grouped by purpose."""
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in options.SECTIONS}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (row := each.get_help_record(ctx)):
                sections[each.section if isinstance(each, Flag) else PRINTING].append(row)
        return {title: rows for title, rows in sections.items() if rows}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, rows in self.sections(ctx).items():
            with formatter.section(title):
                formatter.write_dl(rows)


def _only_a_name(user: str) -> str:
    if ":" in user:
        raise click.BadParameter("Give only the name, and put the password in KG2TAX_PASSWORD.")
    return user


def _files_by_url(given: tuple[str, ...]) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in given]
    if not all(url and file for url, _, file in pairs):
        raise click.BadParameter("Give the context's URL and your copy of it, as URL=FILE.")
    return {url: file for url, _, file in pairs}


def _values_by_name(given: tuple[str, ...]) -> dict[str, object]:
    """A value that is no JSON is a text, as in reasoning_effort=low."""
    values: dict[str, object] = {}
    for name, equals, text in (each.partition("=") for each in given):
        if not (name and equals):
            raise click.BadParameter("Give it as NAME=VALUE.")
        try:
            values[name] = json.loads(text)
        except ValueError:
            values[name] = text
    return values


# For the options whose text on a command line is not yet their value.
_PARSERS: dict[str, Function] = {
    "user": _only_a_name,
    "contexts": _files_by_url,
    "headers": options.parse_headers,
    "model_headers": options.parse_headers,
    "model_parameters": _values_by_name,
}


def _flag(name: str, hint: Any, option: Option) -> Flag:
    """The type `hint` says whether it is a switch or can be repeated, and what its value is."""
    members = (hint, *get_args(hint))
    is_mapping = any(get_origin(each) is Mapping for each in members)
    multiple = is_mapping or hint in (options.Texts, options.SourceLike)
    kind: Any = next((number for number in (int, float) if number in members), str)
    if hint == options.PathName | None:
        kind = FILE
    elif choices_of(hint):
        kind = click.Choice(choices_of(hint))

    def parsed(_context: click.Context, _flag: click.Parameter, given: Any) -> Any:
        is_given = given not in (None, ())
        return _PARSERS.get(name, lambda value: value)(given) if is_given else option.default

    text = re.sub(r"`(\w+)`", lambda named: flag_of(named[1]), option.help)
    # A switch with three states has a flag for each of two, and the third is its default.
    flags = f"{flag_of(name)}/--no-{flag_of(name)[2:]}" if hint == bool | None else flag_of(name)
    return Flag(
        [flags, name],
        section=option.section,
        help=text + " Repeatable." * multiple,
        metavar=option.metavar,
        callback=parsed,
        show_default=bool(option.default),
        **({"is_flag": True} if bool in members else {"type": kind}),
        **({"multiple": True} if multiple else {"default": option.default}),
    )


def output(name: str, kind: FileKind, method: str, help: str) -> Flag:
    """A flag that names a file of this `kind`, which that `method` of the result writes."""
    metavar = f"FILE{next(iter(kind))}"
    return Flag([name], WHERE, Output(kind, method), metavar=metavar, help=help, type=FILE)


def table_output(help: str) -> Flag:
    return output("--table", TABLE, "save_table", help)


SOURCES = click.Argument(["source"], metavar="SOURCE...", nargs=-1, required=True)
REPORT = output("--report", PAGE, "report", "Write a web page.")
_FORCE = "Replace a file that kg2tax did not write, or that has been changed since."
FORCE = Flag(["--force"], WHERE, is_flag=True, help=_FORCE)
_JSON = Flag(["--json", "as_json"], PRINTING, is_flag=True, help="Print one JSON object instead.")


def rdf_outputs(kind: FileKind) -> list[Flag]:
    """The outputs of a command whose result is RDF. `kind` has the extensions that -o takes."""
    to_file = (
        "Write a file: .owl, .rdf, .ttl, .nt or .jsonld. A taxonomy may also be a sheet: "
        ".csv, .tsv or .xlsx."
    )
    to_graph = "Write a named graph, replacing kg2tax's own."
    return [
        Flag(
            ["-o", "--output"], WHERE, Output(kind, "save"), metavar="FILE", help=to_file, type=FILE
        ),
        Flag(["--to-graph"], WHERE, metavar="IRI", help=to_graph),
        REPORT,
        FORCE,
    ]


def flags_of(kind: type) -> list[Flag]:
    return [
        _flag(name, hint, option)
        for name, (hint, option) in declared(kind).items()
        if option.section
    ]


def command(kind: type, *own: click.Parameter, **settings: Any) -> Callable[[Function], Command]:
    """A command with its `own` parameters, and a flag for each option of that `kind`.

    The function that it decorates gets a `Run`, and its docstring is the command's help.
    """
    return click.command(cls=Command, params=[*own, *flags_of(kind), _JSON], **settings)
