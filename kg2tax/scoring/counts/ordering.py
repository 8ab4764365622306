"""Ranks the tags from general to specific. Edges only point to lower ranks, so none form a cycle.

Counts give the ranking. Names order *coextensive* tags, which have the same subjects, and may
turn round two tags of nearly the same subjects.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.model import Floats, Ints, Mask, TagSets
from kg2tax.scoring.counts import misses
from kg2tax.scoring.counts.naming import EXTENSION_ODDS, Names
from kg2tax.scoring.counts.shortlist import (
    MOST_CANDIDATES,
    Pairs,
    joined,
    lift_of,
    shortlist,
    tightest_first,
)
from kg2tax.scoring.regime import NEARLY_ALL
from kg2tax.segments import find, inverse, run_starts
from kg2tax.tag_sets import distinct_rows
from kg2tax.taxonomy.cooccurrence import Cooccurrence
from kg2tax.taxonomy.smict import generality

# More coextensive tags than this are the tags of a few subjects, and no chain of classes.
LONGEST_CHAIN = MOST_CANDIDATES // 2
# Two tags are nearly equal if the larger has at least this share of its subjects in the other.
_NEARLY_EQUAL = 0.5
# The log odds that the ranking by counts is right, and those that one sign against it brings.
_RANKING_ODDS = 2.0
_SIGN_ODDS = 4.0
_NAME_AGAINST_A_FEW = 10.0


@dataclass(frozen=True)
class Ordering:
    pairs: Pairs  # each tag's possible parents, tightest first
    extension: Ints  # equal for coextensive tags
    crossed: Mask  # tags that meet one which is neither inside nor around them
    breadth: Floats  # among coextensive tags, differences are the log odds of being broader
    turned_by_name: Mask  # tags that a name put below a smaller tag


def order_tags(tag_sets: TagSets, together: Cooccurrence, names: Names) -> Ordering:
    counts = tag_sets.counts
    size = len(counts)
    extension = distinct_rows(tag_sets.sets.T.tocsr())[1]
    group_size = np.bincount(extension)[extension]
    in_large_group = group_size > LONGEST_CHAIN
    representative = np.empty(size, dtype=np.int64)
    representative[extension] = np.arange(size)
    representative = representative[extension]
    order = np.lexsort((tag_sets.tie_order, representative, -counts, -generality(tag_sets)))
    rank = inverse(order)
    pairs, crossed = shortlist(
        counts, together, rank, ~in_large_group | (representative == np.arange(size))
    )
    same = extension[pairs.child] == extension[pairs.parent]
    pairs, coextensive_pairs = pairs[~same], pairs[same & ~in_large_group[pairs.child]]
    tightest = pairs[run_starts(pairs.child)]
    close = pairs[pairs.shared >= _NEARLY_EQUAL * counts[pairs.parent]]

    certain = tightest[tightest.shared == counts[tightest.child]]
    chained = np.flatnonzero((group_size > 1) & ~in_large_group)
    breadth = np.zeros(size)
    breadth[chained] = names.breadth(chained, certain.child, certain.parent)
    by_wording = (
        EXTENSION_ODDS / 2 * names.extension(coextensive_pairs.child, coextensive_pairs.parent)
    )
    breadth += np.bincount(coextensive_pairs.parent, by_wording, size)
    breadth -= np.bincount(coextensive_pairs.child, by_wording, size)
    breadth = breadth.round(6)
    # Coextensive tags are neighbours in the order, and change places only with each other.
    side_by_side = np.cumsum(run_starts(representative[order]))
    rank = inverse(order[np.lexsort((-breadth[order], side_by_side))])

    inverted, by_name = _inversions(close, pairs, tightest, counts, names)
    place = rank.astype(np.float64)
    np.minimum.at(place, inverted.child, rank[inverted.parent] - 0.5)
    rank = inverse(np.lexsort((rank, place)))
    turned_by_name = np.zeros(size, dtype=np.bool_)
    turned_by_name[by_name] = True

    pairs = joined(coextensive_pairs, _reversed(coextensive_pairs), _reversed(inverted), pairs)
    pairs = pairs[rank[pairs.parent] < rank[pairs.child]]
    pairs = tightest_first(pairs, counts, lift_of(counts), rank)
    return Ordering(pairs, extension, crossed, breadth, turned_by_name)


def _reversed(pairs: Pairs) -> Pairs:
    return Pairs(pairs.parent, pairs.child, pairs.shared)


def _inversions(
    close: Pairs, pairs: Pairs, tightest: Pairs, counts: Ints, names: Names
) -> tuple[Pairs, Ints]:
    """The close pairs whose child is really the parent, and the parents that names demoted.

    Where ancestors go missing, a parent with one main child ends up the smaller of the two.
    """
    outcome = misses.outcomes(counts[tightest.child], tightest.shared)
    shares = misses.learn_shares(outcome, np.ones(len(outcome)), misses.UNINFORMED)
    odds = misses.log_likelihoods(misses.outcomes(counts[close.parent], close.shared), shares)
    odds -= misses.log_likelihoods(misses.outcomes(counts[close.child], close.shared), shares)
    # Miss rates alone may at most just outweigh the ranking.
    odds = np.minimum(odds - _RANKING_ODDS, 1)
    # A name says more when only a few subjects speak against it.
    few_outside = close.shared >= NEARLY_ALL * counts[close.parent]
    name_odds = np.where(few_outside, _NAME_AGAINST_A_FEW, _SIGN_ODDS)
    open_to_doubt = odds + _SIGN_ODDS + name_odds > 0
    close, odds, name_odds = close[open_to_doubt], odds[open_to_doubt], name_odds[open_to_doubt]
    odds += _SIGN_ODDS * _outsiders_lack_grandparent(close, pairs, counts)
    named = odds - name_odds * names.extension(close.child, close.parent)
    return close[named > 0], close.parent[(named > 0) & (odds <= 0)]


def _outsiders_lack_grandparent(close: Pairs, pairs: Pairs, counts: Ints) -> Mask:
    """Whether the parent's subjects outside the child mostly lack the next tag up as well.

    If so they are subjects whose ancestors were never stated, and their one tag is a specific one.
    """
    size = len(counts)
    keys = pairs.child * size + pairs.parent
    by_key = np.argsort(keys)
    first, has_above = find(pairs.child, close.parent)
    above = pairs[first]
    place, known = find(keys[by_key], close.child * size + above.parent)
    usual = pairs.shared[by_key[place]] / counts[close.child]
    outsiders = counts[close.parent] - close.shared
    has_above &= 3 * above.shared > 2 * counts[close.parent]
    return has_above & known & (above.shared - usual * close.shared < usual * outsiders / 2)
