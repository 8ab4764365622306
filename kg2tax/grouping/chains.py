"""Joins the chains of missing parents that a language model names."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from kg2tax.model import TOP, Ints
from kg2tax.scoring.language.words import phrase_of, phrases_of


def join_chains(
    names: Sequence[str], chains: Mapping[int, Sequence[str]]
) -> tuple[Ints, list[str]]:
    """The new parent of each class and then of each group, or `TOP`, and the groups' labels.

    A group must hold two classes, and more than any group below it. None takes a class's name.
    """
    taken, spellings = {(), *(phrase.words for phrase in phrases_of(names))}, defaultdict(list)
    paths = {}
    for child, chain in chains.items():
        keys = {phrase_of(name).words: name for name in chain}
        paths[child] = list(takewhile(lambda key: key not in taken, keys))
        for key in paths[child]:
            spellings[key].append(keys[key])
    votes: defaultdict[tuple[str, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for path in paths.values():
        for at, key in enumerate(path):
            votes[key].update(
                [up for up in path[at + 1 :] if len(spellings[up]) > len(spellings[key])][:1]
            )
    groups = sorted(key for key in spellings if len(spellings[key]) > 1)
    number = {key: at for at, key in enumerate(groups, start=len(names))}
    parent = np.full(len(names) + len(groups), TOP)
    for child, path in paths.items():
        parent[child] = next((number[key] for key in path if key in number), TOP)
    for key in groups:
        parent[number[key]] = next((number[up] for up, _ in votes[key].most_common(1)), TOP)
    # A group with one child adds nothing, nor does one that holds none directly.
    for group in sorted(number.values(), key=lambda at: len(spellings[groups[at - len(names)]])):
        if (parent == group).sum() < 2:
            parent[parent == group], parent[group] = parent[group], TOP
    kept = np.flatnonzero(
        np.isin(np.arange(len(parent)), parent) | (np.arange(len(parent)) < len(names))
    )
    labels = [
        Counter(spellings[groups[at - len(names)]]).most_common(1)[0][0]
        for at in kept[len(names) :]
    ]
    return np.where(parent == TOP, TOP, np.searchsorted(kept, parent))[kept], labels
