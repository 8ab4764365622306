"""The types that are offered for some subjects: the classifier's choices, and their ancestors."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kg2tax.dag import has_pairs
from kg2tax.model import Counts, Floats, Ints, Mask
from kg2tax.scoring.pairs import at, dots, edges_of
from kg2tax.subject_typing.classifier import Classifier

# An ancestor gets the odds of the types below it only where that may make it safe to write.
_SAFE = 0.75


class Case(IntEnum):
    """Each is calibrated on its own."""

    UNTYPED = 0
    NARROWER = 1  # below all the types that the subject has
    FURTHER = 2


@dataclass(frozen=True)
class Offers:
    subject: Ints
    type: Ints
    case: Ints
    odds: Floats  # the classifier's, with those of narrower types
    own: Floats  # the share of its odds that are not those of narrower types
    measures: Floats  # a row for each, from which its probability is made
    true: Mask  # whether the graph states or entails it

    def __getitem__(self, rows: Mask) -> "Offers":
        return Offers(*(column[rows] for column in vars(self).values()))


def joined(parts: Sequence[Offers]) -> Offers:
    return Offers(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def offers_for(
    model: Classifier, subjects: Ints, visible: Counts, barred: "Counts | None" = None
) -> Offers:
    """The classifier chooses as if it did not know a subject's `barred` classes."""
    graph = model.graph
    own = model.likeliest(subjects, visible, visible if barred is None else barred)
    inherited, entailed = own @ graph.above, graph.closed(visible)
    # What a subject's types entail is offered only where the graph is used to stating it.
    inherited = inherited - inherited.multiply(entailed)
    mass = own + inherited.multiply(own + inherited >= _SAFE)
    row, types = edges_of(mass)
    kept = ~has_pairs(visible, row, types) & (mass.data > 1e-6)
    row, types, odds = row[kept], types[kept], mass.data[kept]
    known, is_entailed = np.diff(visible.indptr)[row], has_pairs(entailed, row, types)
    below = np.flatnonzero((known > 0) & ~is_entailed & (np.diff(graph.above.indptr) > 0)[types])
    case = np.where(known > 0, Case.FURTHER, Case.UNTYPED)
    case[below[dots(visible, graph.above, row[below], types[below]) == known[below]]] = (
        Case.NARROWER
    )
    share, log_odds = at(own, row, types) / odds, np.log(odds / (1.0001 - odds.clip(max=1)))
    company = np.log(graph.company[types]) * share
    stated = graph.stated[subjects]
    true = (
        has_pairs(stated, row, types) | has_pairs(graph.closed(stated), row, types) & ~is_entailed
    )
    measures = np.ones(len(row)), log_odds, log_odds.clip(0), company, np.log1p(known), 1 - share
    return Offers(subjects[row], types, case, odds, share, np.column_stack(measures), true)
