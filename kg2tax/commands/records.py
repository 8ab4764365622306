"""The plain records that an `Induction` hands out. IRIs are bare strings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Class:
    iri: str
    label: str
    subjects: int
    parents: tuple[str, ...]  # the strongest first; none for a class under owl:Thing


@dataclass(frozen=True)
class Axiom:
    child: str
    parent: str
    support: int  # subjects that carry both tags
    confidence: float  # their share of the child's subjects
    decided_by: str  # "counts", "names", "properties", "ontology" or "decision"
    status: str  # against the existing ontology: "known", "entailed" or "new"


@dataclass(frozen=True)
class Withheld:
    """An induced axiom that the ontology, or an accepted axiom, rules out."""

    child: str
    parent: str
    reason: str  # "cycle" or "disjoint"
    disjoint: tuple[str, ...]  # the two classes that something would belong to


@dataclass(frozen=True)
class Cluster:
    iri: str
    tag: str  # the class at the end of its path
    parent: str | None
    members: int  # subjects in this very cluster
    subjects: int  # subjects in it or below it
