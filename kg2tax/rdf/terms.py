"""Makes and takes apart terms: strings in canonical N-Triples form."""

import json
import re
from urllib.parse import unquote

import pyoxigraph

from kg2tax.errors import UsageError
from kg2tax.model import Term
from kg2tax.rdf.vocabulary import PREFIXES, XSD

_SCHEMES_WITHOUT_SLASHES = {"urn", "tag", "mailto", "doi", "info", "did", "uuid", "file"}
_PREFIX_OF = {namespace: prefix for prefix, namespace in reversed(PREFIXES.items())}


def iri(text: str) -> Term:
    """The term for an absolute IRI. Raises `ValueError` for anything else."""
    return str(pyoxigraph.NamedNode(text))


def literal(text: str, *, language: str | None = None, datatype: Term | None = None) -> Term:
    """The term for a literal. A plain string and an `xsd:string` come out the same."""
    kind = pyoxigraph.NamedNode(datatype[1:-1]) if datatype and not language else None
    return str(pyoxigraph.Literal(text, language=language or None, datatype=kind))


def integer(number: int) -> Term:
    return f'"{number}"^^{XSD["integer"]}'


def parse_iri(text: str) -> Term:
    """The term for an IRI as a user types it: bare, in angle brackets or with a known prefix.

    >>> parse_iri("dct:subject")
    '<http://purl.org/dc/terms/subject>'
    """
    text = text.strip()
    prefix, colon, rest = text.partition(":")
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    elif colon and prefix in PREFIXES:
        text = PREFIXES[prefix] + rest
    elif colon and not rest.startswith("/") and prefix.lower() not in _SCHEMES_WITHOUT_SLASHES:
        raise UsageError(
            f"The prefix of {text!r} is unknown. Give the full IRI, in angle brackets if it has "
            f"no '://', or use one of: {', '.join(PREFIXES)}."
        )
    try:
        return iri(text)
    except ValueError as error:
        raise UsageError(f"{text!r} is not an absolute IRI: {error}.") from error


def is_iri(term: Term) -> bool:
    # A triple term starts with two brackets.
    return term.startswith("<") and not term.startswith("<<")


def is_literal(term: Term) -> bool:
    return term.startswith('"')


def text_of(term: Term) -> str:
    r"""An IRI without its brackets, or a literal's own text.

    >>> text_of('"a \\"b\\""@en')
    'a "b"'
    """
    if not is_literal(term):
        return term[1:-1] if is_iri(term) else term
    quoted = term[: term.rindex('"') + 1]
    # Canonical N-Triples uses no escape that JSON lacks.
    return str(json.loads(quoted, strict=False)) if "\\" in quoted else quoted[1:-1]


def local_name(term: Term) -> str:
    """The last part of an IRI, or a literal's text.

    >>> local_name("<http://example.org/zoo#%C3%89cureuil>")
    'Écureuil'
    """
    if not term.startswith("<"):
        return text_of(term)
    text = term[1:-1].rstrip("/#")
    name = text.rpartition("/")[2].rpartition("#")[2]
    if name == text:
        name = text.rpartition(":")[2] or text
    return unquote(name) if "%" in name else name


def abbreviated(term: Term) -> str:
    """A term as a user could type it back: with a known prefix where one fits."""
    if not is_iri(term):
        return term
    parts = re.fullmatch(r"<(.*[/#])(\w+)>", term)
    if parts and parts[1] in _PREFIX_OF:
        return f"{_PREFIX_OF[parts[1]]}:{parts[2]}"
    return term[1:-1]
