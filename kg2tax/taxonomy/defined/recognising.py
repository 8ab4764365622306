"""Finds the classes of a split that the graph or its ontology has already."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Term
from kg2tax.rdf.terms import is_iri, steps_of
from kg2tax.rdf.vocabulary import OWL, is_reserved
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.reading import Inputs
from kg2tax.taxonomy.defined import Defined, Division
from kg2tax.taxonomy.defined.wording import words_in
from kg2tax.taxonomy.namespace import iri_in

_PLAIN_PARTS = OWL.all("intersectionOf unionOf onProperty hasValue someValuesFrom inverseOf")


def without_doubles(
    divisions: Sequence[Division], plain: Dataset, inputs: Inputs
) -> list[Division]:
    """A class that the ontology defines in the same way keeps its IRI from there.

    A value gets no class if subjects have it, or its name, as a type too, and as many of them.
    """
    naming, counts, namespace = plain.naming, plain.tag_sets.counts, inputs.new_namespace
    defined = _defined_by(plain.existing.triples)
    types = {(words_in(name), count) for name, count in zip(naming.names, counts, strict=False)}
    above = reacher(plain.ontology.stated)

    def known_as(each: Defined) -> Term:
        steps = (step.predicate for (path, _), *_ in each.clauses for step in steps_of(path))
        values = (tag.value for clause in each.clauses for tag in clause if tag.value)
        # An earlier result, which the user has taken into the ontology.
        earlier = namespace and iri_in(namespace, each.name)
        is_no_tag = earlier and naming.number.get(earlier, 0) >= plain.tag_count
        if earlier and is_no_tag and each.base in above([earlier]):
            return earlier
        return defined.get(frozenset([each.base, *steps, *values]), each.term)

    found = []
    for division in divisions:
        new = [
            each for each in division.classes if (words_in(each.name), each.subjects) not in types
        ]
        terms = {each.term: known_as(each) for each in new}
        classes = (
            replace(c, term=terms[c.term], parents=tuple(filter(None, map(terms.get, c.parents))))
            for c in new
        )
        found += [replace(division, classes=tuple(classes))] if new else []
    return found


def _defined_by(triples: pl.DataFrame) -> dict[frozenset[Term], Term]:
    """The ontology's defined classes, by the classes, properties and values that each names."""
    definitions = triples.filter(pl.col("o").str.starts_with("_:"), p=OWL["equivalentClass"])
    inner = triples.filter(pl.col("s").str.starts_with("_:")) if len(definitions) else definitions
    parts = reacher(zip(inner["s"], inner["o"], strict=True))
    # A definition with anything else, such as a complement or a number, is of another class.
    is_other = pl.col("p").str.starts_with(f"<{OWL.iri}") & ~pl.col("p").is_in(_PLAIN_PARTS)
    others = set(inner.filter(is_other)["s"])
    found = {}
    for term, _, node in definitions.sort("s", descending=True).rows():
        if is_iri(term) and others.isdisjoint(reached := {node, *parts([node])}):
            named = (each for each in reached if not (each.startswith("_:") or is_reserved(each)))
            found[frozenset(named)] = term
    return found
