"""The findings of an audit, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg2tax.auditing.against_data import Kind, Severity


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

    kind: Kind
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


class Wording(NamedTuple):
    meaning: str
    message: str
    fix: str


KINDS: dict[Kind, Wording] = {
    "missing_import": Wording(
        "An imported ontology was not found, so the audit could not judge all the axioms.",
        "The import {child} was not found.",
        "Add its file to the ontology files or to catalog-v001.xml. If it says nothing about "
        "your classes, waive this finding.",
    ),
    "unsupported": Wording(
        "The graph states parents, yet few subjects of this class have its asserted parent.",
        "{child} is asserted under {parent}, but {lacking:,} of its {size:,} subjects are not.",
        "Move {child} or remove the axiom. If the axiom is right, accept it and add {parent} to "
        "those subjects.",
    ),
    "inverted": Wording(
        "The asserted child holds nearly all of its parent's subjects, and many more.",
        "{child} is asserted under {parent}, but is the broader of the two: it has {size:,} "
        "subjects, among them {shared:,} of the other's {parent_size:,}.",
        "Reverse the axiom. If it is right, accept it and add {parent} to the other subjects.",
    ),
    "disjoint": Wording(
        "Subjects belong to two classes that exclude each other, so a reasoner would fail.",
        "{child} and {parent} are disjoint, but have subjects in common: {shared:,}.",
        "Take the wrong type off those subjects, or mend the axiom that puts it in the class.",
    ),
    "cycle": Wording(
        "Asserted axioms run in a circle, which makes all the classes on it equivalent.",
        "{child} is asserted under {parent}, and {parent} is under {child} too.",
        "Remove one axiom of the cycle, or state the equivalence.",
    ),
    "unsatisfiable": Wording(
        "A class stands under two that are disjoint, so it can have no subjects.",
        "{child} stands under two classes that are disjoint.",
        "Remove one of the axioms that put it there, or the disjointness.",
    ),
    "related": Wording(
        "SKOS forbids skos:related between a concept and one that is above it.",
        "{child} is related to {parent}, and stands under it too.",
        "Remove the skos:related link, or the link in the hierarchy.",
    ),
    "top_concept": Wording(
        "A top concept of a scheme has a parent in that scheme.",
        "{child} is a top concept, but stands under {parent}.",
        "Take {child} off the top concepts, or remove the link.",
    ),
    "same_label": Wording(
        "Two classes share a label in one language and scheme, so readers cannot tell them apart.",
        "{child} and {parent} have the same label, {label}.",
        "Merge the two, or add a qualifier to one label.",
    ),
    "several_labels": Wording(
        "SKOS allows a concept one preferred label in each language.",
        "{child} has several preferred labels in one language: {label}.",
        "Keep one, and make the others alternative labels.",
    ),
    "overlapping_labels": Wording(
        "SKOS allows a text to be a concept's preferred, alternative or hidden label, but not two.",
        "{child} has the same text as two kinds of label: {label}.",
        "Keep it as one kind of label only.",
    ),
    "unlabelled": Wording(
        "A concept has no label, although most others have one.",
        "{child} has no label.",
        "Give it a skos:prefLabel.",
    ),
    "dangling": Wording(
        "A link leads to a concept that the thesaurus does not describe.",
        "{child} is linked to {parent}, which has no type, label or link of its own.",
        "Correct the IRI in the link, or add the concept.",
    ),
    "redundant": Wording(
        "A link follows from others.",
        "{child} is asserted under {parent}, and is there by way of another parent too.",
        "Remove the axiom, unless it is there on purpose.",
    ),
    "doubted": Wording(
        "The data cannot test an asserted axiom, and the language model does not confirm it.",
        "{child} is asserted under {parent}, which the model doubts.",
        "This is one model's opinion. If the axiom is right, accept it. If not, move {child}.",
    ),
    "deprecated": Wording(
        "The ontology has retired a class that the data still uses.",
        "{child} is deprecated, but is still in use.",
        "Give its subjects and subclasses a current class.",
    ),
    "undeclared": Wording(
        "The data uses a class that the ontology does not mention.",
        "{child} is not in the ontology. Subjects that have it: {size:,}.",
        "Add {child} to the ontology, or correct it in the data if it is a mistake.",
    ),
    "missing": Wording(
        "An axiom is likely true, and the ontology does not entail it.",
        "{child} belongs under {parent}: {shared:,} of its {size:,} subjects are in it.",
        "Accept the axiom to add it, or reject it so that it is not suggested again.",
    ),
    "same_instances": Wording(
        "Two classes that are not equivalent have exactly the same subjects.",
        "{child} and {parent} have the same {shared:,} subjects.",
        "State that they are equivalent, or put one under the other, unless it is chance.",
    ),
    "missing_type": Wording(
        "Some subjects of a class lack a parent that the graph usually states.",
        "{parent} is missing on {lacking:,} of the {size:,} subjects of {child}.",
        "Add {parent} to those subjects, or leave that to a reasoner.",
    ),
    "unused": Wording(
        "No subject has the class, or any class below it.",
        "{child} has no subjects, and neither has any class below it.",
        "Nothing needs to change, unless the class should have subjects or is no longer needed.",
    ),
}
OWN_PARENT = "{child} is asserted under itself.", "Remove that link."
MISSING_WITHOUT_SUBJECTS = "{child} probably belongs under {parent}, though few subjects show it."


def listed(names: Sequence[str], most: int = 3) -> str:
    """
    >>> listed(["A"]), listed(["A", "B", "C", "D"])
    ('A', 'A, B, C or others')
    """
    shown = [*names[:most], "others"] if len(names) > most else names
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
