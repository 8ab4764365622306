"""The second stage: a probability for each candidate axiom."""

from dataclasses import replace
from typing import Any

import numpy as np

from kg2tax.model import ScoredEdges
from kg2tax.pipeline.constraints import decided_edges
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.settings import Settings
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.scorer import score, without_probabilities
from kg2tax.taxonomy.smict import induce_smict


def score_dataset(dataset: Dataset, settings: Settings) -> ScoredEdges:
    if settings.alpha is not None:
        induced = induce_smict(dataset.tag_sets, dataset.cooccurrence, settings.alpha)
        return without_probabilities(induced)
    scored = score(observations_of(dataset))
    # One year or size is never a kind of another, however their subjects overlap.
    is_measure = np.pad(dataset.tagging.measures, (0, scored.size - dataset.tag_count))
    kept = ~(is_measure[scored.child] & is_measure[scored.parent])
    columns: dict[str, Any] = {
        name: cells[kept] for name, cells in vars(scored).items() if isinstance(cells, np.ndarray)
    }
    return replace(scored, size=len(dataset.naming.terms), **columns)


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
        known=asserted,
        accepted=accepted.reshape(-1, 2),
        rejected=rejected.reshape(-1, 2),
        deprecated=dataset.asserted.deprecated[: len(terms)],
        seen=np.asarray(dataset.tag_sets.sets.T @ sample.drawn) if sample else None,
    )
