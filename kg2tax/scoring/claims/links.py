"""Claims that name the parent: mappings, domains and ranges, containment and qualifiers."""

import numpy as np

from kg2tax.model import Basis
from kg2tax.scoring.candidates import Candidates
from kg2tax.scoring.claims.claim import Claim, tested
from kg2tax.scoring.graph import Graph
from kg2tax.scoring.language.words import REMARK, phrase_of
from kg2tax.scoring.pairs import edges_of
from kg2tax.scoring.regime import LEAST_RATIO

# In the public graphs, a tag of this size that lies inside another is as often a kind of it as not.
_MANY = 30


def by_mappings(found: Candidates, graph: Graph) -> Claim | None:
    return tested(Basis.MAPPINGS, graph.observed.mapped, 0.95, graph)


def by_domains(found: Candidates, graph: Graph) -> Claim | None:
    """A few subjects may all use a property by chance."""
    edges = graph.observed.in_domain
    subjects = graph.counts[edges[:, 0]]
    return tested(Basis.PROPERTIES, edges, 0.92, graph, subjects / (subjects + 0.5))


def by_containment(found: Candidates, graph: Graph) -> Claim | None:
    """Hundreds of subjects without an exception show a parent, even where few tags have one."""
    child, parent = edges_of(graph.guessed)
    subjects = graph.counts[child]
    whole = (graph.confidence(child, parent) >= 0.99) & (
        graph.counts[parent] >= LEAST_RATIO * subjects
    )
    whole &= ~graph.stated[child] & ~graph.universal[parent] & (graph.nesting.rivals[child] == 0)
    edges = np.column_stack([child, parent])[whole & (not graph.regime.pasted)]
    subjects = graph.counts[edges[:, 0]]
    return tested(Basis.COUNTS, edges, 0.97, graph, subjects / (subjects + _MANY))


def by_qualifiers(found: Candidates, graph: Graph) -> Claim | None:
    """ "Cranes (birds)" are birds, but "stress (psychology)" only belongs to that field."""
    names = graph.observed.classes.names
    remarks = {
        at: phrase_of(remark[1]).words
        for at, name in enumerate(names)
        if "(" in name and (remark := REMARK.search(name))
    }
    if not remarks:
        return None
    number = {phrase_of(name).words: at for at, name in enumerate(names) if at not in remarks}
    edges = [(at, number[words]) for at, words in remarks.items() if words and words in number]
    return tested(Basis.NAMES, np.array(edges, dtype=np.int64), 0.6, graph)
