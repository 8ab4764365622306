"""Chooses the axioms to write from the scored candidates."""

from dataclasses import replace

import numpy as np

from kg2tax.model import Outcome, ScoredEdges, Taxonomy
from kg2tax.segments import run_starts

DEFAULT_MIN_PROBABILITY = 0.8


def select(scored: ScoredEdges, min_probability: float, *, strict_tree: bool) -> ScoredEdges:
    """The table with every outcome settled. The written axioms have no cycle or redundancy.

    Candidates that come in as withheld, rejected or of low confidence stay so, and their classes
    go under the next best parent. With a `min_probability` of 0, this is the best guess.
    """
    outcome = scored.outcome.copy()
    if strict_tree:
        places = np.flatnonzero(outcome == Outcome.WRITTEN)
        outcome[places[~run_starts(scored.child[places])]] = Outcome.OUTRANKED
    return replace(scored, outcome=outcome)


def written(scored: ScoredEdges) -> Taxonomy:
    """The candidates that `select` chose."""
    rows = scored.outcome == Outcome.WRITTEN
    ends = scored.child[rows], scored.parent[rows]
    return Taxonomy(scored.size, *ends, scored.support[rows], scored.basis[rows], scored.unordered)
