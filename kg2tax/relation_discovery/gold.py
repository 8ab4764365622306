"""Reads the known relations of pairs, and scores clusters against them."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO
from unicodedata import normalize

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from kg2tax.core.datatypes import Ints
from kg2tax.core.errors import InputError, UsageError, fault_in
from kg2tax.options import PathName
from kg2tax.relation_discovery.clustering.groups import renumbered
from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.text.mentions import is_json_lines, records
from kg2tax.sources.files.inputs import Input, decoded, file_inputs
from kg2tax.sources.files.limits import whole


@dataclass(frozen=True)
class RelationScores:
    """Clusters are mapped one to one onto relations, so as to match the most pairs.

    Attributes:
        precision: The matched share of the pairs in mapped clusters.
        recall: The matched share of all pairs.
        f1: The harmonic mean of the two.
        b_cubed_precision: For a pair, the share of its cluster that has its relation, on average.
        b_cubed_recall: For a pair, the share of its relation that is in its cluster, on average.
        b_cubed_f1: The harmonic mean of those two.
        ari: The adjusted Rand index, which is 0 for chance and 1 for full agreement.
        pairs: How many pairs were scored.
        relations: How many known relations those have.
    """

    precision: float
    recall: float
    f1: float
    b_cubed_precision: float
    b_cubed_recall: float
    b_cubed_f1: float
    ari: float
    pairs: int
    relations: int


def score(clusters: Ints, relations: Ints) -> RelationScores:
    """An unassigned pair is never matched, and is a cluster of its own for B³ and ARI.

    >>> round(score(np.array([0, 0, 1, 2]), np.array([5, 5, 7, 7])).f1, 3)
    0.857
    """
    # Importing scipy.optimize takes longer than most runs, which need no scores.
    from scipy.optimize import linear_sum_assignment

    size, assigned = len(clusters), clusters != UNASSIGNED
    truth = renumbered(relations)
    relation_sizes = np.bincount(truth)
    found = renumbered(clusters[assigned])
    shape = (len(np.bincount(found)), len(relation_sizes))
    overlap = coo_array((np.ones(len(found)), (found, truth[assigned])), shape=shape).toarray()
    cluster_sizes = overlap.sum(axis=1)

    # Of mappings that match equally many pairs, the one with the smallest clusters wins, so that
    # the numbering never decides. What is subtracted adds up to less than one matched pair.
    gain = overlap - cluster_sizes[:, None] / (size + 1)
    rows, columns = linear_sum_assignment(gain, maximize=True)
    matched = overlap[rows, columns].sum()
    precision, recall = matched / max(cluster_sizes[rows].sum(), 1), matched / size

    # B³ sums overlap² / size over all cells, and then adds each unassigned pair as a cell of one.
    squares = np.square(overlap)
    b_precision = ((squares / cluster_sizes[:, None]).sum() + (~assigned).sum()) / size
    alone = (1 / relation_sizes[truth[~assigned]]).sum()
    b_recall = ((squares / relation_sizes).sum() + alone) / size

    # ARI counts how often two pairs share both a cluster and a relation, a cluster, or a relation.
    both, in_cluster, in_relation, in_all = (
        float((counts * (counts - 1.0)).sum())
        for counts in (overlap, cluster_sizes, relation_sizes, np.array([size]))
    )
    by_chance = in_cluster * in_relation / max(in_all, 1)
    room = (in_cluster + in_relation) / 2 - by_chance
    ari = (both - by_chance) / room if room else 1.0
    mapped, b_cubed = _with_f1(precision, recall), _with_f1(b_precision, b_recall)
    return RelationScores(*mapped, *b_cubed, ari, size, len(relation_sizes))


def _with_f1(precision: float, recall: float) -> tuple[float, float, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision else 0
    return float(precision), float(recall), float(f1)


class Gold:
    """The known relations. `table` has, as text, the columns that name a pair and `relation`."""

    def __init__(self, path: PathName, keys: Sequence[str]) -> None:
        """From a table with those columns, or from JSON Lines with a `relation` field."""
        file, *more = file_inputs([os.fspath(path)])
        if more:
            raise UsageError("`gold` takes one file.")
        is_json = is_json_lines(file.name)
        if is_json and "line" not in keys:
            raise UsageError("For a graph, `gold` takes a table of subject, object and relation.")
        columns = [*keys, "relation"]
        known: dict[tuple[str, ...], str] = {}
        with file.open() as (stream, _):
            rows = _fields(stream, file.name) if is_json else _cells(stream, file, columns)
            for line, (*key, spelling) in rows:
                # A name typed in two ways would silently count as two relations.
                relation = " ".join(normalize("NFKC", spelling).casefold().split())
                if relation and known.setdefault(tuple(key), relation) != relation:
                    cause = f"this pair already has the relation {known[tuple(key)]!r}"
                    raise fault_in(file.name, line, cause, "A pair can have only one.")
        if not known:
            raise InputError(f"{file.name} gives no pair a relation.", source=file.name)
        self.table = pl.DataFrame([(*key, it) for key, it in known.items()], columns, orient="row")
        # The name stands in warnings, which must not show the user's folders.
        self.path, self._name = file.path, file.path.name if file.path else file.name

    def scored(self, keys: pl.DataFrame, clusters: Ints) -> tuple[RelationScores, list[str]]:
        """Over the pairs that both sides have, with a warning for each side that has more."""
        both = keys.cast(pl.String).with_columns(cluster=clusters).join(self.table, on=keys.columns)
        if both.is_empty():
            firsts = f"Its first is {self.table.row(0)[:-1]}, and the source's is {keys.row(0)}."
            raise InputError(f"{self._name} names none of the pairs. {firsts}", source=self._name)
        relations = both["relation"].rank("dense").cast(pl.Int64).to_numpy()
        unscored = {
            f"Pairs in {self._name} but not in the source": len(self.table) - len(both),
            f"Pairs without a relation in {self._name}": len(keys) - len(both),
        }
        warnings = [f"{what}, and so not scored: {n:,}." for what, n in unscored.items() if n]
        return score(both["cluster"].to_numpy(), relations), warnings


def _fields(stream: BinaryIO, name: str) -> Iterator[tuple[int, list[str]]]:
    for line, record in records(stream, name):
        relation = record.get("relation")
        yield line, [str(line), "" if relation is None else str(relation)]


def _cells(stream: BinaryIO, file: Input, columns: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its cells in these columns. An IRI loses any angle brackets."""
    name, delimiter = file.name, "," if file.extension == ".csv" else "\t"
    text = decoded(whole(stream, name), name)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
    try:
        header = [cell.lower() for cell in next(rows, [])]
        if not set(columns) <= set(header):
            marks = "commas" if delimiter == "," else "tabs"
            cause = f"the header must name the columns {', '.join(columns)}, separated by {marks}"
            raise fault_in(name, max(reader.line_num, 1), cause)
        places = [header.index(column) for column in columns]
        for row in rows:
            if len(row) <= max(places) or any(row[len(header) :]):
                cause = f"{len(row)} cells under a header of {len(header)}"
                raise fault_in(name, reader.line_num, cause)
            yield reader.line_num, [row[at].removeprefix("<").removesuffix(">") for at in places]
    except csv.Error as error:
        raise fault_in(name, reader.line_num, str(error)) from error
