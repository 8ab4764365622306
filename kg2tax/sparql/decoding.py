"""Makes terms of what a store sends: cells of a JSON result, or text that a query has packed.

"Packed" text lets one cell of an answer hold many rows.
It has a line for each row and a tab between terms. An IRI stands as it is, a blank node starts
with `_:`, and a literal is a quote, its percent-encoded text, its language and its datatype.
"""

from typing import Any
from urllib.parse import unquote

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import PLAIN_IRI, literal
from kg2tax.rdf.vocabulary import XSD
from kg2tax.sparql.binding import is_valid_iri
from kg2tax.sparql.dialects import Dialect

# A blank node whose label the store keeps to itself, or a triple term.
UNNAMED = "_:"
# Stores take in IRIs with spaces and worse, which no RDF syntax or query could hold.
INVALID = "<>"
# Older Virtuosos pass blank nodes off as IRIs.
BLANK_STARTS = ("_:", "nodeID://")

# Virtuoso keeps booleans as numbers.
_BOOLEANS = {"0": "false", "1": "true"}


def packing(variable: str, dialect: Dialect, *, blank_labels: bool = False) -> str:
    """A SPARQL expression for the packed text of a variable's value."""
    v = f"?{variable}"
    text = dialect.percent_encoding.format(f"STR({v})")
    as_literal = f"""CONCAT('"', {text}, " ", LANG({v}), " ", COALESCE(STR(DATATYPE({v})), ""))"""
    as_blank = f'CONCAT("_:", COALESCE(STR({v}), ""))' if blank_labels else '"_:"'
    # Virtuoso holds every grouped subject to be an IRI, so blank nodes must be asked for first.
    named = f'IF(isLiteral({v}), {as_literal}, IF(isIRI({v}), STR({v}), "_:"))'
    return f"IF(isBlank({v}), {as_blank}, {named})"


def unpacked(text: str) -> Term:
    """The term for packed text. An IRI still has to pass `validated`.

    >>> unpacked('"a%09b en ')
    '"a\\\\tb"@en'
    """
    if text.startswith('"'):
        encoded, language, datatype = [*text[1:].split(" ", 2), "", ""][:3]
        return _literal(unquote(encoded), language, datatype)
    return _blank(text[2:]) if text.startswith("_:") else _node(text)


def from_json(cell: dict[str, Any]) -> Term:
    """The term for a cell. An IRI still has to pass `validated`."""
    if cell["type"] == "uri":
        return _node(cell["value"])
    if cell["type"] in ("literal", "typed-literal"):
        return _literal(cell["value"], cell.get("xml:lang", ""), cell.get("datatype", ""))
    return _blank(cell["value"]) if cell["type"] == "bnode" else UNNAMED


def validated(terms: pl.Series) -> pl.Series:
    """The same terms, with `INVALID` for each that looks like an IRI and is none."""
    doubtful = terms.filter(terms.str.starts_with("<") & ~terms.str.contains(f"^{PLAIN_IRI}$"))
    invalid = [term for term in doubtful.unique() if not is_valid_iri(term)]
    return terms.replace(invalid, INVALID) if invalid else terms


def _node(text: str) -> Term:
    return _blank(text) if text.startswith(BLANK_STARTS) else f"<{text}>"


def _blank(label: str) -> Term:
    """In hexadecimal, since a store's label may hold characters that N-Triples forbids."""
    return f"_:b{label.encode().hex()}" if label else UNNAMED


def _literal(text: str, language: str, datatype: str) -> Term:
    kind = f"<{datatype}>" if datatype else None
    if kind == XSD["boolean"]:
        text = _BOOLEANS.get(text, text)
    try:
        return literal(text, language=language, datatype=kind)
    except ValueError:
        return INVALID
