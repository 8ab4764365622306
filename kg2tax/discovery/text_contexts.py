"""Turns the named features of mention pairs into vectors."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kg2tax.discovery.space import Matrix, Space, draw_sample, inverse_frequency
from kg2tax.model import Ints

# The features of one pair, by block.
Context: TypeAlias = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class TextContexts:
    """Contexts are made on demand: those of a million sentences would fill the memory."""

    size: int
    weights: Mapping[str, float]  # per block
    describe: Callable[[Ints], Iterable[Context]]


def text_space(contexts: TextContexts, sample_limit: int) -> Space:
    """The features are those that the sample shows more than once."""
    sample = draw_sample(contexts.size, sample_limit)
    sampled = list(contexts.describe(sample))
    vocabularies = {name: _vocabulary(sampled, name) for name in contexts.weights}

    def blocks_of(described: Sequence[Context]) -> list[Matrix]:
        return [_block(described, name, columns) for name, columns in vocabularies.items()]

    blocks = blocks_of(sampled)
    # The root keeps the weight of prepositions up, and they often are the relation.
    rarity = [np.sqrt(1 + inverse_frequency(block, len(sample))) for block in blocks]
    return Space(
        contexts.size,
        sample,
        blocks,
        lambda pairs: blocks_of(list(contexts.describe(pairs))),
        rarity,
        tuple(contexts.weights.values()),
    )


def _vocabulary(contexts: Sequence[Context], name: str) -> dict[str, int]:
    counts = Counter(chain.from_iterable(set(context[name]) for context in contexts))
    repeated = sorted(feature for feature, count in counts.items() if count > 1)
    return {feature: column for column, feature in enumerate(repeated)}


def _block(contexts: Sequence[Context], name: str, columns: dict[str, int]) -> Matrix:
    rows = [
        sorted({columns[feature] for feature in context[name] if feature in columns})
        for context in contexts
    ]
    indices = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(indices)), indices, starts), shape=(len(rows), len(columns)))
