"""Finds the files that an ontology imports. Nothing is ever fetched."""

from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

import polars as pl

from kg2tax.errors import InputError
from kg2tax.model import Term
from kg2tax.rdf.terms import is_iri, text_of
from kg2tax.rdf.vocabulary import OWL, TYPE

# The name under which Protégé and ROBOT keep a folder's catalog.
CATALOG = "catalog-v001.xml"

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def open_imports(importing: pl.DataFrame, read: pl.DataFrame, files: Collection[Path]) -> set[Term]:
    """The imports in some triples that neither an ontology in `read` nor a file's name answers."""
    headers = read.filter(p=TYPE, o=OWL["Ontology"])["s"]
    known = {*map(_key, headers), *map(_key, read.filter(p=OWL["versionIRI"])["o"])}
    names = {name for path in files for name in (path.name, path.stem)}
    return {
        term
        for term in importing.filter(p=OWL["imports"])["o"]
        if is_iri(term) and _key(term) not in known and file_name(term) not in names
    }


def catalogued(wanted: Collection[Term], files: Collection[Path]) -> dict[Term, Path]:
    """The imports that a catalog beside one of these files maps to a file that exists."""
    places: dict[str, Path] = {}
    for catalog in sorted({path.resolve().with_name(CATALOG) for path in files} if wanted else ()):
        if catalog.is_file():
            places = {name: path for name, path in _entries(catalog) if path.is_file()} | places
    return {term: places[_key(term)] for term in wanted if _key(term) in places}


def file_name(term: Term) -> str:
    return text_of(term).rpartition("/")[2]


def _key(term: Term) -> str:
    """Publishers vary the scheme and the last character of one ontology's IRI."""
    return text_of(term).rstrip("/#").removeprefix("https:").removeprefix("http:")


def _entries(catalog: Path) -> Iterator[tuple[str, Path]]:
    try:
        waiting = [(ElementTree.parse(catalog).getroot(), catalog.as_uri())]
    except (OSError, ElementTree.ParseError) as error:
        cause = f"Cannot read the catalog {catalog}: {error}."
        raise InputError(cause, source=str(catalog)) from error
    while waiting:
        element, base = waiting.pop()
        base = urljoin(base, element.get(_XML_BASE, ""))
        waiting += [(inner, base) for inner in element]
        if element.tag.rpartition("}")[2] == "uri":
            place = urlsplit(urljoin(base, element.get("uri", "")))
            if place.scheme == "file":
                yield _key(f"<{element.get('name')}>"), Path(url2pathname(place.path))
