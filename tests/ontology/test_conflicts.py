"""Conflicts are held against the plain way to find them: add one edge, and look at everything."""

import numpy as np

from kg2tax.core.arrays import ends, incidence
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.conflicts import find_conflicts
from kg2tax.ontology.indexed import index_axioms

SIZE = 9
TERMS = [f"<{number}>" for number in range(SIZE)]


def lineage(edges, classes):
    found = set(classes)
    while more := {parent for child, parent in edges if child in found} - found:
        found |= more
    return found


def breaches(edges, disjoint, related, subjects):
    starts = [*((each,) for each in range(SIZE)), *subjects]
    return {
        "disjoint": {
            (at, pair) for at in starts for pair in disjoint if {*pair} <= lineage(edges, at)
        },
        "related": {
            (a, b) for pair in related for a, b in (pair, pair[::-1]) if b in lineage(edges, [a])
        },
    }


def as_terms(pairs):
    return frozenset((TERMS[one], TERMS[other]) for one, other in pairs)


def test_an_edge_conflicts_if_it_breaks_what_the_earlier_ones_left_whole():
    reasons = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        pairs = [tuple(rng.choice(SIZE, 2, replace=False).tolist()) for _ in range(18)]
        edges, disjoint, related, subjects = pairs[:3], pairs[3:5], pairs[5:6], pairs[6:8]
        new = pairs[8:]
        axioms = ClassAxioms(
            stated=as_terms(edges), disjoint=tuple(as_terms(disjoint)), related=as_terms(related)
        )
        instances = incidence(np.repeat([0, 1], 2), np.ravel(subjects), (2, SIZE))
        found = find_conflicts(index_axioms(axioms, TERMS), instances, *ends(new))

        expected = {}
        for place, (child, parent) in enumerate(new):
            before = breaches(edges, disjoint, related, subjects)
            after = breaches([*edges, (child, parent)], disjoint, related, subjects)
            if child in lineage(edges, [parent]) and parent not in lineage(edges, [child]):
                expected[place] = "cycle"
            elif broken := [reason for reason in after if after[reason] != before[reason]]:
                expected[place] = broken[0]
            else:
                edges.append((child, parent))
        assert {place: each.reason for place, each in found.items()} == expected, seed
        reasons.update(expected.values())
    assert reasons == {"cycle", "disjoint", "related"}
