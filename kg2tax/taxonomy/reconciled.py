"""A finished taxonomy, with all that led to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import hstack

from kg2tax.core.dag import ancestors, closure, taxonomy_of
from kg2tax.core.datatypes import (
    Basis,
    Clusters,
    Counts,
    Ints,
    Mask,
    ScoredEdges,
    Tag,
    TagSets,
    Taxonomy,
    Term,
)
from kg2tax.core.regime import BORNE_OUT
from kg2tax.core.segments import incidence, inverse, widened
from kg2tax.core.sparse import at, edges_of, weighted
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import text_of
from kg2tax.taxonomy.clusters import assign_clusters
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.dataset.synonyms import Synonym, undecided
from kg2tax.taxonomy.new_classes import ExtendedTaxonomy
from kg2tax.taxonomy.outline import Outline
from kg2tax.taxonomy.reconcile import Constraints, confidences
from kg2tax.taxonomy.selection import constraints_of
from kg2tax.taxonomy.settings import Settings


@dataclass(frozen=True)
class ReconciledTaxonomy:
    """Classes are numbered as the tags, the taxonomy's other classes, and then all the rest."""

    dataset: Dataset
    settings: Settings
    naming: Naming
    minted: dict[Term, Term]  # as in `ExtendedTaxonomy`
    rules: Constraints
    scored: ScoredEdges
    taxonomy: Taxonomy
    conflicts: list[Conflict]
    advice: Advice  # with classes numbered as in the dataset
    before: Outline | None = None  # if decisions have changed it
    overruled: tuple[tuple[Term, Term], ...] = ()  # its edges that conflict with those

    @property
    def asserted(self) -> IndexedAxioms:
        return self.rules.asserted

    @cached_property
    def synonyms(self) -> list[Synonym]:
        """With those that a language model has named."""
        dataset, report = self.dataset, self.advice.report
        if not (report and report.same):
            return dataset.synonyms
        tags = {
            text_of(term): at for at, term in enumerate(dataset.naming.terms[: dataset.tag_count])
        }
        named = [
            Synonym(tags[one], tags[other], "the model's answer")
            for one, other in report.same
            if {one, other} <= tags.keys()
        ]
        return undecided(
            [*dataset.synonyms, *named],
            dataset.naming,
            dataset.tag_sets.counts,
            dataset.asserted,
            dataset.decisions,
        )

    @property
    def outline(self) -> Outline:
        """The taxonomy before any decision."""
        if self.before:
            return self.before
        terms, taxonomy, scored, size = (
            self.naming.terms,
            self.taxonomy,
            self.scored,
            len(self.naming.terms),
        )
        direct = incidence(taxonomy.child, taxonomy.parent, (size, size))
        low, high = edges_of((direct @ direct).sorted_indices())
        shares = np.array(
            confidences(
                self.dataset.cooccurrence, list(zip(low.tolist(), high.tolist(), strict=True))
            )
        )
        likely = shares >= BORNE_OUT
        if self.settings.has_probabilities:
            probability = at(
                weighted(scored.child, scored.parent, scored.probability, size), low, high
            )
            likely = probability >= max(self.settings.min_probability, 0.5)
        likely = likely & (shares >= self.settings.min_confidence) | self.asserted.states(low, high)
        other, above = self.asserted.edges_between(size)
        is_outside = other >= taxonomy.size

        def by_child(child: Ints, parent: Ints) -> dict[Term, list[Term]]:
            found: dict[Term, list[Term]] = {}
            for one, two in zip(child.tolist(), parent.tolist(), strict=True):
                found.setdefault(terms[one], []).append(terms[two])
            return found

        return Outline(
            terms[: taxonomy.size],
            by_child(taxonomy.child, taxonomy.parent)
            | by_child(other[is_outside], above[is_outside]),
            by_child(low[likely], high[likely]),
            {
                term: name
                for term, name in zip(terms, self.naming.names, strict=True)
                if term in self.minted
            },
            self.settings.new_classes,
            self.rules.strict_tree,
        )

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
        taxonomy, used = self.taxonomy, np.isin(self.taxonomy.basis, bases)
        return closure(sets, taxonomy.child[used], taxonomy.parent[used]) if used.any() else sets


def in_order(
    dataset: Dataset,
    settings: Settings,
    advice: Advice,
    scored: ScoredEdges,
    withheld: list[Conflict],
    extended: ExtendedTaxonomy,
    used: Mask,
) -> ReconciledTaxonomy:
    """Numbers the `used` classes first."""
    induced, naming = extended.taxonomy, extended.naming
    order, size = np.argsort(~used, kind="stable"), int(used.sum())
    asserted, rank = dataset.asserted, inverse(order)
    if size > dataset.tag_count or extended.minted:
        terms, names = ([column[at] for at in order] for column in (naming.terms, naming.names))
        naming = replace(naming, terms=terms, names=names)
        asserted = dataset.asserted_among(naming)
    scored = replace(scored, size=len(order), parent=rank[scored.parent])
    columns = rank[induced.child], rank[induced.parent], induced.support, induced.basis
    induced = taxonomy_of(size, *columns, unordered=induced.unordered)
    # The ontology's class expressions are numbered after all the classes.
    rank = np.append(rank[: len(dataset.naming.terms)], np.arange(len(order), asserted.size))
    withheld = [_renumbered(conflict, rank) for conflict in withheld]
    rules = constraints_of(dataset, settings, asserted)
    if settings.has_probabilities or dataset.undecided:
        # The selection has seen to it, and the axioms of invented classes have no confidence.
        rules = replace(rules, min_confidence=0)
    return ReconciledTaxonomy(
        dataset, settings, naming, extended.minted, rules, scored, induced, withheld, advice
    )


def _renumbered(conflict: Conflict, rank: Ints) -> Conflict:
    child, parent, *clash = rank[[conflict.child, conflict.parent, *conflict.disjoint]].tolist()
    return Conflict(child, parent, conflict.reason, tuple(clash))
