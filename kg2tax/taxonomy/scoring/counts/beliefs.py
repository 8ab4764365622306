"""How likely each candidate is to be a tag's parent.

A child's subjects are taken to be drawn from its parent's, a few misses apart, so a small parent
explains them better than a large one. Three habits of the graph refine that. They are learnt
together with the beliefs, by a few rounds of EM:

- how often ancestors are missing;
- how often siblings share a subject. Where they seldom do, a child belongs with the parent whose
  subjects it alone accounts for. Where they often do, lying inside a tag may be chance;
- how many children each tag has, and tags of its size. This counts as far as chance is a concern.

owl:Thing, numbered after the tags, competes as one more parent, which has every subject.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.datatypes import Floats, Ints, Mask, TagSets
from kg2tax.core.segments import place_in_run, run_starts
from kg2tax.taxonomy.scoring.counts import misses
from kg2tax.taxonomy.scoring.counts.coverage import (
    Coverage,
    Meetings,
    coverage_of,
    meetings_of,
    restricted,
    summed_logs,
)
from kg2tax.taxonomy.scoring.counts.naming import Names
from kg2tax.taxonomy.scoring.counts.ordering import Ordering, Pairs, joined

_ROUNDS = 5
# Subjects of one tag resemble each other, so beyond about this many each tells less than the last.
_INDEPENDENT_SUBJECTS = 3
# The sibling overlap, against independence, at which chance is a full concern: for a tag that
# lies wholly inside another, and for one that lies nearly inside.
_FREE_OVERLAP = 0.25
_SOME_OVERLAP = 0.1
# The log odds in favour of a parent whose name the child's extends.
_NAME_ODDS = 1.0
# Candidates are dropped once they are this far behind in log odds, at first and in later rounds.
_HOPELESS_AT_FIRST = 15
_HOPELESS = 7
# Checking a candidate takes a step per tag set. A tag gets this many steps, or three candidates.
_STEPS_PER_TAG = 512


@dataclass(frozen=True)
class Beliefs:
    pairs: Pairs  # the candidates that stayed in the running, owl:Thing among them
    belief: Floats  # sums to 1 for each child
    swayed_by_name: Mask  # pairs that have the name on their side, and without it would not lead
    chance: float = 0.0  # from 0 to 1: how readily a tag lies inside another by chance


def weigh_parents(tag_sets: TagSets, ordering: Ordering, names: Names) -> Beliefs:
    size = len(tag_sets.tags)
    counts = np.append(tag_sets.counts, tag_sets.subject_count)
    pairs, belief = _first_guess(tag_sets, ordering, counts)
    named = np.zeros(len(pairs), dtype=np.bool_)
    if len(pairs) == size:
        return Beliefs(pairs, belief, named)

    contested = np.flatnonzero((np.bincount(pairs.child)[pairs.child] > 1) & (pairs.parent < size))
    named[contested] = names.extends(pairs.child[contested], pairs.parent[contested])
    meetings, shares = meetings_of(tag_sets, pairs), misses.UNINFORMED
    for rounds_left in reversed(range(_ROUNDS)):
        outcome = misses.outcomes(counts[pairs.child], pairs.shared)
        shares = misses.learn_shares(outcome, belief * (pairs.parent < size), shares)
        coverage = coverage_of(meetings, pairs, counts, belief)
        overlap, usual_overlap = _sibling_overlap(pairs, counts, belief, coverage, shares)
        draw = _log_draw(meetings, pairs, counts, coverage, overlap)
        score = _evidence(pairs, counts, draw, shares, usual_overlap) + _NAME_ODDS * named
        score += _chance(usual_overlap) * _log_child_rate(pairs, counts, belief)

        kept = (_behind(pairs, score) < _HOPELESS) | _tightest_whole(pairs, counts)
        # Dropping candidates saves time in the rounds to come, if there are enough of both.
        if rounds_left > 1 and kept.mean() < 0.9:
            pairs, score, named = pairs[kept], score[kept], named[kept]
            meetings = restricted(meetings, kept)
        belief = _normalised(pairs, score)
    swayed = named & (_behind(pairs, score - _NAME_ODDS * named) > 0)
    return Beliefs(pairs, belief, swayed, _chance(usual_overlap))


def _first_guess(tag_sets: TagSets, ordering: Ordering, counts: Ints) -> tuple[Pairs, Floats]:
    """The candidates worth weighing, with a strong lean to the tightest."""
    size = len(tag_sets.tags)
    # A tag on every subject stands in for owl:Thing.
    rootless = np.ones(size, dtype=np.bool_)
    rootless[ordering.pairs.child[counts[ordering.pairs.parent] == counts[-1]]] = False
    to_thing = Pairs(np.arange(size), np.full(size, size), tag_sets.counts)[rootless]
    pairs = joined(ordering.pairs, to_thing)

    # Chance puts a tag inside another only if it also puts some halfway inside.
    apart = ordering.extension[ordering.pairs.child] != ordering.extension[ordering.pairs.parent]
    tightest = pairs[run_starts(pairs.child)]
    holder = ordering.pairs[apart].parent_of(size)
    settled = (tightest.shared == tag_sets.counts) & (holder >= 0) & ~ordering.crossed[holder]
    pairs = pairs[~settled[pairs.child] | run_starts(pairs.child)]

    score = _evidence(pairs, counts, -np.log(counts)[pairs.parent], misses.UNINFORMED, 0)
    score -= pairs.parent == size
    kept = _behind(pairs, score) < _HOPELESS_AT_FIRST
    affordable = np.maximum(_STEPS_PER_TAG // np.bincount(tag_sets.sets.indices), 3)
    kept[kept] = place_in_run(pairs.child[kept]) < affordable[pairs.child[kept]]
    kept |= _tightest_whole(pairs, counts)
    return pairs[kept], _normalised(pairs[kept], 3 * score[kept])


def _evidence(
    pairs: Pairs, counts: Ints, log_draw: Floats, shares: Floats, usual_overlap: float
) -> Floats:
    """The log likelihood ratio of each pair against subjects drawn from the whole graph."""
    subjects, everyone = counts[pairs.child], counts[-1]
    effective = np.log1p(counts / _INDEPENDENT_SUBJECTS) / np.log1p(1 / _INDEPENDENT_SUBJECTS)
    per_subject = log_draw + np.log(everyone)

    partial = np.flatnonzero(pairs.shared < subjects)
    child, inside = pairs.child[partial], pairs.shared[partial] / subjects[partial]
    outside = 1 - counts[pairs.parent[partial]] / (everyone + 1)
    fit = inside * (per_subject[partial] + np.log(inside))
    fit += (1 - inside) * np.log((1 - inside) / outside)
    # If ancestors are rarely missing and siblings do overlap, a near miss is the mark of a related
    # tag. Its lead over the best whole container then counts for a few subjects only.
    per_subject[partial] = 0
    lead = np.maximum(fit - np.maximum(_best(pairs, per_subject), 0)[child], 0)
    credit = max(2 * misses.share_with_misses(shares), 1 - usual_overlap / _SOME_OVERLAP)
    credits = np.clip(_INDEPENDENT_SUBJECTS / effective[child], min(credit, 1), 1)
    per_subject[partial] = fit - (1 - credits) * lead

    missing = misses.log_likelihoods(misses.outcomes(subjects, pairs.shared), shares)
    missing[pairs.parent == len(counts) - 1] = 0
    # Where siblings overlap, related tags also hold most of each other, so misses say more.
    missing *= 0.5 + _chance(usual_overlap)
    return np.asarray(effective[pairs.child] * per_subject + missing)


def _chance(usual_overlap: float) -> float:
    """How far chance is a concern in this graph, from 0 to 1."""
    return min(usual_overlap / _FREE_OVERLAP, 1)


def _sibling_overlap(
    pairs: Pairs, counts: Ints, belief: Floats, coverage: Coverage, shares: Floats
) -> tuple[Floats, float]:
    """How much children overlap, 1 being independence: each pair's siblings, and all siblings."""
    # Doubtful edges would confirm themselves, and a tag with one subject is inside all it meets.
    weight = belief * belief * belief * (counts[pairs.child] > 1)
    seen = weight * np.maximum(1 - coverage.explained / pairs.shared, 0)
    expected = weight * (1 - coverage.unexplained / counts[pairs.parent])
    usual = min(float((seen.sum() + 0.01) / (expected.sum() + 1)), 1)
    local = (_of_siblings(pairs, seen) + 2 * usual) / (_of_siblings(pairs, expected) + 2)
    # A missing ancestor lifts a tag to stand beside its real parent, which looks like overlap.
    genuine = max(1 - misses.mean_rate(shares) / 2 / usual, 0.2)
    return np.clip(local, 1e-4, 1) * genuine, usual * genuine


def _log_draw(
    meetings: Meetings, pairs: Pairs, counts: Ints, coverage: Coverage, overlap: Floats
) -> Floats:
    """The mean log chance that a child of the parent picks one of the pair's shared subjects."""
    taken = overlap / counts[pairs.parent]
    free = (1 - taken * (counts[pairs.parent] - coverage.unexplained)) / coverage.unexplained
    return summed_logs(meetings, coverage, taken, free) / pairs.shared


def _log_child_rate(pairs: Pairs, counts: Ints, belief: Floats) -> Floats:
    """How readily each parent takes one more child, from its other children and its size."""
    children = np.bincount(pairs.parent, belief, len(counts))
    octave = np.log2(counts[:-1]).astype(np.int64)
    typical = (np.bincount(octave, children[:-1]) + 0.5) / (np.bincount(octave) + 0.5)
    # The mean of a Poisson rate with an exponential prior. owl:Thing has no peers to learn from.
    shrinkage = np.append(1 + 1 / typical[octave], 1)
    rate: Floats = (_of_siblings(pairs, belief) + 1) / shrinkage[pairs.parent]
    return np.log(rate)


def _of_siblings(pairs: Pairs, values: Floats) -> Floats:
    return np.maximum(np.bincount(pairs.parent, values)[pairs.parent] - values, 0)


def _tightest_whole(pairs: Pairs, counts: Ints) -> Mask:
    """Each tag's first pair without a miss. Near misses are judged against it, so it must stay."""
    whole = pairs.shared == counts[pairs.child]
    whole[whole] = run_starts(pairs.child[whole])
    return np.asarray(whole)


def _best(pairs: Pairs, score: Floats) -> Floats:
    """The highest score of each tag. Every tag has a pair."""
    return np.maximum.reduceat(score, np.flatnonzero(run_starts(pairs.child)))


def _behind(pairs: Pairs, score: Floats) -> Floats:
    return _best(pairs, score)[pairs.child] - score


def _normalised(pairs: Pairs, score: Floats) -> Floats:
    odds = np.exp(-_behind(pairs, score))
    return odds / np.bincount(pairs.child, odds)[pairs.child]
