"""Learns a taxonomy, and fits it to the existing ontology and the user's decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kg2tax.api.background import Background, background_of
from kg2tax.api.methods import Method, learn
from kg2tax.api.naming import names_of, read_labels
from kg2tax.api.options import PathName
from kg2tax.api.study import Study
from kg2tax.core.tag_sets import incidence
from kg2tax.core.taxonomy.asserted import nothing_asserted, spread
from kg2tax.core.taxonomy.conflicts import Conflict, find_conflicts
from kg2tax.core.taxonomy.reconcile import Constraints, Edge, ends, reconcile, supports
from kg2tax.errors import InputError, UsageError
from kg2tax.files.decisions import Decision, read_decisions
from kg2tax.model import TOP, Basis, Mask, Tag, TagSets, Taxonomy, Term
from kg2tax.vocabulary import is_reserved


@dataclass(frozen=True)
class Fit:
    study: Study
    method: Method
    taxonomy: Taxonomy
    background: Background
    conflicts: list[Conflict]
    decisions: list[Decision]
    rules: Constraints

    @property
    def entailed_sets(self) -> TagSets:
        """With the types that the ontology gives, so that a store need not state them."""
        taxonomy, tag_sets = self.taxonomy, self.study.tag_sets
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
                "confidence": taxonomy.support / np.maximum(self.study.tag_sets.counts[child], 1),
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


def fit(study: Study, method: Method, decisions: list[Decision], min_confidence: float) -> Fit:
    background = background_of(study.ontology, study.naming.terms)
    tag_count = len(study.naming.terms)
    study, induced = learn(study, method, _has_parent(background)[:tag_count])
    tops = np.flatnonzero(induced.strongest_parent[:tag_count] == TOP)
    broader = background.asserted.classes_above(tops, tag_count)
    inherited = {background.terms[index] for index in broader[background.named[broader]]}
    added = (inherited | _accepted_classes(study, decisions)).difference(
        study.naming.terms[tag_count:]
    )
    study = _with_classes(study, sorted(added))
    induced = replace(induced, size=len(study.naming.terms))
    if induced.size > tag_count:
        background = background_of(study.ontology, study.naming.terms)

    number = {term: index for index, term in enumerate(study.naming.terms)} if decisions else {}
    verdicts = {
        (number[decision.child], number[decision.parent]): decision
        for decision in decisions
        if decision.child in number and decision.parent in number
    }
    if len(verdicts) < len(decisions):
        study.notes.append(
            f"Rejected axioms that name a class which is not in the data: "
            f"{len(decisions) - len(verdicts)}."
        )
    rules = Constraints(
        background.asserted,
        study.instances,
        accepted=[edge for edge, decision in verdicts.items() if decision.accept],
        rejected={edge for edge, decision in verdicts.items() if not decision.accept},
        min_confidence=min_confidence,
        strict_tree=method.strict_tree,
    )
    _check_accepted(rules, verdicts, background)
    taxonomy, conflicts = reconcile(induced, study.together, rules)
    if taxonomy.size > tag_count:
        study, taxonomy = _with_inherited_subjects(study, taxonomy, tag_count)
    return Fit(study, method, taxonomy, background, conflicts, decisions, rules)


def _has_parent(background: Background) -> Mask:
    return np.asarray(background.asserted.above @ background.named.astype(np.int64)) > 0


def _accepted_classes(study: Study, decisions: list[Decision]) -> set[Term]:
    """An accepted axiom is written even if the data has no subject for one of its classes."""
    accepted = [decision for decision in decisions if decision.accept]
    named = {term: decision for decision in accepted for term in (decision.child, decision.parent)}
    absent = set(named).difference(study.naming.terms) if named else set()
    for term in sorted(absent):
        if is_reserved(term):
            raise InputError(
                f"{named[term].place}: {term} cannot be part of an accepted axiom. "
                "To keep a class at the top, reject its parents."
            )
        if term not in study.ontology.classes:
            study.notes.append(f"{named[term].place}: {term} is in neither data nor ontology.")
    return absent


def _with_classes(study: Study, terms: list[Term]) -> Study:
    """Adds classes that are no subject's tag."""
    if not terms:
        return study
    labels = read_labels(study.describers, terms)
    old = study.tag_sets
    empty = csr_array((len(old.weights), len(terms)), dtype=np.int64)
    tags = (*old.tags, *(Tag("", term) for term in terms))
    tag_sets = replace(old, tags=tags, sets=hstack([old.sets, empty], format="csr"))
    return replace(
        study, tag_sets=tag_sets, naming=study.naming.plus(terms, names_of(terms, labels), labels)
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


def _with_inherited_subjects(study: Study, taxonomy: Taxonomy, tags: int) -> tuple[Study, Taxonomy]:
    """A class that is no tag has the subjects of the tags below it."""
    old = study.tag_sets
    stated = old.sets[:, :tags]
    upwards = nothing_asserted(taxonomy.size).plus(taxonomy.child, taxonomy.parent)
    sets = hstack([stated, spread(upwards.widened(stated), upwards.parents)[:, tags:]], "csr")
    study = replace(study, tag_sets=replace(old, sets=sets.sorted_indices()))
    support = supports(study.together, taxonomy.child, taxonomy.parent)
    return study, replace(taxonomy, support=support)
