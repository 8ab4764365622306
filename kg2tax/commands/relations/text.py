"""Mention pairs from JSON Lines or NIF, and how their clusters are described."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import polars as pl

from kg2tax.commands.relations.pairs import (
    EXAMPLES,
    LABEL_COLUMNS,
    TRAITS,
    Pairs,
    Portrait,
    keys_of,
    spread,
)
from kg2tax.discovery.text_contexts import TextContexts
from kg2tax.export.assembly import digest
from kg2tax.export.relations import RELATED_IN_TEXT, Parent
from kg2tax.model import Ints
from kg2tax.rdf.terms import literal
from kg2tax.sources.files import Input
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.protocol import Source
from kg2tax.sources.text import json_lines, nif
from kg2tax.sources.text.mentions import MentionPair
from kg2tax.sources.text.words import tokens

Describe = Callable[[Sequence[MentionPair]], TextContexts]

# This many pairs of a cluster are enough to find its typical words.
_PORTRAYED = 1_000


def json_lines_pairs(file: Input, describe: Describe) -> Pairs:
    with file.open() as (stream, _):
        by_line = json_lines.read_pairs(stream, file.name)
    lines = sorted(by_line, key=by_line.__getitem__)
    pairs = [by_line[line] for line in lines]
    name = file.path.name if file.path else file.name
    keys = pl.DataFrame({"line": lines})

    def ends() -> tuple[pl.DataFrame, pl.DataFrame]:
        mention = pl.format(f"<urn:kg2tax:mention:{digest(name)}:line-{{}}:e", "line")
        terms = keys.select(s=mention + "1>", o=mention + "2>")
        spans = [*((p, p.first) for p in pairs), *((p, p.second) for p in pairs)]
        words = pl.Series(literal(pair.words_of(span)) for pair, span in spans)
        return terms, pl.DataFrame({"term": pl.concat([terms["s"], terms["o"]]), "label": words})

    inputs = frozenset([file.path] if file.path else [])
    portray = partial(_portraits, pairs)
    warnings = json_lines.offset_warnings(by_line, file.name)
    return Pairs(
        (name,), inputs, warnings, Parent(RELATED_IN_TEXT), keys, describe(pairs), portray, ends
    )


def nif_pairs(source: Source, describe: Describe) -> Pairs | None:
    """None if the source has no NIF text with two mentions in a sentence."""
    if source.statements([nif.IS_STRING], None).is_empty():
        return None
    found = nif.read_pairs(source.statements(nif.PREDICATES, None), ", ".join(source.names))
    if not found:
        return None
    found.sort(key=lambda row: row[2])
    pairs = [pair for _, _, pair in found]
    mentions = pl.DataFrame([(a.term, b.term) for a, b, _ in found], ["s", "o"], orient="row")
    entities = pl.DataFrame([(a.entity, b.entity) for a, b, _ in found], ["s", "o"], orient="row")
    return Pairs(
        public_names(source),
        paths_read(source),
        tuple(source.warnings),
        Parent(RELATED_IN_TEXT),
        keys_of(mentions),
        describe(pairs),
        partial(_portraits, pairs),
        lambda: (entities, pl.DataFrame(schema=LABEL_COLUMNS)),
    )


def _portraits(pairs: Sequence[MentionPair], clusters: list[Ints]) -> list[Portrait]:
    members = [[pairs[row] for row in spread(rows, _PORTRAYED)] for rows in clusters]
    words = [_shares(map(_words, some), len(some)) for some in members]
    portraits = []
    for rows, some, own in zip(clusters, members, words, strict=True):
        others = [shares for shares in words if shares is not own]
        typical = _typical(own, others)
        first = _shares(([pair.first_type] for pair in some), len(some))
        second = _shares(([pair.second_type] for pair in some), len(some))
        ends = [_main_type(shares) for shares in (first, second)]
        label = ", ".join(word for word, _ in typical[:3]) or "related"
        if any(ends):
            label = f"{' → '.join(end or 'anything' for end in ends)} ({label})"
        traits = {
            "Typical words": typical,
            "First mention": _by_share(first)[:TRAITS],
            "Second mention": _by_share(second)[:TRAITS],
        }
        examples = tuple(_marked(pairs[row]) for row in spread(rows, EXAMPLES))
        portraits.append(Portrait(label, examples, traits))
    return portraits


def _words(pair: MentionPair) -> set[str]:
    return {word for word in tokens(pair.words_of(pair.extent)) if word[0].isalpha()}


def _shares(features: Iterable[Iterable[str]], size: int) -> dict[str, float]:
    counts = Counter(name for names in features for name in names if name)
    return {name: count / size for name, count in counts.items()}


def _by_share(shares: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(shares.items(), key=lambda item: (-item[1], item[0]))


def _main_type(shares: dict[str, float]) -> str:
    return next((name for name, share in _by_share(shares) if share >= 0.5), "")


def _typical(own: dict[str, float], others: list[dict[str, float]]) -> list[tuple[str, float]]:
    """The words that are both common in this cluster and rare in the others."""

    def telling(item: tuple[str, float]) -> float:
        word, share = item
        elsewhere = sum(shares.get(word, 0) for shares in others) / max(len(others), 1)
        return math.sqrt(share) * math.log((share + 0.01) / (elsewhere + 0.01))

    return sorted(_by_share(own), key=telling, reverse=True)[:TRAITS]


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
