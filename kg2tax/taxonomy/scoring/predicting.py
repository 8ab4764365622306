"""Runs the networks over the measured candidates, and keeps those that are worth a look."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from kg2tax.core.datatypes import Basis, Floats, Mask
from kg2tax.core.errors import InputError
from kg2tax.core.sparse import at, probability_of, ranks
from kg2tax.core.threads import on_threads
from kg2tax.taxonomy.scoring.candidates import NEGLIGIBLE, Candidates, joined
from kg2tax.taxonomy.scoring.evidence import features_of
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName, Pool
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.measuring import Batch, batches, groups_of, placing_batches
from kg2tax.taxonomy.scoring.network import Network, layers_in

# MERGED: What the default method has learnt before it sees a graph. `training/` builds the files.
#
# `manifest.json` ties them to the code: it lists each network's features, the data, the revision of
# the sentence encoder and the seed.

SHIPPED = Path(__file__).with_name("trained")
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Model:
    english: English | None
    networks: dict[NetworkName, Network]


@cache
def load_model(folder: Path) -> Model:
    """Raises `InputError` unless the networks were trained on the features that the code has."""
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    networks = {}
    for name in NetworkName:
        trained, declared = manifest["features"][name], features_of(name)
        if trained != declared:
            differing = ", ".join(sorted(set(trained) ^ set(declared))) or "their order"
            raise InputError(
                f"The {name} network in {folder} and the code differ in features: {differing}.",
                "Train the weights again.",
            )
        with np.load(folder / f"{name}.npz") as arrays:
            networks[name] = Network(arrays["typical"], layers_in(arrays.__getitem__, "layers"))
    return Model(English(folder / "english") if manifest["english"] else None, networks)


# What adjustments and abstentions look at.
RULE_FEATURES = (
    *("guessed", "guessed above", "no rival", "an alternative", "leaf tags", "confidence"),
    *("named", "longest ending", "claimed"),
)
# The candidates of each child that are kept, as likely ancestors and as likely parents.
_ANCESTORS, _PARENTS, _SHOWN = 6, 10, 5
# The share of the children with a known parent, from which on the placing network has its full say.
_ENOUGH_PLACED = 0.3


def predict_stated(pool: Pool, network: Network) -> Candidates:
    graph, groups = pool.graph, groups_of(pool, NetworkName.STATED)

    def predicted(batch: Batch) -> Candidates:
        outputs, ends = network.log_odds(batch.inputs), (batch.child, batch.parent)
        kept = probability_of(outputs[:, 0]) >= NEGLIGIBLE
        kept |= at(graph.guessed, *ends) + at(graph.nesting.near_misses, *ends) > 0
        return _explained(batch, outputs, kept, NetworkName.STATED, network, groups)

    return joined(list(on_threads(predicted, batches(pool, NetworkName.STATED))))


def predict_unstated(pool: Pool, network: Network) -> Candidates:
    return _predicted(pool, batches(pool, NetworkName.UNSTATED), network)


def predict_with_axioms(pool: Pool, model: Model) -> Candidates:
    """The unstated network's candidates, refined by where the ontology puts similar classes."""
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
    groups = groups_of(pool, NetworkName.UNSTATED)

    def predicted(batch: Batch) -> Candidates:
        own = replace(batch, inputs=batch.inputs[:, : len(network.typical)])
        final = first = network.log_odds(own.inputs)
        if placing:
            final = first + say * placing.log_odds(batch.inputs)
        direct = probability_of(final).prod(axis=1)
        if placing:
            # An ontology that knows neither class is nothing against a name that extends another.
            is_apart = ~np.isin([batch.child, batch.parent], pool.graph.observed.known).any(axis=0)
            is_apart &= own.inputs[:, features_of(NetworkName.UNSTATED).index("longest ending")] > 0
            final[is_apart] = np.maximum(final, first)[is_apart]
        probability = probability_of(final[:, 0])
        rank = partial(ranks, batch.child)
        kept = (rank(probability) < _ANCESTORS) | (rank(direct) < _PARENTS)
        kept &= probability >= NEGLIGIBLE
        if say == 1:
            # The far ancestors in an ontology are safe for any class, and tell its owner nothing.
            kept = (kept & (direct >= NEGLIGIBLE)) | (rank(direct) < _SHOWN)
        found = _explained(own, first, kept, NetworkName.UNSTATED, network, groups)
        ontology = {Basis.ONTOLOGY.part: (final - first)[kept, 0]} if placing else {}
        return replace(found, parts=found.parts | ontology, direct=direct[kept])

    return joined(list(on_threads(predicted, measured)))


def _explained(
    batch: Batch,
    outputs: Floats,
    kept: Mask,
    name: NetworkName,
    network: Network,
    groups: dict[str, Mask],
) -> Candidates:
    inputs, outputs = batch.inputs.T[:, kept].T, outputs[kept]
    columns = zip(features_of(name), inputs.T, strict=True)
    return Candidates(
        batch.child[kept],
        batch.parent[kept],
        network.parts(inputs, outputs[:, 0], groups),
        probability_of(outputs).prod(axis=1),
        np.full(len(inputs), name is NetworkName.STATED),
        {feature: column.copy() for feature, column in columns if feature in RULE_FEATURES},
    )
