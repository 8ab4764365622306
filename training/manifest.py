"""Records what a folder of weights was made from."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path


def digest(texts: Iterable[str]) -> str:
    return sha256("\n".join(texts).encode()).hexdigest()[:16]


def digests_of(files: Iterable[Path]) -> dict[str, str]:
    return {
        f"{path.parent.name}/{path.name}": sha256(path.read_bytes()).hexdigest()[:16]
        for path in sorted(files)
    }


def write_manifest(folder: Path, origin: Mapping[str, object]) -> None:
    (folder / "manifest.json").write_text(json.dumps(origin, indent=1) + "\n", encoding="utf-8")
