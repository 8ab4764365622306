"""What synonyms, and labels in other languages, have in common."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, strongest
from kg2tax.core.datatypes import Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.grammar import Grammar
from kg2tax.taxonomy.scoring.language.matches import endings_among
from kg2tax.taxonomy.scoring.language.words import phrase_of


class OtherNames(Evidence):
    """The name "Viola" does not end with "Violin", but its other name "alto violin" does."""

    basis = Basis.NAMES

    @staticmethod
    def applies_to(pool: Pool) -> bool:
        return any(pool.table.other_names)

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        table, size, self._vocabulary = pool.table, len(pool.classes), pool.of(Wording).vocabulary
        by_language = defaultdict(list)
        for number, names in enumerate(table.other_names):
            for language, name in names:
                by_language[language if language != table.language else ""].append((number, name))
        own = [(at, table.grammar.regular(phrase_of(name))) for at, name in by_language.pop("", [])]
        # Names are compared within each language. In the graph's own, the main names join in.
        self._ends = endings_among([*enumerate(table.phrases), *own], size)
        for language, named in by_language.items():
            numbers, names = zip(*named, strict=True)
            phrases = list(zip(numbers, Grammar(names, language).phrases, strict=True))
            self._ends = self._ends.maximum(endings_among(phrases, size))
        words: list[list[str]] = [[] for _ in range(size)]
        for number, phrase in own:
            words[number] += phrase.words
        self._bags = self._vocabulary.bags(words).sign()
        self._counts = capped_log(np.array(list(map(len, table.other_names))), 2)

    def propose(self) -> Iterator[Edges]:
        yield edges_of(strongest(self._ends, 6))

    def measure(self, child: Ints, parent: Ints) -> Features:
        shares, ends = self._vocabulary.shares, at(self._ends, child, parent)
        return {
            "child's other names": self._counts[child],
            "parent's other names": self._counts[parent],
            "ends with it in any name": ends > 0,
            "longest in any name": (ends > 0) & (behind(child, ends) == 0),
            "reverse in any name": at(self._ends, parent, child) > 0,
            "parent's words in other names": dots(self._bags, shares, child, parent),
            "child's words in other names": dots(shares, self._bags, child, parent),
        }
