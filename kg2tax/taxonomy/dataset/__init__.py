"""What a run has read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import Counts, PropertyUse, TagSets, Term
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.indexed import IndexedAxioms, index_axioms
from kg2tax.rdf.vocabulary import TYPE
from kg2tax.review.decisions import Decisions
from kg2tax.sources.tagging import Tagging
from kg2tax.taxonomy.constraints import decided_terms
from kg2tax.taxonomy.dataset.describing import class_table
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.dataset.ontology import ExistingOntology
from kg2tax.taxonomy.dataset.synonyms import Synonym, find_synonyms
from kg2tax.taxonomy.defined import Discovery
from kg2tax.taxonomy.scoring.observations import ClassTable


@dataclass(frozen=True)
class Dataset:
    """All that the later stages may know.

    Classes are numbered as the tags, and then the ontology's others, then any that only
    decisions name.
    """

    tagging: Tagging
    naming: Naming
    properties: PropertyUse | None  # only where the tags say too little, or domains may place them
    existing: ExistingOntology
    ontology: ClassAxioms  # with any that the decisions reject
    warnings: tuple[str, ...]
    namespaces: tuple[str, ...]  # the user's own, if they were given
    discovery: Discovery = field(default_factory=Discovery)
    decisions: Decisions = field(default_factory=Decisions)
    # The user's IRI for a class that kg2tax has made for a tag, such as a keyword.
    tag_iris: Mapping[Term, Term] = field(default_factory=dict)
    undecided: "Dataset | None" = None  # the same without decisions, if any bear on its taxonomy

    @property
    def tag_sets(self) -> TagSets:
        return self.tagging.tag_sets

    @property
    def members(self) -> pl.DataFrame | None:
        return self.tagging.members

    @property
    def tag_count(self) -> int:
        return len(self.tag_sets.tags)

    @property
    def real_classes(self) -> list[Term]:
        """Those of the data and the ontology."""
        terms, tags = self.naming.terms, self.tag_count
        return terms[:tags] + [term for term in terms[tags:] if term in self.ontology.classes]

    @cached_property
    def classes(self) -> ClassTable:
        return class_table(self.naming, len(self.real_classes))

    @cached_property
    def synonyms(self) -> list[Synonym]:
        return find_synonyms(self.naming, self.classes, self.tag_sets.counts, self.asserted)

    @cached_property
    def merged(self) -> pl.DataFrame:
        """A row for each `label` of an `other` tag that a decision has merged into a `term`."""
        merges, labels = self.decisions.merges, (self.undecided or self).naming.all_labels()
        labels = labels.filter(pl.col("term").is_in(list(merges)))
        kept = pl.col("term").replace(merges)
        return labels.select(term=kept, other="term", label="label").sort(pl.all())

    @cached_property
    def cooccurrence(self) -> Cooccurrence:
        return Cooccurrence(self.tag_sets)

    @cached_property
    def asserted(self) -> IndexedAxioms:
        """The ontology's axioms that no decision rejects."""
        return self.asserted_among(self.naming.terms)

    def asserted_among(self, terms: Sequence[Term]) -> IndexedAxioms:
        rejected = decided_terms(self.decisions, accept=False)
        return index_axioms(self.ontology.without(rejected), terms)

    @cached_property
    def instances(self) -> Counts:
        """The tag sets with only those tags that are rdf:type facts."""
        is_type = np.array([tag.predicate == TYPE for tag in self.tag_sets.tags])
        if is_type.all():
            return self.tag_sets.sets
        sets = self.tag_sets.sets.copy()
        sets.data *= is_type[sets.indices]
        sets.eliminate_zeros()
        return sets
