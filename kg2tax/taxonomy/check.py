"""Asks a reasoner whether a result can live with the existing ontology."""

from collections.abc import Collection, Sequence

import polars as pl

from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import InconsistentError
from kg2tax.export.owlready import unsatisfiable_classes
from kg2tax.export.sections import stated
from kg2tax.ontology.axioms import Pair
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import OWL, RDF, RDFS, SUBCLASS_OF, TYPE, XSD
from kg2tax.taxonomy.dataset.ontology import ExistingOntology, respelt, with_own_blank_nodes

_NAMED = 10


def check_axioms(
    existing: ExistingOntology,
    edges: pl.DataFrame,
    tags: Sequence[Tag],
    terms: Sequence[Term],
    rejected: Collection[Pair] = (),
) -> list[str]:
    """Runs HermiT on the subclass axioms `s` and `o` with the ontology, and returns warnings.

    The source's individuals stay out, for HermiT's sake. So a tag whose class can have no instance
    raises `InconsistentError` too. `terms` starts with the class of each tag.
    """
    ontology = respelt(_logical_triples(existing), existing.spellings(tags, terms))
    removed = stated([(child, SUBCLASS_OF, parent) for child, parent in rejected])
    ontology = ontology.join(removed, on=["s", "p", "o"], how="anti", maintain_order="left")
    classes = pl.concat([edges["s"], edges["o"]]).unique().sort().to_frame("s")
    result = [
        classes.with_columns(p=pl.lit(TYPE), o=pl.lit(OWL["Class"])),
        edges.select("s", p=pl.lit(SUBCLASS_OF), o="o"),
    ]
    empty = unsatisfiable_classes(pl.concat([ontology, *result]))
    populated = sorted(set(terms[: len(tags)]).intersection(empty or ()))
    if empty is None or populated:
        raise _verdict(populated, unsatisfiable_classes(ontology))
    note = f"HermiT finds unused classes that can have no instance: {_listed(empty)}."
    return [note] if empty else []


def _logical_triples(existing: ExistingOntology) -> pl.DataFrame:
    """The axioms, and the facts about the individuals in the ontology's own files."""
    whole = [
        with_own_blank_nodes(files.triples(), f"file{number}_")
        for number, files in enumerate(existing.files)
    ]
    triples = pl.concat([*whole, existing.of_source])
    kinds = OWL.all("ObjectProperty DatatypeProperty")
    properties = triples.filter(pl.col("o").is_in(kinds), p=TYPE)["s"].implode()
    built_in = (pl.col("p").str.starts_with(f"<{space.iri}") for space in (RDF, RDFS, OWL, XSD))
    annotations = (*RDFS.all("label comment seeAlso isDefinedBy"), OWL["versionIRI"])
    return triples.filter(
        pl.any_horizontal(built_in) | pl.col("p").is_in(properties),
        ~pl.col("p").is_in(annotations),
        pl.col("o") != OWL["Ontology"],
        ~pl.col("o").str.starts_with("<<"),
    )


def _verdict(populated: list[Term], empty_before: list[Term] | None) -> InconsistentError:
    detail = f" These classes have subjects but could have none: {_listed(populated)}."
    if empty_before is None or (populated and set(populated) <= set(empty_before)):
        cause = "HermiT finds the ontology inconsistent even without the result"
        advice = "Mend the ontology."
    else:
        cause = "HermiT finds the result inconsistent with the ontology"
        advice = "Reject the axioms at fault in `decisions`, or mend the ontology."
    cause += f", so nothing was written.{detail if populated else ''}"
    return InconsistentError(cause, advice, classes=tuple(map(text_of, populated)))


def _listed(terms: Sequence[Term]) -> str:
    more = f" and {len(terms) - _NAMED:,} more" if len(terms) > _NAMED else ""
    return ", ".join(map(text_of, terms[:_NAMED])) + more
