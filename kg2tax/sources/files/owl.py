"""The syntaxes in which OWL tools save: RDF/XML, OWL/XML, the functional syntax and OBO.

pyoxigraph parses RDF/XML, and py-horned-owl maps the others to RDF.

libxml2 honours a declared encoding, expands internal entities within bounds, never loads an
external one and notices a cut-off document, all of which those two get wrong. So it reads XML
first, except for long RDF/XML that has none of these, where it would double the time.
"""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal

import numpy as np
import pyoxigraph
from lxml import etree

from kg2tax.rdf.vocabulary import OWL, PREFIXES, RDF
from kg2tax.sources.files import limits
from kg2tax.sources.files.documents import RdfFile
from kg2tax.sources.files.inputs import HEAD_BYTES
from kg2tax.sources.files.lines import quad_chunks

# OWL lets a document use these without declaring them, and py-horned-owl does not.
_STANDARD_PREFIXES = ("owl", "rdf", "rdfs", "xsd")
_COMMENT_LINE = re.compile(rb"^\s*#.*", re.MULTILINE)


_CHUNK_BYTES = 1 << 17
_SCAN_BYTES = 1 << 16
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# Early RDF/XML wrote these without a namespace. The standard still allows it; pyoxigraph does not.
_BARE_NAMES = ("ID", "about", "resource", "parseType", "type")
_BARE_ATTRIBUTES = [f' {name}="'.encode() for name in _BARE_NAMES]
# Signs that libxml2 is needed: UTF-16, another declared encoding, or one of those names.
_ODD_START = re.compile(
    rf"""\0|encoding\s*=\s*["'](?!(?i:utf-8))|\s(?:{"|".join(_BARE_NAMES)})\s*=""".encode()
)


def xml_lines(file: RdfFile) -> Iterator[bytes]:
    """Runs of N-Triples lines, not validated yet."""
    root = _plain_root(file)
    chunks = _through_libxml2(file) if root is None else _parsed(file.stream, root, file)
    # An empty xml:lang means no language, but pyoxigraph takes it for one.
    return (chunk.replace(b'"@ .\n', b'" .\n') if b"@" in chunk else chunk for chunk in chunks)


def _pull_parser() -> Any:
    """It reports the start of rdf:RDF, and reads nothing but what it is fed."""
    return etree.XMLPullParser(
        events=("start",),
        tag=f"{{{RDF.iri}}}RDF",
        resolve_entities="internal",
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )


def _plain_root(file: RdfFile) -> etree._Element | None:
    """The root, if the document is long and pyoxigraph reads it right by itself."""
    stream, head = file.stream, file.stream.peek()
    if file.is_member or len(head) < HEAD_BYTES // 2 or _ODD_START.search(head):
        return None
    parser = _pull_parser()
    parser.feed(head)
    root = next((root for _, root in parser.read_events() if root.getparent() is None), None)
    start = stream.tell()
    is_plain = root is not None and _is_plain_and_whole(stream)
    stream.seek(start)
    return root if is_plain else None


def _is_plain_and_whole(stream: BinaryIO) -> bool:
    """Whether the rest is nothing but elements and short texts, and ends in the root's end tag.

    pyoxigraph fails on a comment or CDATA within a text, and keeps Windows line ends. `kinds` are
    the characters after each `<`. So the depth is the number of tags, less two for each `</` and
    one for each `/>`.
    """
    end, depth = stream.read(len(b"<?xml")), 0
    while piece := stream.read(_SCAN_BYTES):
        text = np.frombuffer(end[-1:] + piece, dtype=np.uint8)
        opens, closes = np.flatnonzero(text[:-1] == ord("<")), np.flatnonzero(text[1:] == ord(">"))
        kinds = text[opens + 1].tobytes()
        depth += len(kinds) - 2 * kinds.count(b"/") - text[closes].tobytes().count(b"/")
        if b"!" in kinds or b"?" in kinds or b"\r" in piece or depth > limits.MOST_LEVELS:
            return False
        if not kinds and len(piece) == _SCAN_BYTES:
            return False
        end = (end + piece[-100:])[-100:]
    return bool(re.search(rb"</(?:[\w.-]+:)?RDF\s*>\s*$", end))


def _through_libxml2(file: RdfFile) -> Iterator[bytes]:
    parser, root = _pull_parser(), None
    held, since_tag = 0, 0  # the bytes that libxml2 holds, and those since the last `<`
    while chunk := file.stream.read(_CHUNK_BYTES):
        since_tag = 0 if b"<" in chunk else since_tag + len(chunk)
        if since_tag > limits.MOST_LINE_BYTES:
            raise limits.too_long(file.name, "a text", limits.MOST_LINE_BYTES)
        parser.feed(chunk)
        for _, element in parser.read_events():
            root = element if root is None else root
        held += len(chunk)
        if root is not None and len(root) > 1:
            # The last child may still be open. Passing the others on keeps the memory flat.
            finished = etree.Element(root.tag, root.attrib, nsmap=root.nsmap)
            finished.extend(root[:-1])
            yield from _rdf_xml(finished, file)
            held = 0
        if held > limits.MOST_WHOLE_BYTES:
            raise limits.too_long(file.name, "an element", limits.MOST_WHOLE_BYTES)
    top = parser.close()
    is_owl = top.tag == f"{{{OWL.iri}}}Ontology" and f"{{{RDF.iri}}}about" not in top.attrib
    if root is None and is_owl:
        yield _owl_xml(top, file)
    else:
        yield from _rdf_xml(top if root is None else root, file)


def _rdf_xml(root: etree._Element, file: RdfFile) -> Iterator[bytes]:
    text = etree.tostring(root, encoding="utf-8", with_tail=False)
    if any(name in text for name in _BARE_ATTRIBUTES):
        for element in root.iter():
            for name in _BARE_NAMES:
                if name in element.attrib:
                    element.set(f"{{{RDF.iri}}}{name}", element.attrib.pop(name))
        text = etree.tostring(root, encoding="utf-8", with_tail=False)
    return _parsed(text, root, file)


def _parsed(text: bytes | BinaryIO, root: etree._Element, file: RdfFile) -> Iterator[bytes]:
    file.prefixes.update({name or "": iri for name, iri in root.nsmap.items()})
    syntax = pyoxigraph.RdfFormat.RDF_XML
    return quad_chunks(pyoxigraph.parse(text, syntax, base_iri=file.base, lenient=True))


def _owl_xml(root: etree._Element, file: RdfFile) -> bytes:
    base = root.get(_XML_BASE) or root.get("ontologyIRI") or file.base

    def absolute(reference: str) -> str:
        # Protégé cuts xml:base off an IRI, whatever that ends in. py-horned-owl ignores it.
        start = base.rstrip("#") if reference.startswith("#") else base
        return reference if re.match("[A-Za-z][A-Za-z0-9+.-]*:", reference) else start + reference

    for element in root.iter(f"{{{OWL.iri}}}*"):
        if element.tag == f"{{{OWL.iri}}}IRI":
            element.text = absolute((element.text or "").strip())
        elif (reference := element.get("IRI")) is not None:
            element.set("IRI", absolute(reference))
    for name in _STANDARD_PREFIXES:
        root.insert(0, etree.Element(f"{{{OWL.iri}}}Prefix", name=name, IRI=PREFIXES[name]))
    return mapped_to_rdf(etree.tostring(root, encoding="utf-8"), "owx", file)


def functional_lines(file: RdfFile) -> Iterator[bytes]:
    text = limits.whole(file.stream, file.name)
    # Protégé puts each class's label in a comment, with whatever quotes and brackets it has.
    if limits.nesting(_COMMENT_LINE.sub(b"", text), b"(", b")") > limits.MOST_LEVELS:
        raise limits.too_deep(file.name, "expressions")
    standard = "".join(f"Prefix({name}:=<{PREFIXES[name]}>)" for name in _STANDARD_PREFIXES)
    yield mapped_to_rdf(standard.encode() + text, "ofn", file)


def mapped_to_rdf(text: bytes, syntax: Literal["obo", "ofn", "owx"], file: RdfFile) -> bytes:
    """N-Triples, not validated yet."""
    import pyhornedowl

    try:
        ontology: Any = pyhornedowl.open_ontology_from_string(text.decode(), syntax)
        file.prefixes.update(dict(iter(ontology.prefix_mapping)))
        return str(ontology.save_to_string("nt")).encode()
    except ValueError as error:
        cause = str(error).removeprefix("Failed to open ontology: ")
        if found := re.search(r"positives: \[(.*?)\].*?line_col: \w+\(\((\d+)", cause):
            cause = f"line {found[2]}: expected {found[1]}"
        raise SyntaxError(cause[:300]) from error
