"""Gives every candidate axiom a probability of being true.

`stated` scores the tags whose subjects carry their ancestors, and `unstated` the others, together
with those that the counts leave at the top. `feedback` then corrects the probabilities.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from kg2tax.model import Basis, Mask, Outcome, ScoredEdges, Taxonomy
from kg2tax.segments import find
from kg2tax.taxonomy import feedback, stated, weights
from kg2tax.taxonomy.estimates import Estimates, joined
from kg2tax.taxonomy.evidence.meaning import english_for
from kg2tax.taxonomy.evidence.overlap import Overlap
from kg2tax.taxonomy.observations import Observations, has_one_type_each
from kg2tax.taxonomy.pairs import at, best_first
from kg2tax.taxonomy.unstated import Unstated
from kg2tax.taxonomy.weights import English
from kg2tax.threads import meanwhile, on_threads

# Machines differ in the last digits of a sum, and must not differ in a result.
_DECIMALS = 4
_NOT_STATED = -2.5
# Up to this many names are read while the counts are fitted, although they may not be needed.
_READ_AHEAD = 50_000


def score(observed: Observations) -> ScoredEdges:
    """The default method's candidates. `select` settles their outcomes."""
    # The matrices are small, and threads that wait for work would only take time from others.
    with threadpool_limits(limits=1, user_api="blas"):
        return _scored(observed)


def _scored(observed: Observations) -> ScoredEdges:
    trained = weights.load(weights.SHIPPED)
    english = english_for(observed.names, trained.english)
    read_names: Callable[[], stated.Readers] = partial(stated.read_names, observed, english)
    if len(observed.tag_sets.tags) <= _READ_AHEAD and not has_one_type_each(observed.tag_sets):
        read_names = meanwhile(read_names)
    overlap = Overlap(observed)
    asking, unstated = without_counted_parent(overlap), None
    if asking.any():
        unstated = meanwhile(partial(_unstated_estimates, observed, overlap, english, asking))
    estimate = partial(stated.estimate, overlap=overlap, network=trained.stated)
    found = joined(list(on_threads(estimate, stated.measure(overlap, read_names))))
    if unstated:
        others = unstated()
        # Subjects that state their ancestors would have stated this one, as others do.
        is_stated_parent = (overlap.guessed.sum(axis=0) > 0) & ~overlap.universal
        omitted = overlap.stated[others.child] & is_stated_parent[others.parent]
        others = others.shifted(Basis.COUNTS, _NOT_STATED * omitted)
        new, old = (part.child * overlap.size + part.parent for part in (others, found))
        found = joined([found, others[~find(old, new)[1]]])

    found = found[~overlap.are_in_one_crowd(found.child, found.parent)]
    if len(observed.known):
        confidence = at(overlap.shared, found.child, found.parent) / overlap.counts[found.child]
        found = feedback.with_passed_over(found, observed.known, confidence, overlap.size)
    if observed.deprecated is not None:
        found = found[~observed.deprecated[found.parent]]
    found = found[best_first(found.child, found.direct.round(_DECIMALS))]
    return ScoredEdges(
        overlap.size,
        found.child,
        found.parent,
        observed.cooccurrence.supports(found.child, found.parent),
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


def _unstated_estimates(
    observed: Observations, overlap: Overlap, english: English | None, asking: Mask
) -> Estimates:
    unstated, trained = Unstated(observed, overlap, english, asking), weights.load(weights.SHIPPED)
    size, known = len(observed.names), observed.known
    found = first = unstated.estimate(trained.unstated)
    if len(known):
        found = feedback.checked_against(unstated.place(first, known, trained), known, size)
    if len(observed.accepted):
        informed = unstated.place(first, np.vstack([known, observed.accepted]), trained)
        found = feedback.with_accepted(found, informed, size)
    return (
        feedback.with_rejected(found, observed.rejected, size) if len(observed.rejected) else found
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
