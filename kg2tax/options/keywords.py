"""Turns the declared options into the checked keywords of a function, and spells them as flags."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, ParamSpec, TypeVar, cast, get_args, get_origin

from kg2tax.core.errors import UsageError
from kg2tax.options import SMALLEST_CONTEXT, InduceOptions, Option, Texts

# The least and the most that a number may be, by the word that stands for it in the help.
_BOUNDS = {"N": (1, 10**9), "SECONDS": (0.001, 10**9), "TOKENS": (SMALLEST_CONTEXT, 10**9)}
_BOUNDS |= dict.fromkeys(("A", "P", "SHARE"), (0, 1))


@functools.cache
def declared(kind: type) -> dict[str, tuple[Any, Option]]:
    """The type and the declaration of each option of a class such as `InduceOptions`."""
    found = {}
    for name, annotation in kind.__annotations__.items():
        hint, option = get_args(annotation)
        default = False if hint is bool else () if hint == Texts else option.default
        found[name] = hint, option._replace(default=default)
    return found


def choices_of(hint: Any) -> tuple[str, ...]:
    """The values of a `Literal`, also of an optional one."""
    literals = (each for each in (hint, *get_args(hint)) if get_origin(each) is Literal)
    return get_args(next(literals, None))


def _check(name: str, value: Any, choices: Collection[str], option: Option) -> None:
    if choices and value not in choices:
        raise UsageError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}.")
    if (bounds := _BOUNDS.get(option.metavar or "")) and not bounds[0] <= value <= bounds[1]:
        raise UsageError(f"`{name}` must be between {bounds[0]:,} and {bounds[1]:,}, not {value}.")


def flag_of(name: str) -> str:
    """How the command line spells an option of `induce`, or any that has no flag of its own."""
    flag = declared(InduceOptions)[name][1].flag if name in declared(InduceOptions) else None
    return flag or f"--{name.replace('_', '-')}"


def as_arguments(keywords: Mapping[str, Any]) -> list[str]:
    """
    >>> as_arguments({"graphs": ["urn:a", "urn:b"], "skos": True, "split": None})
    ['--graph', 'urn:a', '--graph', 'urn:b', '--skos']
    """
    words = []
    for name, value in keywords.items():
        for each in filter(None, value if isinstance(value, list | tuple) else [value]):
            words += [flag_of(name)] if each is True else [flag_of(name), str(each)]
    return words


Options = TypeVar("Options")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_defaults(given: Mapping[str, object], kind: type[Options]) -> Options:
    """All the options of that kind, as they are given or else by default."""
    options = declared(cast(type, kind)).items()
    return kind(**{name: given.get(name, option.default) for name, (_, option) in options})


def takes_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a public function that ends in `**options: Unpack[SomeOptions]`.

    The function gets every option, with its default if need be, and an unknown keyword is a
    `TypeError`. `help` shows the options as keywords of their own.
    """
    signature = inspect.signature(function)
    *parameters, unpacked = signature.parameters.values()
    options, described = declared(get_args(unpacked.annotation)[0]), ""
    for name, (hint, option) in options.items():
        parameters.append(
            unpacked.replace(
                name=name, kind=unpacked.KEYWORD_ONLY, default=option.default, annotation=hint
            )
        )
        described += f"\n    {name}: {option.help}"
    signature = signature.replace(parameters=parameters)

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        for name, (hint, option) in options.items():
            if call.arguments[name] is None:
                call.arguments[name] = option.default
            else:
                _check(name, call.arguments[name], choices_of(hint), option)
        return function(*call.args, **call.kwargs)

    vars(checked)["__signature__"] = signature
    checked.__doc__ = inspect.cleandoc(function.__doc__ or "") + described
    return checked
