"""OWL/XML and OWL functional syntax, which py-horned-owl maps to RDF."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from kg2tax.rdf.vocabulary import PREFIXES
from kg2tax.sources.files.documents import Document
from kg2tax.sources.files.limits import MOST_LEVELS, nesting, too_deep, whole

STANDARD_PREFIXES = ("owl", "rdf", "rdfs", "xsd")
_COMMENT_LINE = re.compile(rb"^\s*#.*", re.MULTILINE)


def functional_lines(document: Document) -> Iterator[bytes]:
    text = whole(document.stream, document.name)
    # Protégé puts each class's label in a comment, with whatever quotes and brackets it has.
    if nesting(_COMMENT_LINE.sub(b"", text), b"(", b")") > MOST_LEVELS:
        raise too_deep(document.name, "expressions")
    # OWL lets a document use these undeclared.
    standard = "".join(f"Prefix({name}:=<{PREFIXES[name]}>)" for name in STANDARD_PREFIXES)
    yield owl_lines(standard.encode() + text, "ofn", document)


def owl_lines(text: bytes, syntax: Literal["ofn", "owx"], document: Document) -> bytes:
    """N-Triples, not validated yet."""
    import pyhornedowl

    try:
        ontology: Any = pyhornedowl.open_ontology_from_string(text.decode(), syntax)
        document.prefixes.update(dict(iter(ontology.prefix_mapping)))
        return str(ontology.save_to_string("nt")).encode()
    except ValueError as error:
        cause = str(error).removeprefix("Failed to open ontology: ")
        if found := re.search(r"positives: \[(.*?)\].*?line_col: \w+\(\((\d+)", cause):
            cause = f"line {found[2]}: expected {found[1]}"
        raise SyntaxError(cause[:300]) from error
