"""Builds the model of English names: word vectors, a dictionary and a bi-encoder."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg2tax.taxonomy.scoring.language.english import WordVectors
from kg2tax.taxonomy.scoring.language.words import plain_words
from training import encoder
from training.bi_encoder import train_bi_encoder
from training.manifest import digest
from training.networks import layer_arrays
from training.taxonomies import BareTaxonomy, lexicon_of, wordnet_modifiers
from training.vectors import distil


def word_vectors(nouns: BareTaxonomy, wordnet: Path, work: Path) -> WordVectors:
    """The encoder's vectors are kept in `work`, since they take minutes."""
    vocabulary = encoder.tokenizer().get_vocab()
    pieces = [piece for piece in vocabulary if piece.lstrip("#").isalpha() and piece.isascii()]
    names = [*nouns.names, *wordnet_modifiers(wordnet), *filter(str.isalpha, pieces)]
    texts = sorted({" ".join(plain_words(name)) for name in names} - {""})
    kept = work / f"encoded-{digest([encoder.REVISION, *texts])}.npy"
    if not kept.exists():
        np.save(kept, encoder.encode(texts).astype(np.float16))
    return distil(texts, np.load(kept).astype(np.float32), pieces)


def save_english(
    folder: Path,
    vectors: WordVectors,
    taxonomies: list[BareTaxonomy],
    verbs: dict[str, float],
    seed: int,
    steps: int = 2500,
) -> None:
    lexicon = lexicon_of(taxonomies)
    as_child, as_parent = train_bi_encoder(taxonomies, vectors, seed, steps)
    arrays = {
        "tokens": _lines(vectors.tokens),
        "table": vectors.table,
        "scale": vectors.scale,
        "verbs": _lines(list(verbs)),
        "verb_shares": np.array(list(verbs.values()), dtype=np.float16),
        "entries": _lines(lexicon.entries),
        **_matrix("senses", lexicon.senses),
        **_matrix("broader", lexicon.broader),
        **layer_arrays("as_child", as_child, np.float16),
        **layer_arrays("as_parent", as_parent, np.float16),
    }
    folder.mkdir(parents=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def _lines(texts: list[str]) -> Any:
    return np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)


def _matrix(name: str, matrix: "csr_array[Any]") -> dict[str, Any]:
    return {
        f"{name}.data": matrix.data.astype(np.float16),
        f"{name}.indices": matrix.indices.astype(np.int32),
        f"{name}.indptr": matrix.indptr.astype(np.int32),
        f"{name}.shape": np.array(matrix.shape),
    }
