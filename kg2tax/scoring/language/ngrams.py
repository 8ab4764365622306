"""Compares texts by their runs of characters, which needs no dictionary and suits any language."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from kg2tax.scoring.pairs import Sparse

_BITS = 18
# From here on, a character of Chinese or Japanese says as much as a syllable.
_IDEOGRAPHS = 0x2E80


def ngram_counts(texts: Sequence[str], length: int = 4) -> Sparse:
    """A row for each text, with ones at the hashes of its n-grams."""
    padded = [f" {text.lower()} " for text in texts]
    joined = "".join([*padded, " " * length]).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(joined, dtype="<u4").astype(np.uint64)
    rows = np.repeat(np.arange(len(texts) + 1), [*map(len, padded), length])
    count = len(codes) - length
    sizes = np.where(codes[:count] >= _IDEOGRAPHS, 2, length)
    hashes = np.zeros(count, dtype=np.uint64)
    for offset in range(length):
        hashes = (hashes + codes[offset : offset + count] * (offset < sizes)) * np.uint64(
            0x9E3779B97F4A7C15
        )
    inside = rows[:count] == rows[np.arange(count) + sizes - 1]
    places = rows[:count][inside], (hashes[inside] >> np.uint64(64 - _BITS)).astype(np.int64)
    return csr_array((np.ones(inside.sum()), places), (len(texts), 1 << _BITS)).sign()
