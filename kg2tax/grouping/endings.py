"""Gathers the sibling classes whose names end in the same words, under a class of that name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kg2tax.model import TOP, Ints, Mask
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.verbs import with_commands
from kg2tax.scoring.language.words import Phrase, ending_as_spelt, phrases_of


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
