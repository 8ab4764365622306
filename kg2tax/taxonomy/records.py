"""The plain records that an `Induction` hands out. IRIs are bare strings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Class:
    """A class of the taxonomy.

    Attributes:
        iri: The tag's own IRI, or one that kg2tax made for it.
        label: Its label, or else the last part of its IRI.
        subjects: How many subjects carry it. A class that is no tag has those of the tags below.
        parents: Their IRIs, the strongest first. A class under owl:Thing has none.
        definition: What its members have, in words, if kg2tax has defined it.
    """

    iri: str
    label: str
    subjects: int
    parents: tuple[str, ...]
    definition: str | None = None


@dataclass(frozen=True)
class Split:
    """A class, split by the values of a property or a path.

    Attributes:
        iri: The class.
        label: Its name.
        path: The property or the path, as `kinds_by` and a decision take it.
        path_label: The same in words.
        verdict: Whether the values are taken for a kind or an attribute, or are doubtful.
        reason: Why, in a sentence.
        written: Whether any of its classes is written. By default, those of a kind are.
        subjects: The members that are in one of its classes.
        classes: One for each common value, the largest first. Each has the IRI that kg2tax gives
            it, by which a decision names it.
    """

    iri: str
    label: str
    path: str
    path_label: str
    verdict: str
    reason: str
    written: bool
    subjects: int
    classes: tuple[Class, ...]


@dataclass(frozen=True)
class Axiom:
    """That one class is a subclass of another.

    Attributes:
        child: The narrower class.
        parent: The broader class.
        support: How many subjects carry both as tags.
        confidence: Their share of the child's subjects.
        decided_by: What speaks for it most: counts, names, properties, definitions, codes,
            mappings, values, ontology, model or decision.
        status: Whether it is known (stated by the ontology), entailed by it, or new.
        probability: That it is true. It is 1 for what the ontology or a decision gives, and
            `None` under smict and for invented classes.
    """

    child: str
    parent: str
    support: int
    confidence: float
    decided_by: str
    status: str
    probability: float | None


@dataclass(frozen=True)
class Withheld:
    """An induced axiom that the ontology, or an accepted axiom, rules out.

    Attributes:
        child: The narrower class.
        parent: The broader class.
        reason: One of cycle, disjoint, deprecated and related.
        disjoint: The two disjoint classes that something would belong to.
        message: The same in words.
    """

    child: str
    parent: str
    reason: str
    disjoint: tuple[str, ...]
    message: str


@dataclass(frozen=True)
class Cluster:
    """The subjects that fit one path of the taxonomy best.

    Attributes:
        iri: The cluster's own.
        tag: The class at the end of its path.
        parent: The cluster above it.
        members: How many subjects are in this very cluster.
        subjects: How many are in it or below it.
    """

    iri: str
    tag: str
    parent: str | None
    members: int
    subjects: int


@dataclass(frozen=True)
class Synonyms:
    """Two tags that may be one.

    Attributes:
        tag: The IRI of the one with fewer subjects.
        into: That of the other.
        tag_label: The name of the first.
        into_label: The name of the second.
        evidence: Why they may be one, in a few words.
        likely: Whether that is usually enough.
    """

    tag: str
    into: str
    tag_label: str
    into_label: str
    evidence: str
    likely: bool


@dataclass(frozen=True)
class Unsupported:
    """An accepted axiom that the data does not bear out. It is written all the same.

    Attributes:
        child: The IRI of the narrower class.
        parent: The IRI of the broader class.
        child_label: The name of the child.
        parent_label: The name of the parent.
        support: How many of the child's subjects have the parent.
        child_subjects: How many subjects the child has.
    """

    child: str
    parent: str
    child_label: str
    parent_label: str
    support: int
    child_subjects: int
