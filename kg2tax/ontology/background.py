"""Numbers an existing ontology to match the tags of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg2tax.model import Mask, Term
from kg2tax.ontology.axioms import Ontology
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.ontology.reconcile import ends
from kg2tax.tag_sets import incidence


@dataclass(frozen=True)
class Background:
    terms: list[Term]  # the tags' classes, then the ontology's others
    asserted: IndexedAxioms

    @property
    def named(self) -> Mask:
        return np.array([term.startswith("<") for term in self.terms], dtype=np.bool_)


def background_of(ontology: Ontology, tag_terms: Sequence[Term]) -> Background:
    edges = sorted(ontology.stated | ontology.implied)
    mentioned = {term for terms in (*edges, *ontology.disjoint) for term in terms}
    terms = [*tag_terms, *sorted((mentioned | ontology.classes).difference(tag_terms))]
    number = {term: index for index, term in enumerate(terms)} if mentioned else {}
    exclusions = [
        (number[term], axiom) for axiom, group in enumerate(ontology.disjoint) for term in group
    ]
    asserted = IndexedAxioms(
        len(terms),
        *ends([(number[child], number[parent]) for child, parent in edges]),
        np.array([edge in ontology.stated for edge in edges], dtype=np.bool_),
        incidence(*ends(exclusions), (len(terms), len(ontology.disjoint))),
    )
    return Background(terms, asserted)
