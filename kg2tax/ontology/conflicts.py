"""Finds the edges that an ontology cannot take."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import vstack

from kg2tax.model import Counts, Ints, Mask
from kg2tax.ontology.indexed import IndexedAxioms


@dataclass(frozen=True)
class Conflict:
    child: int
    parent: int
    reason: Literal["cycle", "disjoint"]
    disjoint: tuple[int, ...] = ()  # the two classes that something would belong to


def find_conflicts(
    asserted: IndexedAxioms, instances: Counts, child: Ints, parent: Ints
) -> dict[int, Conflict]:
    """Add the edges in the order given, and return those that cannot go in, by position.

    An edge cannot go in if it closes a cycle, or if it puts a class, or the subjects of a row of
    `instances`, under two disjoint classes. A clash that was there before is not its fault.
    Matrix products clear nearly all edges at once; only the suspects are tried one by one.
    """
    if not len(asserted.child) and not asserted.disjoint.nnz:
        return {}
    merged = asserted.plus(child, parent)
    troubled, reach = _troubled_rows(asserted, merged, instances)
    leads_to_disjoint = np.asarray(merged.lineages @ asserted.disjoint.sum(axis=1)) > 0
    near_trouble = (np.bincount(reach.indices, minlength=merged.size) > 0)[child]
    suspect = merged.entails(parent, child) | (near_trouble & leads_to_disjoint[parent])
    suspect &= ~asserted.entails(child, parent)
    if not suspect.any():
        return {}

    cleared = asserted.plus(child[~suspect], parent[~suspect])
    parents = _rows_as_sets(cleared.parents)
    lines = _rows_as_sets(troubled @ cleared.lineages)
    rows_reaching = reach.T.tocsr()
    axioms_of = _rows_as_sets(asserted.disjoint)
    conflicts = {}
    for place in np.flatnonzero(suspect).tolist():
        low, high = int(child[place]), int(parent[place])
        gained = _lineage(parents, high)
        rows = rows_reaching.indices[rows_reaching.indptr[low] : rows_reaching.indptr[low + 1]]
        touched = [lines[row] for row in rows if low in lines[row]]
        clash = next(filter(None, (_new_clash(line, gained, axioms_of) for line in touched)), ())
        if low in gained:
            conflicts[place] = Conflict(low, high, "cycle")
        elif clash:
            conflicts[place] = Conflict(low, high, "disjoint", clash)
        else:
            parents[low].add(high)
            for line in touched:
                line |= gained
    return conflicts


def _troubled_rows(
    asserted: IndexedAxioms, merged: IndexedAxioms, instances: Counts
) -> tuple[Counts, Counts]:
    """The classes and tag sets that gain a clash from all edges together, and what they reach."""
    rows = vstack([asserted.lineages, asserted.widened(instances)], format="csr")
    gains: Mask = np.zeros(rows.shape[0], dtype=np.bool_)
    if asserted.disjoint.nnz:
        gains = _clashes(rows, merged) > _clashes(rows, asserted)
    return rows[gains], rows[gains] @ merged.lineages


def _clashes(rows: Counts, ontology: IndexedAxioms) -> Ints:
    involved = np.flatnonzero(np.diff(ontology.disjoint.indptr))
    held = (rows @ ontology.lineages[:, involved]).sign() @ ontology.disjoint[involved]
    return np.asarray(held.sum(axis=1) - held.sign().sum(axis=1))


def _rows_as_sets(matrix: Counts) -> defaultdict[int, set[int]]:
    found = defaultdict(set)
    entries = matrix.tocoo()
    for row, column in zip(entries.row.tolist(), entries.col.tolist(), strict=True):
        found[row].add(column)
    return found


def _lineage(parents: defaultdict[int, set[int]], start: int) -> set[int]:
    found, waiting = {start}, [start]
    while waiting:
        fresh = parents[waiting.pop()] - found
        found |= fresh
        waiting += fresh
    return found


def _new_clash(
    line: set[int], gained: set[int], axioms_of: defaultdict[int, set[int]]
) -> tuple[int, ...]:
    holder = {axiom: member for member in sorted(line) for axiom in axioms_of[member]}
    for member in sorted(gained - line):
        for axiom in sorted(axioms_of[member]):
            if holder.setdefault(axiom, member) != member:
                return holder[axiom], member
    return ()
