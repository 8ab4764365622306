"""How alike two classes are in the properties that their subjects use, and in their names."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from kg2tax.model import Counts, Floats, Ints, Mask, PropertyUse
from kg2tax.scoring.language.vectors import unit
from kg2tax.scoring.language.words import words_of
from kg2tax.scoring.pairs import Sparse
from kg2tax.segments import numbered, row_of_entries, unit_rows
from kg2tax.tag_sets import incidence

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
