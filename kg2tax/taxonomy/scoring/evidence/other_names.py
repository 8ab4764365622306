"""What synonyms, and labels in other languages, have in common."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, strongest
from kg2tax.core.datatypes import Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.grammar import Grammar
from kg2tax.taxonomy.scoring.language.matches import ending_with, matches
from kg2tax.taxonomy.scoring.language.words import phrase_of


class OtherNames(Evidence):
    """The name "Viola" does not end with "Violin", but its other name "alto violin" does."""

    basis = Basis.NAMES

    @staticmethod
    def applies_to(pool: Pool) -> bool:
        return any(pool.table.other_names)

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        table, size = pool.table, len(pool.classes)
        by_language = defaultdict(list)
        for number, names in enumerate(table.other_names):
            for language, name in names:
                by_language[language if language != table.language else ""].append((number, name))
        own = [(at, table.grammar.regular(phrase_of(name))) for at, name in by_language.pop("", [])]
        # It matters whose other name makes the match, so the two cases are kept apart.
        main = list(enumerate(table.phrases))
        self._of_child = ending_with(own, main, size)
        self._of_parent = ending_with(own + main, own, size)
        wanted = ((number, [phrase.words]) for number, phrase in own)
        same = matches(wanted, ((number, phrase.words) for number, phrase in main + own), size)
        self._same = same + same.T
        # Labels in another language are compared with each other, and count on both sides.
        for language, named in by_language.items():
            numbers, names = zip(*named, strict=True)
            phrases = list(zip(numbers, Grammar(names, language).phrases, strict=True))
            found = ending_with(phrases, phrases, size)
            self._of_child = self._of_child.maximum(found)
            self._of_parent = self._of_parent.maximum(found)
        self._ends = self._of_child.maximum(self._of_parent)
        words: list[list[str]] = [[] for _ in range(size)]
        for number, phrase in own:
            words[number] += phrase.words
        self._bags = pool.of(Wording).vocabulary.bags(words).sign()
        self._counts = capped_log(np.array(list(map(len, table.other_names))), 2)

    def propose(self) -> Iterator[Edges]:
        yield from (edges_of(strongest(each, 5)) for each in (self._ends, self._same))

    def measure(self, child: Ints, parent: Ints) -> Features:
        wording, ends = self.pool.of(Wording), at(self._ends, child, parent)
        shares = wording.vocabulary.shares
        longest = behind(child, np.maximum(ends, at(wording.ends, child, parent))) == 0
        return {
            "child's other names": self._counts[child],
            "parent's other names": self._counts[parent],
            "another name ends with it": at(self._of_child, child, parent) > 0,
            "ends with another name": at(self._of_parent, child, parent) > 0,
            "longest in any name": (ends > 0) & longest,
            "reverse in other names": at(self._ends, parent, child) > 0,
            "a name in common": at(self._same, child, parent) > 0,
            "parent's words in other names": dots(self._bags, shares, child, parent),
            "child's words in other names": dots(shares, self._bags, child, parent),
        }
