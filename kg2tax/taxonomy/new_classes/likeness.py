"""How alike two classes are in the properties that their subjects use, and in their names."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from kg2tax.core.datatypes import TOP, Counts, Floats, Ints, Mask, PropertyUse
from kg2tax.core.segments import incidence, numbered, row_of_entries, unit_rows
from kg2tax.core.sparse import Sparse
from kg2tax.taxonomy.scoring.language.english import unit
from kg2tax.taxonomy.scoring.language.words import words_of

# That a class uses a property at all says more than how often it does.
_FLATTENING = 0.2
_LEAST_COSINE = 0.25
_CLASSES_AT_ONCE = 1024
# Equal likenesses must tie, whatever order the linear algebra library added their terms in.
_DECIMALS = 9


def strengths(counts: Ints, subjects: Counts) -> Sparse:
    """The share of each class's subjects that have each link, flattened towards 1."""
    shares = np.minimum(subjects.data / counts[row_of_entries(subjects)], 1)
    return csr_array((shares**_FLATTENING, subjects.indices, subjects.indptr), shape=subjects.shape)


def profiles(counts: Ints, use: PropertyUse, link_names: Sequence[str]) -> Sparse:
    """A unit vector per class, over links and over families of links.

    A family is the links in one direction whose names end in one word, as `team` and `formerTeam`.
    """
    named = zip(use.links, link_names, strict=True)
    kinds, family = numbered((_head(name) or link.predicate, link.incoming) for link, name in named)
    by_family = use.subjects @ incidence(np.arange(len(family)), family, (len(family), len(kinds)))
    vectors = strengths(counts, hstack([use.subjects, by_family], format="csr"))
    users = np.bincount(vectors.indices)[vectors.indices]
    # A property that every class uses tells them nothing apart.
    vectors.data *= np.log((len(counts) + 1) / users)
    return unit_rows(vectors)


def distances(profile: Sparse, meanings: Sequence[Floats]) -> Floats:
    """Distances from 0 to 2. Two classes are close if they resemble the same classes.

    Related classes often share no link directly, since each shows only a few of its kind's.
    The `meanings` of their names, as vectors, together count as much as the properties.
    """
    likeness = np.sqrt((profile @ profile.T).toarray())
    # A class's perfect likeness to itself would drown out the rest.
    np.fill_diagonal(likeness, 0)
    closest = likeness.max(axis=1)
    np.fill_diagonal(likeness, np.where(closest > 0, closest, 1))
    totals = likeness.sum(axis=1)
    usual = totals / totals.sum()
    leaning = ((likeness / totals[:, np.newaxis] - usual) / np.sqrt(usual)).round(_DECIMALS)
    views = [unit(leaning), *(unit(unit(each) - unit(each).mean(axis=0)) for each in meanings)]
    shares = [len(meanings) or 1] + [1] * len(meanings)
    cosines = np.average([view @ view.T for view in views], axis=0, weights=shares)
    return np.asarray(np.maximum(1 - cosines, 0).round(_DECIMALS))


def nearest(profile: Sparse, anchors: Sparse) -> tuple[Ints, Mask]:
    """Each class's most similar anchor, and whether the two are alike at all."""
    closest = np.zeros(profile.shape[0], dtype=np.int64)
    alike = np.zeros(profile.shape[0], dtype=np.bool_)
    columns, step = anchors.T.tocsr(), _CLASSES_AT_ONCE
    for start in range(0, len(closest), step):
        rows = slice(start, start + step)
        cosines = (profile[rows] @ columns).toarray().round(_DECIMALS)
        closest[rows], alike[rows] = cosines.argmax(axis=1), cosines.max(axis=1) >= _LEAST_COSINE
    return closest, alike


def _head(name: str) -> str:
    """The last word, unless it is the lone letter of an identifier such as `P31`."""
    head = "".join(words_of(name)[-1:])
    return head if len(head) > 1 else ""


# MERGED: A readable tree over classes: the clearest groups of a full binary one, a few levels deep.

MOST_LEVELS = 4
# What a group must be worth, per pair of classes in the whole tree.
_PRICE = 0.002
# How much more strongly a group must use some link than the other classes do.
_LEAST_CONTRAST = 0.1


def nest(distances: Floats, usage: Sparse) -> Ints:
    """The parent of each class and then of each group. Groups come before their subgroups.

    A group is worth the gap between its own merge and the next, for each pair inside it and each
    class outside, and less if it parts from only a few of those. The groups of greatest total
    worth that fit in `MOST_LEVELS` are kept.
    """
    # Imported here because it is slow to load, and most graphs need no grouping.
    from scipy.cluster.hierarchy import linkage

    count = len(distances)
    merges = linkage(distances[np.triu_indices(count, 1)], "average")
    halves, members = merges[:, :2].astype(np.int64), merges[:, 3]
    following = np.full(2 * count - 1, count - 2)
    following[halves] = np.arange(count - 1)[:, np.newaxis]
    gap, joining = (merges[following[count:]] - merges)[:, 2:].T
    worth = gap * members * (members - 1) * np.sqrt(joining * (count - members))
    worth = np.where(_has_own_link(halves, members, usage), worth, 0) - _PRICE * count**2

    # best[node, levels] is the greatest worth within a subtree that may use so many levels.
    best = np.zeros((2 * count - 1, MOST_LEVELS + 1))
    keep = np.zeros(best.shape, dtype=np.bool_)
    for node, pair in enumerate(halves, start=count):
        best[node] = best[pair].sum(axis=0)
        with_node = best[node, :-1] + worth[node - count]
        keep[node, 1:] = with_node > best[node, 1:]
        best[node, 1:] = np.maximum(with_node, best[node, 1:])

    above = np.full(len(best), TOP, dtype=np.int64)
    levels_left = np.full(len(best), MOST_LEVELS)
    groups: list[int] = []
    for node in reversed(range(count, len(best))):
        kept, pair = keep[node, levels_left[node]], halves[node - count]
        above[pair] = count + len(groups) if kept else above[node]
        levels_left[pair] = levels_left[node] - kept
        if kept:
            groups.append(node)
    return above[[*range(count), *groups]]


def _has_own_link(halves: Ints, members: Floats, usage: Sparse) -> Mask:
    """Whether both halves of each merge use some link that the other classes use less."""
    count = usage.shape[0]
    totals: Floats = np.asarray(usage.sum(axis=0))
    sums: dict[int, Floats] = {}
    found = np.zeros(len(halves), dtype=np.bool_)
    for merge, pair in enumerate(halves[:-1].tolist()):
        left, right = (
            sums.pop(half) if half in sums else usage[[half]].toarray()[0] for half in pair
        )
        inside = sums[count + merge] = left + right
        contrast = inside / members[merge] - (totals - inside) / (count - members[merge])
        found[merge] = ((contrast >= _LEAST_CONTRAST) & (left > 0) & (right > 0)).any()
    return found
