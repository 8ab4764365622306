"""Scores the parents of tags whose subjects carry their ancestors too.

The likelihood model in `counts` makes the choice. A network says how far to trust it, and breaks
its ties with what the names mean.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from kg2tax.model import Basis, Floats, Ints
from kg2tax.taxonomy.estimates import NEGLIGIBLE, Estimates, Measured
from kg2tax.taxonomy.evidence.hypernyms import Hypernyms
from kg2tax.taxonomy.evidence.meaning import Meaning
from kg2tax.taxonomy.evidence.overlap import Overlap
from kg2tax.taxonomy.evidence.structure import Siblings
from kg2tax.taxonomy.network import Network, probability_of
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.pairs import (
    Edges,
    Features,
    at,
    edges_of,
    in_parts,
    logit,
    strongest,
    union,
)
from kg2tax.taxonomy.weights import English
from kg2tax.taxonomy.words import phrases_of

_SETTLED = 0.9
# Below this belief in a tag's best parent, the network's opinion counts for more than the model's.
_TIE = 0.5
# Logarithms of the topics that a subject has.
_FEW_TOPICS, _MANY_TOPICS = 1.0, 1.4
_UNCONTESTED = 1.4
_FULL_DOUBT = 0.25


Readers: TypeAlias = tuple[Meaning, Hypernyms] | None


def read_names(observed: Observations, english: English | None) -> Readers:
    if not english:
        return None
    phrases = phrases_of(observed.names[: len(observed.tag_sets.tags)])
    return Meaning(phrases, english), Hypernyms(phrases, english)


def measure(overlap: Overlap, read: Callable[[], Readers]) -> Iterator[Measured]:
    """`read` gives the result of `read_names`, which only tags in doubt need."""
    doubtful = overlap.stated & ((overlap.best_belief < _SETTLED) | (overlap.rivals > 0))
    children, parents = _candidates(overlap, np.flatnonzero(doubtful))
    kept = overlap.stated[children]
    readers: tuple[Meaning | Hypernyms | Siblings, ...] = ()
    if doubtful.any() and (of_names := read()):
        belief = overlap.belief[: overlap.tags, : overlap.tags]
        readers = *of_names, Siblings("name", of_names[0].vectors, belief)
    for child, parent in in_parts(children[kept], parents[kept]):
        extension = overlap.model.names.extension(child, parent)
        names: Features = {"extends its name": extension > 0, "its name extends": extension < 0}
        rows = np.flatnonzero(doubtful[child])
        for reader in readers:
            for name, values in reader.features(child[rows], parent[rows]).items():
                names[name] = np.bincount(rows, values, len(child))
        counts = overlap.features(child, parent) | overlap.habit_features(child, parent)
        groups = {"counts": counts, "model": overlap.of_model(child, parent), "names": names}
        yield Measured(child, parent, groups)


def estimate(measured: Measured, overlap: Overlap, network: Network) -> Estimates:
    child, parent, model = measured.child, measured.parent, measured.groups["model"]
    inputs = network.inputs(measured.features)
    log_odds = network.log_odds(inputs)
    direct = probability_of(log_odds).prod(axis=1)
    trust = np.where(overlap.best_belief[child] < _TIE, 0.2, 0.75)
    direct = (1 - trust) * direct + trust * model["guessed"]
    probability = _probability(measured.features, log_odds[:, 0])

    evidence = np.zeros((len(child), Basis.DECISION))
    names = measured.groups["names"]
    named = np.flatnonzero(np.any([values != 0 for values in names.values()], axis=0))
    of_named = inputs.T.take(named, axis=1).T
    evidence[named, Basis.NAMES] = network.added_by(names, of_named, log_odds[named])
    of_counts = logit(probability) - evidence[:, Basis.NAMES]
    # The likelihood model reads names too, and says where they decided.
    evidence[
        np.arange(len(child)), at(overlap.guessed_by_name, child, parent).astype(np.int64)
    ] += of_counts
    kept = (np.maximum(probability, direct) >= NEGLIGIBLE) | (
        at(overlap.near_misses, child, parent) > 0
    )
    return Estimates(child, parent, probability, direct, evidence)[kept]


def _probability(features: Features, log_odds: Floats) -> Floats:
    """The network's, corrected for what its simulated training graphs get wrong.

    Where subjects have many topics, a town lies inside its country as neatly as inside "towns".
    No count can tell which of the two is its kind, so neither is written without review. Where
    they have one topic, a choice that nothing competes with is safer than the network thinks.
    """
    many_topics = np.clip(
        (features["usual topics"] - _FEW_TOPICS) / (_MANY_TOPICS - _FEW_TOPICS), 0, 1
    )
    chosen, contested = features["guessed above"] > 0, features["an alternative"]
    probability = probability_of(
        log_odds + _UNCONTESTED * (chosen & ~contested) * (1 - many_topics)
    )
    # A far ancestor holds the alternatives too, so it takes over the doubts about the way up to it.
    contested = contested | ((features["guessed"] == 0) & ~features["no rival"])
    doubt = np.where(chosen, many_topics * contested, 1)
    return np.asarray(probability * (1 - _FULL_DOUBT * doubt))


def _candidates(overlap: Overlap, doubtful: Ints) -> Edges:
    """A tag whose parent is in doubt also gets the ancestors that it could fall back on."""
    guessed = overlap.guessed
    higher = [
        edges_of(strongest(overlap.belief[doubtful] @ guessed, 3)),
        edges_of(strongest(guessed[doubtful] @ guessed @ guessed, 2)),
    ]
    return union(
        [
            *overlap.proposals(),
            edges_of(overlap.near_misses),
            *((doubtful[row], parent) for row, parent in higher),
            overlap.holders(doubtful, 4, size_weight=-0.4),
            overlap.holders(doubtful, 1, size_weight=0.01),
        ],
        overlap.size,
    )
