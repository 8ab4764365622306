"""Numbers an existing ontology to match the tags of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg2tax.model import Mask, Term
from kg2tax.ontology.axioms import Ontology
from kg2tax.ontology.indexed import IndexedAxioms, index_axioms


@dataclass(frozen=True)
class Background:
    terms: list[Term]  # the tags' classes, then the ontology's others
    asserted: IndexedAxioms

    @property
    def named(self) -> Mask:
        return np.array([term.startswith("<") for term in self.terms], dtype=np.bool_)


def background_of(ontology: Ontology, tag_terms: Sequence[Term]) -> Background:
    asserted = index_axioms(ontology, tag_terms)
    return Background(list(asserted.terms), asserted)
