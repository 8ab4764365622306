"""Mention pairs from JSON Lines or NIF."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TypeAlias

import polars as pl

from kg2tax.core.datatypes import Ints
from kg2tax.export.assembly import digest
from kg2tax.rdf.terms import literal
from kg2tax.relation_discovery.clustering.text_method import TextContexts
from kg2tax.relation_discovery.export import RELATED_IN_TEXT, Parent
from kg2tax.relation_discovery.pairs import LABEL_COLUMNS, TRAITS, Pairs, Portrait, keys_of, spread
from kg2tax.relation_discovery.text import mentions as json_lines
from kg2tax.relation_discovery.text import nif
from kg2tax.relation_discovery.text.mentions import COLUMNS, MentionPair, pairs_in, table_of
from kg2tax.relation_discovery.text.words import BETWEEN, EARLIER, LATER, is_unspaced, words_of
from kg2tax.sources.files import Input
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.protocol import Source, statements_of

# MERGED: Names clusters of mention pairs by their most typical phrase and the kinds of their ends.

Shares: TypeAlias = dict[str, float]

# This many pairs of a cluster are enough to find what is typical of it.
_PORTRAYED = 1_000
_LONGEST_PHRASE = 4
# A phrase gives way to a longer one that keeps this much of its share.
_AS_COMMON = 0.4
# A word stands for one end of a relation if this share of its mentions have it.
_END_WORD = 0.2
# "caused by" is a name, and "caused by the" is half a sentence.
_OPEN_ENDS = ("a", "an", "the", "'")
_LONGEST_INSTANCE = 50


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
            _reaching(_by_share(own[f"{end} mention types"]), 0.5)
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
        return {name: count / len(pairs) for name, count in counts.items()}

    found = {"Phrases": shares(map(_phrases, texts(pl.col("part") == BETWEEN)))}
    for end, types, parts in (
        ("First", "type1", (LATER, EARLIER)),
        ("Second", "type2", (EARLIER, LATER)),
    ):
        own = pl.col("part") == pl.when("swapped").then(parts[0]).otherwise(parts[1])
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
    """A short text with the phrase, between mentions that are common. "of" alone says little."""
    use = re.compile(rf"\b{re.escape(phrase)} ", re.IGNORECASE)
    texts = {}
    for pair in pairs_in(pairs):
        text = " ".join(pair.words_of(pair.extent).split())
        if len(text) <= _LONGEST_INSTANCE and use.search(text):
            common = math.prod(
                shares[f"{end} mention words"].get(pair.words_of(span).lower(), 0)
                for end, span in (("First", pair.first), ("Second", pair.second))
            )
            texts[text] = (-common / (1 + text.count(" ")) ** 2, len(text))
    return min(texts, key=texts.__getitem__, default="")


def _by_share(shares: Shares) -> list[tuple[str, float]]:
    return sorted(shares.items(), key=lambda item: (-item[1], item[0]))


def _reaching(ranked: Sequence[tuple[str, float]], least: float) -> str:
    return next((name for name, share in ranked if share >= least), "")


def _typical(own: Shares, others: list[Shares]) -> list[tuple[str, float]]:
    """What is both common in this cluster and rare in the others."""

    def telling(item: tuple[str, float]) -> float:
        name, share = item
        elsewhere = sum(shares.get(name, 0) for shares in others) / max(len(others), 1)
        return math.sqrt(share) * math.log((share + 0.01) / (elsewhere + 0.01))

    return sorted(_by_share(own)[:500], key=telling, reverse=True)[:TRAITS]


def _widened(phrase: str, shares: Shares) -> str:
    """The word "born" becomes "was born in", if that is how it is mostly used."""
    space = "" if is_unspaced(phrase) else " "
    wider = [
        name
        for name, share in _by_share(shares)
        if share >= _AS_COMMON * shares[phrase] and f"{space}{phrase}{space}" in f" {name} "
    ]
    return max(wider, key=lambda name: name.count(" ") if space else len(name))


Describe = Callable[[pl.DataFrame], TextContexts]


def json_lines_pairs(file: Input, describe: Describe) -> Pairs:
    with file.open() as (stream, _):
        pairs = json_lines.read_pairs(stream, file.name)
    pairs = pairs.sort(*COLUMNS, "line")
    name = file.path.name if file.path else file.name
    warnings = json_lines.offset_warnings(pairs, name)

    def ends() -> tuple[pl.DataFrame, pl.DataFrame]:
        mention = pl.format(f"<urn:kg2tax:mention:{digest(name)}:line-{{}}:e", "line")
        terms = pairs.select(s=mention + "1>", o=mention + "2>")
        words = pl.concat(
            pairs.select(pl.col("text").str.slice(start, pl.col(end) - pl.col(start)))["text"]
            for start, end in (("start1", "end1"), ("start2", "end2"))
        )
        labels = pl.Series(list(map(literal, words.to_list())))
        return terms, pl.DataFrame({"term": pl.concat([terms["s"], terms["o"]]), "label": labels})

    return Pairs(
        (name,),
        frozenset([file.path] if file.path else []),
        warnings,
        Parent(RELATED_IN_TEXT),
        pairs.select("line"),
        pairs.select("text", "start1", "start2"),
        describe(pairs),
        partial(text_portraits, pairs),
        partial(_in_words, pairs),
        ends,
    )


def nif_pairs(source: Source, describe: Describe) -> Pairs | None:
    """None if the source has no NIF text with two mentions in a sentence."""
    if statements_of(source, [nif.IS_STRING], None).is_empty():
        return None
    found = nif.read_pairs(statements_of(source, nif.PREDICATES, None), ", ".join(source.names))
    if not found:
        return None
    found.sort(key=lambda row: row[2])
    pairs = table_of(pair for _, _, pair in found)
    mentions = pl.DataFrame([(a.term, b.term) for a, b, _ in found], ["s", "o"], orient="row")
    entities = pl.DataFrame([(a.entity, b.entity) for a, b, _ in found], ["s", "o"], orient="row")
    return Pairs(
        public_names(source),
        paths_read(source),
        tuple(source.warnings),
        Parent(RELATED_IN_TEXT),
        keys_of(mentions),
        pairs.select("text", "start1", "start2"),
        describe(pairs),
        partial(text_portraits, pairs),
        partial(_in_words, pairs),
        lambda: (entities, pl.DataFrame(schema=LABEL_COLUMNS)),
    )


def _in_words(pairs: pl.DataFrame, rows: Ints) -> list[str]:
    return list(map(_marked, pairs_in(pairs[rows])))


def _marked(pair: MentionPair) -> str:
    """The text with its mentions in brackets."""
    text = pair.text
    marks = [
        (at, mark)
        for span in (pair.first, pair.second)
        for at, mark in zip(span, "[]", strict=True)
    ]
    for at, mark in sorted(marks, key=lambda place: (-place[0], place[1])):
        text = text[:at] + mark + text[at:]
    return " ".join(text.split())
