"""The triples of a taxonomy and its clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256

import numpy as np
import polars as pl

from kg2tax.core.datatypes import TOP, Term
from kg2tax.core.errors import UsageError
from kg2tax.core.threads import on_threads
from kg2tax.export.assembly import INDIVIDUAL, Part, Provenance, assemble, digest
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.export.sections import Section, decimal_literal, integer_literal, stated, word_literal
from kg2tax.ontology.axioms import BROADER
from kg2tax.ontology.indexed import ends
from kg2tax.rdf.document import Document
from kg2tax.rdf.own_results import ADDED_TAG, FOR_MERGING, TAG_PROPERTY
from kg2tax.rdf.terms import literal
from kg2tax.rdf.vocabulary import (
    IN_CLUSTER,
    KG2TAX,
    LABEL,
    OWL,
    RDFS,
    SKOS,
    SUBCLASS_OF,
    THING,
    TYPE,
    XSD,
    is_reserved,
)
from kg2tax.taxonomy.export.concepts import Kept, concept_triples
from kg2tax.taxonomy.export.hierarchy import Hierarchy
from kg2tax.taxonomy.export.memberships import cluster_terms, described

SUBPROPERTY_OF = RDFS["subPropertyOf"]
_OBJECT, _ANNOTATION = OWL.all("ObjectProperty AnnotationProperty")
_BUILT_IN_LINKS = (SUBCLASS_OF, SUBPROPERTY_OF, *RDFS.all("seeAlso isDefinedBy"))
_TRUE = f'"true"^^{XSD["boolean"]}'
_COUNTS = KG2TAX.all("subjectCount memberCount")


@dataclass(frozen=True)
class Style:
    """Which triples a result is written as."""

    axioms_only: bool = False
    only_new: bool = False
    skos: bool = False
    type_memberships: bool = False
    add_types: bool = False
    hierarchy_predicate: Term | None = None
    # The kind that the user's ontology gives each property. A second kind would be illegal in OWL.
    kinds: Mapping[Term, Term] = field(default_factory=dict)

    kept: Kept = field(default_factory=Kept)

    def __post_init__(self) -> None:
        if self.type_memberships and (self.axioms_only or self.link != SUBCLASS_OF):
            raise UsageError(
                "`type_memberships` needs rdfs:subClassOf, and excludes `axioms_only`."
            )
        if is_reserved(self.link) and self.link not in _BUILT_IN_LINKS:
            raise UsageError(
                "OWL allows no hierarchy to be written with this `hierarchy_predicate`."
            )

    @property
    def link(self) -> Term:
        """The predicate from a child to its parent."""
        return self.hierarchy_predicate or (BROADER if self.skos else SUBCLASS_OF)

    @property
    def is_thesaurus(self) -> bool:
        return self.skos or self.link == BROADER

    @property
    def for_merging(self) -> bool:
        """Whether the result is only the axioms to add to an ontology."""
        return self.axioms_only and self.only_new


def taxonomy_document(
    hierarchy: Hierarchy,
    members: pl.DataFrame,
    facts: pl.DataFrame,
    style: Style,
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`members` has the columns `subject` and `set`, and `facts` says what holds for each set.

    Axioms come before memberships, so that a reader who wants only those can stop early.
    """
    edges = written_edges(hierarchy, style)
    tags = facts.filter(~pl.col("p").is_in([IN_CLUSTER, ADDED_TAG])).select("p", "o").unique()
    wanted = pl.concat([edges["s"], edges["o"], tags["o"]]) if style.for_merging else None
    body = _classes(hierarchy, wanted, style, provenance)
    # A store, or the thesaurus that the result is merged into, has what the sources say.
    stands_alone = not (for_store or style.for_merging)
    if style.is_thesaurus:
        body += concept_triples(hierarchy, style.kept, wanted, stands_alone=stands_alone)
    body += _axioms(edges, style)
    if not style.axioms_only:
        body += _clusters(hierarchy)
    if len(tags):
        body.append(tag_declarations(tags, style.kinds, style.link, for_store=for_store))
    body.append(described(members, facts, declare=not for_store))
    tables = hierarchy.classes.select("term"), edges.drop("s", "o"), hierarchy.clusters.drop("term")
    pieces = (rows for table in tables for rows in table.iter_slices(100_000))
    content = digest(*on_threads(lambda rows: digest(rows.write_csv(float_precision=4)), pieces))
    document = assemble(
        provenance,
        content,
        body,
        for_store=for_store,
        for_merging=style.for_merging,
        kinds=style.kinds,
    )
    return replace(document, link=style.link)


def written_edges(hierarchy: Hierarchy, style: Style) -> pl.DataFrame:
    """The edges that the style keeps, with their ends as the terms `s` and `o`."""
    edges = hierarchy.edges.filter(status="new") if style.only_new else hierarchy.edges
    terms = hierarchy.classes["term"]
    return edges.with_columns(s=terms[edges["child"]], o=terms[edges["parent"]])


def tag_declarations(
    tags: pl.DataFrame, kinds: Mapping[Term, Term], link: Term | None, *, for_store: bool
) -> pl.DataFrame:
    """What the triples that give subjects further tags need, beside any hierarchy of `link`."""
    predicates = sorted(set(tags["p"]))
    triples = [(ADDED_TAG, TAG_PROPERTY, predicate) for predicate in predicates]
    if not for_store:
        own = (term for term in predicates if not (is_reserved(term) or term == link))
        triples += [(term, TYPE, kinds.get(term) or _usual_kind(term)) for term in own]
    if link != SUBCLASS_OF and not (for_store and link is None):
        triples += [(term, TYPE, OWL["Class"]) for term in sorted(tags.filter(p=TYPE)["o"])]
    return stated(triples)


def _usual_kind(predicate: Term) -> Term:
    """That which SKOS gives its own properties. An annotation can have any value."""
    if predicate == SKOS["notation"]:
        return OWL["DatatypeProperty"]
    is_text = predicate.endswith(("Label>", "Note>", "#note>", "#definition>", "#example>"))
    return _OBJECT if predicate.startswith(f"<{SKOS.iri}") and not is_text else _ANNOTATION


def _classes(
    hierarchy: Hierarchy, wanted: pl.Series | None, style: Style, provenance: Provenance
) -> list[Part]:
    is_top = np.ones(len(hierarchy.classes), dtype=np.bool_)
    is_top[hierarchy.edges["child"].to_numpy()] = False
    classes = hierarchy.classes.with_columns(top=is_top)
    made_for_tag = pl.col("term").str.starts_with(MINTED_CLASS) & (pl.col("predicate") != "")
    annotations = [
        (KG2TAX["subjectCount"], integer_literal(pl.col("subjects"))),
        (TAG_PROPERTY, pl.when(made_for_tag).then("predicate")),
        (KG2TAX["tagValue"], pl.when(made_for_tag & (pl.col("value") != "")).then("value")),
    ]
    parts: list[Part] = []
    labels = hierarchy.labels.select(s="term", p=pl.lit(LABEL), o="label")
    if style.link == SUBCLASS_OF:
        under_thing = pl.when(pl.col("top") & (not style.only_new)).then(pl.lit(THING))
        kind = [(TYPE, pl.lit(OWL["Class"])), (SUBCLASS_OF, under_thing)]
    elif style.link == SUBPROPERTY_OF:
        # A property's parent must be of its own kind.
        declared = classes["term"].replace_strict(style.kinds, default=None, return_dtype=pl.String)
        kind = [(TYPE, pl.lit(declared.drop_nulls().mode().min() or _OBJECT))]
    else:
        if not is_reserved(style.link):
            parts.append(stated([(style.link, TYPE, style.kinds.get(style.link, _OBJECT))]))
        kind = [(TYPE, pl.lit(INDIVIDUAL))]
    if style.is_thesaurus:
        kind.append((TYPE, pl.lit(SKOS["Concept"])))
        if not style.for_merging:
            scheme = f"{provenance.header[:-1]}:scheme>"
            title = f"Concepts of {', '.join(provenance.sources[:3])}"
            names = ((scheme, each, literal(title)) for each in (LABEL, SKOS["prefLabel"]))
            parts.append(
                stated([(scheme, TYPE, INDIVIDUAL), (scheme, TYPE, SKOS["ConceptScheme"]), *names])
            )
            kind.append((SKOS["inScheme"], pl.lit(scheme)))
            kind.append((SKOS["topConceptOf"], pl.when("top").then(pl.lit(scheme))))
    terms = hierarchy.classes["term"]
    later, firsts = ends([(tag, first) for first, *others in hierarchy.unordered for tag in others])
    tied = pl.DataFrame({"s": terms[later], "o": terms[firsts]})
    tied = tied.select("s", p=pl.lit(KG2TAX["unorderedWith"]), o="o")
    about = pl.concat([labels, tied])
    if len(hierarchy.merged) and (style.link == SUBCLASS_OF or not style.is_thesaurus):
        parts.append(_merged(hierarchy, style))
    if wanted is not None:
        classes = classes.filter(pl.col("term").is_in(wanted.implode()))
        about = about.filter(pl.col("s").is_in(wanted.implode()))
    return [*parts, Section(classes, pl.col("term"), kind + annotations, _COUNTS), about]


def _merged(hierarchy: Hierarchy, style: Style) -> pl.DataFrame:
    """Two classes are equivalent. Anything else gets the other's labels as alternatives."""
    merged = hierarchy.merged
    if style.link != SUBCLASS_OF:
        merged = merged.join(hierarchy.labels, ["term", "label"], "anti", maintain_order="left")
        return merged.select(s="term", p=pl.lit(SKOS["altLabel"]), o="label").unique(
            maintain_order=True
        )
    # One that the ontology keeps among the classes has its declaration and its labels already.
    new = merged.filter(~pl.col("other").is_in(hierarchy.classes["term"].implode()))
    said = [
        new.select(s="other", p=pl.lit(TYPE), o=pl.lit(OWL["Class"])),
        merged.select(s="other", p=pl.lit(OWL["equivalentClass"]), o="term"),
        new.select(s="other", p=pl.lit(LABEL), o="label"),
    ]
    return pl.concat(said).unique(maintain_order=True).sort("s", maintain_order=True)


def _axioms(edges: pl.DataFrame, style: Style) -> list[Part]:
    link = style.link
    evidence = Section(
        edges.rename({"s": "source", "o": "target"}),
        pl.concat_str("source", "target", separator="\n").map_batches(_axiom_nodes, pl.String),
        [
            (TYPE, pl.lit(OWL["Axiom"])),
            (OWL["annotatedSource"], pl.col("source")),
            (OWL["annotatedProperty"], pl.lit(link)),
            (OWL["annotatedTarget"], pl.col("target")),
            (KG2TAX["support"], integer_literal(pl.col("support"))),
            (KG2TAX["confidence"], decimal_literal(pl.col("confidence"))),
            (KG2TAX["probability"], decimal_literal(pl.col("probability"), 2)),
            (KG2TAX["decidedBy"], word_literal(pl.col("basis"))),
            (KG2TAX["status"], word_literal(pl.col("status"))),
            *[(FOR_MERGING, pl.lit(_TRUE))] * (style.for_merging and not style.add_types),
        ],
        never_null=KG2TAX.all("support confidence decidedBy status"),
    )
    return [edges.select("s", p=pl.lit(link), o="o"), evidence]


def _axiom_nodes(axioms: pl.Series) -> pl.Series:
    """Named after their axiom, so that one more axiom changes no other line of an export."""
    digests = [sha256(axiom).digest() for axiom in axioms.cast(pl.Binary).to_list()]
    return "_:axiom" + pl.Series(digests, dtype=pl.Binary).bin.head(8).bin.encode("hex")


def _clusters(hierarchy: Hierarchy) -> list[Part]:
    clusters = hierarchy.clusters.hstack(cluster_terms(hierarchy))
    # The root's tag, TOP, picks the last row.
    row_of_tag = np.zeros(len(hierarchy.classes) + 1, dtype=np.int64)
    row_of_tag[clusters["tag"].to_numpy()] = np.arange(len(clusters))
    above = pl.Series(row_of_tag).gather(clusters["parent"])
    labels = hierarchy.labels.select("label", class_term="term")
    clusters = clusters.with_columns(parent_term=clusters["term"].gather(above)).join(
        labels.filter(pl.col("class_term").is_first_distinct()),
        on="class_term",
        how="left",
        maintain_order="left",
    )
    label = pl.when(pl.col("tag") == TOP).then(pl.lit('"All subjects"')).otherwise("label")
    properties = [
        (TYPE, pl.lit(INDIVIDUAL)),
        (TYPE, pl.lit(KG2TAX["Cluster"])),
        (LABEL, label),
        (KG2TAX["clusterTag"], pl.col("class_term")),
        (KG2TAX["parentCluster"], pl.col("parent_term")),
        (KG2TAX["memberCount"], integer_literal(pl.col("members"))),
        (KG2TAX["subjectCount"], integer_literal(pl.col("subjects"))),
    ]
    return [Section(clusters, pl.col("term"), properties, _COUNTS)]
