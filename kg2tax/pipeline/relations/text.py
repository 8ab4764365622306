"""Mention pairs from JSON Lines or NIF."""

from collections.abc import Callable
from functools import partial

import polars as pl

from kg2tax.discovery.text_contexts import TextContexts
from kg2tax.export.assembly import digest
from kg2tax.export.relations import RELATED_IN_TEXT, Parent
from kg2tax.model import Ints
from kg2tax.pipeline.relations.naming import text_portraits
from kg2tax.pipeline.relations.pairs import LABEL_COLUMNS, Pairs, keys_of
from kg2tax.rdf.terms import literal
from kg2tax.sources.files import Input
from kg2tax.sources.opening import paths_read, public_names
from kg2tax.sources.protocol import Source, statements_of
from kg2tax.sources.text import json_lines, nif
from kg2tax.sources.text.mentions import COLUMNS, MentionPair, pairs_in, table_of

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
