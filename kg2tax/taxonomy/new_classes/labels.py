"""Names groups of classes. A group without a name that is true of its members is given up."""

from collections.abc import Sequence

import numpy as np

from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import TOP, Ints
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.senses import Senses
from kg2tax.taxonomy.scoring.language.words import phrase_of, phrases_of


def named_groups(parent: Ints, names: Sequence[str], english: English) -> tuple[Ints, list[str]]:
    """The new parents, and a label for each group that is left beyond the `names`.

    A group keeps the members that the dictionary has one noun for, if they are most of them. So
    both the properties and the dictionary speak for each. Groups come before their subgroups.
    """
    named, child = len(names), np.flatnonzero(parent != TOP)
    members = ancestors(len(parent), child, parent[child])[:named, named:].T.tocsr()
    # Only those that were grouped as they are, and not the classes gathered under them by name.
    loose = (parent[:named] >= named) | (parent[:named] == TOP)
    phrases = phrases_of(names)
    senses, taken = Senses(phrases, english), {phrase.words for phrase in phrases} | {("thing",)}
    kept, labels = np.where(loose, TOP, parent[:named]), list[str]()
    above, breadths = list[int](), list[float]()
    for group in range(len(parent) - named):
        inside = members[[group]].indices.astype(np.int64)
        inside = inside[loose[inside]]
        outside = np.setdiff1d(np.flatnonzero(parent[:named] >= named), inside)
        for noun, breadth, holders in senses.in_common(inside, outside):
            # A class of the graph is the place for them, and a broader noun would only hide that.
            if (phrase := phrase_of(noun)).words in taken or senses.own_breadth[
                holders
            ].max() > breadth:
                break
            outer, *further = set(kept[holders].tolist())
            is_narrower = outer == TOP or (
                breadth < breadths[outer - named] and (kept == outer).sum() > len(holders)
            )
            # One noun in the wrong sense would make a false name for all that end in it.
            is_varied = len({phrases[at].core[-1:] for at in holders.tolist()}) > 1
            if is_narrower and is_varied and not further and phrase.core == phrase.words:
                taken.add(phrase.words)
                kept[holders] = named + len(labels)
                above.append(outer)
                breadths.append(breadth)
                labels.append(noun[:1].upper() + noun[1:])
                break
    return np.append(kept, above).astype(np.int64), labels
