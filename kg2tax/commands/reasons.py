"""Says in words why one class is, or is not, the parent of another."""

import numpy as np

from kg2tax.model import TOP, Counts
from kg2tax.ontology.indexed import nothing_asserted, spread
from kg2tax.ontology.reconcile import BORNE_OUT
from kg2tax.pipeline.fitting import ReconciledTaxonomy
from kg2tax.rdf.terms import local_name
from kg2tax.tag_sets import incidence

_DECIDED = {
    "counts": "The counts decided it.",
    "names": "The counts alone could not order the two, so their names decided it.",
    "properties": "It is a new class for those whose subjects use properties alike.",
    "ontology": "The ontology puts it there.",
    "decision": "The decisions file accepts it.",
}
_STATUS = {
    "known": " The ontology states this axiom.",
    "entailed": " The ontology already entails this axiom.",
    "new": "",
}


class Reasons:
    """About the possible parents of one tag."""

    def __init__(self, fit: ReconciledTaxonomy, tag: int) -> None:
        self._fit, self._tag = fit, tag
        self._names, self._counts = fit.dataset.naming.names, fit.dataset.tag_sets.counts
        self._edges = {row["parent"]: row for row in fit.edges.filter(child=tag).to_dicts()}
        taxonomy = fit.taxonomy
        upwards = nothing_asserted(taxonomy.size).plus(taxonomy.child, taxonomy.parent).parents
        self._above, self._below = self._reached(upwards), self._reached(upwards.T.tocsr())
        self.parents = list(self._edges)
        self.shared = fit.dataset.together[[tag]].toarray()[0]

    def _reached(self, edges: Counts) -> set[int]:
        start = incidence(np.array([0]), np.array([self._tag]), (1, edges.shape[0]))
        return set(spread(start, edges).indices.tolist()) - {self._tag}

    def path(self) -> list[int]:
        steps = [self._tag]
        while (parent := int(self._fit.taxonomy.strongest_parent[steps[-1]])) != TOP:
            steps.append(parent)
        return steps[::-1]

    def confidence(self, other: int) -> float:
        return float(self.shared[other] / max(self._counts[self._tag], 1))

    def runners_up(self, count: int) -> list[int]:
        """The other classes that hold most of the tag's subjects, the narrowest first."""
        order = np.lexsort((self._counts, -self.shared))
        taken = {self._tag, *self.parents, *self._below}
        return [other for other in order[self.shared[order] > 0].tolist() if other not in taken][
            :count
        ]

    def about(self, other: int) -> str:
        if other == self._tag:
            return "It is the tag itself."
        if other in self._edges:
            edge = self._edges[other]
            stated = "" if edge["basis"] == "ontology" else _STATUS[edge["status"]]
            return _DECIDED["decision" if edge["accepted"] else edge["basis"]] + stated
        return self._ruled_out(other) or self._outweighed(other)

    def _ruled_out(self, other: int) -> str | None:
        fit, name = self._fit, self._names[self._tag]
        if (self._tag, other) in fit.rules.rejected:
            return "The decisions file rejects it."
        for conflict in fit.conflicts:
            if (conflict.child, conflict.parent) == (self._tag, other):
                clash = " and ".join(
                    local_name(fit.background.terms[at]) for at in conflict.disjoint
                )
                if clash:
                    return f"It would put something under both {clash}, which are disjoint."
                return "It would close a cycle with the ontology or an accepted axiom."
        if other in self._above:
            return f"It is already above {name}, by way of a narrower class."
        if other in self._below:
            return f"It stands below {name}."
        if any(self._tag in group and other in group for group in fit.taxonomy.unordered):
            return "Neither counts nor names can tell which of the two is the broader."
        return None

    def _outweighed(self, other: int) -> str:
        name, share = self._names[self._tag], self.confidence(other)
        if not share:
            return "The two share no subject."
        if share < self._fit.rules.min_confidence:
            return "Its confidence is below --min-confidence."
        if self._counts[other] < self._counts[self._tag]:
            return f"It has fewer subjects than {name}."
        if share < BORNE_OUT:
            return f"Most subjects of {name} lack it."
        if self.parents and self._fit.rules.strict_tree:
            return f"A tree allows one parent, and {self._names[self.parents[0]]} scored higher."
        sets, weights = self._fit.dataset.tag_sets.sets, self._fit.dataset.tag_sets.weights
        if self.parents:
            weights = weights * sets[:, [self.parents[0]]].toarray()[:, 0]
        base_rate = sets[:, [other]].toarray()[:, 0] @ weights / max(weights.sum(), 1)
        among = (
            f"the subjects of {self._names[self.parents[0]]}" if self.parents else "all subjects"
        )
        return f"The overlap is too weak to rule out chance: {base_rate:.0%} of {among} have it."
