"""All that the default method may learn from."""

from dataclasses import dataclass, field

import numpy as np

from kg2tax.model import Ints, Mask, PropertyUse, TagSets
from kg2tax.scoring.classes import ClassTable
from kg2tax.scoring.regime import NEARLY_ALL
from kg2tax.taxonomy.cooccurrence import Cooccurrence


def _no_edges() -> Ints:
    return np.empty((0, 2), dtype=np.int64)


@dataclass(frozen=True)
class Observations:
    """Classes are numbered as the tags, and then an ontology's classes that are no tag."""

    tag_sets: TagSets
    cooccurrence: Cooccurrence
    classes: ClassTable
    properties: PropertyUse | None = None  # read only where `has_one_type_each` holds
    # Rows of a child and a parent. Known are the ontology's axioms; the others are decisions.
    known: Ints = field(default_factory=_no_edges)
    accepted: Ints = field(default_factory=_no_edges)
    rejected: Ints = field(default_factory=_no_edges)
    # The same for mappings, and for tags whose subjects use a property with that domain or range.
    mapped: Ints = field(default_factory=_no_edges)
    in_domain: Ints = field(default_factory=_no_edges)
    synonyms: Ints = field(default_factory=_no_edges)  # rows of two tags that are likely one
    # Per class: a number for the vocabulary of someone else that it belongs to, or 0.
    owner: Ints | None = None
    deprecated: Mask | None = None  # per class: never a candidate parent
    # Per tag, where counts are estimates from a sample: how many of its subjects were seen.
    seen: Ints | None = None


def has_one_type_each(tag_sets: TagSets) -> bool:
    """Whether subjects so seldom carry two tags that their properties are worth reading.

    A tag that nearly all subjects share does not count.
    """
    specific = tag_sets.counts < NEARLY_ALL * tag_sets.subject_count
    types = np.asarray(tag_sets.sets @ specific.astype(np.int64))
    return bool(tag_sets.weights[types > 1].sum() <= 0.05 * tag_sets.weights[types > 0].sum())
