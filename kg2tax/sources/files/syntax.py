"""Tells which syntax an input is in."""

import codecs
import re
from enum import Enum

from kg2tax.errors import InputError
from kg2tax.sources.files.inputs import Input


class Syntax(Enum):
    LINES = "N-Triples or N-Quads"
    TURTLE = "Turtle or TriG"
    N3 = "N3"
    JSON_LD = "JSON-LD"
    XML = "RDF/XML or OWL/XML"


_BY_EXTENSION = {
    ".nt": Syntax.LINES,
    ".nq": Syntax.LINES,
    ".ntriples": Syntax.LINES,
    ".nquads": Syntax.LINES,
    ".n3": Syntax.N3,
}
_TERM = r'(?:<[^<>\s]*:[^<>\s]*>|_:\S+|"(?:[^"\\]|\\.)*"\S*)'
_QUAD_LINE = re.compile(rf"^(?:{_TERM}[ \t]+){{3}}(?:<[^<>\s]*>|_:\S+)[ \t]*\.", re.MULTILINE)
_XML_START = re.compile(r"<\?xml|<!|<[\w.-]+(:[\w.-]+)?\s")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*\{|\[\s*\]\s*$')
_UNSUPPORTED = {
    r"(?i)<!doctype html|<html": "a web page",
    r"Prefix\(|Ontology\(": "in OWL functional syntax",
    r"Prefix: |Ontology: ": "in Manchester syntax",
    r"format-version: ": "in OBO format",
    r"PK\x03\x04": "a zip archive",
    r"version https://git-lfs": "a Git LFS pointer",
}


def detect_syntax(source: Input) -> Syntax:
    """By content, where the extension leaves doubt: Protégé saves every syntax as `.owl`."""
    with source.open() as (stream, _):
        head = stream.read(1 << 16)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if _XML_START.match(head.decode("utf-16", "replace")):
            return Syntax.XML
        raise InputError(f"{source.name} is UTF-16, which RDF does not allow. Save it as UTF-8.")
    text = head.decode("utf-8", "replace").lstrip()
    for start, kind in _UNSUPPORTED.items():
        if re.match(start, text):
            raise InputError(
                f"{source.name} is {kind}. kg2tax reads Turtle, TriG, N-Triples, N-Quads, N3, "
                "RDF/XML, OWL/XML and JSON-LD."
            )
    if _XML_START.match(text):
        return Syntax.XML
    if _JSON_START.match(text):
        return Syntax.JSON_LD
    if source.extension in _BY_EXTENSION:
        return _BY_EXTENSION[source.extension]
    return Syntax.LINES if _QUAD_LINE.search(text) else Syntax.TURTLE
