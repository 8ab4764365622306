"""A finished taxonomy as tables, which the writers and the report read."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Hierarchy:
    """Classes go by their row in `classes`, and `TOP` stands for owl:Thing."""

    # term, name, subjects, and the tag it stands for: predicate, value.
    classes: pl.DataFrame
    # term, label, preferred (by SKOS): at least one literal for each class.
    labels: pl.DataFrame
    # child, parent, support, confidence, probability, basis, status, accepted.
    # Each child's strongest parent comes first.
    edges: pl.DataFrame
    # tag, term, parent (the tag of the cluster above, or null), members, subjects.
    clusters: pl.DataFrame
    # Classes that neither counts nor names can order.
    unordered: tuple[tuple[int, ...], ...]
    # term, other, label: a row for each label of a tag that a decision has merged into the term.
    merged: pl.DataFrame
