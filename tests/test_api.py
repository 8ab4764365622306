"""The public names explain themselves, and the commands share one set of keywords."""

import inspect
import runpy
import typing
from functools import cached_property
from pathlib import Path

import click
import pytest

import kg2tax
from kg2tax.cli import main
from kg2tax.options import TagOptions
from tests.support.graphs import EXAMPLE

GENERATOR = Path(__file__).parent.parent / "docs" / "make_reference.py"
# The command line does these itself, through the methods of a result.
WRITING = {"output", "to_graph", "report", "table", "pairs", "patch", "parts", "dry_run", "force"}


def keywords(name):
    return inspect.signature(getattr(kg2tax, name)).parameters


def test_the_reference_is_current():
    generator = runpy.run_path(GENERATOR)
    assert generator["PAGE"].read_text("utf-8") == generator["reference"](), (
        "Run: python docs/make_reference.py"
    )


@pytest.mark.parametrize("name", main.commands)
def test_each_option_is_a_keyword_with_the_same_default(name):
    parameters = keywords(name)
    command = main.commands[name]
    parsed = command.make_context(name, [], resilient_parsing=True).params
    for option in command.params:
        if isinstance(option, click.Option) and option.name not in {
            *WRITING,
            "as_json",
            "full_tree",
        }:
            default = parameters[option.name].default
            assert option.required or (parsed[option.name] or None) == (default or None), (
                option.name
            )


@pytest.mark.parametrize("name", ["induce", "explain", "evaluate", "audit"])
def test_every_way_to_choose_tags_is_a_keyword(name):
    assert set(TagOptions.__annotations__) <= set(keywords(name))


def test_a_keyword_that_the_function_lacks_is_refused():
    with pytest.raises(TypeError, match="min_suport"):
        kg2tax.induce(EXAMPLE, min_suport=2)
    with pytest.raises(TypeError, match="new_classes"):
        kg2tax.audit(EXAMPLE, new_classes=True)


def own_types(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("kg2tax"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from own_types(argument)


def handed_out(kind):
    for base in kind.__mro__:
        for name, annotation in vars(base).get("__annotations__", {}).items():
            if not name.startswith("_"):
                yield from own_types(annotation)
    for name, member in inspect.getmembers(kind):
        getter = member.func if isinstance(member, cached_property) else member
        getter = getattr(getter, "fget", getter)
        if inspect.isfunction(getter) and not name.startswith("_"):
            yield from own_types(getter.__annotations__.get("return"))


def test_every_type_that_a_result_hands_out_is_exported():
    returned = (
        inspect.signature(getattr(kg2tax, name)).return_annotation for name in main.commands
    )
    waiting, seen = [kind for each in returned for kind in own_types(each)], set()
    while waiting:
        seen.add(kind := waiting.pop())
        waiting += set(handed_out(kind)) - seen
    assert kg2tax.Axiom in seen
    assert [kind for kind in seen if getattr(kg2tax, kind.__name__, None) is not kind] == []
