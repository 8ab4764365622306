"""Makes the flags of a command from the declarations in `kg2tax.options`, and adds its outputs."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, get_args, get_origin

import click

from kg2tax.cli.command import Command, Flag
from kg2tax.options import (
    PRINTING,
    WHERE,
    InduceOptions,
    Option,
    PathName,
    SourceLike,
    Texts,
    choices_of,
    declared,
)

Function: TypeAlias = Callable[..., Any]

FILE = click.Path(dir_okay=False, path_type=Path)


def _only_a_name(user: str) -> str:
    if ":" in user:
        raise click.BadParameter("Give only the name, and put the password in KG2TAX_PASSWORD.")
    return user


def _files_by_url(given: tuple[str, ...]) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in given]
    if not all(url and file for url, _, file in pairs):
        raise click.BadParameter("Give the context's URL and your copy of it, as URL=FILE.")
    return {url: file for url, _, file in pairs}


def _headers(given: tuple[str, ...]) -> dict[str, str]:
    from kg2tax.sources.selection import parse_headers

    return parse_headers(given)


# For the options whose text on a command line is not yet their value.
_PARSERS: dict[str, Function] = {
    "user": _only_a_name,
    "contexts": _files_by_url,
    "headers": _headers,
}
_RANGES = {
    "timeout": click.FloatRange(min=0, min_open=True),
    "sample": click.IntRange(min=1),
    "min_support": click.IntRange(min=1),
}


def _spelling(name: str, option: Option) -> str:
    return option.flag or f"--{name.replace('_', '-')}"


def _flag(name: str, hint: Any, option: Option) -> Flag:
    members = (hint, *get_args(hint))
    multiple = hint in (Texts, SourceLike) or any(get_origin(each) is Mapping for each in members)
    kind: Any = next((number for number in (int, float) if number in members), str)
    if hint == PathName | None:
        kind = FILE
    elif choices_of(hint):
        kind = click.Choice(choices_of(hint))

    def parsed(_context: click.Context, _flag: click.Parameter, given: Any) -> Any:
        is_given = given not in (None, ())
        return _PARSERS.get(name, lambda value: value)(given) if is_given else option.default

    others = declared(InduceOptions)
    text = re.sub(r"`(\w+)`", lambda named: _spelling(named[1], others[named[1]][1]), option.help)
    return Flag(
        [_spelling(name, option), name],
        section=option.section,
        help=text + " Repeatable." * multiple,
        metavar=option.metavar,
        callback=parsed,
        show_default=bool(option.default),
        **({"is_flag": True} if hint is bool else {"type": _RANGES.get(name, kind)}),
        **({"multiple": True} if multiple else {"default": option.default}),
    )


def switch(*names: str, section: str, help: str) -> Flag:
    return Flag(names, section=section, help=help, is_flag=True)


def output(*names: str, metavar: str, help: str) -> Flag:
    return Flag(names, section=WHERE, help=help, metavar=metavar, type=FILE)


SOURCES = click.Argument(["sources"], metavar="SOURCE...", nargs=-1, required=True)
REPORT = output("--report", metavar="FILE.html", help="Write a web page.")
FORCE = switch(
    "--force",
    section=WHERE,
    help="Replace a file that kg2tax did not write, or that has been changed since.",
)
WRITING = (
    output(
        "-o",
        "--output",
        metavar="FILE",
        help="Write a file: .owl, .rdf, .ttl, .nt or .jsonld. A taxonomy may also be a sheet: "
        ".csv, .tsv or .xlsx.",
    ),
    Flag(
        ["--to-graph"],
        section=WHERE,
        metavar="IRI",
        help="Write a named graph, replacing kg2tax's own.",
    ),
    REPORT,
    FORCE,
)
_JSON = switch("--json", "as_json", section=PRINTING, help="Print one JSON object instead.")


def flags_of(kind: type) -> list[Flag]:
    return [
        _flag(name, hint, option)
        for name, (hint, option) in declared(kind).items()
        if option.section
    ]


def command(kind: type, *own: click.Parameter, **settings: Any) -> Callable[[Function], Command]:
    """A command with its `own` parameters, and a flag for each option of that `kind`."""
    return click.command(cls=Command, params=[*own, *flags_of(kind), _JSON], **settings)
