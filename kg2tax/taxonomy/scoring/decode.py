"""Chooses the axioms to write from the scored candidates."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from kg2tax.core.arrays import place_in_run, run_starts, spans
from kg2tax.core.dag import ancestors, depths, has_pairs, reached, rings, transitive_reduction
from kg2tax.core.datatypes import Floats, Ints, Mask, Outcome, ScoredEdges, Taxonomy

_BARRED = (Outcome.WITHHELD, Outcome.REJECTED, Outcome.LOW_CONFIDENCE)
# For each true edge among the candidates, this many more are taken to be missing from them.
_UNSEEN = 0.3
# Where nothing is likely, even a best guess should say nothing.
_LONG_SHOT = 0.15


def select(scored: ScoredEdges, min_probability: float, *, strict_tree: bool) -> ScoredEdges:
    """The table with every outcome settled. The written axioms have no cycle or redundancy.

    Candidates that come in as withheld, rejected or of low confidence stay so, and their classes
    go under the next best parent. With a `min_probability` of 0, this is the best guess.
    """
    size, child, parent = scored.size, scored.child, scored.parent
    barred = np.isin(scored.outcome, _BARRED)
    likely = scored.probability >= min_probability
    if min_probability > 0:
        abstained = likely & (scored.abstention > 0)
        wanted, priority = likely & ~barred & ~abstained, scored.probability
    else:
        abstained = np.zeros_like(likely)
        wanted, priority = _best_guess(scored.direct, ~barred), scored.direct
    rows = without_cycles(size, child, parent, np.flatnonzero(wanted), priority)
    if min_probability == 0:
        rows = _without_detours(size, child, parent, rows)
    rows = rows[transitive_reduction(size, child[rows], parent[rows])]
    if strict_tree:
        rows = rows[run_starts(child[rows])]

    above = ancestors(size, child[rows], parent[rows])
    outcome = np.where(likely, Outcome.OUTRANKED, Outcome.TOO_WEAK)
    outcome[abstained] = Outcome.ABSTAINED
    outcome[has_pairs(above, parent, child)] = Outcome.REVERSED
    outcome[has_pairs(above, child, parent)] = Outcome.IMPLIED
    outcome[rows] = Outcome.WRITTEN
    return replace(scored, outcome=np.where(barred, scored.outcome, outcome))


def written(scored: ScoredEdges) -> Taxonomy:
    """The candidates that `select` chose."""
    rows = scored.outcome == Outcome.WRITTEN
    ends = scored.child[rows], scored.parent[rows]
    return Taxonomy(scored.size, *ends, scored.support[rows], scored.basis[rows], scored.unordered)


def _best_guess(direct: Floats, allowed: Mask) -> Mask:
    """The edges with the highest expected F1, which are those likelier than half of that F1.

    The k likeliest edges have the expected F1 2 · Σ direct / (k + the expected number of true
    edges).
    """
    ranked = -np.sort(-direct[allowed])
    true_edges = ranked.sum() * (1 + _UNSEEN)
    expected = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + true_edges)
    return np.asarray(allowed & (direct >= max(expected.max(initial=0) / 2, _LONG_SHOT)))


def _without_detours(size: int, child: Ints, parent: Ints, rows: Ints) -> Ints:
    """Drops a class's second parent if that lies below its first, likelier one.

    Otherwise the second would imply the first, and the likelier edge would be dropped as redundant.
    """
    above, place = ancestors(size, child[rows], parent[rows]), place_in_run(child[rows])
    later = np.repeat(np.arange(len(rows)), place)
    earlier = spans(np.arange(len(rows)) - place, place)
    is_detour = has_pairs(above, parent[rows[later]], parent[rows[earlier]])
    return np.delete(rows, later[is_detour])


def without_cycles(size: int, child: Ints, parent: Ints, rows: Ints, priority: Floats) -> Ints:
    """Those of the rows that close no cycle with rows of higher priority."""
    if (depths(size, child[rows], parent[rows]) >= 0).all():
        return rows
    ring = rings(size, child[rows], parent[rows])
    circular = rows[ring[child[rows]] == ring[parent[rows]]]
    parents: defaultdict[int, set[int]] = defaultdict(set)
    dropped = []
    for row in circular[np.argsort(-priority[circular], kind="stable")].tolist():
        if child[row] in {parent[row], *reached(parents, [parent[row]])}:
            dropped.append(row)
        else:
            parents[int(child[row])].add(int(parent[row]))
    return np.setdiff1d(rows, dropped)
