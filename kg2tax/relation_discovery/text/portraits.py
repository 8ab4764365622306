"""Names clusters of mention pairs by their most typical phrase and the kinds of their ends.

A label reads "was born in (PERSON → PLACE)". Where the mentions have no typical type or word, it
gives an instance, as in "from, as in “ship sails from the port”".
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

import polars as pl

from kg2tax.core.datatypes import Ints
from kg2tax.relation_discovery.pairs import TRAITS, Portrait, spread
from kg2tax.relation_discovery.text.mentions import pairs_in
from kg2tax.relation_discovery.text.words import BETWEEN, EARLIER, LATER, is_unspaced, words_of

# Phrases, types or words, each with the share of a cluster's pairs that have it, commonest first.
Shares: TypeAlias = dict[str, float]

# This many pairs of a cluster are enough to find what is typical of it.
_PORTRAYED = 1_000
_LONGEST_PHRASE = 4  # in words
# A phrase gives way to a longer one that keeps this much of its share.
_AS_COMMON = 0.4
# A word stands for one end of a relation if this share of its mentions have it.
_END_WORD = 0.2
# "caused by" is a name, and "caused by the" is half a sentence.
_OPEN_ENDS = ("a", "an", "the", "'")
_LONGEST_INSTANCE = 50  # in characters
# Only so many of the commonest phrases or words can be typical.
_CANDIDATES = 500


def text_portraits(pairs: pl.DataFrame, clusters: list[Ints]) -> list[Portrait]:
    samples = [pairs[spread(rows, _PORTRAYED)] for rows in clusters]
    found = list(map(_shares_in, samples))
    portraits = []
    for sample, own in zip(samples, found, strict=True):
        typical = {
            heading: _typical(shares, [other[heading] for other in found if other is not own])
            for heading, shares in own.items()
        }
        phrase = _widened(typical["Phrases"][0][0], own["Phrases"]) if typical["Phrases"] else ""
        ends = [
            _reaching(own[f"{end} mention types"].items(), 0.5)
            or _reaching(typical[f"{end} mention words"], _END_WORD)
            for end in ("First", "Second")
        ]
        label = phrase or "next to"
        if any(ends):
            label += f" ({' → '.join(end or 'anything' for end in ends)})"
        elif instance := _typical_use(phrase, sample, own):
            label += f", as in “{instance}”"
        portraits.append(Portrait(label, typical))
    return portraits


def _shares_in(pairs: pl.DataFrame) -> dict[str, Shares]:
    """Under each heading, the share of the pairs that have each phrase, type or word."""
    words = words_of(pairs)

    def texts(where: pl.Expr) -> list[list[str]]:
        return words.filter(where).group_by("row").agg("word")["word"].to_list()

    def shares(features: Iterable[Iterable[str]]) -> Shares:
        counts = Counter(name for names in features for name in set(names) if name)
        ranked = sorted(counts, key=lambda name: (-counts[name], name))
        return {name: counts[name] / len(pairs) for name in ranked}

    found = {"Phrases": shares(map(_phrases, texts(pl.col("part") == BETWEEN)))}
    for end, types, part in (("First", "type1", EARLIER), ("Second", "type2", LATER)):
        # Where the mentions are swapped, the first is the later.
        own = pl.col("part") == pl.when("swapped").then(EARLIER + LATER - part).otherwise(part)
        found[f"{end} mention types"] = shares([name] for name in pairs[types])
        found[f"{end} mention words"] = shares(texts(own & pl.col("word").str.contains(r"^\pL")))
    return found


def _phrases(words: list[str]) -> Iterator[str]:
    """Every few words in a row that no number or mark of punctuation interrupts."""
    for is_word, run in groupby(words, lambda word: word[0].isalpha() or word == "'"):
        some = list(run) if is_word else []
        for start in range(len(some)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(some)) + 1):
                glue = "" if is_unspaced(some[start]) else " "
                if some[end - 1] not in _OPEN_ENDS:
                    yield glue.join(some[start:end]).replace(" ' ", "'").replace("' ", "'")


def _typical_use(phrase: str, pairs: pl.DataFrame, shares: dict[str, Shares]) -> str:
    """A short text with the phrase, between mentions that are common. "of" alone says little.

    The best has the highest product of its mentions' shares, divided by its words squared.
    """
    use = re.compile(rf"\b{re.escape(phrase)} ", re.IGNORECASE)
    texts = {}
    for pair in pairs_in(pairs):
        text = " ".join(pair.text[slice(*pair.extent)].split())
        if len(text) <= _LONGEST_INSTANCE and use.search(text):
            first, second = pair.text[pair.start1 : pair.end1], pair.text[pair.start2 : pair.end2]
            common = shares["First mention words"].get(first.lower(), 0)
            common *= shares["Second mention words"].get(second.lower(), 0)
            texts[text] = (-common / (1 + text.count(" ")) ** 2, len(text))
    return min(texts, key=texts.__getitem__, default="")


def _reaching(ranked: Iterable[tuple[str, float]], least: float) -> str:
    return next((name for name, share in ranked if share >= least), "")


def _typical(own: Shares, others: list[Shares]) -> list[tuple[str, float]]:
    """What is both common in this cluster and rare in the others.

    The rank goes by √share · log(share / mean share elsewhere), with 0.01 added to both shares.
    """

    def telling(item: tuple[str, float]) -> float:
        name, share = item
        elsewhere = sum(shares.get(name, 0) for shares in others) / max(len(others), 1)
        return math.sqrt(share) * math.log((share + 0.01) / (elsewhere + 0.01))

    return sorted(list(own.items())[:_CANDIDATES], key=telling, reverse=True)[:TRAITS]


def _widened(phrase: str, shares: Shares) -> str:
    """The word "born" becomes "was born in", if that is how it is mostly used."""
    space = "" if is_unspaced(phrase) else " "
    wider = [
        name
        for name, share in shares.items()
        if share >= _AS_COMMON * shares[phrase] and f"{space}{phrase}{space}" in f" {name} "
    ]
    return max(wider, key=lambda name: name.count(" ") if space else len(name))
