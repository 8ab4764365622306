"""The second and third stages: a probability for each candidate axiom, and the choice of some."""

from dataclasses import replace
from typing import Any

import numpy as np

from kg2tax.model import ScoredEdges
from kg2tax.pipeline.constraints import decided_edges
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.settings import Settings
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.scorer import score, without_probabilities
from kg2tax.taxonomy.select import select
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
        name: column[kept]
        for name, column in vars(scored).items()
        if isinstance(column, np.ndarray)
    }
    return replace(scored, **columns)


def observations_of(dataset: Dataset) -> Observations:
    """The default method learns from the ontology and the decisions as well as from the data."""
    terms, sample = dataset.naming.terms, dataset.tagging.sample
    accepted, rejected = (
        np.array(list(decided_edges(dataset.decisions, terms, accept=accept)), dtype=np.int64)
        for accept in (True, False)
    )
    asserted = np.column_stack(dataset.asserted.edges_between(len(terms)))
    return Observations(
        dataset.tag_sets,
        dataset.cooccurrence,
        dataset.naming.names,
        dataset.properties,
        known=np.unique(np.vstack([asserted, accepted.reshape(-1, 2)]), axis=0),
        rejected=rejected.reshape(-1, 2),
        deprecated=dataset.asserted.deprecated[: len(terms)],
        seen=np.asarray(dataset.tag_sets.sets.T @ sample.drawn) if sample else None,
    )


def select_edges(scored: ScoredEdges, settings: Settings) -> ScoredEdges:
    if settings.method == "smict":
        return scored
    return select(scored, settings.min_probability, strict_tree=settings.strict_tree)
