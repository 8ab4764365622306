"""The checks of an audit that need no subjects."""

from collections import defaultdict

import numpy as np
import polars as pl
from scipy.sparse import eye_array

from kg2tax.dag import has_pairs
from kg2tax.model import Term
from kg2tax.ontology.audit import Flag
from kg2tax.ontology.conflicts import clashes
from kg2tax.ontology.indexed import Edge, IndexedAxioms, nothing_asserted
from kg2tax.ontology.mending import SCHEME_PREDICATES
from kg2tax.scoring.pairs import edges_of


def audit_structure(
    asserted: IndexedAxioms, schemes: pl.DataFrame, labels: pl.DataFrame
) -> list[Flag]:
    """`schemes` has the triples of `SCHEME_PREDICATES`, and `labels` a `term` and its `label`."""
    child, parent = asserted.child[asserted.stated], asserted.parent[asserted.stated]
    closing = asserted.entails(parent, child)
    # An equivalence that is stated as such is no cycle.
    circle = nothing_asserted(asserted.size).plus(child[closing], parent[closing])
    plain = nothing_asserted(asserted.size).plus(child[~closing], parent[~closing])
    is_redundant = has_pairs((plain.parents @ plain.above).sorted_indices(), child, parent)
    one, other = edges_of(asserted.related)
    number = {term: at for at, term in enumerate(asserted.terms)}
    found = {
        "cycle": np.column_stack([child, parent])[closing & circle.entails(parent, child)],
        "related": np.column_stack([one, other])[asserted.entails(one, other)],
        "redundant": np.column_stack([child, parent])[is_redundant],
    }
    return [
        *_unsatisfiable(asserted),
        *(Flag("cycle", "warning", *edge) for edge in found["cycle"].tolist()),
        *(Flag("related", "warning", *edge) for edge in found["related"].tolist()),
        *(Flag("redundant", "info", *edge) for edge in found["redundant"].tolist()),
        *_top_concepts(list(zip(child.tolist(), parent.tolist(), strict=True)), schemes, number),
        *_same_labels(labels, number, asserted),
    ]


def _unsatisfiable(asserted: IndexedAxioms) -> list[Flag]:
    """Only the highest such classes, since those below them follow."""
    if not asserted.disjoint.nnz:
        return []
    is_empty = clashes(eye_array(asserted.size, dtype=np.int64, format="csr"), asserted) > 0
    strictly_above = (asserted.above > asserted.above.T).astype(np.int64)
    is_first = is_empty & (strictly_above @ (is_empty & asserted.named) == 0)
    return [Flag("unsatisfiable", "warning", at) for at in np.flatnonzero(is_first).tolist()]


def _top_concepts(edges: list[Edge], schemes: pl.DataFrame, number: dict[Term, int]) -> list[Flag]:
    """A top concept may have a parent in another scheme."""
    homes: dict[int | None, set[Term]] = defaultdict(set)
    tops: dict[int | None, set[Term]] = defaultdict(set)
    in_scheme, _, has_top = SCHEME_PREDICATES
    for subject, predicate, value in schemes.iter_rows():
        concept, scheme = (value, subject) if predicate == has_top else (subject, value)
        homes[number.get(concept)].add(scheme)
        if predicate != in_scheme:
            tops[number.get(concept)].add(scheme)
    return [
        Flag("top_concept", "warning", child, parent)
        for child, parent in (edges if tops else ())
        if tops[child] & (homes[parent] or tops[child])
    ]


def _same_labels(
    labels: pl.DataFrame, number: dict[Term, int], asserted: IndexedAxioms
) -> list[Flag]:
    """Each class once, with the first that has one of its labels in the same language."""
    at = pl.col("term").replace_strict(number, default=None, return_dtype=pl.Int64)
    table = labels.select(at=at, label=pl.col("label").str.to_lowercase()).drop_nulls()
    table = table.filter(~asserted.deprecated[table["at"].to_numpy()])
    table = table.with_columns(first=pl.min("at").over("label")).filter(
        pl.col("at") != pl.col("first")
    )
    later, first = table.select("at", "first").unique().sort("at", "first").to_numpy().T
    apart = ~(asserted.entails(later, first) & asserted.entails(first, later))
    return [
        Flag("same_label", "warning", *pair)
        for pair in np.column_stack([later, first])[apart].tolist()
    ]
