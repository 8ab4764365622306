"""Fills in the parameters of the files in `queries/`, each of which also runs as it stands.

| A line that ends in | Takes | And then |
|---|---|---|
| `# param` and starts with `VALUES ?name` | a sequence of IRIs | lists those |
| `# param name` | a number | has that in place of its first |
| `# param name other` | an IRI for each name | has those in place of its own, in order |
| `# param name` | a `Query` | is that query, subquery or pattern |
| `# data` | | is matched in the graphs that are being read |
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

from kg2tax.core.datatypes import Term
from kg2tax.core.resources import QUERIES
from kg2tax.rdf.terms import iri
from kg2tax.rdf.vocabulary import RESERVED_STARTS
from kg2tax.sparql.address import Parameters

_MARKED_LINE = re.compile(r"^ *(.*?) *# (param|data)(?: ([\w ]+))?$", re.MULTILINE)


@dataclass(frozen=True)
class Query:
    """SPARQL that kg2tax wrote or has checked: a query, or a piece of one."""

    text: str
    prologue: str = ""  # declarations, which must stand before the outermost query
    graphs: tuple[str, ...] = ()  # the dataset to run it in, if not the store's own
    parameters: Parameters = ()  # of the request
    blank_labels: bool = False  # whether it matters which blank node in the answer is which

    @property
    def columns(self) -> list[str]:
        """The variables of the answer. `SELECT *` has those of the subquery that follows.

        >>> Query("SELECT * { SELECT ?p (SUM(IF(?n > 1, 1, 0)) AS ?several) { } }").columns
        ['p', 'several']
        """
        clause = re.findall(r"SELECT\s(?!\*)([^{]*)", self.text)[0]
        return re.findall(r"\?(\w+)", re.sub(r"\(.*? AS ", "", clause, flags=re.DOTALL))

    @property
    def nested(self) -> "Query":
        return replace(self, text=f"{{ {self.text} }}")

    def distinct(self, variable: str) -> "Query":
        return replace(self, text=f"SELECT DISTINCT ?{variable} {{ {self.text} }}")

    def after(self, text: str) -> "Query":
        """With this text in front. An empty query stays empty."""
        return replace(self, text=f"{text} {self.text}") if text and self.text else self

    @property
    def pattern(self) -> "Query":
        """The WHERE clause alone, which stores join better than a subquery."""
        return replace(self, text=self.text[self.text.index("{") : self.text.rindex("}") + 1])


NOTHING = Query("")

Value: TypeAlias = Query | int | Term | Sequence[Term]


def bind(name: str, place: Callable[[str], str] = str, /, **values: Value) -> Query:
    """The query `NAME.rq`, or the update `NAME`. Parameters not given keep their defaults.

    `place` rewrites each line that is marked as data, to match it in the graphs that are read.
    """
    unused = set(values)

    def filled(marked: re.Match[str]) -> str:
        line, marker, names = marked.groups()
        if marker == "data":
            return place(line)
        parameters = (names or line.split()[1].lstrip("?")).split()
        unused.difference_update(parameters)
        given = [values[parameter] for parameter in parameters if parameter in values]
        return _filled(line, *given) if given else line

    text = _MARKED_LINE.sub(filled, _template(name))
    if unused:
        raise ValueError(f"{name} has no parameter {', '.join(sorted(unused))}")
    return _holding(text, *(value for value in values.values() if isinstance(value, Query)))


def bind_known(name: str, /, **values: Value) -> Query:
    """As `bind`, for one of several files, which need not all use every value."""
    lines = _MARKED_LINE.findall(_template(name))
    known = {parameter for _, _, names in lines for parameter in names.split()}
    return bind(name, **{key: value for key, value in values.items() if key in known})


def _holding(text: str, *parts: Query) -> Query:
    """A query with this text, which holds these parts and so needs their prologue and so on.

    Parts that have a setting all have the same, so `max` picks it out from the empty ones.
    """
    prologue = max((part.prologue for part in parts), default="")
    graphs = max((part.graphs for part in parts), default=())
    return Query(text, prologue, graphs, max((part.parameters for part in parts), default=()))


def stacked(*patterns: Query) -> Query:
    """The patterns one below the other, which joins them."""
    return _holding("\n".join(pattern.text for pattern in patterns), *patterns)


def union(groups: Sequence[Query]) -> Query:
    text = " UNION ".join(group.text for group in groups)
    return _holding(text if len(groups) == 1 else f"{{ {text} }}", *groups)


def is_valid_iri(term: Term) -> bool:
    try:
        return iri(term[1:-1]) == term
    except ValueError:
        return False


def checked(term: Term) -> Term:
    """The IRI itself. Raises `ValueError` for anything that a query would read otherwise."""
    if not is_valid_iri(term):
        raise ValueError(f"{term!r} is not an IRI")
    return term


def not_reserved(variable: str) -> str:
    """The SPARQL form of `not is_reserved(...)`."""
    tests = (f'!STRSTARTS(STR(?{variable}), "{start[1:]}")' for start in RESERVED_STARTS)
    return f"({' && '.join(tests)})"


def _filled(line: str, value: Value, *more: Value) -> str:
    if isinstance(value, Query):
        return value.text
    if isinstance(value, int):
        if value < 0:
            raise ValueError("A number in a query cannot be negative")
        return re.sub(r"\d+", str(value), line, count=1)
    if isinstance(value, str):
        terms = iter([checked(str(term)) for term in (value, *more)])
        # The terms of a vocabulary, which have a #, are never parameters.
        return re.sub(r"<[^<> #]*>", lambda default: next(terms, default[0]), line)
    if not value:
        raise ValueError("A list in a query cannot be empty")
    return f"{line[: line.index('{')]}{{ {' '.join(map(checked, value))} }}"


@cache
def _template(name: str) -> str:
    """A file without its comments and prefixes, so that it can stand inside another."""
    text = (QUERIES / (name if name.endswith(".ru") else f"{name}.rq")).read_text(encoding="utf-8")
    prefixes = dict(re.findall(r"^PREFIX (\w+): <(.*)>$", text, re.MULTILINE))
    text = re.sub(r"^(PREFIX .*| *#(?! param).*|)\n", "", text, flags=re.MULTILINE)
    for prefix, namespace in prefixes.items():
        text = re.sub(rf"(?<![\w:<]){prefix}:(\w+)", rf"<{namespace}\1>", text)
    return text
