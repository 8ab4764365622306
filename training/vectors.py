"""Distils the sentence encoder into a table of word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

from kg2tax.core.datatypes import Sparse
from kg2tax.taxonomy.scoring.counts.naming import accelerated_descent
from kg2tax.taxonomy.scoring.language.english import WordVectors, unit
from kg2tax.taxonomy.scoring.language.words import singular

DIMENSIONS = 128
_STEPS = 40


def distil(
    texts: Sequence[str], encoded: NDArray[np.float32], pieces: Sequence[str]
) -> WordVectors:
    """A table whose rows, summed over a text's words, point where the encoder's vector does.

    `pieces` are the encoder's own, which spell any word that the texts lack.
    """
    words = [tuple(map(singular, text.split())) for text in texts]
    used = {word for text in words for word in text}
    own = {piece.replace("##", "#") for piece in pieces}
    tokens = sorted(used | own)
    centred = encoded - encoded.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
    target = unit(centred @ axes).astype(np.float32)

    empty = np.empty(0, dtype=np.int8), np.empty(0, dtype=np.float32)
    whole = WordVectors(tokens, *empty).spelling(words)
    # Each word is also spelt in the encoder's pieces, or no text would teach those.
    in_pieces = WordVectors([token if token in own else "" for token in tokens], *empty)
    split = [at for at, text in enumerate(words) if not own.issuperset(text) and len(text) == 1]
    spelling = vstack([whole, in_pieces.spelling([words[at] for at in split])], "csr")
    target = np.vstack([target, target[split]])
    scaled: Any = csr_array(
        diags_array(np.maximum(spelling.sum(axis=1), 1) ** -0.6) @ spelling
    ).astype("f4")
    table = _least_squares(scaled, target)
    scale = np.maximum(np.abs(table).max(axis=1), 1e-9) / 127
    return WordVectors(tokens, (table / scale[:, np.newaxis]).round().astype(np.int8), scale)


def _least_squares(matrix: Sparse, target: NDArray[np.float32]) -> NDArray[np.float32]:
    """Jacobi steps with momentum, for all columns at once. A small ridge tames rare rows."""
    transposed = matrix.T.tocsr()
    step = 1 / (transposed @ matrix.sum(axis=1) + 0.05)[:, np.newaxis]
    start = np.zeros((matrix.shape[1], target.shape[1]), dtype=np.float32)
    return np.asarray(
        accelerated_descent(
            lambda at: step * (transposed @ (matrix @ at - target) + 0.05 * at), start, _STEPS
        )
    )
