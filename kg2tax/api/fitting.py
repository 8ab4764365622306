"""Learns a taxonomy, and fits it to the existing ontology and the user's decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kg2tax.api.background import Background, background_of
from kg2tax.api.methods import Method, learn
from kg2tax.api.options import PathName
from kg2tax.api.study import Study
from kg2tax.core.taxonomy.asserted import nothing_asserted, spread
from kg2tax.core.taxonomy.conflicts import Conflict, find_conflicts
from kg2tax.core.taxonomy.reconcile import Constraints, Edge, ends, reconcile
from kg2tax.errors import InputError, UsageError
from kg2tax.files.decisions import Decision, read_decisions
from kg2tax.model import Basis, Mask, Tag, Taxonomy
from kg2tax.terms import local_name
from kg2tax.vocabulary import TYPE, is_reserved


@dataclass(frozen=True)
class Fit:
    study: Study
    taxonomy: Taxonomy
    background: Background
    conflicts: list[Conflict]
    decisions: list[Decision]
    rules: Constraints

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
    groups = range(tag_count, induced.size)
    study, induced = _with_accepted_classes(study, induced, decisions)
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
    if groups and taxonomy is not induced:
        study, taxonomy = _regrouped(study, taxonomy, groups)
    return Fit(study, taxonomy, background, conflicts, decisions, rules)


def _has_parent(background: Background) -> Mask:
    return np.asarray(background.asserted.above @ background.named.astype(np.int64)) > 0


def _with_accepted_classes(
    study: Study, taxonomy: Taxonomy, decisions: list[Decision]
) -> tuple[Study, Taxonomy]:
    """An accepted axiom is written even if the data has no subject for one of its classes."""
    accepted = [decision for decision in decisions if decision.accept]
    named = {term: decision for decision in accepted for term in (decision.child, decision.parent)}
    absent = sorted(set(named).difference(study.naming.terms)) if named else []
    if not absent:
        return study, taxonomy
    for term in absent:
        if is_reserved(term):
            raise InputError(
                f"{named[term].place}: {term} cannot be part of an accepted axiom. "
                "To keep a class at the top, reject its parents."
            )
        if term not in study.ontology.classes:
            study.notes.append(f"{named[term].place}: {term} is in neither data nor ontology.")
    old = study.tag_sets
    empty = csr_array((len(old.weights), len(absent)), dtype=np.int64)
    tag_sets = replace(
        old,
        tags=(*old.tags, *(Tag(TYPE, term) for term in absent)),
        sets=hstack([old.sets, empty], format="csr"),
    )
    naming = study.naming.plus(absent, list(map(local_name, absent)))
    return replace(study, tag_sets=tag_sets, naming=naming), replace(
        taxonomy, size=len(tag_sets.tags)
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


def _regrouped(study: Study, taxonomy: Taxonomy, groups: range) -> tuple[Study, Taxonomy]:
    """A new parent class has no subjects but those below it, and decisions may have moved those."""
    old = study.tag_sets
    sets = old.sets.copy()
    sets.data[np.isin(sets.indices, groups)] = 0
    sets.eliminate_zeros()
    upwards = np.isin(taxonomy.parent, groups)
    lifts = nothing_asserted(taxonomy.size).plus(taxonomy.child[upwards], taxonomy.parent[upwards])
    sets = spread(sets, lifts.parents)
    sets.sort_indices()
    tag_sets = replace(old, sets=sets)
    support = np.where(upwards, tag_sets.counts[taxonomy.child], taxonomy.support)
    return replace(study, tag_sets=tag_sets), replace(taxonomy, support=support)
