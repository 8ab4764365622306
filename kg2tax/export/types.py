"""The triples of predicted types."""

from collections.abc import Mapping

import polars as pl

from kg2tax.export.assembly import INDIVIDUAL, Provenance, assemble, digest
from kg2tax.export.taxonomy import tag_declarations
from kg2tax.model import Term
from kg2tax.rdf.document import Document
from kg2tax.rdf.own_results import ADDED_TAG
from kg2tax.rdf.vocabulary import TYPE


def types_document(
    written: pl.DataFrame,
    predicate: Term,
    kinds: Mapping[Term, Term],
    provenance: Provenance,
    *,
    for_store: bool,
) -> Document:
    """`written` has the terms `subject` and `o`. Each triple gets the mark of an added tag."""
    facts = written.select(s="subject", p=pl.lit(predicate), o="o")
    parts = [facts, facts.with_columns(p=pl.lit(ADDED_TAG))]
    if not for_store:
        # In a store, declaring each subject would add a type to the user's own data.
        parts.insert(
            0, facts.select("s").unique().with_columns(p=pl.lit(TYPE), o=pl.lit(INDIVIDUAL))
        )
    declared = tag_declarations(facts.select("p", "o").unique(), kinds, None, for_store=for_store)
    body = [declared, pl.concat(parts).sort("s", maintain_order=True)]
    content = digest(*(digest(part.write_csv()) for part in written.iter_slices()))
    return assemble(provenance, content, body, for_store=for_store)
