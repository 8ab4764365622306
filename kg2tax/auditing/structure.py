"""The checks of an audit that need no subjects."""

from collections import defaultdict
from itertools import compress

import numpy as np
import polars as pl
from scipy.sparse import eye_array

from kg2tax.auditing.against_data import Flag
from kg2tax.auditing.mending import SCHEME_PREDICATES
from kg2tax.core.dag import has_pairs
from kg2tax.core.datatypes import Term
from kg2tax.core.sparse import edges_of
from kg2tax.ontology.conflicts import clashes
from kg2tax.ontology.indexed import Edge, IndexedAxioms, ends, nothing_asserted

_Schemes = defaultdict[int | None, set[Term]]  # by the number of a concept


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
    homes, tops = _schemes_of(schemes, number)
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
        *_top_concepts(list(zip(child.tolist(), parent.tolist(), strict=True)), homes, tops),
        *_same_labels(labels, number, asserted, homes),
    ]


def _unsatisfiable(asserted: IndexedAxioms) -> list[Flag]:
    """Only the highest such classes, since those below them follow."""
    if not asserted.disjoint.nnz:
        return []
    is_empty = clashes(eye_array(asserted.size, dtype=np.int64, format="csr"), asserted) > 0
    strictly_above = (asserted.above > asserted.above.T).astype(np.int64)
    is_first = is_empty & (strictly_above @ (is_empty & asserted.named) == 0)
    return [Flag("unsatisfiable", "warning", at) for at in np.flatnonzero(is_first).tolist()]


def _schemes_of(schemes: pl.DataFrame, number: dict[Term, int]) -> tuple[_Schemes, _Schemes]:
    """The schemes that each concept is in, and those of which it is a top concept."""
    homes, tops = _Schemes(set), _Schemes(set)
    in_scheme, _, has_top = SCHEME_PREDICATES
    for subject, predicate, value in schemes.iter_rows():
        concept, scheme = (value, subject) if predicate == has_top else (subject, value)
        homes[number.get(concept)].add(scheme)
        if predicate != in_scheme:
            tops[number.get(concept)].add(scheme)
    return homes, tops


def _top_concepts(edges: list[Edge], homes: _Schemes, tops: _Schemes) -> list[Flag]:
    """A top concept may have a parent in another scheme."""
    return [
        Flag("top_concept", "warning", child, parent)
        for child, parent in (edges if tops else ())
        if tops[child] & (homes[parent] or tops[child])
    ]


def _same_labels(
    labels: pl.DataFrame, number: dict[Term, int], asserted: IndexedAxioms, homes: _Schemes
) -> list[Flag]:
    """Each class with the first that has one of its labels, unless their schemes differ.

    A concept that names no scheme is in those of its ancestors, or else may be in any.
    """
    at = pl.col("term").replace_strict(number, default=None, return_dtype=pl.Int64)
    table = labels.select("label", at=at, text=pl.col("label").str.to_lowercase()).drop_nulls()
    table = table.filter(~asserted.deprecated[table["at"].to_numpy()])
    table = table.filter(pl.col("text").is_duplicated()).sort("at", "label")
    firsts: dict[str, dict[Term | None, int]] = defaultdict(dict)  # by text, and then by scheme
    shared: dict[Edge, Term] = {}
    above = asserted.above
    for label, later, text in table.iter_rows():
        ancestors = above.indices[above.indptr[later] : above.indptr[later + 1]].tolist()
        own = homes[later] or {scheme for each in ancestors for scheme in homes[each]}
        seen = firsts[text]
        rivals = [seen.get(scheme, later) for scheme in (*own, None)] if own else seen.values()
        if (first := min(rivals, default=later)) != later:
            shared.setdefault((later, first), label)
        for scheme in own or (None,):
            seen.setdefault(scheme, later)
    one, other = ends(shared)
    apart = ~(asserted.entails(one, other) & asserted.entails(other, one))
    return [
        Flag("same_label", "warning", *pair, label=label)
        for pair, label in compress(shared.items(), apart)
    ]
