"""Reads a sheet that lists a taxonomy: with a column of parents, in levels, or as paths."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import InputError, UsageError
from kg2tax.rdf.minting import minted
from kg2tax.rdf.terms import iri, literal, parse_iri
from kg2tax.rdf.triples import Triple
from kg2tax.rdf.vocabulary import ALTERNATIVE, SKOS
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.keywords import folded
from kg2tax.sources.sheets.columns import levels
from kg2tax.sources.sheets.grids import grids_of
from kg2tax.sources.sheets.lists import tags_in, without_placeholders
from kg2tax.sources.sheets.paths import classes_along, declared, paths_of_levels
from kg2tax.sources.sheets.tables import Column, Table, table_in

# Patterns for headings. Those in capitals are of a ROBOT template.
_PARENTS = r"parent|broader|super.?class|sub.?class.?of|^is.a$|oberbegriff|^SC %( SPLIT=.+)?$"
_NAMES = r"label|name|^title$|^term$|^class$|^concept$|^child$|^category$|^begriff$"
_SYNONYMS, _DEFINITIONS = r"synonym|alt.?label", r"definition|IAO:0000115"
_OBO = "http://purl.obolibrary.org/obo/"


class NoTaxonomyError(InputError):
    """No sheet of an input lists one."""


def as_ontology(source: Input) -> Input:
    """The same input as N-Triples."""
    tables = filter(None, map(table_in, grids_of(source)))
    triples = [triple for table in tables for triple in _triples(table)]
    if not triples:
        raise NoTaxonomyError(
            f"{source.name} lists no taxonomy.",
            "It needs a column headed Parent, columns headed Level 1 and Level 2, or paths such as "
            "A > B > C.",
            source=source.name,
        )
    content = "".join(f"{s} {p} {o} .\n" for s, p, o in triples).encode()
    opener = partial(io.BytesIO, content)
    return replace(source, open_raw=opener, size=len(content), file_name=f"{source.file_name}.nt")


def has_parents(table: Table) -> bool:
    """Whether most rows have another for their parent, which the variants of a product lack."""
    found = _headed(table, _PARENTS)
    return bool(found) and 2 * len(found[0].cells) >= table.rows


def _headed(table: Table, pattern: str) -> list[Column]:
    return [each for each in table.columns if re.search(pattern, each.heading, re.I)]


def _triples(table: Table) -> list[Triple]:
    if _headed(table, _PARENTS):
        return list(_with_parents(table))
    worded = [each for each in table.columns if each.texts.str.contains(r"\p{L}{2}").any()]
    is_bare = not any(each.heading for each in table.columns) and len(worded) > 2
    if found := worded if is_bare else levels(table.columns):
        return classes_along(paths_of_levels(table, found, is_outline=True)["text"])[1]
    for column in worded:
        if (tags := tags_in(table, column, "\n", None)).path_separator:
            return classes_along(tags.cells["text"])[1]
    return []


def _with_parents(table: Table) -> Iterator[Triple]:
    """A parent may be given by its name, or by its entry in any column that identifies the rows."""
    upwards, of_names = _headed(table, _PARENTS), _headed(table, _NAMES)
    # "Parent name" only repeats "Parent ID", and need not be unique.
    parents = [each for each in upwards if each not in of_names] or upwards
    others = [each for each in table.columns if each not in upwards and len(each.cells)]
    if not others:
        raise table.error("there are parents, but no column of the classes themselves.")
    given = {text for each in parents for text in each.texts}
    key = max(others, key=lambda each: len(given.intersection(each.texts)))
    named = [each for each in others if each in of_names]
    worded = (each for each in others if not each.texts.str.contains(r"^\S*\d\S*$").all())
    keys, names = _by_row(key), _by_row(next(iter([*named, *worded]), key))
    has_iris = (c for c in others if c.heading.lower() in ("id", "iri", "uri") or c is key)
    iris = next((_by_row(c) for c in has_iris if all(map(_iri_in, c.texts))), {})

    terms, meant = dict[int, Term](), defaultdict[str, set[Term]](set)
    for row in sorted({*keys, *names}):
        name, code = names.setdefault(row, keys.get(row, "")), keys.get(row) or names[row]
        terms[row] = _iri_in(iris.get(row, "")) or minted(folded(name), folded(code))
        meant[code].add(terms[row])
    for by in (iris, names):
        taken = set(meant)
        for row in (row for row in by if row in terms and folded(by[row]) not in taken):
            meant[folded(by[row])].add(terms[row])

    above = defaultdict[int, list[Term]](list)
    for column in parents:
        for row, cell in _by_row(column).items():
            is_one = cell in meant or folded(cell) in meant or cell == "0"
            for text in [cell] if is_one else filter(None, re.split(r"\s*[|;\n]\s*", cell)):
                found = meant.get(text) or meant.get(folded(text.strip("'"))) or set()
                if len(found) > 1 or row not in terms:
                    cause = f"{text} names several classes." if found else "the class has no name."
                    raise table.error(cause, "Give each class an identifier of its own.", row)
                if not found and text not in ("0", "-1"):  # as a database marks the top
                    if not (re.search(r"[^\W\d]{2}", text) or _iri_in(text)):
                        raise table.error(f"no row has the parent {text}.", "Add it.", row)
                    found = {_iri_in(text) or minted(folded(text), folded(text))}
                    yield from () if _iri_in(text) else declared(min(found), text, ())
                above[row] += found
    for row, term in terms.items():
        yield from declared(term, names[row], above[row])
    for pattern, predicate in ((_SYNONYMS, ALTERNATIVE), (_DEFINITIONS, SKOS["definition"])):
        for row, cell in (
            pair for each in _headed(table, pattern) for pair in _by_row(each).items()
        ):
            texts = re.split(r"\s*[|;\n]\s*", cell) if predicate == ALTERNATIVE else [cell]
            yield from ((terms[row], predicate, literal(t)) for t in texts if t and row in terms)


def _by_row(column: Column) -> dict[int, str]:
    """Without the mark that keeps a spreadsheet from taking a name for a formula."""
    rows = without_placeholders(column).cells.iter_rows()
    return {row: re.sub(r"^'(?=[=+@-])", "", text) for row, text in rows}


def _iri_in(text: str) -> Term | None:
    """An identifier such as GO:0008150 is of the OBO library."""
    with suppress(UsageError, ValueError):
        if re.fullmatch(r"[A-Za-z]+:\d+", text):
            return iri(_OBO + text.replace(":", "_"))
        return parse_iri(text) if ":" in text else None
    return None
