"""When kg2tax leaves a candidate for review, however likely it is.

These are the cases in which the networks are often wrong for a whole graph at once, or in which
even a true axiom may be unwelcome, so that a high probability is no safeguard. The best guess does
not abstain.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kg2tax.core.datatypes import Basis, Ints, Mask
from kg2tax.core.regime import BORNE_OUT, LEAST_RATIO
from kg2tax.options import DEFAULT_MIN_PROBABILITY
from kg2tax.taxonomy.scoring.adjustments import follows, many_topics, placed_by
from kg2tax.taxonomy.scoring.candidates import Candidates
from kg2tax.taxonomy.scoring.graph import Graph
from kg2tax.taxonomy.scoring.language.senses import Senses
from kg2tax.taxonomy.scoring.language.words import MAY_NEGATE, is_opposite, phrase_of, phrases_of
from kg2tax.taxonomy.scoring.observations import Observations

# Among so few classes, even the top one says something about its children.
_FEW = 50
FOREIGN = "The class belongs to someone else's vocabulary, and the parent is from elsewhere."


class Abstention(NamedTuple):
    applies: Callable[[Candidates, Graph], Mask]
    reason: str


def not_chosen(found: Candidates, graph: Graph) -> Mask:
    return np.asarray(found.stated & (found.features["guessed above"] == 0))


def kind_or_companion(found: Candidates, graph: Graph) -> Mask:
    """A town lies inside its country as neatly as inside "towns"."""
    features = found.features
    # Paris under Place would be true whether its parent is Town or France. But to write that would
    # make Paris look settled, and the doubt would never be reviewed.
    is_above_rivals = (features["guessed"] == 0) & (features["no rival"] == 0)
    contested = (features["an alternative"] > 0) | is_above_rivals
    return np.asarray(found.stated & contested & (many_topics(found) > 0.5))


def is_foreign(observed: Observations, child: Ints, parent: Ints) -> Mask:
    """Whether the child is in someone else's vocabulary, such as FOAF, and the parent is not."""
    owner = np.zeros(len(observed.classes)) if observed.owner is None else observed.owner
    return np.asarray((owner[child] > 0) & (owner[child] != owner[parent]))


def foreign_class(found: Candidates, graph: Graph) -> Mask:
    foreign = is_foreign(graph.observed, found.child, found.parent)
    return np.asarray(foreign & ~follows(found, graph, graph.observed.known))


def second_parent(found: Candidates, graph: Graph) -> Mask:
    """The ontology or a claim has placed the class, and its subjects show no other."""
    observed, features = graph.observed, found.features
    is_claimed = features["claimed"] >= DEFAULT_MIN_PROBABILITY
    claimed = np.column_stack([found.child, found.parent])[is_claimed]
    placed = np.concatenate([placed_by(observed.known), claimed[:, 0]])
    is_second = np.isin(found.child, placed) & (features["confidence"] < BORNE_OUT)
    given = np.vstack([observed.known, claimed])
    return np.asarray(is_second & ~follows(found, graph, given))


def synonym(found: Candidates, graph: Graph) -> Mask:
    pairs = graph.observed.synonyms
    keys = np.append(pairs @ [graph.size, 1], pairs @ [1, graph.size])
    return np.isin(found.keys(graph.size), keys)


def opposite(found: Candidates, graph: Graph) -> Mask:
    """Records on non-ferrous metals may all be tagged "ferrous metals" too, by way of contrast."""
    names, opposed = graph.observed.classes.names, np.zeros(len(found.child), dtype=np.bool_)
    negating = {
        at: phrase_of(name).words for at, name in enumerate(names) if MAY_NEGATE.search(name)
    }
    for row in np.flatnonzero(np.isin(found.child, list(negating))).tolist():
        parent_words = phrase_of(names[found.parent[row]]).words
        opposed[row] = is_opposite(negating[found.child[row]], parent_words)
    return opposed


def filler(found: Candidates, graph: Graph) -> Mask:
    """That a dog breed is an entity is true, and tells nobody anything."""
    is_likely, size = found.probability >= 0.5, graph.size
    likely_children = np.bincount(found.parent[is_likely], minlength=size)
    is_top = graph.universal | (2 * likely_children > graph.tags)
    is_top &= graph.tags > _FEW
    is_far = is_likely & (found.direct < 0.5)
    if graph.english and is_far.any():
        far = np.unique(found.parent[is_far])
        phrases = phrases_of(graph.observed.classes[far].names)
        is_top[far] |= Senses(phrases, graph.english).is_everything
    return np.asarray(is_far & is_top[found.parent])


def common_tag(found: Candidates, graph: Graph) -> Mask:
    """A catalogue may give most records a flag, such as "open data", which then holds many tags."""
    share = graph.counts[found.parent] / graph.observed.tag_sets.subject_count
    by_counts = found.log_odds < found.parts.get(Basis.COUNTS.part, 0)
    # Over three quarters of all subjects have it.
    is_common = (LEAST_RATIO * share > 1) & (graph.tags > _FEW)
    return np.asarray(~found.stated & ~graph.stated[found.child] & is_common & by_counts)


ABSTENTIONS = (
    Abstention(foreign_class, FOREIGN),
    Abstention(second_parent, "The class has a parent, and its subjects do not show this one."),
    Abstention(synonym, "The two are likely one class."),
    Abstention(opposite, "The name of the class negates that of the parent."),
    Abstention(filler, "The parent stands above nearly everything, and is hardly the direct one."),
    Abstention(common_tag, "Most subjects have the parent, and little else speaks for it."),
    Abstention(not_chosen, "The counts point to another parent, or to none."),
    Abstention(
        kind_or_companion,
        "Subjects here have many topics, and another tag holds this class just as well. Counts "
        "cannot tell a kind from a companion.",
    ),
)
