"""Names each group of classes after the links that set it apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kg2tax.dag import ancestors
from kg2tax.model import TOP, Floats, Ints, Link
from kg2tax.taxonomy.grouping.likeness import Weights

_MOST_LINKS = 3


def telling_links(tree: Ints, usage: Weights) -> list[tuple[int, ...]]:
    """For each group, the links that its classes use most above the others under its parent.

    A group that has nothing to add to its parent's links gets none.
    """
    count = usage.shape[0]
    child = np.flatnonzero(tree != TOP)
    members = ancestors(len(tree), child, tree[child])[:count, count:].T.tocsr()
    # One more row, for all the classes, is the row that `TOP` indexes.
    sums = np.vstack(
        [(members.astype(np.float64) @ usage).toarray(), np.asarray(usage.sum(axis=0))]
    )
    sizes = np.append(np.diff(members.indptr), count)

    links: list[tuple[int, ...]] = []
    for group, parent in enumerate(tree[count:].tolist()):
        around = TOP if parent == TOP else parent - count
        others = (sums[around] - sums[group]) / (sizes[around] - sizes[group])
        # No class counts for more than 1, so a larger sum means that several use the link.
        contrast = np.where(sums[group] > 1, sums[group] / sizes[group] - others, 0).round(9)
        best = _strongest(contrast)
        if parent != TOP and set(best) <= set(links[around]):
            contrast[list(links[around])] = 0
            best = _strongest(contrast)
        links.append(best)
    return links


def _strongest(contrast: Floats) -> tuple[int, ...]:
    best = np.argsort(-contrast, kind="stable")[:_MOST_LINKS]
    return tuple(best[(contrast[best] > 0) & (contrast[best] >= contrast.max() / 2)].tolist())


def label_of(links: Sequence[tuple[Link, str]]) -> str:
    """A phrase for things with any of these links, each given with its name.

    >>> label_of([(Link("<a>", False), "genre"), (Link("<b>", True), "author")])
    'Things with genre, or targets of author'
    """
    phrases = []
    for opening, incoming in (("things with", False), ("targets of", True)):
        names = list(dict.fromkeys(name for link, name in links if link.incoming == incoming))
        if names:
            listed = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            phrases.append(f"{opening} {listed}")
    label = ", or ".join(phrases)
    return label[0].upper() + label[1:]


def distinct_labels(labels: Sequence[str]) -> tuple[str, ...]:
    """Number the repeats, since each label also identifies its class."""
    seen: Counter[str] = Counter()
    numbered = []
    for label in labels:
        seen[label] += 1
        numbered.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return tuple(numbered)
