"""SMICT, as in Pietrasik and Reformat, "Path Based Hierarchical Clustering on Knowledge Graphs".

Tags are placed in falling order of generality, G(a) = Σ N(a,b)/N(b) over the other tags b. A new
tag b goes under the placed tag a with the highest S(a) = N(a,b)/N(b) + α·S(parent of a), among
those with which it shares a subject. If there is none it stays under owl:Thing, where the paper
would put it under the first tag. Equally general tags come in a fixed scrambled order, because
the alphabet would favour some names, and of equal parents the first placed wins.
"""

import numpy as np

from kg2tax.core import arrays
from kg2tax.core.datatypes import TOP, Basis, Counts, Floats, Ints, TagSets, Taxonomy

PUBLISHED_ALPHA = 0.7
# Sums that are equal on paper must tie, in whatever order their terms were added.
_DECIMALS = 9


def induce_smict(tag_sets: TagSets, together: Counts, alpha: float = PUBLISHED_ALPHA) -> Taxonomy:
    """The tree that the published method gives, with `alpha` as the decay along a path."""
    counts = tag_sets.counts
    size = len(counts)
    order = np.lexsort((arrays.scrambled(size), -generality(tag_sets)))
    rank = arrays.inverse(order)
    parents = np.full(size, TOP, dtype=np.int64)
    support = np.zeros(size, dtype=np.int64)

    # A tag's place depends only on the earlier tags that it meets, so all the tags that have none
    # of those left to wait for are placed together.
    waiting = np.zeros(size, dtype=np.int64)
    for tag, partner, _ in arrays.entry_blocks(together):
        np.add.at(waiting, tag[rank[partner] < rank[tag]], 1)
    ready = np.flatnonzero(waiting == 0)
    while len(ready):
        owner, places = arrays.entries_of(together, ready)
        partner = together.indices[places].astype(np.int64)
        lead = rank[ready][owner] - rank[partner]
        earlier = np.flatnonzero(lead > 0)
        earlier = earlier[np.argsort(owner[earlier] * size + partner[earlier])]
        tag, candidate = ready[owner[earlier]], partner[earlier]
        shared = together.data[places[earlier]]
        similarity = _path_sums(tag, candidate, shared / counts[tag], parents, alpha)
        best = arrays.best_of_runs(tag, similarity.round(_DECIMALS), lead[earlier])
        parents[tag[best]], support[tag[best]] = candidate[best], shared[best]

        later = partner[lead < 0]
        np.subtract.at(waiting, later, 1)
        ready = arrays.distinct(later[waiting[later] == 0])

    child = np.flatnonzero(parents != TOP)
    basis = np.full(len(child), Basis.COUNTS)
    return Taxonomy(size, child, parents[child], support[child], basis).sorted()


def generality(tag_sets: TagSets) -> Floats:
    """For each tag, the shares of all other tags' subjects that it covers, summed."""
    shares = np.asarray(tag_sets.sets @ (1 / tag_sets.counts))
    sums = np.asarray(tag_sets.sets.T @ (shares * tag_sets.weights))
    return np.asarray(sums - 1).round(_DECIMALS)


def _path_sums(tag: Ints, candidate: Ints, share: Floats, parents: Ints, alpha: float) -> Floats:
    """S for each pair of a new tag and a candidate. The pairs are sorted.

    S = share(candidate) + α·share(its parent) + α²·share(its grandparent) + …, in which an ancestor
    that shares no subject with the tag adds nothing.
    """
    size = len(parents)
    keys = tag * size + candidate
    # Link each pair to that of the candidate's nearest ancestor which also meets the tag.
    link = np.full(len(keys), TOP, dtype=np.int64)
    decay = np.full(len(keys), alpha, dtype=np.float64)
    seeking, above = np.arange(len(keys)), parents[candidate]
    while len(seeking):
        seeking, above = seeking[above != TOP], above[above != TOP]
        places, met = arrays.find(keys, tag[seeking] * size + above)
        link[seeking[met]] = places[met]
        seeking, above = seeking[~met], parents[above[~met]]
        decay[seeking] *= alpha

    # Each pass adds the sum at the end of a link, and then follows that one's link. So a sum
    # covers 2, 4, 8, … ancestors.
    sums = share.copy()
    linked = np.flatnonzero(link != TOP)
    while len(linked):
        target = link[linked]
        sums[linked] += decay[linked] * sums[target]
        decay[linked] *= decay[target]
        link[linked] = link[target]
        linked = linked[link[linked] != TOP]
    return sums
