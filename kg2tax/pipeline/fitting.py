"""Learns a taxonomy, and fits it to the existing ontology and the user's decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kg2tax.decisions import Decision, read_decisions
from kg2tax.errors import InputError, UsageError
from kg2tax.model import TOP, Basis, Mask, Tag, TagSets, Taxonomy, Term
from kg2tax.ontology.background import Background, background_of
from kg2tax.ontology.conflicts import Conflict, find_conflicts
from kg2tax.ontology.indexed import nothing_asserted, spread
from kg2tax.ontology.reconcile import Constraints, Edge, ends, reconcile, supports
from kg2tax.pipeline.dataset import Dataset
from kg2tax.pipeline.methods import Method, learn
from kg2tax.pipeline.naming import names_of, read_labels
from kg2tax.rdf.vocabulary import is_reserved
from kg2tax.sources.options import PathName
from kg2tax.tag_sets import incidence


@dataclass(frozen=True)
class ReconciledTaxonomy:
    dataset: Dataset
    method: Method
    taxonomy: Taxonomy
    background: Background
    conflicts: list[Conflict]
    decisions: list[Decision]
    rules: Constraints

    @property
    def entailed_sets(self) -> TagSets:
        """With the types that the ontology gives, so that a store need not state them."""
        taxonomy, tag_sets = self.taxonomy, self.dataset.tag_sets
        given = np.isin(taxonomy.basis, (Basis.ONTOLOGY, Basis.DECISION))
        upwards = incidence(taxonomy.child[given], taxonomy.parent[given], (taxonomy.size,) * 2)
        if not upwards.nnz:
            return tag_sets
        return replace(tag_sets, sets=spread(tag_sets.sets, upwards).sorted_indices())

    @cached_property
    def edges(self) -> pl.DataFrame:
        """As in `Hierarchy`."""
        taxonomy, asserted = self.taxonomy, self.background.asserted
        child, parent = taxonomy.child, taxonomy.parent
        standing = asserted.states(child, parent).astype(int) + asserted.entails(child, parent)
        accepted = [low * taxonomy.size + high for low, high in self.rules.accepted]
        return pl.DataFrame(
            {
                "child": child,
                "parent": parent,
                "support": taxonomy.support,
                "confidence": taxonomy.support / np.maximum(self.dataset.tag_sets.counts[child], 1),
                "basis": pl.Series([basis.name.lower() for basis in Basis]).gather(taxonomy.basis),
                "status": pl.Series(["new", "entailed", "known"]).gather(standing),
                "accepted": np.isin(child * taxonomy.size + parent, accepted),
            }
        )


def load_decisions(path: PathName | None, min_confidence: float) -> list[Decision]:
    """Checks what can be checked before the long read."""
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"--min-confidence must be between 0 and 1, not {min_confidence}.")
    return read_decisions(Path(path)) if path else []


def fit(
    dataset: Dataset, method: Method, decisions: list[Decision], min_confidence: float
) -> ReconciledTaxonomy:
    background = background_of(dataset.ontology, dataset.naming.terms)
    tag_count = len(dataset.naming.terms)
    dataset, induced = learn(dataset, method, _has_parent(background)[:tag_count])
    tops = np.flatnonzero(induced.strongest_parent[:tag_count] == TOP)
    broader = background.asserted.classes_above(tops, tag_count)
    inherited = {background.terms[index] for index in broader[background.named[broader]]}
    added = (inherited | _accepted_classes(dataset, decisions)).difference(
        dataset.naming.terms[tag_count:]
    )
    dataset = _with_classes(dataset, sorted(added))
    induced = replace(induced, size=len(dataset.naming.terms))
    if induced.size > tag_count:
        background = background_of(dataset.ontology, dataset.naming.terms)

    number = {term: index for index, term in enumerate(dataset.naming.terms)} if decisions else {}
    verdicts = {
        (number[decision.child], number[decision.parent]): decision
        for decision in decisions
        if decision.child in number and decision.parent in number
    }
    if len(verdicts) < len(decisions):
        dataset.notes.append(
            f"Rejected axioms that name a class which is not in the data: "
            f"{len(decisions) - len(verdicts)}."
        )
    rules = Constraints(
        background.asserted,
        dataset.instances,
        accepted=[edge for edge, decision in verdicts.items() if decision.accept],
        rejected={edge for edge, decision in verdicts.items() if not decision.accept},
        min_confidence=min_confidence,
        strict_tree=method.strict_tree,
    )
    _check_accepted(rules, verdicts, background)
    taxonomy, conflicts = reconcile(induced, dataset.together, rules)
    if taxonomy.size > tag_count:
        dataset, taxonomy = _with_inherited_subjects(dataset, taxonomy, tag_count)
    return ReconciledTaxonomy(dataset, method, taxonomy, background, conflicts, decisions, rules)


def _has_parent(background: Background) -> Mask:
    return np.asarray(background.asserted.above @ background.named.astype(np.int64)) > 0


def _accepted_classes(dataset: Dataset, decisions: list[Decision]) -> set[Term]:
    """An accepted axiom is written even if the data has no subject for one of its classes."""
    accepted = [decision for decision in decisions if decision.accept]
    named = {term: decision for decision in accepted for term in (decision.child, decision.parent)}
    absent = set(named).difference(dataset.naming.terms) if named else set()
    for term in sorted(absent):
        if is_reserved(term):
            raise InputError(
                f"{named[term].place}: {term} cannot be part of an accepted axiom. "
                "To keep a class at the top, reject its parents."
            )
        if term not in dataset.ontology.classes:
            dataset.notes.append(f"{named[term].place}: {term} is in neither data nor ontology.")
    return absent


def _with_classes(dataset: Dataset, terms: list[Term]) -> Dataset:
    """Adds classes that are no subject's tag."""
    if not terms:
        return dataset
    labels = read_labels(dataset.describers, terms)
    old = dataset.tag_sets
    empty = csr_array((len(old.weights), len(terms)), dtype=np.int64)
    tags = (*old.tags, *(Tag("", term) for term in terms))
    tag_sets = replace(old, tags=tags, sets=hstack([old.sets, empty], format="csr"))
    return replace(
        dataset,
        tag_sets=tag_sets,
        naming=dataset.naming.plus(terms, names_of(terms, labels), labels),
    )


def _check_accepted(
    rules: Constraints, verdicts: dict[Edge, Decision], background: Background
) -> None:
    child, parent = ends(rules.accepted)
    # An edge that is already there makes the check look for cycles among the accepted alone.
    among_themselves = nothing_asserted(rules.asserted.size).plus(child[:1], parent[:1])
    for ontology in (among_themselves, rules.asserted):
        for conflict in find_conflicts(ontology, rules.instances, child, parent).values():
            clash = " and ".join(background.terms[member] for member in conflict.disjoint)
            problem = f"put something under the disjoint {clash}" if clash else "close a cycle"
            place = verdicts[conflict.child, conflict.parent].place
            raise InputError(f"{place}: this accepted axiom would {problem}.")


def _with_inherited_subjects(
    dataset: Dataset, taxonomy: Taxonomy, tags: int
) -> tuple[Dataset, Taxonomy]:
    """A class that is no tag has the subjects of the tags below it."""
    old = dataset.tag_sets
    stated = old.sets[:, :tags]
    upwards = nothing_asserted(taxonomy.size).plus(taxonomy.child, taxonomy.parent)
    sets = hstack([stated, spread(upwards.widened(stated), upwards.parents)[:, tags:]], "csr")
    dataset = replace(dataset, tag_sets=replace(old, sets=sets.sorted_indices()))
    support = supports(dataset.together, taxonomy.child, taxonomy.parent)
    return dataset, replace(taxonomy, support=support)
