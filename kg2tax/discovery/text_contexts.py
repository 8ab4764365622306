"""Weighs the features of mention pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kg2tax.discovery.space import Encode, Matrix, Space, draw_sample, inverse_frequency
from kg2tax.model import Ints


@dataclass(frozen=True)
class TextContexts:
    """Contexts are made on demand: those of a million sentences would fill the memory."""

    size: int
    weights: tuple[float, ...]  # per block
    # Chooses the features from a sample. Gives its blocks, and the way to those of other pairs.
    learn: Callable[[Ints], tuple[list[Matrix], Encode]]


def text_space(contexts: TextContexts, sample_limit: int) -> Space:
    sample = draw_sample(contexts.size, sample_limit)
    blocks, encode = contexts.learn(sample)
    # The root keeps the weight of prepositions up, and they often are the relation.
    rarity = [np.sqrt(1 + inverse_frequency(block, len(sample))) for block in blocks]
    return Space(contexts.size, sample, blocks, encode, rarity, contexts.weights)
