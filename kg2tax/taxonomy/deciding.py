"""Applies the decisions to a taxonomy. They inform every probability, and edit only its outline."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from kg2tax.core.dag import taxonomy_of
from kg2tax.core.datatypes import Basis, Outcome, Term
from kg2tax.export.minting import MINTED_CLASS
from kg2tax.ontology.conflicts import Conflict, Reason
from kg2tax.ontology.indexed import ends
from kg2tax.rdf.terms import local_name
from kg2tax.review.decisions import InventionDecision
from kg2tax.taxonomy.constraints import is_among
from kg2tax.taxonomy.consulting import Advice
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.new_classes import ExtendedTaxonomy
from kg2tax.taxonomy.outline import Outline, as_decided
from kg2tax.taxonomy.reconcile import settle
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy, in_order
from kg2tax.taxonomy.selection import select_admissible
from kg2tax.taxonomy.settings import Settings


def is_about_inventions(dataset: Dataset) -> bool:
    return bool(_made_up(dataset))


def with_edits(
    before: ReconciledTaxonomy, dataset: Dataset, settings: Settings, advice: Advice
) -> ReconciledTaxonomy:
    """`before` is the result for the same dataset without decisions."""
    outline = replace(before.outline, wants_invented=settings.new_classes)
    selected, withheld = select_admissible(advice.scored, dataset, settings)
    # The edges that conflict with a decision, which then count as rejected.
    overruled: dict[tuple[Term, Term], tuple[Reason, list[Term]]] = {}
    while True:
        parents = as_decided(outline, dataset.decisions, set(dataset.real_classes), overruled)
        edited = _numbered(parents, before, dataset, outline)
        used = np.array([term in parents for term in edited.naming.terms])
        result = in_order(dataset, settings, advice, selected, withheld, edited, used)
        taxonomy, conflicts = settle(result.taxonomy, dataset.cooccurrence, result.rules)
        terms = result.asserted.terms
        fresh = {(terms[each.child], terms[each.parent]): each for each in conflicts}
        if fresh.keys() <= overruled.keys():
            break
        overruled |= {
            pair: (each.reason, [terms[at] for at in each.disjoint]) for pair, each in fresh.items()
        }

    stands = partial(
        is_among, list(zip(taxonomy.child.tolist(), taxonomy.parent.tolist(), strict=True))
    )
    scored, number = result.scored, dict(zip(terms, range(len(terms)), strict=True))
    refused = {(each.child, each.parent): each for each in result.conflicts}
    for (child, parent), (reason, clash) in overruled.items():
        if {child, parent} <= number.keys():
            edge = number[child], number[parent]
            refused[edge] = Conflict(*edge, reason, tuple(map(number.__getitem__, clash)))
    is_written, is_raised = stands(scored.child, scored.parent), scored.outcome == Outcome.WRITTEN
    scored = replace(
        scored,
        outcome=np.select(
            [is_written, is_raised], [Outcome.WRITTEN, Outcome.ABSTAINED], scored.outcome
        ),
        abstention=np.where(is_raised, len(scored.reasons), scored.abstention),
        reasons=(*scored.reasons, "Only your other decisions speak for writing it."),
    )
    conflicts = list(compress(refused.values(), ~stands(*ends(refused))))
    return replace(
        result,
        scored=scored,
        taxonomy=taxonomy,
        conflicts=conflicts,
        before=outline,
        overruled=tuple(overruled),
    )


def _made_up(dataset: Dataset) -> set[Term]:
    """The classes that decisions name, and that kg2tax or a reviewer has invented."""
    decisions = dataset.decisions
    named = {
        *decisions.classes,
        *(term for made in decisions.axioms for term in (made.child, made.parent)),
    }
    return {term for term in named if term.startswith(MINTED_CLASS)}.difference(
        (dataset.undecided or dataset).real_classes
    )


def _numbered(
    parents: dict[Term, list[Term]], before: ReconciledTaxonomy, dataset: Dataset, outline: Outline
) -> ExtendedTaxonomy:
    names = dict(zip(dataset.naming.terms, dataset.naming.names, strict=True))
    minted, real = {}, set(dataset.real_classes)
    for term in sorted(_made_up(dataset).union(outline.invented)):
        verdict = dataset.decisions.classes.get(term, InventionDecision())
        if (own := verdict.iri or term) in parents or term in outline.invented:
            minted[term] = own
            # An accepted axiom keeps its class, even if the data no longer suggests that.
            hint = local_name(term).rpartition("_")[0].replace("_", " ") or local_name(term)
            if own in parents and own not in real:
                names[own] = verdict.name or outline.invented.get(term, hint)
    number = dict(zip(names, range(len(names)), strict=True))
    pairs = [(child, parent) for child, above in parents.items() for parent in above]
    child, parent = ends([(number[low], number[high]) for low, high in pairs])
    terms, first = before.naming.terms, before.taxonomy
    bases = {
        (terms[low], terms[high]): basis
        for low, high, basis in zip(
            first.child.tolist(), first.parent.tolist(), first.basis.tolist(), strict=True
        )
    }
    basis = np.array([bases.get(pair, Basis.DECISION) for pair in pairs], dtype=np.int64)
    tied = (
        [number[terms[at]] for at in group if terms[at] in parents] for group in first.unordered
    )
    edited = taxonomy_of(
        len(names),
        child,
        parent,
        0 * child,
        basis,
        unordered=tuple(tuple(group) for group in tied if group[1:]),
    )
    naming = replace(dataset.naming, terms=list(names), names=list(names.values()))
    return ExtendedTaxonomy(edited, naming, minted)
