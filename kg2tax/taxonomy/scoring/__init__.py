"""Gives every candidate axiom a probability of being true.

1. `graph` analyses the counts, and `regime` tells where subjects carry their ancestors.
2. Each kind of `evidence` proposes candidates and measures them (`measuring`).
3. A network turns the features into log odds, in named parts (`predicting`). One serves the tags
   whose ancestors are stated, and another the rest, with those that the counts leave at the top.
4. `adjustments` add further named parts, and so do the `claims` that the graph makes outright.
5. `abstaining` marks what must wait for review. `decode` then chooses the axioms to write.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from kg2tax.core.arrays import at, best_first, find, probability_of, weighted
from kg2tax.core.datatypes import PRIOR, Basis, Ints, Outcome, ScoredEdges, Taxonomy
from kg2tax.core.threads import meanwhile
from kg2tax.taxonomy.scoring import predicting
from kg2tax.taxonomy.scoring.abstaining import ABSTENTIONS, Abstention
from kg2tax.taxonomy.scoring.adjustments import ADDED_PARTS, ADJUSTMENTS, Adjustment
from kg2tax.taxonomy.scoring.candidates import Candidates, concatenated
from kg2tax.taxonomy.scoring.claims import CLAIMS, KindOfClaim, with_claims
from kg2tax.taxonomy.scoring.counts.ordering import LONGEST_CHAIN
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName
from kg2tax.taxonomy.scoring.graph import Graph, analyse
from kg2tax.taxonomy.scoring.measuring import stated_pool, unstated_pool
from kg2tax.taxonomy.scoring.observations import Observations

# Nothing that is induced is certain: this part keeps the log odds at those of 0.999.
_CEILING, _HIGHEST = "ceiling", 6.9
PARTS = (PRIOR, *(basis.part for basis in Basis if basis != Basis.VALUES), *ADDED_PARTS, _CEILING)
# Machines differ in the last digits of a sum, and must not differ in a result.
_DECIMALS = 4


@dataclass(frozen=True)
class Scorer:
    """The benchmarks leave out one rule at a time, or use weights that never saw a graph."""

    weights: Path = predicting.SHIPPED
    adjustments: tuple[Adjustment, ...] = ADJUSTMENTS
    claims: tuple[KindOfClaim, ...] = CLAIMS
    abstentions: tuple[Abstention, ...] = ABSTENTIONS

    @property
    def model(self) -> predicting.Model:
        return predicting.load_model(self.weights)


def score(observed: Observations, scorer: Scorer) -> ScoredEdges:
    # The matrices are small, and threads that wait for work would only take time from others.
    with threadpool_limits(limits=1, user_api="blas"):
        graph = analyse(observed, scorer.model.english)
        found = _predicted(graph, scorer.model)
    for adjust in scorer.adjustments:
        found = adjust(found, graph)
    found = with_claims(found, graph, scorer.claims)
    found = found[best_first(found.child, found.direct.round(_DECIMALS))]
    parts = {name: values.round(2) for name, values in found.parts.items()}
    parts[_CEILING] = np.minimum(_HIGHEST - sum(parts.values()), 0).round(2)
    abstention = np.zeros(len(found.child), dtype=np.int64)
    for number, rule in reversed(list(enumerate(scorer.abstentions, start=1))):
        abstention[rule.applies(found, graph)] = number
    return ScoredEdges(
        graph.size,
        found.child,
        found.parent,
        observed.cooccurrence.supports(found.child, found.parent),
        probability_of(np.asarray(sum(parts.values()))).round(_DECIMALS),
        found.direct.round(_DECIMALS),
        parts,
        _basis(found, graph),
        abstention,
        ("", *(rule.reason for rule in scorer.abstentions)),
        np.full(len(found.child), Outcome.TOO_WEAK),
        graph.regime.ancestors_stated,
        graph.likelihood.taxonomy.unordered,
        graph.regime.pasted,
    )


def _predicted(graph: Graph, model: predicting.Model) -> Candidates:
    others = None
    if graph.unplaced.any():
        others = meanwhile(partial(predicting.predict_with_axioms, unstated_pool(graph), model))
    found = predicting.predict_stated(stated_pool(graph), model.networks[NetworkName.STATED])
    if others:
        further = others()
        is_new = ~find(found.keys(graph.size), further.keys(graph.size))[1]
        found = concatenated([found, further[is_new]])
    absent = dict.fromkeys(predicting.RULE_FEATURES, np.zeros(len(found.child)))
    # Very many tags on the very same subjects are those subjects' tags, and no hierarchy.
    barred = graph.extension[found.child] == graph.extension[found.parent]
    barred &= graph.coextensive[found.child] > LONGEST_CHAIN
    if graph.observed.deprecated is not None:
        barred |= graph.observed.deprecated[found.parent]
    return replace(found, features=absent | found.features)[~barred]


def _basis(found: Candidates, graph: Graph) -> Ints:
    """What speaks most for each candidate, which is the largest part of its log odds.

    For an edge that the likelihood model chose, that model knows whether counts or names decided.
    """
    nothing = np.full(len(found.child), -np.inf)
    basis = np.argmax([found.parts.get(each.part, nothing) for each in Basis], axis=0)
    guess = graph.likelihood.taxonomy
    decided = at(
        weighted(guess.child, guess.parent, guess.basis + 1, graph.size), found.child, found.parent
    )
    return np.where(
        found.stated & (decided > 0) & (found.features["claimed"] == 0),
        decided.astype(np.int64) - 1,
        basis,
    )


def without_probabilities(taxonomy: Taxonomy) -> ScoredEdges:
    """The table for a method that only picks edges, as smict does. All are written."""
    unknown = np.full(len(taxonomy.child), np.nan)
    return ScoredEdges(
        taxonomy.size,
        taxonomy.child,
        taxonomy.parent,
        taxonomy.support,
        unknown,
        unknown,
        {},
        taxonomy.basis,
        np.zeros(len(unknown), dtype=np.int64),
        ("",),
        np.full(len(unknown), Outcome.WRITTEN),
        np.nan,
    )
