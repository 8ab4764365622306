"""The namespaces that kg2tax knows, and the terms that more than one part of it needs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Namespace:
    """Spells terms in N-Triples form.

    >>> Namespace("http://example.org/")["Film"]
    '<http://example.org/Film>'
    """

    iri: str

    def __getitem__(self, local_name: str) -> str:
        return f"<{self.iri}{local_name}>"

    def all(self, local_names: str) -> tuple[str, ...]:
        return tuple(self[name] for name in local_names.split())


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
PROV = Namespace("http://www.w3.org/ns/prov#")
KG2TAX = Namespace("urn:kg2tax:vocabulary#")

PREFIXES = {
    "rdf": RDF.iri,
    "rdfs": RDFS.iri,
    "owl": OWL.iri,
    "xsd": XSD.iri,
    "skos": SKOS.iri,
    "prov": PROV.iri,
    "kg2tax": KG2TAX.iri,
    "dc": "http://purl.org/dc/elements/1.1/",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "schema": "http://schema.org/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
}

TYPE = RDF["type"]
LABEL = RDFS["label"]
SUBCLASS_OF = RDFS["subClassOf"]
THING = OWL["Thing"]

# The header of every result carries this predicate, which is how readers know to pass it over.
FORMAT_VERSION = KG2TAX["formatVersion"]
# The type of the individuals in a result's provenance.
RECORD = KG2TAX["Record"]

# In order of preference.
LABEL_PREDICATES = (LABEL, SKOS["prefLabel"])

# Triples with one of these predicates, or typed with one of these classes, make up an ontology.
SCHEMA_PREDICATES = (
    *RDF.all("first rest"),
    *RDFS.all("subClassOf subPropertyOf domain range"),
    *OWL.all(
        "equivalentClass disjointWith disjointUnionOf members unionOf intersectionOf complementOf"
        " oneOf onProperty onClass onDataRange onDatatype withRestrictions someValuesFrom"
        " allValuesFrom hasValue hasSelf cardinality minCardinality maxCardinality"
        " qualifiedCardinality minQualifiedCardinality maxQualifiedCardinality inverseOf"
        " equivalentProperty propertyDisjointWith propertyChainAxiom"
    ),
    *XSD.all("minInclusive maxInclusive minExclusive maxExclusive minLength maxLength pattern"),
)
SCHEMA_TYPES = (
    *RDFS.all("Class Datatype"),
    *OWL.all(
        "Class Restriction AllDisjointClasses AllDisjointProperties ObjectProperty"
        " DatatypeProperty AnnotationProperty FunctionalProperty InverseFunctionalProperty"
        " TransitiveProperty SymmetricProperty AsymmetricProperty ReflexiveProperty"
        " IrreflexiveProperty"
    ),
)

RESERVED_STARTS = tuple(f"<{space.iri}" for space in (RDF, RDFS, OWL, XSD, KG2TAX))


def is_reserved(term: str) -> bool:
    """Whether a term is RDF's, OWL's or kg2tax's own, and so says nothing about the data."""
    return term.startswith(RESERVED_STARTS)
