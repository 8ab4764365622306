"""What definitions say. Most start with a *genus*, as in "a bowed instrument that …"."""

from collections.abc import Iterator

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, numbered, strongest, weighted
from kg2tax.core.datatypes import Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.meaning import Hypernyms
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.genus import read_definition
from kg2tax.taxonomy.scoring.language.matches import matches
from kg2tax.taxonomy.scoring.language.senses import Embedding, root_share
from kg2tax.taxonomy.scoring.language.words import phrase_of


class Definitions(Evidence):
    basis = Basis.DEFINITIONS

    @staticmethod
    def applies_to(pool: Pool) -> bool:
        return any(pool.table.definitions)

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        table, size, self._vocabulary = pool.table, len(pool.classes), pool.of(Wording).vocabulary
        texts, genera = zip(*map(read_definition, table.definitions, table.names), strict=True)
        phrases = [table.grammar.regular(phrase_of(genus)) for genus in genera]
        self._defined = np.array(list(map(bool, texts)))
        names = ((number, phrase.words) for number, phrase in enumerate(table.phrases))
        self.genus = matches(enumerate(phrase.endings for phrase in phrases), names, size)
        self._genus_length = np.array([len(phrase.words) for phrase in phrases])
        self._head = numbered(phrase.core[-1:] for phrase in phrases)[1]
        self._bags = self._vocabulary.bags(texts)
        child, parent = edges_of(self._vocabulary.held_by(self._bags))
        early = dots(self._bags, self._vocabulary.shares, child, parent)
        self.mentions = weighted(child, parent, np.sqrt(early), size)

        if english := self.graph.english:
            whole, ending = english.lexicon.look_up(phrases)
            senses = whole + ending
            self._above = (senses + english.lexicon.above(senses)) @ pool.of(Hypernyms).senses.named
            self._of_genus, self._of_text = Embedding(phrases, english), english.vectors.of(texts)

    def propose(self) -> Iterator[Edges]:
        yield edges_of(strongest(self.genus, 4))
        yield edges_of(strongest(self.mentions, 6))
        if self.graph.english:
            yield edges_of(strongest(self._above, 4))

    def measure(self, child: Ints, parent: Ints) -> Features:
        genus, early = at(self.genus, child, parent), at(self.mentions, child, parent)
        has, shares = self._bags.sign(), self._vocabulary.shares
        both = self._defined[child] & self._defined[parent]
        longest = self.genus.max(axis=1).toarray()
        features = {
            "child is defined": self._defined[child],
            "both are defined": both,
            # The genus ends with the parent's name, as "bowed instrument" does with "instrument".
            "is the genus": genus > 0,
            "is the whole genus": (genus > 0) & (genus == self._genus_length[child]),
            "longest in the genus": (genus > 0) & (genus == longest[child]),
            "genus is a class": longest[child] > 0,
            "child is its genus": at(self.genus, parent, child) > 0,
            "same genus": both & (self._head[child] == self._head[parent]),
            "genus of many": capped_log(self.genus.sign().sum(axis=0)[parent], 4),
            # The child's definition has all the words of the parent's name.
            "is mentioned": early > 0,
            "mentioned early": early,
            "mentioned first": (early > 0) & (behind(child, early) == 0),
            "mentioned by many": capped_log(self.mentions.sum(axis=0)[parent], 4),
            "parent's words in definition": dots(has, shares, child, parent),
            "mentions the child": dots(shares, has, child, parent),
        }
        if self.graph.english:
            names, texts = self.pool.of(Hypernyms).embedding, self._of_text
            features |= {
                "hypernym of genus": root_share(self._above, child, parent),
                "genus fits": dots(self._of_genus.as_child, names.as_parent, child, parent),
                "likeness to genus": dots(self._of_genus.vectors, names.vectors, child, parent),
                "likeness to definition": dots(texts, names.vectors, child, parent),
                "likeness of definitions": dots(texts, texts, child, parent),
                "likeness to parent's definition": dots(names.vectors, texts, child, parent),
            }
        return features
