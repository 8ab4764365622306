"""The namespaces that kg2tax knows, and the terms that more than one part of it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

# How the IRI of a class starts that kg2tax has made up.
MINTED_CLASS = "<urn:kg2tax:class#"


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
SKOS_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
DC = Namespace("http://purl.org/dc/elements/1.1/")
DCT = Namespace("http://purl.org/dc/terms/")
DCAT = Namespace("http://www.w3.org/ns/dcat#")
FOAF = Namespace("http://xmlns.com/foaf/0.1/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
ISO_THES = Namespace("http://purl.org/iso25964/skos-thes#")
# One vocabulary, which its publisher spells in two ways.
SCHEMA_ORG = (Namespace("http://schema.org/"), Namespace("https://schema.org/"))
KG2TAX = Namespace("urn:kg2tax:vocabulary#")

PREFIXES = {
    "rdf": RDF.iri,
    "rdfs": RDFS.iri,
    "owl": OWL.iri,
    "xsd": XSD.iri,
    "skos": SKOS.iri,
    "prov": PROV.iri,
    "kg2tax": KG2TAX.iri,
    "dc": DC.iri,
    "dct": DCT.iri,
    "dcterms": DCT.iri,
    "dcat": DCAT.iri,
    "foaf": FOAF.iri,
    "schema": SCHEMA_ORG[0].iri,
    "crm": "http://www.cidoc-crm.org/cidoc-crm/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": WDT.iri,
}

# Patterns for the vocabularies that many graphs use and few own, without their scheme.
WELL_KNOWN = (
    r"www\.w3\.org/(?:ns/[\w-]+|\d{4}/[^#]+#)",
    r"schema\.org/",
    r"xmlns\.com/foaf/",
    r"purl\.org/(?:dc|ontology/\w+|spar/\w+|goodrelations|linked-data/\w+|vocab/\w+|NET/\w+)",
    r"purl\.obolibrary\.org/obo/[A-Za-z]+_",
    r"dbpedia\.org/(?:ontology|class)/",
    r"www\.wikidata\.org/",
    r"rdfs\.org/(?:sioc|ns)/",
    r"www\.cidoc-crm\.org/",
    r"www\.opengis\.net/",
    r"www\.geonames\.org/ontology",
    r"qudt\.org/",
    r"vocab\.getty\.edu/",
    r"id\.loc\.gov/",
    r"brickschema\.org/",
    r"www\.ontologydesignpatterns\.org/",
)

TYPE = RDF["type"]
LABEL = RDFS["label"]
SUBCLASS_OF = RDFS["subClassOf"]
SUBPROPERTY_OF = RDFS["subPropertyOf"]
THING = OWL["Thing"]

# The header of every result carries this predicate, which is how readers know to pass it over.
FORMAT_VERSION = KG2TAX["formatVersion"]

SAME_AS = OWL["sameAs"]

# A property path goes by an IRI that lists its steps, and so can stand wherever a predicate can.
PATH = Namespace("urn:kg2tax:path:")


def path_term(steps: Iterable[tuple[str, bool]]) -> str:
    """Each step is a predicate, and whether it is followed backwards."""
    return PATH[",".join(quote("^" * back + term[1:-1], safe=":/") for term, back in steps)]


# These stand in place of an object, to pass a property off as a tag: one that leads from a subject
# to a node or to a literal, and one that leads to the subject.
LINK_MARKS = OUTGOING, TO_LITERAL, INCOMING = Namespace("urn:kg2tax:marker:").all(
    "outgoing literal incoming"
)

PREFERRED, ALTERNATIVE, HIDDEN = SKOS.all("prefLabel altLabel hiddenLabel")
# The path by which SKOS-XL gives each kind of label.
XL_PATHS = {
    SKOS[kind]: path_term((term, False) for term in SKOS_XL.all(f"{kind} literalForm"))
    for kind in ("prefLabel", "altLabel", "hiddenLabel")
}
# In order of preference.
LABEL_PREDICATES = (
    LABEL,
    PREFERRED,
    XL_PATHS[PREFERRED],
    *(scheme["name"] for scheme in SCHEMA_ORG),
    FOAF["name"],
    DCT["title"],
    DC["title"],
)

OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
# In order of preference.
DEFINITION_PREDICATES = (
    SKOS["definition"],
    "<http://purl.obolibrary.org/obo/IAO_0000115>",
    OBO_IN_OWL["hasDefinition"],
    *(scheme["description"] for scheme in SCHEMA_ORG),
    DCT["description"],
    DC["description"],
    RDFS["comment"],
    SKOS["scopeNote"],
)
OTHER_NAME_PREDICATES = (
    ALTERNATIVE,
    XL_PATHS[ALTERNATIVE],
    OBO_IN_OWL["hasExactSynonym"],
    "<http://purl.obolibrary.org/obo/IAO_0000118>",
    *(scheme["alternateName"] for scheme in SCHEMA_ORG),
    HIDDEN,
    XL_PATHS[HIDDEN],
)

TOPIC_PREDICATES = (DCT["subject"], DC["subject"], *DCAT.all("keyword theme"))
CODE_PREDICATES = (SKOS["notation"], *(scheme["termCode"] for scheme in SCHEMA_ORG))
BROAD_MATCH, NARROW_MATCH = SKOS.all("broadMatch narrowMatch")
SAME_PREDICATES = (SKOS["exactMatch"], SAME_AS)
MAPPING_PREDICATES = (BROAD_MATCH, NARROW_MATCH, *SAME_PREDICATES)
PART_OF_PREDICATES = (
    "<http://purl.obolibrary.org/obo/BFO_0000050>",
    ISO_THES["broaderPartitive"],
    DCT["isPartOf"],
    *(scheme["isPartOf"] for scheme in SCHEMA_ORG),
    WDT["P361"],
)
# What is read about each class beside its labels.
CLASS_FACT_PREDICATES = (
    *DEFINITION_PREDICATES,
    *OTHER_NAME_PREDICATES,
    *CODE_PREDICATES,
    *MAPPING_PREDICATES,
    *PART_OF_PREDICATES,
)
# Every predicate that names or describes a class.
ANNOTATION_PREDICATES = (*LABEL_PREDICATES, *CLASS_FACT_PREDICATES)

# ISO 25964's kinds of skos:broader and skos:narrower. Only the first is one of subclasses.
ISO_BROADER = ISO_THES.all("broaderGeneric broaderPartitive broaderInstantial")
ISO_NARROWER = ISO_THES.all("narrowerGeneric narrowerPartitive narrowerInstantial")
SHAPE_CLASSES = (
    "<http://www.w3.org/ns/shacl#ShapeClass>",
    "<http://datashapes.org/dash#ShapeClass>",
)

# Triples with one of these predicates, or typed with one of these classes, make up an ontology.
SCHEMA_PREDICATES = (
    *RDF.all("first rest"),
    *RDFS.all("subClassOf subPropertyOf domain range"),
    *OWL.all(
        "equivalentClass disjointWith disjointUnionOf members unionOf intersectionOf complementOf"
        " oneOf onProperty onClass onDataRange onDatatype withRestrictions someValuesFrom"
        " allValuesFrom hasValue hasSelf cardinality minCardinality maxCardinality"
        " qualifiedCardinality minQualifiedCardinality maxQualifiedCardinality inverseOf"
        " equivalentProperty propertyDisjointWith propertyChainAxiom deprecated imports versionIRI"
    ),
    *SKOS.all("broader narrower broaderTransitive narrowerTransitive related memberList"),
    *(*ISO_BROADER, *ISO_NARROWER),
    *(scheme["supersededBy"] for scheme in SCHEMA_ORG),
    DCT["isReplacedBy"],
    WDT["P279"],
    *XSD.all("minInclusive maxInclusive minExclusive maxExclusive minLength maxLength pattern"),
)
SCHEMA_TYPES = (
    *SHAPE_CLASSES,
    *RDFS.all("Class Datatype"),
    *OWL.all(
        "Class Restriction AllDisjointClasses AllDisjointProperties ObjectProperty"
        " DatatypeProperty AnnotationProperty FunctionalProperty InverseFunctionalProperty"
        " TransitiveProperty SymmetricProperty AsymmetricProperty ReflexiveProperty"
        " IrreflexiveProperty Ontology DeprecatedClass"
    ),
)

RESERVED_STARTS = tuple(f"<{space.iri}" for space in (RDF, RDFS, OWL, XSD, KG2TAX))


def is_reserved(term: str) -> bool:
    """Whether a term is RDF's, OWL's or kg2tax's own, and so says nothing about the data."""
    return term.startswith(RESERVED_STARTS)


IN_CLUSTER = KG2TAX["inCluster"]
