"""What synonyms, and labels in other languages, have in common."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.datatypes import Basis, Ints
from kg2tax.core.sparse import Edges, Features, at, behind, dots, edges_of, strongest
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.grammar import Grammar
from kg2tax.taxonomy.scoring.language.matches import matches
from kg2tax.taxonomy.scoring.language.words import phrase_of


class OtherNames(Evidence):
    """The name "Viola" does not end with "Violin", but its other name "alto violin" does."""

    basis = Basis.NAMES

    @classmethod
    def prepare(cls, pool: Pool) -> Self | None:
        wording = pool.of(Wording)
        return cls(pool, wording) if wording and any(pool.table.other_names) else None

    def __init__(self, pool: Pool, wording: Wording) -> None:
        super().__init__(pool)
        table, size, self._wording = pool.table, len(pool.classes), wording
        by_language = defaultdict(list)
        for number, names in enumerate(table.other_names):
            for language, name in names:
                by_language[language if language != table.language else ""].append((number, name))
        own = [
            (number, table.grammar.regular(phrase_of(name)))
            for number, name in by_language.pop("", [])
        ]
        first = list(enumerate(table.phrases))
        firsts, others = (
            [(number, phrase.words) for number, phrase in each] for each in (first, own)
        )
        endings = [(number, phrase.endings - {phrase.words}) for number, phrase in own]
        self._of_child = matches(endings, firsts, size)
        endings += [(number, phrase.endings - {phrase.words}) for number, phrase in first]
        self._of_parent = matches(endings, others, size)
        same = matches(((number, [words]) for number, words in others), firsts + others, size)
        self._same = same + same.T
        for language, named in by_language.items():
            numbers, names = zip(*named, strict=True)
            phrases = list(zip(numbers, Grammar(names, language).phrases, strict=True))
            asked = ((number, phrase.endings - {phrase.words}) for number, phrase in phrases)
            found = matches(asked, ((number, phrase.words) for number, phrase in phrases), size)
            # A label in another language counts as a name of the child and of the parent.
            self._of_child, self._of_parent = (
                self._of_child.maximum(found),
                self._of_parent.maximum(found),
            )
        words: list[list[str]] = [[] for _ in range(size)]
        for number, key in others:
            words[number] += key
        self._bags = wording.vocabulary.bags(words).sign()
        self._any = csr_array(self._of_child.maximum(self._of_parent))
        self._counts = capped_log(np.array(list(map(len, table.other_names))), 2)

    def propose(self) -> Iterator[Edges]:
        yield from (edges_of(strongest(each, 5)) for each in (self._any, self._same))

    def measure(self, child: Ints, parent: Ints) -> Features:
        shares, ends = self._wording.vocabulary.shares, at(self._any, child, parent)
        longest = behind(child, np.maximum(ends, at(self._wording.ends, child, parent))) == 0
        return {
            "child's other names": self._counts[child],
            "parent's other names": self._counts[parent],
            "another name ends with it": at(self._of_child, child, parent) > 0,
            "ends with another name": at(self._of_parent, child, parent) > 0,
            "longest in any name": (ends > 0) & longest,
            "reverse in other names": at(self._any, parent, child) > 0,
            "a name in common": at(self._same, child, parent) > 0,
            "parent's words in other names": dots(self._bags, shares, child, parent),
            "child's words in other names": dots(shares, self._bags, child, parent),
        }
