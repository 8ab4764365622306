"""The page for discovered relations."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kg2tax.rdf.terms import abbreviated, text_of
from kg2tax.relation_discovery.clustering.groups import shapes_of
from kg2tax.relation_discovery.clustering.space import Space
from kg2tax.relation_discovery.deciding import NamedClusters, fingerprints, sample_of
from kg2tax.relation_discovery.export import RELATED_IN_TEXT
from kg2tax.relation_discovery.pairs import Pairs, in_words, members_of
from kg2tax.review.decisions import Decisions
from kg2tax.review.page import review_page


def relations_page(
    result: Mapping[str, Any], relations: Sequence[Mapping[str, Any]], decisions: Decisions
) -> str:
    """`result` is what `--json` prints, and `relations` are those found, before any decision."""
    summary = result["summary"]
    predicate = f"<{summary['predicate']}>"
    content = {**result, "sources": summary["sources"], "predicate": abbreviated(predicate)}
    data = {
        "relations": relations,
        "pairs": summary["pairs"],
        "predicate": summary["predicate"],
        "isText": predicate == RELATED_IN_TEXT,
    }
    return review_page(
        "relation_discovery/web/relations", content, data, decisions, [f"{predicate}#"]
    )


# MERGED: What a reviewer needs to know of each relation.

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
