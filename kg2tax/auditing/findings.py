"""What an audit reports: findings, and the fixes for them."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

Severity: TypeAlias = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


@dataclass(frozen=True)
class Fix:
    """One way to mend a finding, as decisions on axioms.

    Attributes:
        title: What it does, in a few words.
        accept: The axioms to add, each as the IRIs of a child and a parent.
        reject: The axioms to remove.
    """

    title: str
    accept: tuple[tuple[str, str], ...] = ()
    reject: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Finding:
    """One point on which an ontology and its data disagree. Its kind and IRIs identify it.

    Attributes:
        kind: What was found, such as "unsupported" or "missing".
        severity: "error", "warning" or "info".
        child: The IRI of the class, or of the ontology for a "missing_import".
        parent: The IRI of the second class, if the finding has one.
        message: The finding as a sentence.
        fix: What to do about it.
        child_label: The name of the class.
        parent_label: The name of the second class.
        child_subjects: The subjects that carry the class as a tag.
        parent_subjects: The subjects that carry the second class.
        shared_subjects: The subjects that belong to both.
        proposed_parent: The likeliest parent of a class that is misplaced or undeclared.
        probability: That the missing axiom, or the one to the proposed parent, is true.
        fixes: The decisions that would mend it, best first. Empty if no axiom can.
        causes: For disjoint classes, the stated types that put subjects in them.
        cause_labels: The names of those types.
        offenders: How many subjects the examples stand for.
        examples: The IRIs of the first few of them.
        example_labels: Their names.
        waived: Whether a decision silences the finding.
    """

    kind: str
    severity: Severity
    child: str
    parent: str | None
    message: str
    fix: str
    child_label: str
    parent_label: str | None = None
    child_subjects: int = 0
    parent_subjects: int = 0
    shared_subjects: int = 0
    proposed_parent: str | None = None
    probability: float | None = None
    fixes: tuple[Fix, ...] = ()
    causes: tuple[str, ...] = ()
    cause_labels: tuple[str, ...] = ()
    offenders: int = 0
    examples: tuple[str, ...] = ()
    example_labels: tuple[str, ...] = ()
    waived: bool = False
