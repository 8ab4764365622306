"""The triples of a taxonomy and its clusters."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import polars as pl

from kg2tax.export.assembly import INDIVIDUAL, Part, Provenance, assemble, digest
from kg2tax.export.hierarchy import Hierarchy
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.export.sections import (
    Members,
    Section,
    decimal_literal,
    integer_literal,
    stated,
    word_literal,
)
from kg2tax.export.serialising import as_ntriples
from kg2tax.model import TOP, Term
from kg2tax.ontology.axioms import BROADER
from kg2tax.ontology.indexed import ends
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
    is_reserved,
)
from kg2tax.threads import on_threads

IN_CLUSTER = KG2TAX["inCluster"]
_COUNTS = KG2TAX.all("subjectCount memberCount")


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

    @property
    def for_merging(self) -> bool:
        """Whether the result is only the axioms to add to an ontology."""
        return self.axioms_only and self.only_new


def taxonomy_document(
    hierarchy: Hierarchy,
    members: pl.DataFrame,
    style: Style,
    provenance: Provenance,
    *,
    for_store: bool,
    entailed: pl.DataFrame | None = None,
) -> Document:
    """`members` has the columns `subject` and `cluster`, a row of `hierarchy.clusters`.

    With `entailed`, which `entailed_tags` gives, it also needs the column `set`.
    Axioms come before memberships, so that a reader who wants only those can stop early.
    """
    edges = written_edges(hierarchy, style)
    wanted = None
    if style.for_merging:
        typed = [] if entailed is None else [entailed["o"].unique()]
        wanted = pl.concat([edges["s"], edges["o"], *typed])
    body = [*_classes(hierarchy, wanted, style, provenance.header), *_axioms(edges, style)]
    facts = _membership_facts(cluster_terms(hierarchy), style)
    if style.axioms_only:
        facts = facts.clear()
    else:
        body += _clusters(hierarchy)
    if entailed is not None:
        if not for_store:
            body.append(_declared(set(entailed["p"].unique()), OWL["AnnotationProperty"]))
        members, facts = _with_entailed(members, facts, entailed)
    body.append(_described(members, facts, declare=not for_store))
    tables = hierarchy.classes.select("term"), edges.drop("s", "o"), hierarchy.clusters.drop("term")
    pieces = (rows for table in tables for rows in table.iter_slices(100_000))
    content = digest(*on_threads(lambda rows: digest(rows.write_csv(float_precision=4)), pieces))
    document = assemble(
        provenance, content, body, for_store=for_store, for_merging=style.for_merging
    )
    return replace(document, link=style.link)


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
    facts = _membership_facts(clusters, style)
    return as_ntriples(_described(members, facts, declare=True).blocks())


def _membership_facts(clusters: pl.DataFrame, style: Style) -> pl.DataFrame:
    """What is said of the members of each cluster."""
    said = {IN_CLUSTER: "cluster_term"} | ({TYPE: "class_term"} if style.type_memberships else {})
    return pl.concat(
        clusters.select(group=pl.int_range(pl.len()), p=pl.lit(predicate), o=column)
        for predicate, column in said.items()
    )


def _with_entailed(
    members: pl.DataFrame, facts: pl.DataFrame, entailed: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Groups the members by tag set in place of cluster."""
    sets = members.select(pl.col("set", "cluster").cast(pl.Int64)).unique("set")
    of_sets = facts.join(sets, left_on="group", right_on="cluster", maintain_order="left")
    facts = pl.concat([of_sets.select("set", "p", "o"), entailed]).unique(maintain_order=True)
    return members.with_columns(cluster="set"), facts.rename({"set": "group"})


def _described(members: pl.DataFrame, facts: pl.DataFrame, *, declare: bool) -> Members:
    """In a store, declaring each subject would add a type to the user's own data."""
    if declare:
        groups = facts.select("group").unique()
        facts = pl.concat([groups.with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL)), facts])
    # OWL 2 DL allows none of its own terms as an individual.
    reserved = pl.any_horizontal(map(pl.col("subject").str.starts_with, RESERVED_STARTS))
    subjects = members.filter(~reserved).select(s="subject", group=pl.col("cluster").cast(pl.Int64))
    return Members(subjects, facts)


def _declared(properties: set[Term], kind: Term) -> pl.DataFrame:
    return stated([(term, TYPE, kind) for term in sorted(properties) if not is_reserved(term)])


def _classes(
    hierarchy: Hierarchy, wanted: pl.Series | None, style: Style, header: Term
) -> list[Part]:
    is_top = np.ones(len(hierarchy.classes), dtype=np.bool_)
    is_top[hierarchy.edges["child"].to_numpy()] = False
    classes = hierarchy.classes.with_columns(top=is_top)
    made_for_tag = pl.col("term").str.starts_with(MINTED_CLASS) & (pl.col("predicate") != "")
    annotations = [
        (KG2TAX["subjectCount"], integer_literal(pl.col("subjects"))),
        (KG2TAX["tagProperty"], pl.when(made_for_tag).then("predicate")),
        (KG2TAX["tagValue"], pl.when(made_for_tag & (pl.col("value") != "")).then("value")),
    ]
    parts: list[Part] = []
    labels = hierarchy.labels.select(s="term", p=pl.lit(LABEL), o="label")
    if style.link == SUBCLASS_OF:
        under_thing = pl.when(pl.col("top") & (not style.only_new)).then(pl.lit(THING))
        kind = [(TYPE, pl.lit(OWL["Class"])), (SUBCLASS_OF, under_thing)]
    else:
        parts.append(_declared({style.link} - {BROADER}, OWL["ObjectProperty"]))
        kind = [(TYPE, pl.lit(INDIVIDUAL))]
    if style.skos or style.link == BROADER:
        labels = pl.concat([labels, _preferred_labels(hierarchy.labels)])
        kind.append((TYPE, pl.lit(SKOS["Concept"])))
        if not style.for_merging:
            scheme = f"{header[:-1]}:scheme>"
            parts.append(
                stated([(scheme, TYPE, INDIVIDUAL), (scheme, TYPE, SKOS["ConceptScheme"])])
            )
            kind.append((SKOS["inScheme"], pl.lit(scheme)))
            kind.append((SKOS["topConceptOf"], pl.when("top").then(pl.lit(scheme))))
    terms = hierarchy.classes["term"]
    later, firsts = ends([(tag, first) for first, *others in hierarchy.unordered for tag in others])
    twins = pl.DataFrame({"s": terms[later], "o": terms[firsts]})
    twins = twins.select("s", p=pl.lit(KG2TAX["unorderedWith"]), o="o")
    described = pl.concat([labels, twins])
    if wanted is not None:
        classes = classes.filter(pl.col("term").is_in(wanted.implode()))
        described = described.filter(pl.col("s").is_in(wanted.implode()))
    return [*parts, Section(classes, pl.col("term"), kind + annotations, _COUNTS), described]


def _preferred_labels(labels: pl.DataFrame) -> pl.DataFrame:
    """SKOS allows one in each language, so a concept that has its own gets no others."""
    labels = labels.filter(pl.col("preferred") | ~pl.col("preferred").any().over("term"))
    by_language = labels.with_columns(language=pl.col("label").str.extract(r'"@([^"]+)$'))
    firsts = by_language.unique(["term", "language"], keep="first", maintain_order=True)
    return firsts.select(s="term", p=pl.lit(SKOS["prefLabel"]), o="label")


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
