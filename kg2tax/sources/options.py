"""The options that several jobs share."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from kg2tax.errors import InputError, UsageError
from kg2tax.model import Progress, Term
from kg2tax.rdf.terms import parse_iri
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.sources.protocol import Selection

PathName: TypeAlias = str | os.PathLike[str]


class ConnectionOptions(TypedDict, total=False):
    """How to reach an endpoint."""

    update_endpoint: str | None
    user: str | None
    password: str | Callable[[], str] | None  # else KG2TAX_PASSWORD
    token: str | None  # else KG2TAX_TOKEN
    timeout: float | None  # seconds for one request
    ca_file: PathName | None
    progress: Progress | None


class SourceOptions(ConnectionOptions, total=False):
    """What to read."""

    graphs: str | Iterable[str]
    skip_invalid: bool


class TagOptions(SourceOptions, total=False):
    """What counts as a tag, and whose tags count."""

    predicates: str | Iterable[str]
    tags: Literal["values", "predicates", "pairs"]
    min_support: int | None
    subject_class: str | None
    subject_query: PathName | None
    scheduler: str | None


def check_names(options: Mapping[str, object], known: type) -> None:
    """Python does not hold keywords to their `TypedDict`, and a misspelt one must not pass."""
    unknown = sorted(set(options) - set(known.__annotations__))
    if unknown:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"The {name} must be one of {', '.join(choices)}, not {value!r}.")


def parse_iris(given: str | Iterable[str]) -> tuple[Term, ...]:
    return tuple(sorted(set(map(parse_iri, [given] if isinstance(given, str) else given))))


def selection_of(options: TagOptions) -> Selection:
    kind = options.get("tags", "values")
    check_choice("kind of tags", kind, ("values", "predicates", "pairs"))
    min_support = options.get("min_support")
    if min_support is None:
        # Most pairs are a name or a number that one subject has, and would each become a class.
        min_support = 2 if kind == "pairs" else 1
    if min_support < 1:
        raise UsageError("--min-support must be at least 1.")
    subject_class, query = options.get("subject_class"), options.get("subject_query")
    return Selection(
        predicates=parse_iris(options.get("predicates", ()))
        or ((TYPE,) if kind == "values" else ()),
        bare=kind == "predicates",
        min_support=min_support,
        subject_class=parse_iri(subject_class) if subject_class else None,
        subject_query=_query_text(Path(query)) if query else None,
    )


def _query_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the query in {path}: {error}.") from error
