"""Pairs of mentions in text, from JSON Lines or NIF, and their contexts as vectors."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from kg2tax.core.arrays import incidence
from kg2tax.core.datatypes import Ints, Sparse
from kg2tax.core.errors import LimitError, UsageError
from kg2tax.rdf.minting import digest
from kg2tax.rdf.terms import literals
from kg2tax.rdf.vocabulary import KG2TAX
from kg2tax.relation_discovery.clustering import Method
from kg2tax.relation_discovery.clustering.space import Space, draw_sample, inverse_frequency
from kg2tax.relation_discovery.graph import suggested_predicates
from kg2tax.relation_discovery.pairs import Portrait, RelatedPairs
from kg2tax.relation_discovery.text import mentions, nif, syntax, words
from kg2tax.relation_discovery.text.mentions import FeatureBlocks, pairs_in
from kg2tax.relation_discovery.text.portraits import text_portraits
from kg2tax.sources.files.inputs import Input
from kg2tax.sources.protocol import Source


class TextPairs(RelatedPairs):
    """A pair's context is the words in, between and around its mentions, and their entity types."""

    default_method = "text"
    predicate = KG2TAX["relatedInText"]

    def __init__(self, table: pl.DataFrame, parse: syntax.Parser | None) -> None:
        """`table` has the fields of `MentionPair`, and is sorted by them."""
        limit = syntax.MOST_PARSED
        if parse and len(table) > limit:
            cause = f"{len(table):,} pairs are too many to parse; the limit is {limit:,}."
            raise LimitError(cause, "Leave out `spacy`.", limit=limit)
        self._table, self._parse = table, parse
        self.contents = table.select("text", "start1", "start2")

    def space(self, method: Method, sample_limit: int) -> Space:
        weights: dict[str, float] = {}
        for kind in (words, syntax) if self._parse else (words,):
            weights |= kind.PAPER_WEIGHTS if method == "elongated" else kind.AUTO_WEIGHTS
        return text_space(self._describe, len(self._table), weights, sample_limit)

    def portray(self, clusters: list[Ints]) -> list[Portrait]:
        return text_portraits(self._table, clusters)

    def _in_words(self, rows: Ints) -> list[str]:
        return [pair.marked() for pair in pairs_in(self._table[rows])]

    def _describe(self, rows: Ints) -> FeatureBlocks:
        chosen = self._table[rows]
        return words.word_features(chosen) | (self._parse(pairs_in(chosen)) if self._parse else {})


class JsonLinesPairs(TextPairs):
    """The mentions have no IRIs, so the export makes one from the file's name and the line."""

    def __init__(self, file: Input, parse: syntax.Parser | None) -> None:
        with file.open() as (stream, _):
            table = mentions.read_pairs(stream, file.name).sort(pl.all())
        super().__init__(table, parse)
        name = file.path.name if file.path else file.name
        self.sources, self.inputs = (name,), frozenset([file.path] if file.path else [])
        self.warnings = mentions.offset_warnings(table, name)
        self.keys = table.select("line")
        stem = pl.format(f"<urn:kg2tax:mention:{digest(name)}:line-{{}}:e", "line")
        self.ends = table.lazy().select(s=stem + "1>", o=stem + "2>")
        for number in "12":
            start, end = pl.col(f"start{number}"), pl.col(f"end{number}")
            label = pl.col("text").str.slice(start, end - start).map_batches(literals, pl.String)
            labelled = table.lazy().select(term=stem + f"{number}>", label=label)
            self.labels = pl.concat([self.labels, labelled])


class NifPairs(TextPairs):
    """Tables name a pair by its mentions, and the export links their entities."""

    def __init__(self, source: Source, parse: syntax.Parser | None) -> None:
        found = nif.read_pairs(source)
        if not found:
            others = suggested_predicates(source, None)
            advice = "\n".join(["Name the predicate to split with `predicate`.", *others])
            raise UsageError(f"{', '.join(source.names)} has no NIF mention pairs.", advice)
        super().__init__(mentions.table_of(pair for pair, _, _ in found), parse)
        terms = [(one.term, other.term) for _, one, other in found]
        self._note_source(source, pl.DataFrame(terms, ["s", "o"], orient="row"))
        entities = [(one.entity, other.entity) for _, one, other in found]
        self.ends = pl.LazyFrame(entities, ["s", "o"], orient="row")


def text_space(
    describe: Callable[[Ints], FeatureBlocks], size: int, weights: Mapping[str, float], limit: int
) -> Space:
    """The features that count are those that two pairs have, in a sample of up to `limit` pairs.

    Other rows are described on demand: the contexts of a million sentences would fill the memory.
    """
    sample = draw_sample(size, limit)
    sampled, vocabularies = describe(sample), {}
    for name in weights:
        repeated = sampled[name].drop_nulls().unique().filter(pl.col("feature").is_duplicated())
        features = repeated.select("feature").unique().sort("feature")
        vocabularies[name] = features.with_row_index("column").collect()

    def encode(rows: Ints, found: FeatureBlocks | None = None) -> list[Sparse]:
        found, blocks = found or describe(rows), []
        for name, known in vocabularies.items():
            cells = found[name].join(known.lazy(), on="feature").select("row", "column").collect()
            places = cells["row"].to_numpy(), cells["column"].to_numpy()
            blocks.append(incidence(*places, (len(rows), len(known))).astype(np.float64))
        return blocks

    blocks = encode(sample, sampled)
    # The square root keeps common words from vanishing. A preposition often is the relation.
    rarity = [np.sqrt(1 + inverse_frequency(block, len(sample))) for block in blocks]
    return Space(size, sample, blocks, encode, rarity, tuple(weights.values()))
