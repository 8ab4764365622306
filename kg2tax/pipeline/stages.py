"""From a dataset to a taxonomy that fits the existing ontology and the user's decisions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import hstack

from kg2tax.dag import ancestors, closure, taxonomy_of
from kg2tax.model import Basis, Clusters, Counts, Ints, ScoredEdges, Tag, TagSets, Taxonomy, Term
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms, ends
from kg2tax.ontology.reconcile import Constraints, reconcile
from kg2tax.pipeline.constraints import decided_edges
from kg2tax.pipeline.consulting import Advice
from kg2tax.pipeline.naming import Naming
from kg2tax.pipeline.new_classes import with_new_classes
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.scoring import score_dataset
from kg2tax.pipeline.selection import constraints_of, select_admissible
from kg2tax.pipeline.settings import Settings
from kg2tax.pipeline.synonyms import Synonym, undecided
from kg2tax.rdf.terms import text_of
from kg2tax.scoring.decode import written
from kg2tax.scoring.regime import BORNE_OUT
from kg2tax.segments import inverse
from kg2tax.tag_sets import widened
from kg2tax.taxonomy.clusters import assign_clusters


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


def induce_taxonomy(
    dataset: Dataset, settings: Settings, advice: Advice | None = None
) -> ReconciledTaxonomy:
    """Score, select and reconcile. The `advice` brings candidates that are scored already."""
    advice = advice or Advice(score_dataset(dataset, settings))
    scored, withheld = select_admissible(advice.scored, dataset, settings)
    extended = with_new_classes(dataset, written(scored), settings, advice.new_parents)
    induced, naming = extended.taxonomy, extended.naming

    order, size = _classes_in_use_first(dataset, induced, naming)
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
    if settings.has_probabilities:
        # The selection has seen to it, and the axioms of invented classes have no confidence.
        rules = replace(rules, min_confidence=0)
    refused = [(conflict.child, conflict.parent) for conflict in withheld]
    taxonomy, conflicts = reconcile(induced, dataset.cooccurrence, rules, refused)
    return ReconciledTaxonomy(
        dataset,
        settings,
        naming,
        extended.minted,
        rules,
        scored,
        taxonomy,
        withheld + conflicts,
        advice,
    )


def _renumbered(conflict: Conflict, rank: Ints) -> Conflict:
    child, parent, *clash = rank[[conflict.child, conflict.parent, *conflict.disjoint]].tolist()
    return Conflict(child, parent, conflict.reason, tuple(clash))


def _classes_in_use_first(dataset: Dataset, induced: Taxonomy, naming: Naming) -> tuple[Ints, int]:
    """A new order of the classes, and how many of them the taxonomy holds.

    It holds the tags, the ends of induced and accepted axioms, and the ontology's classes above
    any class whose subjects do not show one of its asserted ancestors.
    """
    tags, known = dataset.tag_count, len(dataset.naming.terms)
    used = np.arange(len(naming.terms)) < tags
    used[induced.child] = used[induced.parent] = True
    used[np.append(*ends(decided_edges(dataset.decisions, naming.terms, accept=True)))] = True
    counts = np.pad(dataset.tag_sets.counts, (0, len(used) - tags), constant_values=1)
    shown = induced.support >= BORNE_OUT * counts[induced.child]
    child, parent = induced.child[shown], induced.parent[shown]
    is_top = used[:known].copy()
    is_top[child[dataset.asserted.entails(child, parent)]] = False
    above = dataset.asserted.classes_above(np.flatnonzero(is_top), tags)
    used[above[above < known]] = True
    return np.argsort(~used, kind="stable"), int(used.sum())
