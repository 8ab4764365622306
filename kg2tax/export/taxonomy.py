"""The triples of a taxonomy and its clusters."""

from dataclasses import dataclass, replace

import polars as pl

from kg2tax.export.assembly import INDIVIDUAL, Provenance, assemble, digest
from kg2tax.export.hierarchy import Hierarchy
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.export.sections import Section, decimal_literal, integer_literal, stated, word_literal
from kg2tax.export.serialising import as_ntriples
from kg2tax.model import TOP, Term
from kg2tax.rdf.document import Document
from kg2tax.rdf.vocabulary import (
    KG2TAX,
    LABEL,
    OWL,
    RESERVED_STARTS,
    SKOS,
    SUBCLASS_OF,
    THING,
    TYPE,
)

IN_CLUSTER = KG2TAX["inCluster"]
BROADER = SKOS["broader"]


@dataclass(frozen=True)
class Style:
    """Which triples a result is written as."""

    axioms_only: bool = False
    only_new: bool = False
    skos: bool = False
    type_memberships: bool = False
    hierarchy_predicate: Term | None = None

    @property
    def link(self) -> Term:
        """The predicate from a child to its parent."""
        return self.hierarchy_predicate or (BROADER if self.skos else SUBCLASS_OF)


def taxonomy_document(
    hierarchy: Hierarchy,
    members: pl.DataFrame,
    style: Style,
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`members` has the columns `subject` and `cluster`, a row of `hierarchy.clusters`.

    Axioms come before memberships, so that a reader who wants only those can stop early.
    """
    edges = written_edges(hierarchy, style)
    body = [*_classes(hierarchy, edges, style, provenance.header), *_axioms(edges, style)]
    if not style.axioms_only:
        body += _clusters(hierarchy)
        body.append(_memberships(cluster_terms(hierarchy), members, style, declare=not for_store))
    numbers = edges.drop("s", "o"), hierarchy.clusters.drop("term")
    content = digest(
        *hierarchy.classes["term"].to_list(), *(table.write_csv() for table in numbers)
    )
    return replace(assemble(provenance, content, body, for_store=for_store), link=style.link)


def written_edges(hierarchy: Hierarchy, style: Style) -> pl.DataFrame:
    """The edges that the style keeps, with their ends as the terms `s` and `o`."""
    edges = hierarchy.edges.filter(status="new") if style.only_new else hierarchy.edges
    terms = hierarchy.classes["term"]
    return edges.with_columns(s=terms[edges["child"]], o=terms[edges["parent"]])


def cluster_terms(hierarchy: Hierarchy) -> pl.DataFrame:
    """For each cluster, its own term and its class's: `cluster_term`, `class_term`."""
    # The root's tag, TOP, picks the last of these.
    classes = pl.concat([hierarchy.classes["term"], pl.Series([THING])])
    clusters = hierarchy.clusters
    return clusters.select(cluster_term="term", class_term=classes.gather(clusters["tag"]))


def membership_lines(clusters: pl.DataFrame, style: Style, members: pl.DataFrame) -> bytes:
    return as_ntriples(_memberships(clusters, members, style, declare=True).blocks())


def _memberships(
    clusters: pl.DataFrame, members: pl.DataFrame, style: Style, *, declare: bool
) -> Section:
    """In a store, declaring each subject would add a type to the user's own data."""

    def of_cluster(column: str) -> pl.Expr:
        return pl.lit(clusters[column]).gather(pl.col("cluster"))

    properties = [(TYPE, pl.lit(INDIVIDUAL))] if declare else []
    properties.append((IN_CLUSTER, of_cluster("cluster_term")))
    if style.type_memberships:
        properties.append((TYPE, of_cluster("class_term")))
    # OWL 2 DL allows none of its own terms as an individual.
    is_reserved = pl.any_horizontal(map(pl.col("subject").str.starts_with, RESERVED_STARTS))
    return Section(members.filter(~is_reserved), pl.col("subject"), properties)


def _classes(
    hierarchy: Hierarchy, edges: pl.DataFrame, style: Style, header: Term
) -> list[Section | pl.DataFrame]:
    classes = hierarchy.classes.with_row_index("row").with_columns(
        top=~pl.col("row").is_in(hierarchy.edges["child"].cast(pl.UInt32).implode())
    )
    if style.only_new and style.axioms_only:
        classes = classes.filter(
            pl.col("term").is_in(pl.concat([edges["s"], edges["o"]]).implode())
        )
    made_for_tag = pl.col("term").str.starts_with(MINTED_CLASS) & (pl.col("predicate") != "")
    annotations = [
        (KG2TAX["subjectCount"], integer_literal(pl.col("subjects"))),
        (KG2TAX["tagProperty"], pl.when(made_for_tag).then("predicate")),
        (KG2TAX["tagValue"], pl.when(made_for_tag & (pl.col("value") != "")).then("value")),
    ]
    parts: list[Section | pl.DataFrame] = []
    if style.skos:
        scheme = f"{header[:-1]}:scheme>"
        parts.append(stated([(scheme, TYPE, INDIVIDUAL), (scheme, TYPE, SKOS["ConceptScheme"])]))
        kind = [
            (TYPE, pl.lit(INDIVIDUAL)),
            (TYPE, pl.lit(SKOS["Concept"])),
            (SKOS["inScheme"], pl.lit(scheme)),
            (SKOS["topConceptOf"], pl.when("top").then(pl.lit(scheme))),
        ]
    else:
        under_thing = pl.when(pl.col("top") & (not style.only_new)).then(pl.lit(THING))
        kind = [(TYPE, pl.lit(OWL["Class"])), (SUBCLASS_OF, under_thing)]
    written = classes["term"].implode()
    terms = hierarchy.classes["term"].to_list()
    twins = [
        (terms[tag], KG2TAX["unorderedWith"], terms[first])
        for first, *others in hierarchy.unordered
        for tag in others
    ]
    labels = hierarchy.labels.select(s="term", p=pl.lit(LABEL), o="label")
    described = pl.concat([labels, stated(twins)]).filter(pl.col("s").is_in(written))
    return [*parts, Section(classes, pl.col("term"), kind + annotations), described]


def _axioms(edges: pl.DataFrame, style: Style) -> list[Section | pl.DataFrame]:
    link = style.link
    evidence = Section(
        edges.rename({"s": "source", "o": "target"}).with_row_index("number"),
        pl.concat_str(pl.lit("_:axiom"), "number"),
        [
            (TYPE, pl.lit(OWL["Axiom"])),
            (OWL["annotatedSource"], pl.col("source")),
            (OWL["annotatedProperty"], pl.lit(link)),
            (OWL["annotatedTarget"], pl.col("target")),
            (KG2TAX["support"], integer_literal(pl.col("support"))),
            (KG2TAX["confidence"], decimal_literal(pl.col("confidence"))),
            (KG2TAX["decidedBy"], word_literal(pl.col("basis"))),
            (KG2TAX["status"], word_literal(pl.col("status"))),
        ],
    )
    return [edges.select("s", p=pl.lit(link), o="o"), evidence]


def _clusters(hierarchy: Hierarchy) -> list[Section | pl.DataFrame]:
    clusters = hierarchy.clusters.hstack(cluster_terms(hierarchy))
    above = clusters.select(parent="tag", parent_term="term")
    labels = hierarchy.labels.unique("term", keep="first").rename({"term": "class_term"})
    clusters = clusters.join(above, on="parent", how="left", maintain_order="left").join(
        labels, on="class_term", how="left", maintain_order="left"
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
    return [Section(clusters, pl.col("term"), properties)]
