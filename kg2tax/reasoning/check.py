"""Asks a reasoner whether a result can live with the existing ontology."""

import polars as pl

from kg2tax.errors import InconsistentError
from kg2tax.export.sections import stated
from kg2tax.export.taxonomy import Style
from kg2tax.pipeline.fitting import ReconciledTaxonomy
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import OWL, SUBCLASS_OF, TYPE
from kg2tax.reasoning.hermit import unsatisfiable_classes


def check_with_reasoner(fit: ReconciledTaxonomy, edges: pl.DataFrame, style: Style) -> None:
    """The source's individuals stay out, for HermiT's sake.

    So a class that has subjects and can have none counts as an inconsistency too.
    """
    dataset = fit.dataset
    dataset.progress("Running HermiT", 0, None)
    classes = {*dataset.naming.terms, *dataset.ontology.classes}
    parts = [
        stated([(term, TYPE, OWL["Class"]) for term in sorted(classes)]),
        dataset.axioms_of_source,
        *([dataset.ontology_files.triples()] if dataset.ontology_files else []),
        *([] if style.skos else [edges.select("s", p=pl.lit(SUBCLASS_OF), o="o")]),
    ]
    empty = unsatisfiable_classes(pl.concat(parts).unique(maintain_order=True))
    counts = dict(zip(dataset.naming.terms, dataset.tag_sets.counts.tolist(), strict=True))
    populated = [text_of(term) for term in empty if counts.get(term)]
    if populated:
        raise InconsistentError(
            "HermiT finds the result inconsistent with the ontology, so nothing was written. "
            f"These classes have subjects but could have none: {', '.join(populated[:10])}. "
            "Reject their axioms in a --decisions file, or mend the ontology."
        )
    if empty:
        names = ", ".join(map(text_of, empty[:10]))
        dataset.notes.append(f"HermiT finds unused classes that can have no instance: {names}.")
