"""The third stage: chooses axioms that are likely, and that the ontology and decisions allow."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Outcome, ScoredEdges, Taxonomy
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms, ends
from kg2tax.rdf.terms import local_name
from kg2tax.taxonomy.constraints import check_accepted, decided_edges, is_among
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.describing import (
    domain_edges,
    mapped_edges,
    mistaken_for_kinds,
    owners,
    parts_of,
)
from kg2tax.taxonomy.reconcile import Constraints, admit
from kg2tax.taxonomy.scoring import score, without_probabilities
from kg2tax.taxonomy.scoring.decode import select
from kg2tax.taxonomy.scoring.language.words import phrases_of
from kg2tax.taxonomy.scoring.observations import Observations, has_one_type_each
from kg2tax.taxonomy.settings import Settings
from kg2tax.taxonomy.smict import induce_smict


def select_admissible(
    scored: ScoredEdges, dataset: Dataset, settings: Settings
) -> tuple[ScoredEdges, list[Conflict]]:
    """Selects until the ontology and the decisions allow all that is written.

    Also returns the conflicts on the way. smict has no second choices, so `reconcile` moves
    its classes up instead.
    """
    if not settings.has_probabilities:
        return scored, []
    rules = constraints_of(dataset, settings, dataset.asserted)
    child, parent, outcome = scored.child, scored.parent, scored.outcome.copy()
    confidence = scored.support / dataset.tag_sets.counts[child]
    outcome[confidence < settings.min_confidence] = Outcome.LOW_CONFIDENCE
    outcome[is_among(rules.rejected, child, parent)] = Outcome.REJECTED
    open_rows = ~is_among(rules.accepted, child, parent)
    is_part = has_pairs(parts_of(dataset.naming, dataset.ontology, rules.asserted), child, parent)
    is_new = ~rules.asserted.entails(child, parent)
    cooccurrence, withheld = dataset.cooccurrence, list[Conflict]()
    while True:
        barred = replace(scored, outcome=outcome)
        chosen = select(barred, settings.min_probability, strict_tree=settings.strict_tree)
        rows = open_rows & (chosen.outcome == Outcome.WRITTEN)
        is_part[rows] |= mistaken_for_kinds(
            dataset.ontology, rules.asserted, child[rows], parent[rows]
        )
        parts = np.column_stack([child, parent])[rows & is_part & is_new].tolist()
        conflicts = [Conflict(part, whole, "part") for part, whole in parts]
        if rows.any() and not parts and (rules.accepted or rules.asserted.constrains):
            edges = list(zip(child[rows].tolist(), parent[rows].tolist(), strict=True))
            conflicts = admit(edges, list(rules.accepted), cooccurrence, rules)[1]
        if not conflicts:
            return chosen, withheld
        withheld += conflicts
        refused = [(conflict.child, conflict.parent) for conflict in conflicts]
        outcome[is_among(refused, child, parent)] = Outcome.WITHHELD


def constraints_of(dataset: Dataset, settings: Settings, asserted: IndexedAxioms) -> Constraints:
    """With the classes numbered as in `asserted`. Raises if the accepted axioms conflict."""
    accepted = decided_edges(dataset.decisions, asserted.terms, accept=True)
    rules = Constraints(
        asserted,
        dataset.instances,
        accepted=list(accepted),
        rejected=decided_edges(dataset.decisions, asserted.terms, accept=False),
        min_confidence=settings.min_confidence,
        strict_tree=settings.strict_tree or not settings.has_probabilities,
    )
    check_accepted(rules, accepted)
    return rules


# MERGED: The second stage: a probability for each candidate axiom.

_SAMPLED_NAMES = 300
_MOST = 0.75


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
    """Local names throughout, if they echo the labels and a tag outside the ontology has none.

    GraduateCourse ends in the local name of Course, but not in its label, "teaching course".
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
    alike = [
        not set(one.words).isdisjoint(other.words) for one, other in zip(own, given, strict=True)
    ]
    return list(map(local_name, terms)) if np.mean(alike) >= _MOST else names


def observations_of(dataset: Dataset) -> Observations:
    """The default method learns from the ontology and the decisions as well as from the data.

    Decisions on invented classes stay out, or accepting one would change what is invented.
    """
    terms, sample = dataset.real_classes, dataset.tagging.sample
    accepted, rejected = (
        np.array(list(decided_edges(dataset.decisions, terms, accept=accept)), dtype=np.int64)
        for accept in (True, False)
    )
    asserted = np.column_stack(dataset.asserted.edges_between(len(terms)))
    return Observations(
        dataset.tag_sets,
        dataset.cooccurrence,
        dataset.classes,
        dataset.properties if has_one_type_each(dataset.tag_sets) else None,
        known=asserted,
        accepted=accepted.reshape(-1, 2),
        rejected=rejected.reshape(-1, 2),
        mapped=mapped_edges(dataset.naming, dataset.asserted, len(terms)),
        in_domain=domain_edges(dataset.tag_sets, dataset.properties, dataset.ontology, terms),
        synonyms=np.column_stack(ends([each[:2] for each in dataset.synonyms if each.is_likely])),
        owner=owners(terms, dataset.namespaces),
        deprecated=dataset.asserted.deprecated[: len(terms)],
        seen=np.asarray(dataset.tag_sets.sets.T @ sample.drawn) if sample else None,
    )
