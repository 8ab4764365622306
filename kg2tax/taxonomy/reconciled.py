"""A finished taxonomy, with all that led to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import hstack

from kg2tax.core.arrays import at, edges_of, incidence, pairs_of, weighted, widened
from kg2tax.core.dag import ancestors, closure
from kg2tax.core.datatypes import (
    Basis,
    Clusters,
    Counts,
    Edge,
    ScoredEdges,
    Tag,
    TagSets,
    Taxonomy,
    Term,
)
from kg2tax.core.regime import BORNE_OUT
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.taxonomy.clusters import assign_clusters
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.dataset.synonyms import Synonym, worth_proposing
from kg2tax.taxonomy.outline import Outline
from kg2tax.taxonomy.reconcile import Constraints, confidences
from kg2tax.taxonomy.settings import Settings


@dataclass(frozen=True)
class ReconciledTaxonomy:
    """Classes are numbered as the tags, the taxonomy's other classes, and then all the rest."""

    dataset: Dataset
    settings: Settings
    naming: Naming
    minted: dict[Term, Term]  # each invented class: kg2tax's IRI for it, and the one to write
    rules: Constraints
    scored: ScoredEdges
    taxonomy: Taxonomy
    conflicts: list[Conflict]
    advice: Advice  # with classes numbered as in the dataset
    before: Outline | None = None  # the taxonomy before the decisions, if any bear on it
    overruled: tuple[tuple[Term, Term], ...] = ()  # the edges of that which conflict with them

    @property
    def asserted(self) -> IndexedAxioms:
        return self.rules.asserted

    @cached_property
    def synonyms(self) -> list[Synonym]:
        """With those that a language model has named, and without those that the user keeps."""
        dataset, report, terms = self.dataset, self.advice.report, self.naming.terms
        found = list(dataset.synonyms)
        for pair in report.same if report else ():
            one, other = (dataset.naming.number.get(f"<{iri}>", len(terms)) for iri in pair)
            if max(one, other) < dataset.tag_count:
                found.append(Synonym(one, other, "the model's answer"))
        found = worth_proposing(found, dataset.tag_sets.counts, dataset.asserted)
        return [each for each in found if terms[each.tag] not in dataset.decisions.kept_tags]

    @property
    def outline(self) -> Outline:
        """The taxonomy before any decision."""
        if self.before:
            return self.before
        naming, taxonomy = self.naming, self.taxonomy
        child, parent = self.asserted.edges_between(len(naming.terms))
        unused = child >= taxonomy.size
        edges = pairs_of(taxonomy.child, taxonomy.parent) + pairs_of(child[unused], parent[unused])
        return Outline(
            naming.terms[: taxonomy.size],
            self._by_child(edges),
            self._by_child(self._likely_grandparents()),
            {term: name for term, name in naming.name_of.items() if term in self.minted},
            self.settings.new_classes,
            self.rules.strict_tree,
        )

    def _likely_grandparents(self) -> list[Edge]:
        """Those that the ontology states, or that would be written if the parent were not."""
        settings, scored, size = self.settings, self.scored, len(self.naming.terms)
        direct = incidence(self.taxonomy.child, self.taxonomy.parent, (size, size))
        low, high = edges_of((direct @ direct).sorted_indices())
        shares = confidences(self.dataset.cooccurrence, low, high)
        likely = shares >= BORNE_OUT
        if settings.has_probabilities:
            probability = weighted(scored.child, scored.parent, scored.probability, size)
            likely = at(probability, low, high) >= max(settings.min_probability, 0.5)
        likely = likely & (shares >= settings.min_confidence) | self.asserted.states(low, high)
        return pairs_of(low[likely], high[likely])

    def _by_child(self, edges: list[Edge]) -> dict[Term, list[Term]]:
        found: dict[Term, list[Term]] = {}
        for child, parent in edges:
            found.setdefault(self.naming.terms[child], []).append(self.naming.terms[parent])
        return found

    @cached_property
    def ancestors(self) -> Counts:
        return ancestors(len(self.naming.terms), self.taxonomy.child, self.taxonomy.parent)

    @cached_property
    def class_sets(self) -> TagSets:
        """The tag sets, where a class that is no tag has the subjects of the tags below it."""
        old, tags = self.dataset.tag_sets, self.dataset.tag_count
        others = [Tag("", term) for term in self.naming.terms[tags : self.taxonomy.size]]
        if not others:
            return old
        reached = self._completed(widened(old.sets, self.taxonomy.size), tuple(Basis))
        sets = hstack([old.sets, reached[:, tags:]], "csr").sorted_indices()
        return TagSets((*old.tags, *others), sets, old.weights)

    @cached_property
    def clusters(self) -> Clusters:
        """Subjects count as having the types that the ontology gives, stated or not."""
        sets = self._completed(self.class_sets.sets, (Basis.ONTOLOGY, Basis.DECISION))
        entailed = self.class_sets
        if sets is not entailed.sets:
            entailed = replace(entailed, sets=sets)
        return assign_clusters(entailed, self.taxonomy, by_rarity=self.settings.has_probabilities)

    def _completed(self, sets: Counts, bases: tuple[Basis, ...]) -> Counts:
        """The sets, with all that they reach by the edges that have one of these bases."""
        taxonomy, used = self.taxonomy, np.isin(self.taxonomy.basis, bases)
        return closure(sets, taxonomy.child[used], taxonomy.parent[used]) if used.any() else sets
