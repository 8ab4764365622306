"""Gives every candidate axiom a probability of being true.

`stated` scores the tags whose subjects carry their ancestors, and `unstated` the others, together
with those that the counts leave at the top. Known and rejected axioms then test the probabilities.
"""

from dataclasses import replace

import numpy as np

from kg2tax.dag import ancestors, has_pairs
from kg2tax.model import Basis, Mask, Outcome, ScoredEdges, Taxonomy
from kg2tax.segments import run_starts
from kg2tax.taxonomy import stated, weights
from kg2tax.taxonomy.estimates import Estimates, joined
from kg2tax.taxonomy.evidence.meaning import english_for
from kg2tax.taxonomy.evidence.overlap import Overlap
from kg2tax.taxonomy.network import probability_of
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.pairs import at, best_first
from kg2tax.taxonomy.unstated import Unstated

# Machines differ in the last digits of a sum, and must not differ in a result.
_DECIMALS = 4
_NEGLIGIBLE = 0.02
# How far, in log odds, one graph's probabilities tend to stray from those of the training graphs.
_USUAL_DRIFT = 0.5


def score(observed: Observations) -> ScoredEdges:
    """The default method's candidates. `select` settles their outcomes."""
    trained, overlap = weights.load(weights.SHIPPED), Overlap(observed)
    english = english_for(observed.names, trained.english)
    found = stated.estimate(stated.measure(observed, overlap, english), overlap, trained.stated)
    asking = without_counted_parent(overlap)
    if asking.any():
        unstated = Unstated(observed, overlap, english, asking)
        others = unstated.estimate(trained.unstated)
        if len(observed.known):
            others = unstated.estimate_placing(others, trained.unstated, trained.placing)
        others = _checked(others, observed)
        new, old = (part.child * overlap.size + part.parent for part in (others, found))
        found = joined([found, others[~np.isin(new, old)]])

    wanted = (found.probability >= _NEGLIGIBLE) | (found.direct >= _NEGLIGIBLE)
    if observed.deprecated is not None:
        wanted &= ~observed.deprecated[found.parent]
    found = found[wanted]
    found = found[best_first(found.child, found.direct.round(_DECIMALS))]
    return ScoredEdges(
        overlap.size,
        found.child,
        found.parent,
        at(overlap.shared, found.child, found.parent).astype(np.int64),
        # Nothing that is induced is certain, however it is rounded.
        np.minimum(found.probability, 0.999).round(_DECIMALS),
        found.direct.round(_DECIMALS),
        found.evidence.round(2),
        np.full(len(found.child), Outcome.TOO_WEAK),
        overlap.ancestors_stated,
        overlap.model.taxonomy.unordered,
    )


def without_counted_parent(overlap: Overlap) -> Mask:
    """The tags that the counts cannot place, unless under a tag that nearly every subject has."""
    placed = overlap.stated & (overlap.guessed @ ~overlap.universal > 0)
    return np.asarray((overlap.counts > 0) & ~placed & ~(overlap.universal & overlap.stated))


def _checked(found: Estimates, observed: Observations) -> Estimates:
    """Shifts the log odds as far as the known and the rejected axioms show them to be off.

    The test cases are the first candidates of the leaves that have a known parent, which were
    scored without it, and the candidates that were rejected.
    """
    known, rejected, size = observed.known, observed.rejected, len(observed.names)
    order = best_first(found.child, found.direct)
    first = order[run_starts(found.child[order])]
    first = first[np.isin(found.child[first], np.setdiff1d(known[:, 0], known[:, 1]))]
    refused = np.isin(found.child * size + found.parent, rejected[:, 0] * size + rejected[:, 1])
    cases = np.union1d(first, np.flatnonzero(refused))
    if not len(cases):
        return found
    entailed = ancestors(size, known[:, 0], known[:, 1])
    true = has_pairs(entailed, found.child[cases], found.parent[cases]) & ~refused[cases]
    log_odds = 2 * np.arctanh(np.clip(2 * found.probability - 1, -1 + 1e-9, 1 - 1e-9))
    shift = 0.0
    for _ in range(12):
        expected = probability_of(log_odds[cases] + shift)
        slope = (true - expected).sum() - shift / _USUAL_DRIFT**2
        shift += np.clip(slope / ((expected * (1 - expected)).sum() + _USUAL_DRIFT**-2), -1, 1)
    probability = probability_of(log_odds + shift)
    return replace(
        found,
        probability=probability,
        direct=found.direct * probability / np.maximum(found.probability, 1e-9),
        evidence=found.evidence + shift * (np.arange(Basis.DECISION) == Basis.ONTOLOGY),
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
        np.eye(Basis.DECISION)[taxonomy.basis],
        np.full(len(unknown), Outcome.WRITTEN),
        np.nan,
    )
