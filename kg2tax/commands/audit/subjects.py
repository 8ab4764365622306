"""Finds the subjects behind each finding, and the types that cause a clash."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from kg2tax.dag import has_pairs
from kg2tax.model import Counts, Ints
from kg2tax.ontology.audit import Flag, Kind
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.segments import entries_of
from kg2tax.taxonomy.witnesses import sets_by_second_tag, sets_with

_LACKING: tuple[Kind, ...] = ("unsupported", "inverted", "missing_type")
_CARRYING: tuple[Kind, ...] = ("deprecated", "undeclared")
# The subjects of these kinds bear a suggestion out, and nothing is wrong with them.
SUPPORTED: tuple[Kind, ...] = ("missing", "same_instances")


def sets_behind(
    flags: Sequence[Flag], sets: Counts, instances: Counts, asserted: IndexedAxioms
) -> tuple[Ints, Ints]:
    """Pairs of a flag's position and a tag set whose subjects it is about."""
    kinds = np.array([flag.kind for flag in flags], dtype=np.str_)
    child = np.array([flag.child for flag in flags], dtype=np.int64)
    parent = np.array([flag.parent for flag in flags], dtype=np.int64)
    sets = asserted.widened(sets)
    groups = [(_LACKING, sets, False), (SUPPORTED, sets, True)]
    if "disjoint" in kinds:
        groups.append((("disjoint",), asserted.closure(instances), True))
    carrying = np.flatnonzero(np.isin(kinds, _CARRYING))
    position, rows = sets_with(sets, child[carrying])
    found = [(carrying[position], rows)]
    for group, among, present in groups:
        places = np.flatnonzero(np.isin(kinds, group))
        position, rows = sets_by_second_tag(among, child[places], parent[places], present=present)
        found.append((places[position], rows))
    positions, all_rows = zip(*found, strict=True)
    return np.concatenate(positions), np.concatenate(all_rows)


def clash_causes(
    flags: Sequence[Flag], behind: tuple[Ints, Ints], instances: Counts, asserted: IndexedAxioms
) -> dict[tuple[int, int], list[int]]:
    """For a flag's position and one of its disjoint classes, the stated types that lead there.

    Each tag set blames its broadest type below the class. The commonest causes come first.
    """
    clashing = np.array([flag.kind == "disjoint" for flag in flags], dtype=np.bool_)[behind[0]]
    causes: dict[tuple[int, int], list[int]] = defaultdict(list)
    if not clashing.any():
        return causes
    position, rows = behind[0][clashing], behind[1][clashing]
    owner, places = entries_of(instances, rows)
    tag = instances.indices[places].astype(np.int64)
    depth = np.diff(asserted.above.indptr)[tag]
    for side in ([flag.child for flag in flags], [flag.parent for flag in flags]):
        target = np.array(side, dtype=np.int64)[position[owner]]
        columns = {"owner": owner, "flag": position[owner], "target": target, "tag": tag}
        blamed = (
            pl.DataFrame({**columns, "depth": np.where(tag == target, -1, depth)})
            .filter(has_pairs(asserted.lineages, tag, target))
            .sort("depth", "tag")
            .unique("owner", keep="first")
        )
        ranked = (
            blamed.group_by("flag", "target", "tag").len().sort(-pl.col("len").cast(int), "tag")
        )
        for flag, disjoint_class, cause, _ in ranked.iter_rows():
            causes[flag, disjoint_class].append(cause)
    return causes
