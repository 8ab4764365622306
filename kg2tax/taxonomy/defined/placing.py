"""Brings the defined classes into a taxonomy: before the decisions edit it, and after."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from kg2tax.core import arrays
from kg2tax.core.arrays import distinct_rows, ends, incidence, is_among, pairs_of
from kg2tax.core.dag import reacher
from kg2tax.core.datatypes import Basis, Edge, Ints, Outcome, ScoredEdges, Taxonomy, Term
from kg2tax.rdf.vocabulary import INCOMING, THING
from kg2tax.sources.tag_sets import DROPPED
from kg2tax.taxonomy.defined import Defined, Discovery
from kg2tax.taxonomy.defined.members import members_of
from kg2tax.taxonomy.outline import Outline
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring import without_probabilities
from kg2tax.taxonomy.scoring.decode import written


def edges_of(found: Discovery) -> dict[tuple[Term, Term], int]:
    """With the `Basis` of each. A class's strongest parent comes first, and its base last."""
    edges = {(c.term, up): int(Basis.VALUES) for c in found.classes.values() for up in c.parents}
    if found.scored:
        induced = written(found.scored)
        for (low, high), basis in zip(
            pairs_of(induced.child, induced.parent), induced.basis, strict=True
        ):
            edges.setdefault((found.ordered[low], found.ordered[high]), int(basis))
    under_base = ((each.term, each.base) for each in found.classes.values() if each.base != THING)
    return edges | dict.fromkeys(under_base, Basis.VALUES)


def with_defined(outline: Outline, found: Discovery, real: set[Term]) -> Outline:
    """The classes of a doubtful split are in it too, and are written once they are accepted."""
    parents = defaultdict(list, {child: list(above) for child, above in outline.parents.items()})
    for child, parent in edges_of(found):
        parents[child] += [parent] * (parent not in parents[child])
    made = {term: each.name for term, each in found.classes.items() if term not in real}
    return replace(
        outline,
        classes=list(dict.fromkeys([*outline.classes, *found.classes])),
        parents=dict(parents),
        invented={**outline.invented, **made},
        optional={*outline.optional, *made}.difference(found.ordered, found.shapes),
        splits={
            c.term: each.key for each in found.divisions for c in each.classes if c.term in made
        },
    )


def with_members(result: ReconciledTaxonomy) -> ReconciledTaxonomy:
    """Each defined class gets the subjects that a reasoner would find for it.

    Those may be in its base only by the taxonomy, so this waits until the taxonomy is final.
    """
    dataset, taxonomy, tagging = result.dataset, result.taxonomy, result.dataset.tagging
    assert tagging.valued
    read, asserted = tagging.valued.tag_sets, result.asserted.plus(taxonomy.child, taxonomy.parent)
    places, classes = _written(result)
    of_class = incidence(
        np.arange(len(places)), np.array(places, np.int64), (len(places), asserted.size)
    )
    number, merges = result.naming.number, dataset.decisions.merges
    column = number | {tag: number[into] for tag, into in merges.items() if into in number}
    stated = asserted.widened(dataset.tag_sets.sets)[tagging.set_of_read_set]
    own, known = csr_array(stated.shape, dtype=np.int64), -1
    # A decision may have put a defined class under the base of another.
    while own.nnz > known:
        known, types = own.nnz, asserted.closure((stated + own).sign().tocsr())
        own = (members_of(classes, read, types, column) @ of_class).sign().tocsr()

    # The tag sets are told apart by the defined classes, and by no other value.
    rows = np.arange(len(read.weights))
    plain = incidence(rows, tagging.set_of_read_set, (len(rows), len(dataset.tag_sets.weights)))
    # A node that is only ever an object is no subject, unless it is in a class.
    is_said = np.array([tag.value != INCOMING for tag in read.tags], dtype=np.bool_)
    kept = (np.diff(own.indptr) > 0) | (read.sets @ is_said > 0) | (np.diff(read.sets.indptr) == 0)
    set_of = np.full(len(rows), DROPPED)
    both = csr_array(hstack([plain, own[:, : taxonomy.size]], "csr"))
    distinct, set_of[kept] = distinct_rows(both[kept])
    tagging = tagging.regrouped(set_of)
    definitions = defaultdict(list)
    for place, each in zip(places, classes, strict=True):
        definitions[place].append(each)
    result = replace(
        result,
        dataset=replace(dataset, tagging=tagging),
        definitions=dict(definitions),
        by_definition=distinct[:, plain.shape[1] :],
    )
    return _with_evidence(result)


def _written(result: ReconciledTaxonomy) -> tuple[list[int], list[Defined]]:
    """Each definition, and the class that it is written for: its own, or one it is merged into."""
    found, number = result.dataset.discovery, _numbers(result)
    terms = [term for term in found.classes if number.get(term, -1) in range(result.taxonomy.size)]
    terms.sort(key=result.dataset.decisions.merges.__contains__)
    classes = {term: found.classes[term] for term in terms}
    # A class takes in the narrower values, but not one whose own class was moved out from under it.
    above = reacher((term, up) for term, each in found.classes.items() for up in each.parents)
    for term in terms:
        stays = {number[term], *arrays.row_of(result.ancestors, number[term]).tolist()}
        higher = above([term]) if found.classes[term].value else ()
        for up in (up for up in higher if up in classes and number[up] not in stays):
            (clause,), gone = classes[up].clauses, set(found.classes[term].clauses[0])
            kept = tuple(tag for tag in clause if tag not in gone)
            classes[up] = replace(classes[up], clauses=(kept,))
    return [number[term] for term in terms], list(classes.values())


def _numbers(result: ReconciledTaxonomy) -> dict[Term, int]:
    """The number of the class that each defined one has become."""
    merges, number = result.dataset.decisions.merges, result.naming.number
    kept = {term: merges.get(term, term) for term in result.dataset.discovery.classes}
    become = {term: result.minted.get(into, into) for term, into in kept.items()}
    return {term: number[into] for term, into in become.items() if into in number}


def _with_evidence(result: ReconciledTaxonomy) -> ReconciledTaxonomy:
    """Adds the candidate axioms of the defined classes to the others, and counts their support."""
    found, taxonomy, number = result.dataset.discovery, result.taxonomy, _numbers(result)
    numbers = result.naming.number | number
    given = [
        (numbers[low], numbers[high])
        for (low, high), basis in edges_of(found).items()
        if basis == Basis.VALUES and low in numbers and high in numbers
    ]
    child, parent = ends(given)
    certain = without_probabilities(
        Taxonomy(0, child, parent, child, np.full(len(child), Basis.VALUES))
    )
    tables = [replace(certain, probability=np.ones(len(child)), direct=np.ones(len(child)))]
    if found.scored:
        renumbered = np.array([number.get(term, taxonomy.size) for term in found.ordered])
        child, parent = renumbered[found.scored.child], renumbered[found.scored.parent]
        tables.append(replace(found.scored, child=child, parent=parent))
    final = pairs_of(taxonomy.child, taxonomy.parent)
    scored = _joined(result.scored, [_settled(table, final, result) for table in tables])
    is_defined = np.isin(taxonomy.child, list(result.definitions))
    support = taxonomy.support.copy()
    support[is_defined] = _shared(result, taxonomy.child[is_defined], taxonomy.parent[is_defined])
    return replace(result, scored=scored, taxonomy=replace(taxonomy, support=support))


def _settled(scored: ScoredEdges, final: Sequence[Edge], result: ReconciledTaxonomy) -> ScoredEdges:
    """The rows between two written classes, with their support and with what became of them."""
    is_kept = np.maximum(scored.child, scored.parent) < result.taxonomy.size
    scored = scored[is_kept & (scored.child != scored.parent)]
    outcome = np.where(scored.outcome == Outcome.WRITTEN, Outcome.OUTRANKED, scored.outcome)
    outcome[is_among(final, scored.child, scored.parent)] = Outcome.WRITTEN
    return replace(scored, outcome=outcome, support=_shared(result, scored.child, scored.parent))


def _shared(result: ReconciledTaxonomy, child: Ints, parent: Ints) -> Ints:
    sets = result.all_memberships
    both = csr_array(sets.multiply(result.class_sets.weights[:, None]).T)[np.unique(child)] @ sets
    return arrays.at(both, np.searchsorted(np.unique(child), child), parent).astype(np.int64)


def _joined(first: ScoredEdges, others: Sequence[ScoredEdges]) -> ScoredEdges:
    """One table, sorted by child. Of two rows for one axiom, the earlier stays."""
    tables = [first, *others]
    names = [name for name, cells in vars(first).items() if isinstance(cells, np.ndarray)]
    columns: dict[str, Any] = {n: np.concatenate([getattr(t, n) for t in tables]) for n in names}
    parts = {
        name: np.concatenate([each.parts.get(name, np.zeros(len(each.child))) for each in tables])
        for name in sorted(set().union(*(each.parts for each in tables)))
    }
    # A model's answers add reasons after the usual ones.
    reasons = max((each.reasons for each in tables), key=len)
    whole = replace(first, parts=parts, reasons=reasons, **columns)
    rows = np.unique(whole.child * first.size + whole.parent, return_index=True)[1]
    return whole[rows[np.lexsort((rows, whole.child[rows]))]]
