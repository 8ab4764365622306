"""The triples of discovered relations."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kg2tax.core.datatypes import Term
from kg2tax.export.assembly import INDIVIDUAL, Part, Provenance, assemble
from kg2tax.export.sections import Section
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import integer, literal
from kg2tax.rdf.triples import Document, Triple, stated
from kg2tax.rdf.vocabulary import KG2TAX, LABEL, OWL, RDFS, RESERVED_STARTS, SUBPROPERTY_OF, TYPE
from kg2tax.relation_discovery.pairs import RelatedPairs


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


def relations_document(
    pairs: RelatedPairs,
    relations: Sequence[SubProperty],
    iri_of_pair: pl.Series,
    provenance: Provenance,
    for_store: bool,
) -> Document:
    """The sub-properties, and each pair that has one as a triple with it."""
    # A sub-property must be of its parent's kind.
    kind = OWL["AnnotationProperty" if pairs.is_annotation else "ObjectProperty"]
    classes = {f"<{name}>" for each in relations for name in (each.domain, each.range) if name}
    schema = [(pairs.predicate, TYPE, kind)]
    schema += [(term, TYPE, OWL["Class"]) for term in sorted(classes)]
    for relation in relations:
        schema += _statements(relation, pairs.predicate, kind)

    restated = pairs.ends.collect().select("s", p="<" + iri_of_pair + ">", o="o").drop_nulls("p")
    # OWL 2 DL allows none of its own terms as an individual.
    reserved = (pl.col(end).str.starts_with(start) for end in "so" for start in RESERVED_STARTS)
    restated = restated.filter(~pl.any_horizontal(reserved)).unique().sort("s", "p", "o")
    ends = pl.concat([restated["s"], restated["o"]]).unique().sort().to_frame("term")
    ends = ends.join(pairs.labels.collect(), on="term", how="left", maintain_order="left")
    # In a store, declaring each end would add a type to the user's own data.
    declared = [] if for_store or pairs.is_annotation else [(TYPE, pl.lit(INDIVIDUAL))]
    individuals = Section(ends, pl.col("term"), [*declared, (LABEL, pl.col("label"))])
    content = digest(repr(schema), *(digest(part.write_csv()) for part in restated.iter_slices()))
    body: list[Part] = [stated(schema), individuals, restated]
    return assemble(provenance, content, body, for_store=for_store)


def _statements(relation: SubProperty, parent: Term, kind: Term) -> list[Triple]:
    bounds = (("domain", relation.domain), ("range", relation.range))
    facts = [
        (TYPE, kind),
        (SUBPROPERTY_OF, parent),
        (LABEL, literal(relation.label)),
        *((RDFS[bound], f"<{name}>") for bound, name in bounds if name),
        (KG2TAX["support"], integer(relation.support)),
        *((KG2TAX["example"], literal(example)) for example in relation.examples),
    ]
    return [(f"<{relation.iri}>", *fact) for fact in facts]
