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

from dataclasses import dataclass, replace

import numpy as np

from kg2tax.core.arrays import place_in_run, run_starts
from kg2tax.core.datatypes import Floats, Ints, Mask, TagSets
from kg2tax.taxonomy.scoring.counts import misses
from kg2tax.taxonomy.scoring.counts.coverage import (
    Coverage,
    Meetings,
    coverage_of,
    meetings_of,
    summed_logs,
)
from kg2tax.taxonomy.scoring.counts.naming import Names
from kg2tax.taxonomy.scoring.counts.ordering import Ordering, Pairs, merged

_ROUNDS = 5
# The subjects of one tag resemble each other, so they are no independent draws. With k as this
# number, n subjects count as log(1 + n / k) / log(1 + 1 / k): 1 as 1, 10 as 5 and 1,000 as 20.
_INDEPENDENT_SUBJECTS = 3
# Overlap is the number of subjects that siblings share, over what independent tags would share.
# From the first value on, a tag may well lie wholly inside another by chance, and from the second
# nearly.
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
            meetings = replace(meetings, slots=meetings.slots[kept])
        belief = _normalised(pairs, score)
    swayed = named & (_behind(pairs, score - _NAME_ODDS * named) > 0)
    return Beliefs(pairs, belief, swayed)


def _first_guess(tag_sets: TagSets, ordering: Ordering, counts: Ints) -> tuple[Pairs, Floats]:
    """The candidates worth weighing, and first beliefs that lean strongly to the smallest."""
    size = len(tag_sets.tags)
    # A tag on every subject stands in for owl:Thing.
    rootless = np.ones(size, dtype=np.bool_)
    rootless[ordering.pairs.child[counts[ordering.pairs.parent] == counts[-1]]] = False
    to_thing = Pairs(np.arange(size), np.full(size, size), tag_sets.counts)[rootless]
    pairs = merged(ordering.pairs, to_thing)

    # If tags fell inside a parent P by chance, some would also lie partly inside it. So where every
    # tag that meets P is wholly inside or around it, P's children need no other candidate.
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
    """The log likelihood ratio for each pair, against a child that is drawn from the whole graph.

    It is n' · fit + weight · log P(misses). `fit` is what one subject says, and n' is the number of
    the child's subjects, discounted because they resemble each other. A *miss* is a subject of the
    child that lacks the parent, and `shares` says how common those are on true edges.
    """
    subjects = counts[pairs.child]
    effective = np.log1p(subjects / _INDEPENDENT_SUBJECTS) / np.log1p(1 / _INDEPENDENT_SUBJECTS)
    fit = fit_per_subject(pairs, counts, log_draw)

    # A near miss may fit better than any tag that holds the whole child, just because it is
    # smaller. Where ancestors are seldom missing and siblings do overlap, that is the mark of a
    # related tag and not of a parent. Its lead then counts for a few subjects only, and not for all
    # n'.
    has_misses = pairs.shared < subjects
    best_whole = _best(pairs, fit * ~has_misses).clip(min=0)[pairs.child]
    lead = (fit - best_whole).clip(min=0) * has_misses
    plausible = max(2 * misses.share_with_misses(shares), 1 - usual_overlap / _SOME_OVERLAP)
    counted = np.clip(_INDEPENDENT_SUBJECTS / effective, min(plausible, 1), 1)
    fit -= (1 - counted) * lead

    missing = misses.log_likelihoods(misses.outcomes(subjects, pairs.shared), shares)
    missing[pairs.parent == len(counts) - 1] = 0  # no subject can lack owl:Thing
    # Where siblings overlap, related tags also hold most of each other, so misses say more.
    return np.asarray(effective * fit + (0.5 + _chance(usual_overlap)) * missing)


def fit_per_subject(pairs: Pairs, counts: Ints, log_draw: Floats) -> Floats:
    """How much likelier the parent makes one of the child's subjects, as a mean log ratio.

    `counts` ends with N, the number of all subjects. `log_draw` is the log chance that a child of
    the parent picks a given subject of the parent, which is -log N(parent) if all are as likely.
    With the share c of the child inside the parent, and the share q of the graph outside it:

        c · (log_draw + log N + log c) + (1 - c) · log((1 - c) / q)
    """
    everyone, inside = counts[-1], pairs.shared / counts[pairs.child]
    fit = log_draw + np.log(everyone)
    partial = np.flatnonzero(inside < 1)
    inside, outside = inside[partial], 1 - counts[pairs.parent[partial]] / (everyone + 1)
    fit[partial] = inside * (fit[partial] + np.log(inside))
    fit[partial] += (1 - inside) * np.log((1 - inside) / outside)
    return np.asarray(fit)


def _chance(usual_overlap: float) -> float:
    """How far chance is a concern in this graph, from 0 to 1."""
    return min(usual_overlap / _FREE_OVERLAP, 1)


def _sibling_overlap(
    pairs: Pairs, counts: Ints, belief: Floats, coverage: Coverage, shares: Floats
) -> tuple[Floats, float]:
    """How much the children of a parent overlap: 0 if they share no subject, 1 if independent.

    Returns that for each pair's siblings, and for all siblings of the graph.
    """
    # The cube mutes doubtful edges, which would otherwise confirm themselves in the next round. A
    # tag with one subject lies inside every tag that it meets, so it shows nothing.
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
    """The mean log chance that a child of the parent picks one of the pair's shared subjects.

    A subject that a sibling has `taken` is picked with the chance overlap / N(parent). The `free`
    subjects share what is left of the total of 1.
    """
    taken = overlap / counts[pairs.parent]
    free = (1 - taken * (counts[pairs.parent] - coverage.unexplained)) / coverage.unexplained
    return summed_logs(meetings, coverage, taken, free) / pairs.shared


def _log_child_rate(pairs: Pairs, counts: Ints, belief: Floats) -> Floats:
    """How readily each parent takes one more child, from its other children and its size."""
    children = np.bincount(pairs.parent, belief, len(counts))
    octave = np.log2(counts[:-1]).astype(np.int64)
    typical = (np.bincount(octave, children[:-1]) + 0.5) / (np.bincount(octave) + 0.5)
    # With k other children, and m typical of tags of about that size, the rate is
    # (k + 1) / (1 + 1 / m). That is the mean of a Poisson rate under an exponential prior of mean
    # m. owl:Thing has no peers, so its rate is k + 1.
    shrinkage = np.append(1 + 1 / typical[octave], 1)
    rate: Floats = (_of_siblings(pairs, belief) + 1) / shrinkage[pairs.parent]
    return np.log(rate)


def _of_siblings(pairs: Pairs, values: Floats) -> Floats:
    """For each pair, the sum over the other pairs with the same parent."""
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
