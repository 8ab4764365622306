"""The triples of a taxonomy and its clusters."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from itertools import compress

import polars as pl

from kg2tax.core.arrays import ends
from kg2tax.core.datatypes import TOP, Term
from kg2tax.core.errors import UsageError
from kg2tax.core.threads import on_threads
from kg2tax.export.assembly import INDIVIDUAL, Part, Provenance, assemble
from kg2tax.export.sections import Section, decimal_literal, integer_literal, word_literal
from kg2tax.ontology.axioms import BROADER
from kg2tax.options import InduceOptions
from kg2tax.rdf import vocabulary
from kg2tax.rdf.minting import digest
from kg2tax.rdf.own_results import ADDED_TAG, DEFINITION, FOR_MERGING, TAG_PROPERTY
from kg2tax.rdf.terms import literal
from kg2tax.rdf.triples import Document, pieces, stated
from kg2tax.rdf.vocabulary import KG2TAX, LABEL, OWL, RDFS, SKOS, SUBCLASS_OF, TYPE
from kg2tax.taxonomy.defined.expressions import Definitions
from kg2tax.taxonomy.export.accepted import accepted_part
from kg2tax.taxonomy.export.concepts import Kept, concept_triples
from kg2tax.taxonomy.export.hierarchy import Hierarchy
from kg2tax.taxonomy.export.memberships import described

_OBJECT, _ANNOTATION = OWL.all("ObjectProperty AnnotationProperty")
_BUILT_IN_LINKS = (SUBCLASS_OF, vocabulary.SUBPROPERTY_OF, *RDFS.all("seeAlso isDefinedBy"))
_TRUE = f'"true"^^{vocabulary.XSD["boolean"]}'
_NO_MEMBERS = pl.DataFrame(schema={"subject": pl.String, "set": pl.Int64})
# A digest is made of those of so many rows each. Another number would rename every version.
_DIGESTED_ROWS = 100_000
_DEFINING_BLOCK = 20_000  # triples


class Style:
    """Which triples a result is written as.

    Attributes:
        options: Those of `induce`.
        link: The predicate from a child to its parent.
        is_thesaurus: Whether the classes are SKOS concepts.
        for_merging: Whether the result is only the axioms to add to an ontology.
    """

    def __init__(self, options: InduceOptions, hierarchy_predicate: Term | None) -> None:
        self.options = options
        self.link = hierarchy_predicate or (BROADER if options["skos"] else SUBCLASS_OF)
        self.is_thesaurus = options["skos"] or self.link == BROADER
        self.for_merging = options["axioms_only"] and options["only_new"]
        if options["type_memberships"] and (options["axioms_only"] or self.link != SUBCLASS_OF):
            raise UsageError(
                "`type_memberships` needs rdfs:subClassOf, and excludes `axioms_only`."
            )
        describes_subjects = options["add_types"] or options["type_memberships"]
        if options["only_accepted"] and (describes_subjects or not options["decisions"]):
            raise UsageError("`only_accepted` needs `decisions`, and writes no types for subjects.")
        if vocabulary.is_reserved(self.link) and self.link not in _BUILT_IN_LINKS:
            raise UsageError(
                "OWL allows no hierarchy to be written with this `hierarchy_predicate`."
            )


def taxonomy_document(
    hierarchy: Hierarchy,
    definitions: Definitions,
    facts: pl.DataFrame,
    kept: Kept | None,
    style: Style,
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`facts` are the `subject_facts`. Only a thesaurus has anything `kept`.

    Axioms come before memberships, so that a reader who wants only those can stop early.
    """
    dataset = hierarchy.result.dataset
    members = _NO_MEMBERS if dataset.members is None else dataset.members
    kinds = _property_kinds(definitions)
    edges = written_edges(hierarchy, style)
    tags = (
        facts.filter(~pl.col("p").is_in([vocabulary.IN_CLUSTER, ADDED_TAG]))
        .select("p", "o")
        .unique()
    )
    wanted = pl.concat([edges["s"], edges["o"], tags["o"]]) if style.for_merging else None
    body = [*_link_declaration(style, kinds), *_classes(hierarchy, wanted, style, provenance)]
    if kept:
        # A store, or the thesaurus that the result is merged into, has what the sources say.
        stands_alone = not (for_store or style.for_merging)
        body += concept_triples(hierarchy, kept, wanted, stands_alone=stands_alone)
    defining, declared = _definitions(hierarchy, definitions, wanted, for_store=for_store)
    body += [declared, *defining, *_axioms(edges, style)]
    if not style.options["axioms_only"]:
        body.append(_clusters(hierarchy))
    if len(tags):
        further = tag_declarations(tags, kinds, style.link, for_store=for_store)
        body.append(further.join(declared, ["s", "p", "o"], "anti", maintain_order="left"))
    body.append(described(members, facts, declare=not for_store))
    content = _content_digest(hierarchy, edges, defining)
    document = assemble(
        provenance, content, body, for_store=for_store, for_merging=style.for_merging, kinds=kinds
    )
    return replace(document, link=style.link)


def module_document(
    hierarchy: Hierarchy, definitions: Definitions, style: Style, name: str, *, for_store: bool
) -> Document:
    """Only what is accepted. `name` gives it its IRI. A class of the data is only declared."""
    result, (numbers, pairs) = hierarchy.result, accepted_part(hierarchy)
    terms, tags = hierarchy.classes["term"], set(result.naming.terms[: result.dataset.tag_count])
    definitions = replace(definitions, edges=pairs)
    if style.options["only_new"]:
        pairs = list(compress(pairs, ~result.asserted.entails(*ends(pairs))))
    wanted = pl.concat([terms[sorted(numbers)], hierarchy.merged["term"]]).unique()
    is_new = pl.col("term").is_in(hierarchy.classes.filter("is_made")["term"].implode())
    is_new |= ~pl.col("term").is_in(list(tags.difference(result.dataset.decisions.classes)))
    labels = hierarchy.labels.filter(is_new, pl.col("term").is_in(wanted.implode()))
    said = [
        *(
            wanted.to_frame("s").with_columns(p=pl.lit(TYPE), o=each)
            for each in _kinds(hierarchy, style)
        ),
        labels.select(s="term", p=pl.lit(LABEL), o="label"),
        stated([(terms[low], style.link, terms[high]) for low, high in pairs]),
        _merged(hierarchy, style),
    ]
    if style.is_thesaurus:
        first = labels.unique("term", keep="first")
        said.append(first.select(s="term", p=pl.lit(SKOS["prefLabel"]), o="label"))
    kinds = _property_kinds(definitions)
    said += _link_declaration(style, kinds)
    defining, declared = _definitions(hierarchy, definitions, wanted, for_store=for_store)
    plain = pl.concat([*said, declared]).unique(maintain_order=True).sort("s", maintain_order=True)
    body = [plain, *defining]
    provenance = Provenance("module", (name,), {})
    document = assemble(provenance, None, body, for_store=for_store, kinds=kinds)
    return replace(document, link=style.link)


def _property_kinds(definitions: Definitions) -> dict[Term, Term]:
    """A property keeps the kind that the user's ontology gives it, since OWL allows no second."""
    return {**definitions.result.dataset.existing.property_kinds, **definitions.property_kinds}


def _link_declaration(style: Style, kinds: Mapping[Term, Term]) -> list[pl.DataFrame]:
    if vocabulary.is_reserved(style.link):
        return []
    return [stated([(style.link, TYPE, kinds.get(style.link, _OBJECT))])]


def written_edges(hierarchy: Hierarchy, style: Style) -> pl.DataFrame:
    """The edges that the style keeps, with their ends as the terms `s` and `o`."""
    edges = hierarchy.edges.filter(status="new") if style.options["only_new"] else hierarchy.edges
    if style.options["only_accepted"]:
        child, parent = ends(accepted_part(hierarchy)[1])
        accepted = pl.DataFrame({"child": child, "parent": parent})
        edges = edges.join(accepted, ["child", "parent"], "semi", maintain_order="left")
    terms = hierarchy.classes["term"]
    return edges.with_columns(s=terms[edges["child"]], o=terms[edges["parent"]])


def tag_declarations(
    tags: pl.DataFrame, kinds: Mapping[Term, Term], link: Term | None, *, for_store: bool
) -> pl.DataFrame:
    """The declarations that are needed to give subjects the `tags`, which have `p` and `o`.

    If the result also has a hierarchy, `link` is its predicate. That part declares the link
    itself, and with rdfs:subClassOf the classes too.
    """
    predicates = sorted(set(tags["p"]))
    triples = [(ADDED_TAG, TAG_PROPERTY, predicate) for predicate in predicates]
    if not for_store:
        own = (term for term in predicates if not (vocabulary.is_reserved(term) or term == link))
        triples += [(term, TYPE, kinds.get(term) or _usual_kind(term)) for term in own]
    if link != SUBCLASS_OF and not (for_store and link is None):
        triples += [(term, TYPE, OWL["Class"]) for term in sorted(tags.filter(p=TYPE)["o"])]
    return stated(triples)


def _usual_kind(predicate: Term) -> Term:
    """The kind that SKOS gives its own property. Others are annotations, to take any value."""
    if predicate == SKOS["notation"]:
        return OWL["DatatypeProperty"]
    is_text = predicate.endswith(("Label>", "Note>", "#note>", "#definition>", "#example>"))
    return _OBJECT if predicate.startswith(f"<{SKOS.iri}") and not is_text else _ANNOTATION


def _kinds(hierarchy: Hierarchy, style: Style) -> list[pl.Expr]:
    """What each class is declared to be."""
    kind = OWL["Class"] if style.link == SUBCLASS_OF else INDIVIDUAL
    if style.link == vocabulary.SUBPROPERTY_OF:
        # OWL wants a property and its parent to be of one kind, so all get the commonest.
        kinds, terms = hierarchy.result.dataset.existing.property_kinds, hierarchy.classes["term"]
        declared = terms.replace_strict(kinds, default=None, return_dtype=pl.String)
        kind = str(declared.drop_nulls().mode().min() or _OBJECT)
    return [pl.lit(kind), *[pl.lit(SKOS["Concept"])] * style.is_thesaurus]


def _classes(
    hierarchy: Hierarchy, wanted: pl.Series | None, style: Style, provenance: Provenance
) -> list[Part]:
    """Each class with its declaration and labels. If some are `wanted`, only those."""
    terms = hierarchy.classes["term"]
    is_top = ~pl.int_range(pl.len()).is_in(hierarchy.edges["child"].implode())
    classes = hierarchy.classes.with_columns(top=is_top)
    made_for_tag = pl.col("is_made") & (pl.col("predicate") != "")
    annotations = [
        (KG2TAX["subjectCount"], integer_literal(pl.col("subjects"))),
        (TAG_PROPERTY, pl.when(made_for_tag).then("predicate")),
        (KG2TAX["tagValue"], pl.when(made_for_tag & (pl.col("value") != "")).then("value")),
    ]
    parts: list[Part] = []
    kind = [(TYPE, each) for each in _kinds(hierarchy, style)]
    if style.link == SUBCLASS_OF:
        is_under_thing = pl.col("top") & (not style.options["only_new"])
        kind.append((SUBCLASS_OF, pl.when(is_under_thing).then(pl.lit(vocabulary.THING))))
    if style.is_thesaurus and not style.for_merging:
        scheme = f"{provenance.header[:-1]}:scheme>"
        title = f"Concepts of {', '.join(provenance.sources[:3])}"
        names = ((scheme, each, literal(title)) for each in (LABEL, SKOS["prefLabel"]))
        parts.append(
            stated([(scheme, TYPE, INDIVIDUAL), (scheme, TYPE, SKOS["ConceptScheme"]), *names])
        )
        kind.append((SKOS["inScheme"], pl.lit(scheme)))
        kind.append((SKOS["topConceptOf"], pl.when("top").then(pl.lit(scheme))))
    unordered = hierarchy.result.taxonomy.unordered
    later, firsts = ends([(tag, first) for first, *others in unordered for tag in others])
    tied = pl.select(s=terms[later], p=pl.lit(KG2TAX["unorderedWith"]), o=terms[firsts])
    about = pl.concat([hierarchy.labels.select(s="term", p=pl.lit(LABEL), o="label"), tied])
    if len(hierarchy.merged) and (style.link == SUBCLASS_OF or not style.is_thesaurus):
        parts.append(_merged(hierarchy, style))
    if wanted is not None:
        classes = classes.filter(pl.col("term").is_in(wanted.implode()))
        about = about.filter(pl.col("s").is_in(wanted.implode()))
    return [*parts, Section(classes, pl.col("term"), kind + annotations), about]


def _definitions(
    hierarchy: Hierarchy, definitions: Definitions, wanted: pl.Series | None, *, for_store: bool
) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Blocks of triples that define the classes, and the declarations that those need."""
    terms = hierarchy.classes["term"].to_list()
    written = set(terms if wanted is None else wanted)
    classes = [at for at in definitions.classes if terms[at] in written]
    in_words = [
        (terms[at], DEFINITION, literal(definitions.of_class_in_words(at)))
        for at in filter(definitions.is_equivalent, classes)
    ]
    triples = stated([*in_words, *(each for at in classes for each in definitions.triples(at))])
    # A file declares the values. In a store, that would add to the user's types.
    declared = list(definitions.declarations(classes, individuals=not for_store))
    bases = {each.base for at in classes for each in definitions.classes[at]} - {vocabulary.THING}
    declared += [(base, TYPE, OWL["Class"]) for base in sorted(bases - written)]
    return list(pieces(triples, _DEFINING_BLOCK)), stated(declared)


def _merged(hierarchy: Hierarchy, style: Style) -> pl.DataFrame:
    """What a decision has merged: two classes become equivalent.

    If they are not written as classes, the one that stays gets the other's labels as alternatives.
    """
    merged = hierarchy.merged
    if style.link != SUBCLASS_OF:
        merged = merged.join(hierarchy.labels, ["term", "label"], "anti", maintain_order="left")
        alternatives = merged.select(s="term", p=pl.lit(SKOS["altLabel"]), o="label")
        return alternatives.unique(maintain_order=True)
    # A merged class that is still in the hierarchy has its declaration and its labels already.
    new = merged.filter(~pl.col("other").is_in(hierarchy.classes["term"].implode()))
    said = [
        new.select(s="other", p=pl.lit(TYPE), o=pl.lit(OWL["Class"])),
        merged.select(s="other", p=pl.lit(OWL["equivalentClass"]), o="term"),
        new.select(s="other", p=pl.lit(LABEL), o="label"),
    ]
    return pl.concat(said).unique(maintain_order=True).sort("s", maintain_order=True)


def _axioms(edges: pl.DataFrame, style: Style) -> list[Part]:
    """Each axiom as a plain triple, and as an owl:Axiom with its evidence."""
    link = style.link
    node = pl.concat_str("s", "o", separator="\n").map_batches(_axiom_nodes, pl.String)
    evidence = [
        (TYPE, pl.lit(OWL["Axiom"])),
        (OWL["annotatedSource"], pl.col("s")),
        (OWL["annotatedProperty"], pl.lit(link)),
        (OWL["annotatedTarget"], pl.col("o")),
        (KG2TAX["support"], integer_literal(pl.col("support"))),
        (KG2TAX["confidence"], decimal_literal(pl.col("confidence"))),
        (KG2TAX["probability"], decimal_literal(pl.col("probability"), 2)),
        (KG2TAX["decidedBy"], word_literal(pl.col("basis"))),
        (KG2TAX["status"], word_literal(pl.col("status"))),
    ]
    if style.for_merging and not style.options["add_types"]:
        evidence.append((FOR_MERGING, pl.lit(_TRUE)))
    return [edges.select("s", p=pl.lit(link), o="o"), Section(edges, node, evidence)]


def _axiom_nodes(axioms: pl.Series) -> pl.Series:
    """Named after their axiom, so that one more axiom changes no other line of an export."""
    digests = [sha256(axiom).digest() for axiom in axioms.cast(pl.Binary).to_list()]
    return "_:axiom" + pl.Series(digests, dtype=pl.Binary).bin.head(8).bin.encode("hex")


def _clusters(hierarchy: Hierarchy) -> Section:
    labels = hierarchy.labels.select("label", class_term="term").unique("class_term", keep="first")
    clusters = hierarchy.clusters.join(labels, "class_term", "left", maintain_order="left")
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
    return Section(clusters, pl.col("term"), properties)


def _content_digest(hierarchy: Hierarchy, edges: pl.DataFrame, defining: list[pl.DataFrame]) -> str:
    """Changes with any class, axiom or cluster, and so names this version of the result."""
    clusters = hierarchy.clusters.select("tag", "parent", "members", "subjects")
    tables = hierarchy.classes.select("term"), edges.drop("s", "o"), clusters, *defining
    parts = (rows for table in tables for rows in table.iter_slices(_DIGESTED_ROWS))
    return digest(*on_threads(lambda rows: digest(rows.write_csv(float_precision=4)), parts))
