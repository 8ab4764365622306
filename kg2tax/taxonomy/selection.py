"""Scores the candidate axioms of a dataset, and selects those that are likely and allowed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kg2tax.core.arrays import ends, is_among, pairs_of
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Outcome, ScoredEdges, Taxonomy
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf.terms import local_name
from kg2tax.rdf.vocabulary import MINTED_CLASS
from kg2tax.taxonomy.constraints import check_accepted, decided_edges
from kg2tax.taxonomy.dataset import Dataset, describing
from kg2tax.taxonomy.reconcile import Constraints, admit
from kg2tax.taxonomy.scoring import score, without_probabilities
from kg2tax.taxonomy.scoring.decode import select
from kg2tax.taxonomy.scoring.language.words import phrases_of
from kg2tax.taxonomy.scoring.observations import Observations, has_one_type_each
from kg2tax.taxonomy.settings import Settings
from kg2tax.taxonomy.smict import induce_smict

# Local names can stand in for labels if three in four share a word with theirs, in a sample.
_SAMPLED_NAMES, _ECHOING = 300, 0.75


def score_dataset(dataset: Dataset, settings: Settings) -> ScoredEdges:
    if not dataset.tag_count:
        none = np.empty(0, dtype=np.int64)
        return without_probabilities(Taxonomy(len(dataset.naming.terms), none, none, none, none))
    if settings.alpha is not None:
        induced = induce_smict(dataset.tag_sets, dataset.cooccurrence.whole, settings.alpha)
        return without_probabilities(induced)
    classes = replace(dataset.classes, names=_comparable_names(dataset))
    scored = score(replace(observations_of(dataset), classes=classes), settings.scorer)
    # One year or size is never a kind of another, however their subjects overlap.
    is_measure = np.pad(dataset.tagging.measures, (0, scored.size - dataset.tag_count))
    kept = ~(is_measure[scored.child] & is_measure[scored.parent])
    return replace(scored if kept.all() else scored[kept], size=len(dataset.naming.terms))


def _comparable_names(dataset: Dataset) -> Sequence[str]:
    """The names to compare: the labels, or else the local names of all classes.

    A tag that the ontology lacks often has no label. Its local name, GraduateCourse, then ends in
    the local name of Course, but not in that class's label, "teaching course". Local names are
    used in that case, unless they are codes that have nothing in common with the labels.
    """
    terms, naming, known = dataset.real_classes, dataset.naming, dataset.ontology.classes
    names = dataset.classes.names
    if not known or naming.labels.is_empty():
        return names
    labelled = set(naming.labels["term"])
    bare = [term for term in terms if term not in known and term not in labelled]
    if not bare or any(term.startswith(MINTED_CLASS) for term in terms):
        return names
    step = len(terms) // _SAMPLED_NAMES + 1
    own, given = phrases_of(list(map(local_name, terms[::step]))), phrases_of(names[::step])
    alike = [bool({*one.words} & {*other.words}) for one, other in zip(own, given, strict=True)]
    return list(map(local_name, terms)) if np.mean(alike) >= _ECHOING else names


def observations_of(dataset: Dataset) -> Observations:
    """What the default method learns from. Decisions are no part of it."""
    terms, tag_sets, sample = dataset.real_classes, dataset.tag_sets, dataset.tagging.sample
    return Observations(
        tag_sets,
        dataset.cooccurrence,
        dataset.classes,
        dataset.properties if has_one_type_each(tag_sets) else None,
        known=np.column_stack(dataset.asserted.edges_between(len(terms))),
        mapped=describing.mapped_edges(dataset.naming, dataset.asserted, len(terms)),
        in_domain=describing.domain_edges(tag_sets, dataset.properties, dataset.ontology, terms),
        synonyms=np.column_stack(ends([each[:2] for each in dataset.synonyms if each.is_likely])),
        owner=describing.owners(terms, dataset.namespaces),
        deprecated=dataset.asserted.deprecated[: len(terms)],
        seen=np.asarray(tag_sets.sets.T @ sample.drawn) if sample else None,
    )


def select_admissible(
    scored: ScoredEdges, dataset: Dataset, settings: Settings, rules: Constraints | None = None
) -> tuple[ScoredEdges, list[Conflict]]:
    """Selects until the ontology and the decisions allow all that is written.

    Also returns the conflicts on the way. smict has no second choices, so `reconcile` moves
    its classes up instead.
    """
    if not settings.has_probabilities:
        return scored, []
    rules = rules or constraints_of(dataset, settings, dataset.asserted)
    asserted, ontology, cooccurrence = rules.asserted, dataset.ontology, dataset.cooccurrence
    child, parent, outcome = scored.child, scored.parent, scored.outcome.copy()
    confidence = scored.support / dataset.tag_sets.counts[child]
    outcome[confidence < settings.min_confidence] = Outcome.LOW_CONFIDENCE
    outcome[is_among(rules.rejected, child, parent)] = Outcome.REJECTED
    is_open = ~is_among(rules.accepted, child, parent)
    is_part = has_pairs(describing.parts_of(dataset.naming, ontology, asserted), child, parent)
    is_new, withheld = ~asserted.entails(child, parent), list[Conflict]()
    while True:
        barred = replace(scored, outcome=outcome)
        chosen = select(barred, settings.min_probability, strict_tree=settings.strict_tree)
        rows = is_open & (chosen.outcome == Outcome.WRITTEN)
        is_part[rows] |= describing.mistaken_for_kinds(
            ontology, asserted, child[rows], parent[rows]
        )
        parts = rows & is_part & is_new
        conflicts = [Conflict(*edge, "part") for edge in pairs_of(child[parts], parent[parts])]
        if not conflicts and (rules.accepted or asserted.constrains):
            edges = pairs_of(child[rows], parent[rows])
            conflicts = admit(edges, rules.accepted, cooccurrence, rules)[1]
        if not conflicts:
            return chosen, withheld
        withheld += conflicts
        refused = [(conflict.child, conflict.parent) for conflict in conflicts]
        outcome[is_among(refused, child, parent)] = Outcome.WITHHELD


def constraints_of(dataset: Dataset, settings: Settings, asserted: IndexedAxioms) -> Constraints:
    """With the classes numbered as in `asserted`. Raises if the accepted axioms conflict."""
    accepted = decided_edges(dataset.decisions, asserted.terms, accept=True)
    rejected = decided_edges(dataset.decisions, asserted.terms, accept=False)
    # The default method applies `min_confidence` when it selects, and decisions edit a taxonomy
    # that has met it already. Axioms under invented classes have no confidence, and must stay.
    least = 0 if settings.has_probabilities or dataset.undecided else settings.min_confidence
    is_strict = settings.strict_tree or not settings.has_probabilities
    rules = Constraints(asserted, dataset.instances, list(accepted), rejected, least, is_strict)
    check_accepted(rules, accepted)
    return rules
