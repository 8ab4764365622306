"""What is added to the networks' log odds, in order. The benchmark shows what each is worth.

Each goes by the name of its function, and by that of the part which it adds to an explanation.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from kg2tax.core.arrays import best_first, probability_of, run_starts
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import Basis, Floats, Ints, Mask
from kg2tax.core.regime import BORNE_OUT
from kg2tax.taxonomy.scoring.candidates import Candidates
from kg2tax.taxonomy.scoring.graph import Graph

Adjustment: TypeAlias = Callable[[Candidates, Graph], Candidates]
# The standard deviation, in log odds, by which the networks are off on one graph or one parent.
_USUAL_DRIFT = 0.5
# The mean log of a subject's leaf tags (see `Rivalry`). Up to e^1 = 2.7 of those, subjects count as
# having one topic, and from e^1.4 = 4 as having many.
_FEW_LEAVES, _MANY_LEAVES = 1.0, 1.4


def many_topics(found: Candidates) -> Floats:
    """From 0 to 1: how far the subjects have several unrelated topics each."""
    return np.interp(found.features["leaf tags"], [_FEW_LEAVES, _MANY_LEAVES], [0, 1])


def likelihood_choice(found: Candidates, graph: Graph) -> Candidates:
    """Ranks a class's direct parents partly by the likelihood model. It changes no probability.

    `direct` moves towards 1 for the model's choice and towards 0 for the others: three quarters of
    the way where the model is sure, a fifth where it is not, and half for a tag without a name.
    """
    weight = np.where(graph.best_belief[found.child] < 0.5, 0.2, 0.75)
    weight = np.where(found.stated, weight, (1 - found.features["named"]) / 2)
    return replace(found, direct=found.direct + weight * (found.features["guessed"] - found.direct))


def uncontested(found: Candidates, graph: Graph) -> Candidates:
    """Raises a choice of the likelihood model that no other tag competes with.

    The network is too cautious there if subjects have one topic each, since it also learnt from
    graphs in which they have many.
    """
    features = found.features
    is_alone = found.stated & (features["guessed above"] > features["an alternative"])
    adjusted = found.plus("uncontested", 1.4 * is_alone * (1 - many_topics(found)))
    return replace(adjusted, direct=found.direct)


def head_word(found: Candidates, graph: Graph) -> Candidates:
    """The longest name that ends a name is a safer parent than the networks learn.

    Published hierarchies leave many such axioms out, though they are true.
    """
    return found.plus("head_word", 0.6 * found.features["longest ending"] * bool(graph.english))


def no_dictionary(found: Candidates, graph: Graph) -> Candidates:
    """The networks learn mostly from English, and are too sure of names in other languages."""
    features = found.features
    is_by_name = ~found.stated & (features["confidence"] < BORNE_OUT) & (not graph.english)
    loss = np.where(features["longest ending"], 0.3, 2) * features["named"] * is_by_name
    return replace(found.plus("no_dictionary", -loss), direct=found.direct)


def ontology_test(found: Candidates, graph: Graph) -> Candidates:
    """Corrects the networks by how they did on the classes that the ontology has placed.

    Those were scored without their own axioms. If their first candidates are right less often than
    the networks said, all log odds go down by the shift that fits best.
    """
    known = graph.observed.known
    if not len(known):
        return found
    true = follows(found, graph, known)
    is_case = np.isin(found.child, np.setdiff1d(known[:, 0], known[:, 1]))
    order = best_first(found.child, found.direct)
    first = order[run_starts(found.child[order])]
    cases, network = first[is_case[first]], found.stated.astype(np.int64)
    # A known leaf is sure to have a parent in the ontology, which a new class may not. So the test
    # flatters the networks, and a shift upwards is capped.
    drift = _drifts(found.log_odds[cases], true[cases], network[cases], 2).clip(max=_USUAL_DRIFT)
    found = found.plus(Basis.ONTOLOGY.part, drift[network])
    # Each parent then gets a shift of its own. If eight candidates for Vehicle are known to be
    # true, a ninth is likelier. The placing network sees that by itself, but the stated one does
    # not.
    is_case &= found.stated
    drift = _drifts(found.log_odds[is_case], true[is_case], found.parent[is_case], graph.size)
    return found.plus(Basis.ONTOLOGY.part, drift[found.parent] * found.stated)


def follows(found: Candidates, graph: Graph, axioms: Ints) -> Mask:
    """The candidates that these axioms entail."""
    return has_pairs(ancestors(graph.size, *axioms.T), found.child, found.parent)


def placed_by(axioms: Ints) -> Ints:
    """The classes that these axioms give a place.

    To stand under a root that has over half of all children, such as "Entity", is no place.
    """
    child, parent = axioms.T
    return np.asarray(child[2 * np.bincount(parent)[parent] <= len(np.unique(child))])


ADJUSTMENTS: tuple[Adjustment, ...] = (
    likelihood_choice,
    uncontested,
    head_word,
    no_dictionary,
    ontology_test,
)
# The parts that they add beside those of a `Basis`.
ADDED_PARTS = ("uncontested", "head_word", "no_dictionary")


def _drifts(log_odds: Floats, true: Mask, group: Ints, groups: int) -> Floats:
    """For each group of cases, the shift d of their log odds that best explains which are `true`.

    Newton's method maximises Σ log P(true | log odds + d) - d² / (2 · `_USUAL_DRIFT`²).
    """
    drift = np.zeros(groups)
    for _ in range(12):
        expected = probability_of(log_odds + drift[group])
        slope = np.bincount(group, true - expected, groups) - drift / _USUAL_DRIFT**2
        curvature = np.bincount(group, expected * (1 - expected), groups) + _USUAL_DRIFT**-2
        drift += np.clip(slope / curvature, -1, 1)
    return drift
