"""Trains two networks that map a child's name and a parent's name to vectors which agree."""

from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import incidence
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Floats, Ints
from kg2tax.taxonomy.scoring.language.english import WordVectors
from kg2tax.taxonomy.scoring.language.senses import INPUT_LENGTH
from kg2tax.taxonomy.scoring.language.words import phrase_of
from training.networks import Layers, fit, forward, new_layers
from training.taxonomies import BareTaxonomy

_HIDDEN, _OUT = 384, 96
_BATCH = 512
# The chance of going one level further up, so that ancestors count as well as parents.
_CLIMB = 0.35


def train_bi_encoder(
    taxonomies: Sequence[BareTaxonomy], vectors: WordVectors, seed: int, steps: int
) -> tuple[Layers, Layers]:
    """Each child must pick its parent from all the other names in its batch."""
    rng = np.random.default_rng(seed)
    names = [name for taxonomy in taxonomies for name in taxonomy.names]
    inputs = np.hstack(vectors.of_phrases(list(map(phrase_of, names)))).astype("f4") * INPUT_LENGTH
    breadth = np.concatenate(list(map(_breadth, taxonomies))).astype("f4")
    offsets = np.cumsum([0, *(len(taxonomy.names) for taxonomy in taxonomies)])
    weights = np.array([len(taxonomy.edges) for taxonomy in taxonomies]) ** 0.7
    pairs = [
        _name_pairs(taxonomy, int(steps * _BATCH * weight) + _BATCH, rng) + offset
        for taxonomy, weight, offset in zip(
            taxonomies, weights / weights.sum(), offsets, strict=False
        )
    ]
    # A batch comes from one taxonomy, so that telling the fields apart wins nothing.
    batches = [of[at : at + _BATCH] for of in pairs for at in range(0, len(of) - _BATCH, _BATCH)]

    def noisy() -> Iterator[tuple[Any, ...]]:
        for at in rng.permutation(len(batches)):
            both = batches[at].T.ravel()
            kept = rng.random((len(both), inputs.shape[1]), dtype=np.float32) > 0.1
            yield inputs[both] * kept / np.float32(0.9), both, breadth[both]

    def loss(sides: Any, values: Any, both: Any, breadth: Any) -> Any:
        as_parent = forward(sides[1], values)
        scores = forward(sides[0], values[:_BATCH]) @ as_parent[:, :-1].T
        wanted = jnp.arange(_BATCH) + _BATCH
        same = (both == both[wanted, None]) | (both == both[:_BATCH, None])
        others = jnp.where(same & (jnp.arange(2 * _BATCH) != wanted[:, None]), -1e9, scores)
        missed = jax.nn.logsumexp(others, axis=1) - scores[jnp.arange(_BATCH), wanted]
        return missed.mean() + 0.1 * jnp.square(as_parent[:, -1] - breadth).mean()

    start = tuple(new_layers([inputs.shape[1], _HIDDEN, _OUT + extra], rng) for extra in (0, 1))
    return fit(start, loss, noisy(), steps, rate=3e-3, decay=0.3)  # type: ignore[no-any-return]


def _breadth(taxonomy: BareTaxonomy) -> Floats:
    below: Ints = np.asarray(ancestors(taxonomy.size, *taxonomy.edges.T).sum(axis=0))
    return np.asarray(np.log1p(below)[taxonomy.concept])


def _name_pairs(taxonomy: BareTaxonomy, count: int, rng: np.random.Generator) -> Ints:
    parents = incidence(taxonomy.edges[:, 0], taxonomy.edges[:, 1], (taxonomy.size, taxonomy.size))
    named = csr_array(
        (taxonomy.share, (taxonomy.concept, np.arange(len(taxonomy.names)))),
        shape=(taxonomy.size, len(taxonomy.names)),
    )
    has_parent = np.diff(parents.indptr) > 0
    # Inner classes are the likelier to be in somebody's graph.
    children = np.bincount(taxonomy.edges[:, 1], minlength=taxonomy.size)
    chance = taxonomy.share * (has_parent * (1 + np.log1p(children)))[taxonomy.concept]
    child = rng.choice(len(chance), count, p=chance / chance.sum())
    above = _draw(parents, taxonomy.concept[child], rng)
    climbing = np.arange(count)
    for _ in range(5):
        climbing = climbing[has_parent[above[climbing]] & (rng.random(len(climbing)) < _CLIMB)]
        above[climbing] = _draw(parents, above[climbing], rng)
    return np.column_stack([child, _draw(named, above, rng)])


def _draw(matrix: "csr_array[Any]", rows: Ints, rng: np.random.Generator) -> Ints:
    """A column of each row, by the weight of its entry."""
    totals = np.append(0, np.cumsum(matrix.data))
    low, high = totals[matrix.indptr[rows]], totals[matrix.indptr[rows + 1]]
    places = np.searchsorted(totals, rng.uniform(low, high), side="right") - 1
    return matrix.indices[places].astype(np.int64)
