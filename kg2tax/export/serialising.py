"""Spells triples in an RDF syntax.

Turtle and RDF/XML are put together a column at a time, with each distinct predicate and object
spelt once. For millions of memberships, that is several times faster than a library's writer.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from kg2tax.core.datatypes import Term
from kg2tax.core.errors import OutputError
from kg2tax.core.threads import on_threads
from kg2tax.rdf.triples import as_ntriples
from kg2tax.rdf.vocabulary import KG2TAX, OWL, PREFIXES, TYPE, XSD

_PREFIXES = {
    name: PREFIXES[name] for name in ("kg2tax", "owl", "prov", "rdf", "rdfs", "skos", "xsd")
}
_NAMESPACES = list(_PREFIXES.values())
_PREFIXED = f"^<({'|'.join(map(re.escape, _NAMESPACES))})[A-Za-z]+>$"

# From N-Triples' escapes to XML's. XML cannot hold most control characters in any spelling.
_LITERAL_IN_XML = {
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;"},
    **{"\\\\": "\\", '\\"': '"', "\\t": "\t", "\\n": "\n", "\\r": "&#13;", "\\u007F": "\x7f"},
    **dict.fromkeys(("\\b", "\\f", "\\uFFFE", "\\uFFFF"), "\ufffd"),
    **{f"\\u{code:04X}": "\ufffd" for code in range(32)},
}

# In RDF/XML, a subject of one of these types is an element of that name.
_KINDS = ("Ontology", "Class", "Axiom", "ObjectProperty", "AnnotationProperty", "DatatypeProperty")
_ELEMENTS = {OWL[name]: f"owl:{name}" for name in _KINDS}
# The first block with one of these predicates ends the part of a document that describes classes.
_PAST_THE_CLASSES = (OWL["annotatedSource"], *KG2TAX.all("inCluster addedTag example"))
_BLOCK = 10_000
_TERM = pl.col("term")
# Whether a triple is the first, or the last, in a run with the same subject.
_STARTS = pl.col("s").ne_missing(pl.col("s").shift())
_ENDS = _STARTS.shift(-1, fill_value=True)


def serialised(blocks: Iterable[pl.DataFrame], extension: str) -> Iterator[bytes]:
    """A document, piece by piece. JSON-LD's array is left open for the node with the checksum."""
    blocks = (block for block in blocks if len(block))
    if extension == ".nt":
        yield from (as_ntriples([block]) for block in blocks)
    elif extension == ".ttl":
        yield from (f"@prefix {name}: <{iri}> .\n".encode() for name, iri in _PREFIXES.items())
        yield from on_threads(_turtle, blocks)
    elif extension in (".owl", ".rdf"):
        prefixes = "".join(f'\n\txmlns:{name}="{iri}"' for name, iri in _PREFIXES.items())
        yield f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{prefixes}>\n'.encode()
        yield from on_threads(_rdf_xml, _with_whole_classes(blocks))
        yield b"</rdf:RDF>"
    else:
        yield b"[\n"
        yield from map(_json_ld, blocks)


def _turtle(block: pl.DataFrame) -> bytes:
    names = [f"{name}:" for name in _PREFIXES]
    short = (
        pl.when(_TERM.str.contains(_PREFIXED))
        .then(_TERM.str.strip_chars("<>").str.replace_many(_NAMESPACES, names))
        .otherwise(_TERM)
    )
    integer = rf'^"([0-9]+)"\^\^{re.escape(XSD["integer"])}$'
    decimal = rf'^"([0-9]+\.[0-9]+)"\^\^{re.escape(XSD["decimal"])}$'
    return _joined(
        block,
        pl.when(_STARTS).then("s").otherwise(pl.lit("   ")),
        _each(block["p"], " " + pl.when(_TERM == TYPE).then(pl.lit("a")).otherwise(short) + " "),
        _each(block["o"], short.str.replace(integer, "$1").str.replace(decimal, "$1")),
        pl.when(_ENDS).then(pl.lit(" .")).otherwise(pl.lit(" ;")),
    )


def _with_whole_classes(blocks: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """With each class's triples together. Some readers look for those only in its element."""
    front, rest = [], []
    for block in blocks:
        if block["p"].is_in(_PAST_THE_CLASSES).any():
            rest.append(block)
            break
        front.append(block.select("s", "p", "o"))
    if front:
        gathered = pl.concat(front).with_row_index("at").with_columns(pl.min("at").over("s"))
        gathered = gathered.sort("at", maintain_order=True)
        numbered = gathered.with_columns(pl.col("at") // _BLOCK)
        yield from numbered.partition_by("at", include_key=False)
    yield from chain(rest, blocks)


def _rdf_xml(block: pl.DataFrame) -> bytes:
    tags = {predicate: _xml_tags(predicate) for predicate in block["p"].unique()}
    opening, closing = (
        block["p"].replace_strict({term: both[side] for term, both in tags.items()})
        for side in (0, 1)
    )
    text = _TERM.str.extract('(?s)^"(.*)"').str.replace_many(_LITERAL_IN_XML)
    language = pl.format(' xml:lang="{}"', _TERM.str.extract('"@([^"]+)$'))
    datatype = _xml_node(_TERM.str.extract(r'"\^\^(<[^"]+>)$'), "datatype")
    value = (
        pl.when(_TERM.str.starts_with('"'))
        .then(pl.concat_str(language, datatype, pl.lit(">"), text, ignore_nulls=True))
        .otherwise(_xml_node(_TERM, "resource") + "/>")
    )
    # Some readers, such as pronto, know a class only by the name of its element.
    is_element = _STARTS & (pl.col("p") == TYPE) & pl.col("o").is_in(list(_ELEMENTS))
    typed = pl.when(is_element).then(pl.col("o").replace(_ELEMENTS))
    element = pl.when(_STARTS).then(typed.fill_null("rdf:Description")).forward_fill()
    content = pl.concat_str(
        opening,
        _each(block["o"], value),
        pl.when(pl.col("o").str.starts_with('"')).then(closing),
        ignore_nulls=True,
    )
    return _joined(
        block,
        pl.when(_STARTS).then("\t<" + element + _xml_node(pl.col("s"), "about") + ">"),
        pl.when(~is_element).then(pl.when(_STARTS).then("\n" + content).otherwise(content)),
        pl.when(_ENDS).then("\n\t</" + element + ">"),
    )


def _xml_node(term: pl.Expr, attribute: str) -> pl.Expr:
    iri = term.str.strip_chars("<>").str.replace_all("&", "&amp;", literal=True)
    return (
        pl.when(term.str.starts_with("_:"))
        .then(' rdf:nodeID="' + term.str.strip_prefix("_:") + '"')
        .otherwise(f' rdf:{attribute}="' + iri + '"')
    )


def _xml_tags(predicate: Term) -> tuple[str, str]:
    """The start of a predicate's element, still open for attributes, and its end."""
    iri = predicate[1:-1]
    if not (local := re.search(r"[^\W\d][\w.-]*$", iri)):
        cause = f"RDF/XML cannot spell the predicate {iri}, which does not end in a name."
        raise OutputError(cause, "Write a .ttl, .nt or .jsonld file.")
    namespace = iri[: local.start()]
    prefix = next((name for name, known in _PREFIXES.items() if known == namespace), "")
    binding = "" if prefix else ' xmlns:p="{}"'.format(namespace.replace("&", "&amp;"))
    name = f"{prefix or 'p'}:{local[0]}"
    return f"\t\t<{name}{binding}", f"</{name}>"


def _json_ld(block: pl.DataFrame) -> bytes:
    """A line for each node, so that two exports can be compared."""
    triples = pyoxigraph.parse(as_ntriples([block]), RdfFormat.N_TRIPLES, lenient=True)
    nodes = (pyoxigraph.serialize(triples, format=RdfFormat.JSON_LD) or b"")[1:-1]
    return nodes.replace(b']},{"@id":', b']},\n{"@id":') + b",\n"


def _each(terms: pl.Series, spelling: pl.Expr) -> pl.Series:
    """The terms as spelt by an expression over `_TERM`, which runs once for each distinct one."""
    distinct = terms.unique().to_frame("term")
    return terms.replace_strict(distinct["term"], distinct.select(spelling).to_series())


def _joined(block: pl.DataFrame, *pieces: pl.Expr | pl.Series) -> bytes:
    """A line for each triple, made of those of its pieces that are not null."""
    lines = io.BytesIO()
    text = block.select(pl.concat_str(*pieces, ignore_nulls=True))
    text.write_csv(lines, include_header=False, quote_style="never")
    return lines.getvalue()
