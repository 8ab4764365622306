"""Records what a folder of weights was made from."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from kg2tax.taxonomy.scoring.evidence import features_of
from kg2tax.taxonomy.scoring.evidence.kind import NetworkName
from kg2tax.taxonomy.scoring.predicting import MANIFEST


def digest(texts: Iterable[str]) -> str:
    return sha256("\n".join(texts).encode()).hexdigest()[:16]


def digests_of(files: Iterable[Path]) -> dict[str, str]:
    return {
        f"{path.parent.name}/{path.name}": sha256(path.read_bytes()).hexdigest()[:16]
        for path in sorted(files)
    }


def write_manifest(folder: Path, origin: Mapping[str, object]) -> None:
    manifest = {
        **origin,
        "english": (folder / "english").is_dir(),
        "features": {name: features_of(name) for name in NetworkName},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
