"""Runs an induction method on a dataset."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from kg2tax.errors import UsageError
from kg2tax.export.minting import class_for
from kg2tax.model import Clusters, Mask, PropertyUse, Tag, TagSets, Taxonomy
from kg2tax.pipeline.dataset import Dataset
from kg2tax.pipeline.naming import names_of, read_labels
from kg2tax.rdf.terms import literal
from kg2tax.sources.options import check_choice
from kg2tax.tag_sets import incidence
from kg2tax.taxonomy.clusters import assign_clusters
from kg2tax.taxonomy.counts import holds_little_hierarchy, induce_auto
from kg2tax.taxonomy.grouping import group_classes, needs_grouping, with_groups
from kg2tax.taxonomy.smict import induce_smict

MethodName: TypeAlias = Literal["auto", "smict"]

PUBLISHED_ALPHA = 0.7


@dataclass(frozen=True)
class Method:
    name: MethodName
    alpha: float | None
    strict_tree: bool

    def cluster(self, tag_sets: TagSets, taxonomy: Taxonomy) -> Clusters:
        return assign_clusters(tag_sets, taxonomy, by_rarity=self.name == "auto")


def choose_method(name: MethodName | None, alpha: float | None, strict_tree: bool) -> Method:
    """An α alone asks for the one method that has it."""
    name = name or ("auto" if alpha is None else "smict")
    check_choice("method", name, ("auto", "smict"))
    if name == "auto":
        if alpha is not None:
            raise UsageError("--alpha belongs to --method smict. The auto method has no setting.")
        return Method(name, None, strict_tree)
    if alpha is not None and not 0 <= alpha <= 1:
        raise UsageError(f"--alpha must be between 0 and 1, not {alpha}.")
    return Method(name, PUBLISHED_ALPHA if alpha is None else alpha, strict_tree=True)


def from_tags(dataset: Dataset, method: Method) -> Taxonomy:
    """What the tags alone show."""
    if method.alpha is not None:
        return induce_smict(dataset.tag_sets, dataset.together, method.alpha)
    names = dataset.naming.names
    return induce_auto(dataset.tag_sets, dataset.together, names, strict_tree=method.strict_tree)


def learn(dataset: Dataset, method: Method, placed: Mask | None = None) -> tuple[Dataset, Taxonomy]:
    """The taxonomy, and the dataset with any new parent classes as further tags.

    `placed` marks the tags that an ontology has already given a parent.
    """
    dataset.progress("Inducing", 0, None)
    taxonomy = from_tags(dataset, method)
    if method.name != "auto":
        return dataset, taxonomy
    loose = needs_grouping(dataset.tag_sets, taxonomy)
    if not loose.any():
        if holds_little_hierarchy(dataset.tag_sets, dataset.together, taxonomy):
            dataset.notes.append(
                "The data holds little hierarchy: its frequent tags are rarely contained in "
                "another. Most stay under owl:Thing; review the axioms that were found."
            )
        return dataset, taxonomy
    unplaced = loose if placed is None else loose & ~placed
    if 2 * unplaced.sum() < loose.sum():
        dataset.notes.append(
            "The tags hardly ever share a subject, so the ontology shapes the tree."
        )
        return dataset, taxonomy
    grouped = _grouped(dataset, taxonomy, unplaced)
    dataset.notes.append(
        "The tags hardly ever share a subject, so "
        + (
            "classes are grouped under new parents by the properties that their subjects use."
            if grouped
            else "they show little hierarchy. `kg2tax inspect` lists other predicates to try."
        )
    )
    return grouped or (dataset, taxonomy)


def _grouped(dataset: Dataset, taxonomy: Taxonomy, loose: Mask) -> tuple[Dataset, Taxonomy] | None:
    use = _property_use(dataset)
    if not use.links:
        return None
    predicates = [link.predicate for link in use.links]
    link_names = names_of(predicates, read_labels([dataset.source], sorted(set(predicates))))
    groups = group_classes(dataset.tag_sets.counts, use, dataset.naming.names, link_names, loose)
    if not groups.labels:
        return None
    new_tags = [Tag("", literal(label)) for label in groups.labels]
    tag_sets, taxonomy = with_groups(dataset.tag_sets, taxonomy, groups, new_tags)
    naming = dataset.naming.plus([class_for(tag) for tag in new_tags], groups.labels)
    return replace(dataset, tag_sets=tag_sets, naming=naming), taxonomy


def _property_use(dataset: Dataset) -> PropertyUse:
    tags = dataset.tag_sets.tags
    use = dataset.source.property_use(dataset.selection, dataset.read_tags)
    if dataset.read_tags == tags:
        return use
    # Several predicates gave each tag; a subject that has it through two must not count twice.
    row_of = {tag.value: row for row, tag in enumerate(tags)}
    pairs = [
        (row_of[tag.value], at) for at, tag in enumerate(dataset.read_tags) if tag.value in row_of
    ]
    rows, columns = np.array(pairs).T
    summed = incidence(rows, columns, (len(tags), len(dataset.read_tags))) @ use.subjects
    summed.data = np.minimum(
        summed.data, np.repeat(dataset.tag_sets.counts, np.diff(summed.indptr))
    )
    return PropertyUse(use.links, summed)
