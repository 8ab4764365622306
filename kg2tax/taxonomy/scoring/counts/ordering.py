"""Ranks the tags from general to specific, and lists the few that could be each one's parent.

An edge only ever points to a lower rank, so edges form no cycle. Counts give the ranking. Names
order *coextensive* tags, which have the same subjects, and may turn round two tags that have nearly
the same subjects. A parent is the *tighter*, the smaller it is and the less of the child it misses.
"""

from dataclasses import dataclass

import numpy as np

from kg2tax.core.arrays import distinct_rows, entry_blocks, find, inverse, place_in_run, run_starts
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.datatypes import TOP, Floats, Ints, Mask, TagSets
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.taxonomy.scoring.counts import misses
from kg2tax.taxonomy.scoring.counts.naming import EXTENSION_ODDS, Names
from kg2tax.taxonomy.smict import generality

# A parent carries at least this share of its child's subjects. It must not be under the share
# below which `Cooccurrence` may leave a pair out.
_LEAST_CONFIDENCE = 0.15
MOST_CANDIDATES = 24
# Tightness is confidence · (log(N(largest) / N(parent)) + this). The larger this is, the more a
# missed subject counts against a parent, and the less its size does.
_MISS_COST = 6


@dataclass(frozen=True)
class Pairs:
    """Possible edges, sorted by child."""

    child: Ints
    parent: Ints
    shared: Ints

    def __len__(self) -> int:
        return len(self.child)

    def __getitem__(self, places: Ints | Mask) -> "Pairs":
        if places.dtype == np.bool_:
            places = np.flatnonzero(places)  # three gathers are quicker than three masks
        return Pairs(self.child[places], self.parent[places], self.shared[places])

    def parent_of(self, size: int) -> Ints:
        """Each tag's first parent among these pairs, or `TOP`."""
        first = run_starts(self.child)
        parents = np.full(size, TOP, dtype=np.int64)
        parents[self.child[first]] = self.parent[first]
        return parents


def merged(*parts: Pairs) -> Pairs:
    """All these pairs. Those of one child keep their order."""
    pairs = Pairs(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    return pairs[np.argsort(pairs.child, kind="stable")]


def shortlist(
    counts: Ints, cooccurrence: Cooccurrence, rank: Ints, eligible: Mask
) -> tuple[Pairs, Mask]:
    """For each tag, the eligible tags of lower rank that hold it most tightly, tightest first.

    Also says which tags are *crossed*: they meet some tag that is neither inside nor around them.
    """
    least = np.ceil(_LEAST_CONFIDENCE * counts).astype(np.int64)
    offered_from = np.where(eligible, rank, len(rank))
    together, crossings = cooccurrence.matrix, cooccurrence.partners.copy()
    lift, parts = lift_of(counts), []
    for child, partner, shared in entry_blocks(together):
        inside = np.flatnonzero(shared == counts[child])
        inner, outer = child[inside], partner[inside]
        np.subtract.at(crossings, np.append(inner, outer[counts[outer] > counts[inner]]), 1)

        pairs = Pairs(child, partner, shared)[shared >= least[child]]
        pairs = pairs[offered_from[pairs.parent] < rank[pairs.child]]
        pairs = tightest_first(pairs, counts, lift, rank)
        parts.append(pairs[place_in_run(pairs.child) < MOST_CANDIDATES])
    return merged(*parts), crossings > 0


def lift_of(counts: Ints) -> Floats:
    """How much smaller each tag is than the largest, as a logarithm."""
    return np.asarray(np.log(counts.max() / counts))


def tightest_first(pairs: Pairs, counts: Ints, lift: Floats, rank: Ints) -> Pairs:
    """Sort each child's pairs by how small the parent is and how little it misses."""
    confidence: Floats = pairs.shared / counts[pairs.child]
    tightness = confidence * (lift[pairs.parent] + _MISS_COST)
    # By child, then by falling tightness in steps of 1/64, then by falling rank. One integer key
    # sorts several times faster than three separate ones.
    key = (pairs.child - pairs.child[:1]) * 4096 - (tightness * 64).astype(np.int64)
    return pairs[np.argsort(key * len(rank) - rank[pairs.parent])]


# Coextensive tags may be a chain of classes, such as a genus with one species. More than this many
# are just the keywords of the same few subjects.
LONGEST_CHAIN = MOST_CANDIDATES // 2
# Two tags are nearly equal if the larger has at least this share of its subjects in the other.
_NEARLY_EQUAL = 0.5
# The log odds that the ranking by counts is right; those of a sign against it, such as a name that
# extends the other; and those of such a name if only a few subjects contradict it.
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
    extension_order = names.extension(coextensive_pairs.child, coextensive_pairs.parent)
    by_wording = EXTENSION_ODDS / 2 * extension_order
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

    pairs = merged(coextensive_pairs, _reversed(coextensive_pairs), _reversed(inverted), pairs)
    pairs = pairs[rank[pairs.parent] < rank[pairs.child]]
    pairs = tightest_first(pairs, counts, lift_of(counts), rank)
    return Ordering(pairs, extension, crossed, breadth, turned_by_name)


def _reversed(pairs: Pairs) -> Pairs:
    return Pairs(pairs.parent, pairs.child, pairs.shared)


def _inversions(
    close: Pairs, pairs: Pairs, tightest: Pairs, counts: Ints, names: Names
) -> tuple[Pairs, Ints]:
    """The close pairs whose child is really the parent, and the parents that names demoted.

    Where ancestors go missing, a parent with one main child ends up the smaller of the two. With 75
    subjects typed RaceHorse and Horse, and 2 typed only RaceHorse, Horse lies inside RaceHorse.
    """
    outcome = misses.outcomes(counts[tightest.child], tightest.shared)
    shares = misses.learn_shares(outcome, np.ones(len(outcome)), misses.UNINFORMED)
    odds = misses.log_likelihoods(misses.outcomes(counts[close.parent], close.shared), shares)
    odds -= misses.log_likelihoods(misses.outcomes(counts[close.child], close.shared), shares)
    # `odds` is now how much better the missing subjects fit if the two change places. On large tags
    # it is huge, though the miss rates are only rough. So it is capped at 1 beyond the odds for the
    # ranking, and a name that speaks for the present order (4 or more) still wins.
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

    Say that Stream lies inside River, which has 10 further subjects. If those 10 lack Water too,
    they were given only their most specific tag. So River is the specific one, and not Stream.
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
