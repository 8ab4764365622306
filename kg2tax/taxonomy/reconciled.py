"""A finished taxonomy, with all that led to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    Ints,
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
from kg2tax.taxonomy.defined import Defined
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
    # The definitions of each defined class. It has several if others are merged into it.
    definitions: Mapping[int, Sequence[Defined]] = field(default_factory=dict)
    by_definition: "Counts | None" = None  # from each tag set to the definitions that it meets

    @property
    def invents_parents(self) -> bool:
        """Whether those are written without a decision."""
        settings = self.settings
        return settings.new_classes or (settings.finds_classes and bool(self.advice.new_parents))

    @property
    def invented_parents(self) -> list[Term]:
        """As they are written. They have no definition."""
        defined = self.dataset.discovery.classes
        return [own for term, own in self.minted.items() if term not in defined]

    @property
    def defined_terms(self) -> set[Term]:
        """The IRIs that kg2tax gives to the defined classes that are written."""
        return {each.term for some in self.definitions.values() for each in some}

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
            set() if self.invents_parents else set(self.minted),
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
        sets = hstack([old.sets, self.all_memberships[:, tags:]], "csr").sorted_indices()
        return TagSets((*old.tags, *others), sets, old.weights)

    @cached_property
    def own_sets(self) -> Counts:
        """The tag sets, with the classes whose definitions they meet."""
        sets = widened(self.dataset.tag_sets.sets, self.taxonomy.size)
        return sets if self.by_definition is None else (sets + self.by_definition).sign().tocsr()

    @cached_property
    def all_memberships(self) -> Counts:
        """The same, with every class above those."""
        return self._completed(self.own_sets, tuple(Basis))

    def subjects(self, classes: Ints) -> Ints:
        """Those that support is counted among: a tag's own, and all of a defined class."""
        counts = self.dataset.cooccurrence.subjects(classes)
        is_defined = np.isin(classes, list(self.definitions))
        counts[is_defined] = self.class_sets.counts[classes[is_defined]]
        return counts

    @cached_property
    def clusters(self) -> Clusters:
        """Subjects count as having the types that the ontology gives, stated or not."""
        sets = self._completed(self.class_sets.sets, (Basis.ONTOLOGY, Basis.DECISION, Basis.VALUES))
        entailed = self.class_sets
        if sets is not entailed.sets:
            entailed = replace(entailed, sets=sets)
        return assign_clusters(entailed, self.taxonomy, by_rarity=self.settings.has_probabilities)

    def _completed(self, sets: Counts, bases: tuple[Basis, ...]) -> Counts:
        """The sets, with all that they reach by the edges that have one of these bases."""
        taxonomy, used = self.taxonomy, np.isin(self.taxonomy.basis, bases)
        return closure(sets, taxonomy.child[used], taxonomy.parent[used]) if used.any() else sets
