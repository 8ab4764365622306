"""Gathers the sibling classes whose names end in the same words, under a class of that name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

import numpy as np

from kg2tax.core.datatypes import TOP, Ints, Mask
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.grammar import with_commands
from kg2tax.taxonomy.scoring.language.words import Phrase, ending_as_spelt, phrase_of, phrases_of


def gather_endings(
    names: Sequence[str], above: Ints, movable: Mask, english: English
) -> tuple[Ints, list[str]]:
    """The new parent of each class and then of each group, or `TOP`, and the groups' labels.

    No group takes a name that a class or another group already has.
    """
    phrases = with_commands(phrases_of(names), english)
    taken = {phrase.words for phrase in phrases}
    siblings = defaultdict(list)
    for number in np.flatnonzero(movable).tolist():
        phrase = phrases[number]
        if not (phrase.alternatives or phrase.is_denial or phrase.is_command):
            siblings[int(above[number])].append(number)

    parent, labels = [TOP] * len(names), []
    waiting = [(TOP, members, 0) for _, members in sorted(siblings.items(), reverse=True)]
    while waiting:
        group, members, length = waiting.pop()
        for ending, alike in _by_ending(phrases, members, length + 1):
            inner = group
            if ending not in taken and len(ending[-1]) > 2:
                taken.add(ending)
                inner = len(parent)
                parent.append(group)
                labels.append(ending_as_spelt(names[alike[0]], len(ending)))
                for member in alike:
                    parent[member] = inner
            waiting.append((inner, alike, len(ending)))
    return np.array(parent, dtype=np.int64), labels


def _by_ending(
    phrases: Sequence[Phrase], members: list[int], length: int
) -> Iterator[tuple[tuple[str, ...], list[int]]]:
    """The members that share their last words, so many at least, with all that they share."""
    found = defaultdict(list)
    for member in members:
        if len(phrases[member].core) >= length:
            found[phrases[member].core[-length:]].append(member)
    for ending, alike in sorted(found.items()):
        cores = [phrases[member].core for member in alike]
        while (
            len(alike) > 1
            and len({core[-len(ending) - 1 :] for core in cores}) == 1
            and len(ending) < len(cores[0])
        ):
            ending = cores[0][-len(ending) - 1 :]
        if len(alike) > 1:
            yield ending, alike


# MERGED: Joins the chains of missing parents that a language model names.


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
