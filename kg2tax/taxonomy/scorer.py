"""Gives every candidate axiom a probability."""

import numpy as np

from kg2tax.model import Basis, Outcome, ScoredEdges, Taxonomy
from kg2tax.segments import find
from kg2tax.taxonomy.counts import holds_little_hierarchy, induce_auto
from kg2tax.taxonomy.counts.beliefs import weigh_parents
from kg2tax.taxonomy.counts.naming import Names
from kg2tax.taxonomy.counts.ordering import order_tags
from kg2tax.taxonomy.observations import Observations


def score(observed: Observations) -> ScoredEdges:
    """The default method's candidates. `select` settles their outcomes."""
    tag_sets, size = observed.tag_sets, len(observed.names)
    names = observed.names[: len(tag_sets.tags)]
    chosen = induce_auto(tag_sets, observed.cooccurrence, names)
    wording = Names(names)
    beliefs = weigh_parents(tag_sets, order_tags(tag_sets, observed.cooccurrence, wording), wording)
    pairs, real = beliefs.pairs, beliefs.pairs.parent < chosen.size
    child = np.append(chosen.child, pairs.child[real])
    parent = np.append(chosen.parent, pairs.parent[real])
    rows = np.sort(np.unique(child * size + parent, return_index=True)[1])
    rows = rows[np.argsort(child[rows], kind="stable")]
    keys = pairs.child * (size + 1) + pairs.parent
    order = np.argsort(keys)
    place, weighed = find(keys[order], (child * (size + 1) + parent)[rows])
    belief = np.where(weighed, beliefs.belief[order][place], 0.5)
    basis = np.append(chosen.basis, np.zeros(real.sum(), dtype=np.int64))[rows]
    return ScoredEdges(
        size,
        child[rows],
        parent[rows],
        np.append(chosen.support, pairs.shared[real])[rows],
        belief,
        belief,
        np.eye(Basis.DECISION)[basis],
        np.where(rows < len(chosen.child), Outcome.WRITTEN, Outcome.TOO_WEAK),
        float(not holds_little_hierarchy(tag_sets, observed.cooccurrence, chosen)),
        chosen.unordered,
    )


def without_probabilities(taxonomy: Taxonomy) -> ScoredEdges:
    """The table for a method that only picks edges, as smict does. All are written."""
    unknown = np.full(len(taxonomy.child), np.nan)
    return ScoredEdges(
        taxonomy.size,
        taxonomy.child,
        taxonomy.parent,
        taxonomy.support,
        unknown,
        unknown,
        np.eye(Basis.DECISION)[taxonomy.basis],
        np.full(len(unknown), Outcome.WRITTEN),
        np.nan,
    )
