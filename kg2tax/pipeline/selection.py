"""The third stage: chooses axioms that are likely, and that the ontology and decisions allow."""

from dataclasses import replace

import numpy as np

from kg2tax.dag import has_pairs
from kg2tax.model import Outcome, ScoredEdges
from kg2tax.ontology.conflicts import Conflict
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.ontology.reconcile import Constraints, admit
from kg2tax.pipeline.constraints import check_accepted, decided_edges, is_among
from kg2tax.pipeline.dataset import Dataset
from kg2tax.pipeline.links import mistaken_for_kinds, parts_of
from kg2tax.pipeline.settings import Settings
from kg2tax.scoring.decode import select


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
