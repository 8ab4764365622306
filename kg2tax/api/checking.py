"""Asks a reasoner whether a result can live with the existing ontology."""

import polars as pl

from kg2tax.api.fitting import Fit
from kg2tax.errors import InconsistentError
from kg2tax.owl.reasoner import unsatisfiable_classes
from kg2tax.owl.sections import stated
from kg2tax.owl.taxonomy import Style
from kg2tax.terms import text_of
from kg2tax.vocabulary import OWL, SUBCLASS_OF, TYPE


def check_with_reasoner(fit: Fit, edges: pl.DataFrame, style: Style) -> None:
    """The source's individuals stay out, for HermiT's sake.

    So a class that has subjects and can have none counts as an inconsistency too.
    """
    study = fit.study
    study.progress("Running HermiT", 0, None)
    classes = {*study.naming.terms, *study.ontology.classes}
    parts = [
        stated([(term, TYPE, OWL["Class"]) for term in sorted(classes)]),
        study.axioms_of_source,
        *([study.ontology_files.triples()] if study.ontology_files else []),
        *([] if style.skos else [edges.select("s", p=pl.lit(SUBCLASS_OF), o="o")]),
    ]
    empty = unsatisfiable_classes(pl.concat(parts).unique(maintain_order=True))
    counts = dict(zip(study.naming.terms, study.tag_sets.counts.tolist(), strict=True))
    populated = [text_of(term) for term in empty if counts.get(term)]
    if populated:
        raise InconsistentError(
            "HermiT finds the result inconsistent with the ontology, so nothing was written. "
            f"These classes have subjects but could have none: {', '.join(populated[:10])}. "
            "Reject their axioms in a --decisions file, or mend the ontology."
        )
    if empty:
        names = ", ".join(map(text_of, empty[:10]))
        study.notes.append(f"HermiT finds unused classes that can have no instance: {names}.")
