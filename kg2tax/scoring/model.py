"""What the default method has learnt before it sees a graph. `training/` builds the files.

`manifest.json` ties them to the code: it lists each network's features, the data, the revision of
the sentence encoder and the seed.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kg2tax.errors import InputError
from kg2tax.scoring.evidence import features_of
from kg2tax.scoring.evidence.kind import NetworkName
from kg2tax.scoring.language.english import English
from kg2tax.scoring.network import Network, layers_in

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
