"""Runs the networks over the measured candidates, and keeps those that are worth a look.

`training/` builds the weights. `manifest.json` beside them records the data, the revision of the
sentence encoder and the seed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from kg2tax.core.arrays import at, probability_of, ranks
from kg2tax.core.datatypes import Basis, Floats, Mask
from kg2tax.core.threads import on_threads
from kg2tax.taxonomy.scoring.candidates import NEGLIGIBLE, Candidates, concatenated
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName, Pool
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.measuring import Batch, batches, placing_batches
from kg2tax.taxonomy.scoring.network import Network, layers_in

SHIPPED = Path(__file__).with_name("trained")
# The features that adjustments and abstentions look at. Only these outlast the prediction.
RULE_FEATURES = (
    *("guessed", "guessed above", "no rival", "an alternative", "leaf tags", "confidence"),
    *("named", "longest ending", "claimed"),
)
# Of each child's candidates, the likeliest ancestors and the likeliest direct parents are kept.
_ANCESTORS, _PARENTS = 6, 10
# `--table` shows this many candidates for each class.
_SHOWN = 5
# The placing network has its full say once this share of the children has a known parent.
_ENOUGH_PLACED = 0.3


@dataclass(frozen=True)
class Model:
    """What the default method has learnt before it sees a graph."""

    english: English | None  # None for weights that were built without WordNet
    networks: dict[NetworkName, Network]


@cache
def load_model(folder: Path) -> Model:
    networks = {}
    for name in NetworkName:
        with np.load(folder / f"{name}.npz") as arrays:
            layers = layers_in(arrays.__getitem__, "layers")
            networks[name] = Network(arrays["features"].tolist(), arrays["typical"], layers)
    return Model(English(folder / "english") if (folder / "english").is_dir() else None, networks)


def predict_stated(pool: Pool, network: Network) -> Candidates:
    """The candidates of the tags whose subjects carry their ancestors."""
    graph = pool.graph

    def predicted(batch: Batch) -> Candidates:
        inputs, ends = network.inputs(batch.features), (batch.child, batch.parent)
        outputs = network.log_odds(inputs)
        kept = probability_of(outputs[:, 0]) >= NEGLIGIBLE
        kept |= at(graph.guessed, *ends) + at(graph.nesting.near_misses, *ends) > 0
        return _explained(batch, network, inputs, outputs, kept, stated=True)

    return concatenated(list(on_threads(predicted, batches(pool, NetworkName.STATED))))


def predict_unstated(pool: Pool, network: Network) -> Candidates:
    """The candidates of the tags that the counts cannot place."""
    return _predicted(pool, batches(pool, NetworkName.UNSTATED), network)


def predict_with_axioms(pool: Pool, model: Model) -> Candidates:
    """The same, refined by where the ontology puts the classes that resemble each child."""
    known, network = pool.graph.observed.known, model.networks[NetworkName.UNSTATED]
    first = predict_unstated(pool, network)
    if not len(known):
        return first
    say = min(len(np.unique(known[:, 0])) / (_ENOUGH_PLACED * len(pool.children)), 1)
    measured = placing_batches(pool, network, first, known)
    return _predicted(pool, measured, network, model.networks[NetworkName.PLACING], say)


def _predicted(
    pool: Pool,
    measured: Iterable[Batch],
    network: Network,
    placing: Network | None = None,
    say: float = 0,
) -> Candidates:
    """The final log odds are the `network`'s, plus `say` times the `placing` network's."""

    def predicted(batch: Batch) -> Candidates:
        inputs = network.inputs(batch.features)
        final = first = network.log_odds(inputs)
        if placing:
            final = first + say * placing.log_odds(placing.inputs(batch.features | batch.placing))
        direct = probability_of(final).prod(axis=1)
        if placing:
            # If the ontology has neither "Desk lamp" nor "Lamp", it must not count against the
            # pair.
            is_apart = ~np.isin([batch.child, batch.parent], pool.graph.observed.known).any(axis=0)
            is_apart &= batch.features["longest ending"]
            final[is_apart] = np.maximum(final, first)[is_apart]
        probability = probability_of(final[:, 0])
        rank = partial(ranks, batch.child)
        kept = (rank(probability) < _ANCESTORS) | (rank(direct) < _PARENTS)
        kept &= probability >= NEGLIGIBLE
        if say == 1:
            # The top classes of an ontology are true ancestors of anything, which tells its owner
            # nothing. So only what could be the direct parent is kept.
            kept = (kept & (direct >= NEGLIGIBLE)) | (rank(direct) < _SHOWN)
        found = _explained(batch, network, inputs, first, kept, stated=False)
        ontology = {Basis.ONTOLOGY.part: (final - first)[kept, 0]} if placing else {}
        return replace(found, parts=found.parts | ontology, direct=direct[kept])

    return concatenated(list(on_threads(predicted, measured)))


def _explained(
    batch: Batch, network: Network, inputs: Floats, outputs: Floats, kept: Mask, *, stated: bool
) -> Candidates:
    """The `kept` rows, with their log odds split into named parts."""
    return Candidates(
        batch.child[kept],
        batch.parent[kept],
        network.parts(inputs[kept], outputs[kept, 0], batch.by_part),
        probability_of(outputs[kept]).prod(axis=1),
        np.full(kept.sum(), stated),
        {
            name: batch.features[name][kept] * 1.0
            for name in RULE_FEATURES
            if name in batch.features
        },
    )
