"""Finds the edges that an ontology cannot take."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse import eye_array, vstack

from kg2tax.core.arrays import edges_of, row_of
from kg2tax.core.dag import grouped, reached
from kg2tax.core.datatypes import Counts, Ints
from kg2tax.ontology.indexed import IndexedAxioms

Reason: TypeAlias = Literal["cycle", "disjoint", "related", "deprecated", "part"]
_Sets: TypeAlias = defaultdict[int, set[int]]


@dataclass(frozen=True)
class Conflict:
    child: int
    parent: int
    reason: Reason
    disjoint: tuple[int, ...] = ()  # the two disjoint, or related, classes that it would join


# What an axiom would do, to follow its name in a sentence.
CONFLICTS = {
    "cycle": "would close a cycle",
    "disjoint": "would contradict a disjointness",
    "related": "would put a concept above one that is skos:related to it",
    "deprecated": "would have a deprecated class as its parent",
    "part": "would take a part or an instance for a kind",
}


def find_conflicts(
    asserted: IndexedAxioms, instances: Counts, child: Ints, parent: Ints
) -> dict[int, Conflict]:
    """Add the edges in the order given, and return those that cannot go in, by position.

    An edge cannot go in if it closes a cycle, if it puts a class under a related one, or if it puts
    a class, or the subjects of a row of `instances`, under two disjoint classes. A clash that was
    there before is not its fault.

    Matrix products clear nearly all edges at once; only the suspects are tried one by one.
    """
    if not (asserted.constrains and len(child)):
        return {}
    merged = asserted.plus(child, parent)
    # What can come under disjoint classes: each class by itself, and then each tag set.
    starts = vstack([eye_array(merged.size, dtype=np.int64), merged.widened(instances)], "csr")
    troubled = _troubled_rows(asserted, merged, starts)
    reach = merged.closure(starts[troubled])
    # An edge is suspect if it is on a cycle, or if it leads from above a troubled row to a guarded
    # class, which is one with a disjoint or a related class.
    guarded = np.diff(asserted.disjoint.indptr) + np.diff(asserted.related.indptr)
    leads_to_guarded = np.asarray(merged.above @ guarded + guarded) > 0
    near_trouble = (np.bincount(reach.indices, minlength=merged.size) > 0)[child]
    suspect = merged.entails(parent, child) | (near_trouble & leads_to_guarded[parent])
    suspect &= ~asserted.entails(child, parent)
    if not suspect.any():
        return {}

    cleared = asserted.plus(child[~suspect], parent[~suspect])
    parents = _rows_as_sets(cleared.parents)
    # The line of a troubled row is all the classes that it is under, by the edges taken so far.
    lines = _rows_as_sets(cleared.closure(starts[troubled]))
    rows_reaching = reach.T.tocsr()
    axioms_of, related_to = _rows_as_sets(asserted.disjoint), _rows_as_sets(asserted.related)
    conflicts = {}
    for place in np.flatnonzero(suspect).tolist():
        low, high = int(child[place]), int(parent[place])
        gained = reached(parents, [high]) | {high}
        rows = row_of(rows_reaching, low)
        touched = {int(troubled[row]): lines[row] for row in rows if low in lines[row]}
        found = (_new_clash(line, gained, axioms_of) for line in touched.values())
        joined = (
            (start, other)
            for start, line in touched.items()
            for other in sorted((related_to[start] & gained) - line)
        )
        if low in gained:
            conflicts[place] = Conflict(low, high, "cycle")
        elif clash := next(filter(None, found), ()):
            conflicts[place] = Conflict(low, high, "disjoint", clash)
        elif clash := next(joined, ()):
            conflicts[place] = Conflict(low, high, "related", clash)
        else:
            parents[low].add(high)
            for line in touched.values():
                line |= gained
    return conflicts


def _troubled_rows(asserted: IndexedAxioms, merged: IndexedAxioms, starts: Counts) -> Ints:
    """The classes, and then the tag sets, that gain a clash from all the edges together."""
    gains = clashes(starts, merged) > clashes(starts, asserted)
    low, high = edges_of(asserted.related)
    gains[low[merged.entails(low, high) & ~asserted.entails(low, high)]] = True
    return np.flatnonzero(gains)


def clashes(rows: Counts, ontology: IndexedAxioms) -> Ints:
    """For each set of classes, how often it breaks a disjointness.

    A set that is under n classes of one disjointness axiom breaks that n - 1 times.
    """
    involved = np.flatnonzero(np.diff(ontology.disjoint.indptr))
    held = (rows @ ontology.lineages[:, involved]).sign() @ ontology.disjoint[involved]
    return np.asarray(held.sum(axis=1) - held.sign().sum(axis=1))


def _rows_as_sets(matrix: Counts) -> _Sets:
    rows, columns = edges_of(matrix)
    return grouped(zip(rows.tolist(), columns.tolist(), strict=True))


def _new_clash(line: set[int], gained: set[int], axioms_of: _Sets) -> tuple[int, ...]:
    """A gained class and another that are in one disjointness axiom, if there are two such."""
    holder = {axiom: member for member in sorted(line) for axiom in axioms_of[member]}
    for member in sorted(gained - line):
        for axiom in sorted(axioms_of[member]):
            if holder.setdefault(axiom, member) != member:
                return holder[axiom], member
    return ()
