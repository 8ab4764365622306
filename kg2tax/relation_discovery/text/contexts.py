"""Chooses the features of mention pairs for a method, and turns them into matrices."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from kg2tax.core.datatypes import Ints
from kg2tax.core.errors import LimitError
from kg2tax.core.segments import incidence
from kg2tax.relation_discovery.clustering import Method
from kg2tax.relation_discovery.clustering.space import Encode, Matrix
from kg2tax.relation_discovery.clustering.text_method import TextContexts
from kg2tax.relation_discovery.text import syntax, words
from kg2tax.relation_discovery.text.mentions import Features, pairs_in


def contexts_of(
    pairs: pl.DataFrame, method: Method, parse: syntax.Parser | None = None
) -> TextContexts:
    if parse and len(pairs) > syntax.MOST_PARSED:
        raise LimitError(
            f"{len(pairs):,} pairs are too many to parse; the limit is {syntax.MOST_PARSED:,}.",
            "Leave out `spacy`.",
            limit=syntax.MOST_PARSED,
        )
    weights: dict[str, float] = {}
    for features in (words, syntax) if parse else (words,):
        weights |= features.AUTO_WEIGHTS if method == "auto" else features.PAPER_WEIGHTS

    def describe(rows: Ints) -> Features:
        chosen = pairs[rows]
        return words.word_features(chosen) | (parse(pairs_in(chosen)) if parse else {})

    return contexts_from(describe, len(pairs), weights)


def contexts_from(
    describe: Callable[[Ints], Features], size: int, weights: Mapping[str, float]
) -> TextContexts:
    """The features that count are those that the sample shows more than once."""

    def learn(sample: Ints) -> tuple[list[Matrix], Encode]:
        sampled = describe(sample)
        vocabularies = {name: _repeated(sampled[name]) for name in weights}

        def blocks(found: Features, height: int) -> list[Matrix]:
            return [_block(found[name], known, height) for name, known in vocabularies.items()]

        return blocks(sampled, len(sample)), lambda rows: blocks(describe(rows), len(rows))

    return TextContexts(size, tuple(weights.values()), learn)


def _repeated(features: pl.LazyFrame) -> pl.DataFrame:
    repeated = (
        features.drop_nulls().unique().filter(pl.col("feature").is_duplicated()).select("feature")
    )
    return repeated.unique().sort("feature").with_row_index("column").collect()


def _block(features: pl.LazyFrame, vocabulary: pl.DataFrame, height: int) -> Matrix:
    places = features.join(vocabulary.lazy(), on="feature").select("row", "column").collect()
    rows, columns = (column.to_numpy() for column in places)
    return incidence(rows, columns, (height, len(vocabulary))).astype(np.float64)
