"""RDF/XML and OWL/XML.

libxml2 reads both first. It honours the declared encoding, expands internal entities within
bounds, never loads an external one and notices a cut-off document, all of which the RDF parsers
behind it get wrong.
"""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO
from urllib.parse import urljoin

import pyoxigraph
from lxml import etree

from kg2tax.rdf.terms import literal
from kg2tax.rdf.vocabulary import OWL, RDF
from kg2tax.sources.files.lines import quad_chunks

_SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "huge_tree": True,
    "remove_comments": True,
    "remove_pis": True,
}
_CHUNK_BYTES = 1 << 17
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# Early RDF/XML wrote these without a namespace. The standard still allows it; pyoxigraph does not.
_BARE_NAMES = ("ID", "about", "resource", "parseType", "type")
_BARE_ATTRIBUTE = re.compile(f' (?:{"|".join(_BARE_NAMES)})="'.encode())
# The prefix under which whole IRIs reach owlready2, which would otherwise trim their slashes.
_WHOLE = "kg2tax-whole"


def xml_lines(stream: BinaryIO, base: str) -> Iterator[bytes]:
    """Runs of N-Triples lines, not validated yet."""
    chunks = quad_chunks(chain.from_iterable(_parts(stream, base)))
    # An empty xml:lang means no language, but pyoxigraph takes it for one.
    return (chunk.replace(b'"@ .\n', b'" .\n') for chunk in chunks)


def _parts(stream: BinaryIO, base: str) -> Iterator[Iterator[pyoxigraph.Quad]]:
    parser = etree.XMLPullParser(events=("start",), tag=f"{{{RDF.iri}}}RDF", **_SAFE)
    root = None
    while chunk := stream.read(_CHUNK_BYTES):
        parser.feed(chunk)
        for _, element in parser.read_events():
            root = element if root is None else root
        if root is not None:
            # The last child may still be open. Passing the others on keeps the memory flat.
            yield _rdf_xml(_moved_children(root, len(root) - 1), base)
    document = parser.close()
    if root is not None:
        yield _rdf_xml(root, base)
    elif document.tag == f"{{{OWL.iri}}}Ontology" and f"{{{RDF.iri}}}about" not in document.attrib:
        yield _owl_xml(document, base)
    else:
        yield _rdf_xml(document, base)


def _moved_children(root: etree._Element, count: int) -> etree._Element:
    part = etree.Element(root.tag, root.attrib, nsmap=root.nsmap)
    part.extend(root[: max(count, 0)])
    return part


def _rdf_xml(root: etree._Element, base: str) -> Iterator[pyoxigraph.Quad]:
    text = etree.tostring(root, encoding="utf-8", with_tail=False)
    if _BARE_ATTRIBUTE.search(text):
        for element in root.iter():
            for name in _BARE_NAMES:
                if name in element.attrib:
                    element.set(f"{{{RDF.iri}}}{name}", element.attrib.pop(name))
        text = etree.tostring(root, encoding="utf-8", with_tail=False)
    return pyoxigraph.parse(text, pyoxigraph.RdfFormat.RDF_XML, base_iri=base, lenient=True)


def _owl_xml(root: etree._Element, base: str) -> Iterator[pyoxigraph.Quad]:
    from owlready2.owlxml_2_ntriples import parse

    base = root.get(_XML_BASE) or root.get("ontologyIRI") or base
    root.set("ontologyIRI", root.get("ontologyIRI") or base)
    for element in root.iter(f"{{{OWL.iri}}}*"):
        kind = etree.QName(element).localname
        if kind == "IRI":
            element.tag = f"{{{OWL.iri}}}AbbreviatedIRI"
            element.text = _whole(element.text or "", base)
        elif kind != "Prefix" and "IRI" in element.attrib:
            element.set("abbreviatedIRI", _whole(element.attrib.pop("IRI"), base))
    root.insert(0, etree.Element(f"{{{OWL.iri}}}Prefix", name=_WHOLE, IRI=""))

    lines = []

    def add_link(*triple: str) -> None:
        lines.append(" ".join(map(_node, triple)))

    def add_value(subject: str, predicate: str, value: object, kind: str) -> None:
        language = kind[1:] if kind.startswith("@") else None
        datatype = f"<{kind}>" if kind and kind != f"{RDF.iri}PlainLiteral" else None
        term = literal(str(value), language=language, datatype=datatype)
        lines.append(f"{_node(subject)} <{predicate}> {term}")

    try:
        parse(io.BytesIO(etree.tostring(root)), add_link, add_value)
    except Exception as error:  # owlready2 passes on whatever a strange document trips
        raise SyntaxError(f"not valid OWL/XML ({error.__cause__ or error!r})") from error
    text = "".join(f"{line} .\n" for line in lines)
    return pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)


def _whole(reference: str, base: str) -> str:
    # The OWL API writes a relative IRI by cutting the base off, whatever the base ends in.
    absolute = base.rstrip("#") + reference if reference.startswith("#") else None
    return f"{_WHOLE}:{absolute or (reference if ':' in reference else urljoin(base, reference))}"


def _node(name: str) -> str:
    return name if name.startswith("_:") else f"<{name}>"
