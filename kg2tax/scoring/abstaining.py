"""When kg2tax leaves a candidate for review, however likely it is.

These are the cases in which the networks are often wrong for a whole graph at once, so that a high
probability is no safeguard. The best guess does not abstain.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kg2tax.model import Mask
from kg2tax.scoring.adjustments import many_topics
from kg2tax.scoring.candidates import Candidates
from kg2tax.scoring.graph import Graph


class Abstention(NamedTuple):
    applies: Callable[[Candidates, Graph], Mask]
    reason: str


def not_chosen(found: Candidates, graph: Graph) -> Mask:
    return np.asarray(found.stated & (found.features["guessed above"] == 0))


def kind_or_companion(found: Candidates, graph: Graph) -> Mask:
    """A town lies inside its country as neatly as inside "towns"."""
    features = found.features
    # A far ancestor holds the rivals too, and to write it would hide that its child is in doubt.
    is_above_rivals = (features["guessed"] == 0) & (features["no rival"] == 0)
    contested = (features["an alternative"] > 0) | is_above_rivals
    return np.asarray(found.stated & contested & (many_topics(found) > 0.5))


ABSTENTIONS = (
    Abstention(not_chosen, "The counts point to another parent, or to none."),
    Abstention(
        kind_or_companion,
        "Subjects here have many topics, and another tag holds this class just as well. Counts "
        "cannot tell a kind from a companion.",
    ),
)
