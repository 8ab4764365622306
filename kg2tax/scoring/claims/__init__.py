"""What the graph says outright about a class's parent, short of an axiom.

The public graphs have too little of it for a network to learn from, and how far it holds depends
on the publisher. So each kind is tested on the graph itself, and then raises its candidates.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kg2tax.model import PRIOR
from kg2tax.scoring.candidates import NEGLIGIBLE, Candidates, joined
from kg2tax.scoring.claims.claim import Claim
from kg2tax.scoring.claims.codes import by_codes
from kg2tax.scoring.claims.links import by_containment, by_domains, by_mappings, by_qualifiers
from kg2tax.scoring.graph import Graph
from kg2tax.scoring.pairs import at, logit, weighted

CLAIMS: tuple[Callable[[Candidates, Graph], Claim | None], ...] = (
    by_qualifiers,
    by_containment,
    by_domains,
    by_codes,
    by_mappings,
)
# Under this probability, a claim is no better than chance, and is left out.
_OF_USE = 0.4


def with_claims(found: Candidates, graph: Graph) -> Candidates:
    for claim in filter(None, [kind(found, graph) for kind in CLAIMS]):
        kept = (claim.probability >= _OF_USE) & (claim.child < graph.tags)
        if kept.any():
            rows = claim.child[kept], claim.parent[kept], claim.probability[kept]
            found = _raised(found, Claim(claim.basis, *rows), graph)
    return found


def _raised(found: Candidates, claim: Claim, graph: Graph) -> Candidates:
    """A claim holds on its own, or else the other evidence stands as it was."""
    is_new = ~np.isin(claim.child * graph.size + claim.parent, found.keys(graph.size))
    ends, nothing = (claim.child[is_new], claim.parent[is_new]), np.zeros(is_new.sum())
    prior, features = (
        {PRIOR: nothing + logit(NEGLIGIBLE / 2)},
        {"confidence": graph.confidence(*ends)},
    )
    found = joined([found, Candidates(*ends, prior, nothing, nothing > 0, features)])
    claimed = weighted(claim.child, claim.parent, claim.probability, graph.size)
    holds, before = at(claimed, found.child, found.parent), found.probability
    gain = logit(holds + (1 - holds) * before) - logit(before)
    others = 1 - claimed.max(axis=1).toarray()[found.child]
    return replace(
        found.plus(claim.basis.part, gain * (holds > 0)),
        direct=holds + others * found.direct,
        features=found.features | {"claimed": np.maximum(found.features["claimed"], holds)},
    )
