"""The second stage: a probability for each candidate axiom."""

from dataclasses import replace
from typing import Any

import numpy as np

from kg2tax.model import Basis, Ints, Mask, ScoredEdges
from kg2tax.ontology.reconcile import BORNE_OUT
from kg2tax.pipeline.constraints import decided_edges
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.settings import Settings
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.scorer import score, without_probabilities
from kg2tax.taxonomy.smict import induce_smict

# In log odds. Without it, such axioms got about 0.9 on published hierarchies, and half were wrong.
_PASSED_OVER = -2.5


def score_dataset(dataset: Dataset, settings: Settings) -> ScoredEdges:
    if settings.alpha is not None:
        induced = induce_smict(dataset.tag_sets, dataset.cooccurrence, settings.alpha)
        return without_probabilities(induced)
    scored = _with_passed_over_doubted(score(observations_of(dataset)), dataset)
    scored = replace(scored, size=len(dataset.naming.terms))
    # One year or size is never a kind of another, however their subjects overlap.
    is_measure = np.pad(dataset.tagging.measures, (0, scored.size - dataset.tag_count))
    return _rows(scored, ~(is_measure[scored.child] & is_measure[scored.parent]))


def _with_passed_over_doubted(scored: ScoredEdges, dataset: Dataset) -> ScoredEdges:
    """An ontology that places a class has passed over other parents, unless subjects show one.

    A root under which most classes stand directly places none of them.
    """
    child, parent = dataset.asserted.edges_between(scored.size)
    placed = child[2 * np.bincount(parent)[parent] <= len(np.unique(child))]
    if not len(placed):
        return scored
    entailed = dataset.asserted.entails(scored.child, scored.parent)
    borne_out = scored.support >= BORNE_OUT * dataset.tag_sets.counts[scored.child]
    shift = _PASSED_OVER * (np.isin(scored.child, placed) & ~entailed & ~borne_out)
    factor = np.exp(shift) / (1 + scored.probability * np.expm1(shift))
    doubted = replace(
        scored,
        probability=(scored.probability * factor).round(4),
        direct=(scored.direct * factor).round(4),
        evidence=scored.evidence + np.outer(shift, np.arange(Basis.DECISION) == Basis.ONTOLOGY),
    )
    return _rows(doubted, np.lexsort((-doubted.direct, doubted.child)))


def _rows(scored: ScoredEdges, rows: Ints | Mask) -> ScoredEdges:
    columns: dict[str, Any] = {
        name: cells[rows] for name, cells in vars(scored).items() if isinstance(cells, np.ndarray)
    }
    return replace(scored, **columns)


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
        dataset.naming.names[: len(terms)],
        dataset.properties,
        known=np.unique(np.vstack([asserted, accepted.reshape(-1, 2)]), axis=0),
        rejected=rejected.reshape(-1, 2),
        deprecated=dataset.asserted.deprecated[: len(terms)],
        seen=np.asarray(dataset.tag_sets.sets.T @ sample.drawn) if sample else None,
    )
