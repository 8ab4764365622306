"""What a reviewer needs to know of each relation."""

from typing import Any

import numpy as np

from kg2tax.discovery.shapes import shapes_of
from kg2tax.discovery.space import Space
from kg2tax.pipeline.relations.deciding import NamedClusters
from kg2tax.pipeline.relations.pairs import Pairs, in_words, members_of
from kg2tax.pipeline.relations.samples import fingerprints, sample_of
from kg2tax.rdf.terms import text_of

_EXAMPLES = 30


def relations_to_review(pairs: Pairs, found: NamedClusters, space: Space) -> list[dict[str, Any]]:
    """Rejected and merged relations are among them, so that those decisions can be undone."""
    shapes, prints = shapes_of(space, found.of_pair), fingerprints(pairs)
    shown = [
        rows[np.linspace(0, len(rows) - 1, min(len(rows), _EXAMPLES)).astype(np.int64)]
        for rows in shapes.by_typicality
    ]
    examples = in_words(pairs, shown)
    return [
        {
            **vars(found.portraits[at]),
            "iri": text_of(found.terms[at]),
            "pairs": len(rows),
            "sample": sample_of(prints[rows]),
            "tightness": round(shapes.tightness[at], 2),
            "resemblance": shapes.resemblance[at].round(2).tolist(),
            "examples": examples[at],
        }
        for at, rows in enumerate(members_of(found.of_pair))
    ]
