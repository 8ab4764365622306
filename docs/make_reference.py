"""Writes reference.md from the help and docstrings in the code: `python docs/make_reference.py`."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import click

import kg2tax
from kg2tax.cli import main

PAGE = Path(__file__).with_name("reference.md")
HEAD = """\
# Reference

This page lists every command, option, exit status and Python name. The [glossary](glossary.md)
explains the words. `python docs/make_reference.py` writes the page from the code.

| Exit status | Meaning |
|---|---|
| 0 | The command finished. |
| 1 | The command failed. For `audit`, it finished and found errors. |
| 2 | The options are wrong. For `audit`, also any other reason why it could not judge. |

Progress, warnings and errors go to standard error. With `--json`, standard output holds one object,
which after a failure is `{"error": {"type": …, "message": …}}`.

| Environment variable | Meaning |
|---|---|
| `KG2TAX_PASSWORD` | The password for `--user`. Without it, kg2tax asks on the terminal. |
| `KG2TAX_TOKEN` | A bearer token for the endpoint. |
| `KG2TAX_HEADERS` | Further HTTP headers for the endpoint, with `NAME: VALUE` on each line. |
| `KG2TAX_MODEL_KEY` | The key for `--model-url`. No other key is sent there. |
| `KG2TAX_MODEL_HEADERS` | Further HTTP headers for the model, with `NAME: VALUE` on each line. |
| `KG2TAX_CONTACT` | Your e-mail address or web page, which is sent to endpoints in `User-Agent`. |
"""


def reference():
    parts = [HEAD, "## Commands", *commands(), "## Python functions", *functions()]
    parts += ["## Python types", *types()]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def table(header, rows):
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in [header, *cells]]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def commands():
    """An option that means the same as in `induce` is described only there."""
    described = set()
    for name, command in sorted(main.commands.items(), key=lambda item: item[0] != "induce"):
        context = click.Context(command, info_name=f"kg2tax {name}", **main.context_settings)
        text, _, examples = inspect.cleandoc(command.help).partition("\b\n")
        usage = " ".join(command.collect_usage_pieces(context))
        yield from (f"### kg2tax {name}", text)
        lines = [f"kg2tax {name} {usage}", *map(str.strip, examples.splitlines()[1:])]
        yield "```sh\n" + "\n".join(lines) + "\n```"
        shared = []
        for title, rows in command.sections(context).items():
            shared += [f"`{re.search('--[a-z-]+', row[0])[0]}`" for row in rows if row in described]
            if own := [(f"`{row[0]}`", row[1]) for row in rows if row not in described]:
                yield table([title, "Meaning"], own)
            if name == "induce":
                described.update(rows)
        if shared:
            yield f"As for [`induce`](#kg2tax-induce): {', '.join(shared)}."


def documented(item, title):
    """The prose of a docstring, and the meaning of each name in one of its sections."""
    prose, _, section = inspect.cleandoc(item.__doc__ or "").partition(f"\n{title}:\n")
    section, _, rest = section.partition("\n\n")
    entries = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    paragraphs = f"{prose}\n\n{rest}".split("\n\n")
    kept = [text.strip() for text in paragraphs if text.strip() and not text.startswith(">>>")]
    return "\n\n".join(kept), dict(entries)


def parameters(function):
    """Each as it stands in a call. Raises `KeyError` for one that the docstring leaves out."""
    meanings = documented(kg2tax.induce, "Args")[1] | documented(function, "Args")[1]
    for name, parameter in inspect.signature(function).parameters.items():
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if name != "self":
            if name not in meanings:
                raise KeyError(f"The docstring of {function.__qualname__} leaves out {name}.")
            yield f"`{name}{default}`", meanings[name]


def public(kind):
    return {name: item for name in kg2tax.__all__ if kind(item := getattr(kg2tax, name))}


def functions():
    shared = list(parameters(kg2tax.induce))
    for name, function in sorted(
        public(inspect.isfunction).items(), key=lambda f: f[0] != "induce"
    ):
        rows = list(parameters(function))
        own = [row for row in rows if name == "induce" or row not in shared]
        returned = inspect.signature(function).return_annotation.__name__
        yield from (
            f"### kg2tax.{name}()",
            documented(function, "Args")[0].partition("\n\nThe other")[0],
        )
        yield f"It returns [`{returned}`](#{returned.lower()})." if returned != "int" else ""
        yield table(["Parameter", "Meaning"], own) if own else ""
        if rest := [row[0] for row in rows if row not in own]:
            yield f"As for `induce`: {', '.join(rest)}."


def types():
    exported = public(inspect.isclass)
    for name, kind in exported.items():
        yield from (f"### {name}", documented(kind, "Attributes")[0])
        bases = [base for base in kind.__mro__[1:] if base in exported.values()]
        if bases:
            yield f"It extends [`{bases[0].__name__}`](#{bases[0].__name__.lower()})."
        own = [each for each in kind.__mro__ if "kg2tax" in each.__module__ and each not in bases]
        if rows := [row for each in own for row in members(each)]:
            yield table(["Member", "Meaning"], rows)


def members(kind):
    meanings = documented(kind, "Attributes")[1]
    for name in vars(kind).get("__annotations__", ()):
        if name not in meanings and not name.startswith("_"):
            raise KeyError(f"The docstring of {kind.__name__} leaves out {name}.")
    yield from ((f"`{name}`", meaning) for name, meaning in meanings.items())
    for name, member in vars(kind).items():
        if name.startswith("_") or not member.__doc__:
            continue
        if isinstance(member, property | cached_property):
            yield f"`{name}`", member.__doc__
        elif inspect.isfunction(member):
            text, meanings = documented(member, "Args")
            given = [*inspect.signature(member).parameters.values()][1:]
            call = inspect.Signature([each.replace(annotation=each.empty) for each in given])
            notes = (f"`{each}`: {meaning}" for each, meaning in meanings.items())
            yield f"`{name}{call}`", "<br>".join([text, *notes])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
