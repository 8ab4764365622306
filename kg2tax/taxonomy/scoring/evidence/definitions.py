"""What definitions say. Most start with a *genus*, as in "a bowed instrument that …"."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, numbered, strongest, weighted
from kg2tax.core.datatypes import Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log
from kg2tax.taxonomy.scoring.evidence.meaning import Hypernyms
from kg2tax.taxonomy.scoring.evidence.wording import Wording
from kg2tax.taxonomy.scoring.language.matches import matches
from kg2tax.taxonomy.scoring.language.senses import Embedding, root_share
from kg2tax.taxonomy.scoring.language.words import (
    IDEOGRAPH,
    KINDS,
    PREPOSITIONS,
    REMARK,
    phrase_of,
    plain_words,
    singular,
)

_READ = 240
_CLAUSE_END = re.compile(r"[.,;:，。；]\s|[，。；]| [-–—] ")
_FILLERS = frozenset(
    "a an the any some one is are was this it ein eine einer der die das ist un una une "
    "el la le les los las es est l il lo o um uma een het".split()
)
_AFTER_NOUN = PREPOSITIONS | frozenset("who whose where used typically usually such die".split())


def read_definition(text: str, name: str) -> tuple[list[str], str]:
    """Its words without any opening that only repeats the name, and its genus.

    >>> read_definition("A viola is a kind of bowed instrument that is held up.", "Viola")[1]
    'bowed instrument'
    """
    clause, *rest = _CLAUSE_END.split(REMARK.sub(" ", text[:_READ]), 1)
    words = list(map(singular, plain_words(clause)))
    own = list(map(singular, plain_words(name)))
    start = len(list(takewhile(_FILLERS.__contains__, words)))
    if words[start : start + len(own) + 1] in ([*own, verb] for verb in ("is", "are", "ist", "es")):
        start += len(own)
    while start < len(words) - 1:
        # "A kind of fish" defines a fish, unless the name itself is "Fish kind".
        if words[start] in KINDS and words[start] not in own and words[start + 1] in PREPOSITIONS:
            start += 1
        elif words[start] not in _FILLERS:
            break
        start += 1
    words = words[start:]
    if words and IDEOGRAPH.match(words[-1]):
        # The noun comes last, after all that narrows it.
        return words[::-1], "".join(words[-6:])
    genus = list(takewhile(lambda word: word not in _AFTER_NOUN, words))
    # A participle after the noun starts to narrow it, as in "instrument played with a bow".
    while len(genus) > 1 and genus[-1].endswith("ed") and len(genus) < len(words):
        genus.pop()
    return words + list(map(singular, plain_words("".join(rest)))), " ".join(genus[:6])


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
        features = {
            "child is defined": self._defined[child],
            "both are defined": both,
            # The genus ends with the parent's name, as "bowed instrument" does with "instrument".
            "is the genus": genus > 0,
            "genus is a class": np.diff(self.genus.indptr)[child] > 0,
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
                "likeness of definitions": dots(texts, texts, child, parent),
            }
        return features
