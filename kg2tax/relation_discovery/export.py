"""The triples of discovered relations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.export.assembly import INDIVIDUAL, Provenance, Triple, assemble, digest
from kg2tax.export.sections import Section, stated
from kg2tax.rdf.document import Document
from kg2tax.rdf.terms import integer, literal
from kg2tax.rdf.vocabulary import KG2TAX, LABEL, OWL, RDFS, RESERVED_STARTS, TYPE

# What the relations of mention pairs stand under, as a text names no predicate.
RELATED_IN_TEXT = KG2TAX["relatedInText"]
# The only built-in predicates that OWL 2 DL lets have sub-properties, as annotation properties.
BUILT_IN_ANNOTATIONS = RDFS.all("seeAlso isDefinedBy")


@dataclass(frozen=True)
class SubProperty:
    """One discovered relation.

    Attributes:
        iri: The IRI that kg2tax made for it, or the one that a decision gives it.
        label: Its name.
        support: How many pairs it has.
        domain: The IRI of a class that every one of its subjects is already stated to have.
        range: The same for its objects.
        examples: A few of its pairs, in words.
    """

    iri: str
    label: str
    support: int
    domain: str | None
    range: str | None
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Parent:
    term: Term
    # A sub-property must be of its parent's kind, which is otherwise an object property.
    is_annotation: bool = False


def property_for(parent: Term, label: str) -> Term:
    """The same relation under the same predicate gets the same IRI in every run."""
    hint = "_".join(re.findall("[A-Za-z0-9]+", label.replace("→", "to")))[:60]
    return f"<urn:kg2tax:property#{hint}_{digest(parent, label)}>"


def relations_document(
    parent: Parent,
    relations: Sequence[SubProperty],
    pairs: pl.DataFrame,
    labels: pl.DataFrame,
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`pairs` are triples that use the sub-properties. `labels` has `term` and `label`."""
    kind = OWL["AnnotationProperty" if parent.is_annotation else "ObjectProperty"]
    classes = {f"<{name}>" for each in relations for name in (each.domain, each.range) if name}
    schema = [
        (parent.term, TYPE, kind),
        *((term, TYPE, OWL["Class"]) for term in sorted(classes)),
        *(triple for each in relations for triple in _statements(each, parent.term, kind)),
    ]
    # OWL 2 DL allows none of its own terms as an individual.
    reserved = (pl.col(end).str.starts_with(start) for end in "so" for start in RESERVED_STARTS)
    pairs = pairs.filter(~pl.any_horizontal(reserved)).unique().sort("s", "p", "o")
    ends = pl.concat([pairs["s"], pairs["o"]]).unique().sort().to_frame("term")
    # In a store, declaring each end would add a type to the user's own data.
    declared = [] if for_store or parent.is_annotation else [(TYPE, pl.lit(INDIVIDUAL))]
    individuals = Section(
        ends.join(labels, on="term", how="left", maintain_order="left"),
        pl.col("term"),
        [*declared, (LABEL, pl.col("label"))],
    )
    content = digest(repr(schema), *(digest(part.write_csv()) for part in pairs.iter_slices()))
    return assemble(provenance, content, [stated(schema), individuals, pairs], for_store=for_store)


def _statements(relation: SubProperty, parent: Term, kind: Term) -> list[Triple]:
    bounds = (("domain", relation.domain), ("range", relation.range))
    facts = [
        (TYPE, kind),
        (RDFS["subPropertyOf"], parent),
        (LABEL, literal(relation.label)),
        *((RDFS[bound], f"<{name}>") for bound, name in bounds if name),
        (KG2TAX["support"], integer(relation.support)),
        *((KG2TAX["example"], literal(example)) for example in relation.examples),
    ]
    return [(f"<{relation.iri}>", *fact) for fact in facts]
