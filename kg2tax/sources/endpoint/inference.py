"""Notices that a store may be reasoning, and takes back the types that it may have added."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg2tax.core.arrays import incidence
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import Tag, Term
from kg2tax.core.errors import IncompleteResultError
from kg2tax.rdf.terms import is_iri
from kg2tax.rdf.vocabulary import RDFS, SUBCLASS_OF, TYPE, is_reserved
from kg2tax.sources.endpoint.patterns import BARE
from kg2tax.sources.endpoint.reads import statements
from kg2tax.sources.endpoint.signatures import Signatures
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.binding import Query, is_valid_iri
from kg2tax.sparql.reader import BATCH
from kg2tax.sparql.scope import Scope

WARNING = (
    "The store infers types from its ontology, or may do so: no subject lacks a parent of its "
    "classes. A type that an axiom entails is no evidence for that axiom, so such types are left "
    "out. If the store has no reasoner, say so with `asserted=True`."
)


def without_inferred(scope: Scope, found: Signatures, selection: Selection) -> Signatures | None:
    """Each subject with only its most specific types. None if the types are asserted ones."""
    column = {
        tag.value: place
        for place, tag in enumerate(found.tags)
        if tag.predicate == TYPE and is_valid_iri(tag.value) and not is_reserved(tag.value)
    }
    column.pop(BARE, None)
    if not column or selection.asserted or scope.reader.dialect.gives_asserted:
        return None
    stored = statements(scope.with_results, [SUBCLASS_OF], list(column)).select("s", "o").rows()
    # The store may reason with its own ontology, or with a file that it does not show.
    suspects = [
        edges
        for axioms in (stored, selection.known_axioms)
        if (edges := _never_broken(axioms, column, found, selection.tags_under is None))
    ]
    if selection.subject_class or selection.subject_query:
        suspects = [edges for edges in suspects if not _broken_elsewhere(scope, found.tags, edges)]
    may_reason = suspects or _infers_from_properties(scope)
    if not may_reason or scope.reader.client.status_rules_out_reasoning():
        return None
    if not suspects:
        # Domains and ranges give types too, and those cannot be taken back.
        return found
    child, parent = np.array([edge for edges in suspects for edge in edges], dtype=np.int64).T
    above = ancestors(len(found.tags), child, parent)
    # Classes that are above each other are equivalent, and neither is taken back.
    entailed = found.rows @ (above - above.multiply(above.T))
    kept = csr_array(found.rows - found.rows.multiply(entailed.sign()))
    kept.eliminate_zeros()
    return replace(found, rows=kept)


def has_reasoner(scope: Scope) -> bool:
    """Many reasoners make each class a subclass of itself, which no author of an ontology does."""
    classes = scope.reader.probe(scope.with_results.bind("ontology/some_subclasses"))["s"]
    axioms = statements(scope.with_results, [SUBCLASS_OF], classes.to_list())
    return 0 < len(classes) == len(axioms.filter(pl.col("s") == pl.col("o")))


def _broken_elsewhere(scope: Scope, tags: Sequence[Tag], edges: Sequence[tuple[int, int]]) -> bool:
    """Whether any subject of the store, chosen or not, has a child class and lacks its parent."""
    rows = " ".join(f"({tags[low].value} {tags[high].value})" for low, high in edges[:BATCH])
    axioms = Query(f"VALUES (?child ?parent) {{ {rows} }}")
    with suppress(IncompleteResultError):
        return scope.with_results.finds("ontology/lacks_parent", axioms=axioms)
    return False


def _infers_from_properties(scope: Scope) -> bool:
    if not has_reasoner(scope):
        return False
    axioms = statements(scope.with_results, RDFS.all("domain range"), None)
    return any(not (is_reserved(s) or is_reserved(o)) for s, _, o in axioms.iter_rows())


def _never_broken(
    axioms: Sequence[tuple[Term, Term]], column: Mapping[Term, int], found: Signatures, whole: bool
) -> list[tuple[int, int]]:
    """The axioms between tags, unless some subject lacks a parent that a reasoner would give it.

    A parent that is no tag is lacked by every subject. That proves nothing if the tags are not
    `whole`, as under `tags_under`.
    """
    tested = [
        (column[child], column.get(parent, -1))
        for child, parent in axioms
        if child in column and child != parent and is_iri(parent) and not is_reserved(parent)
        if whole or parent in column
    ]
    if not tested or min(parent for _, parent in tested) < 0:
        return []
    size, (low, high) = len(found.tags), np.array(tested, dtype=np.int64).T
    entailed = (found.rows @ incidence(low, high, (size, size))).sign()
    return tested if entailed.multiply(found.rows).sum() == entailed.sum() else []
