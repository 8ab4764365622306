"""Names groups of classes, and claims nothing that a member lacks."""

from collections.abc import Sequence

import numpy as np

from kg2tax.dag import ancestors
from kg2tax.model import TOP, Ints
from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.senses import Senses
from kg2tax.scoring.language.words import phrase_of, phrases_of

_MOST_LISTED = 3


def label_groups(
    parent: Ints, names: Sequence[str], subjects: Ints, english: English | None
) -> list[str]:
    """A label for each entry of `parent` beyond the `names`. Groups come before their subgroups.

    It is the narrowest noun that the dictionary has for all the members and for no class beside
    them, or else a list of the largest members.
    """
    named, child = len(names), np.flatnonzero(parent != TOP)
    members = ancestors(len(parent), child, parent[child])[:named, named:].T.tocsr()
    # Only those that were grouped as they are, and not the classes gathered under them by name.
    direct = parent[:named] >= named
    phrases = phrases_of(names)
    hypernyms = Senses(phrases, english) if english else None
    taken = {phrase.words for phrase in phrases}
    # What stands for each class or group in the list that names the group above it.
    representatives = dict(enumerate(names))
    sizes = np.append(subjects, np.asarray(members @ (subjects * direct)))
    labels: dict[int, str] = {}
    for group in reversed(range(named, len(parent))):
        inside = members[[group - named]].indices.astype(np.int64)
        inside = inside[direct[inside]]
        outside = np.setdiff1d(np.flatnonzero(direct), inside)
        nouns = hypernyms.in_common(inside, outside) if hypernyms else []
        label = next((noun for noun in nouns if phrase_of(noun).words not in taken), "")
        taken.add(phrase_of(label).words)
        parts = np.flatnonzero(parent == group)
        listed = [
            representatives[part]
            for part in parts[np.argsort(-sizes[parts], kind="stable")].tolist()
        ]
        representatives[group] = label[:1].upper() + label[1:] or listed[0]
        whole = len(listed) <= _MOST_LISTED and all(
            part < named or labels[part] == representatives[part] for part in parts.tolist()
        )
        labels[group] = (
            representatives[group] if label else _listing(listed[:_MOST_LISTED], whole=whole)
        )
    return _distinct([labels[group] for group in sorted(labels)])


def _distinct(labels: Sequence[str]) -> list[str]:
    """Numbers the repeats, since a label also identifies its class."""
    repeats = [labels[:at].count(label) for at, label in enumerate(labels)]
    return [f"{label} ({n + 1})" if n else label for label, n in zip(labels, repeats, strict=True)]


def _listing(names: Sequence[str], *, whole: bool) -> str:
    """
    >>> _listing(["Album", "Single", "Song"], whole=True), _listing(["Bay", "Lake"], whole=False)
    ('Album, Single or Song', 'Bay, Lake or similar')
    """
    *first, last = names if whole else [*names, "similar"]
    return f"{', '.join(first)} or {last}"
