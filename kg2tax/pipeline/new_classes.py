"""The parent classes that kg2tax invents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.dag import taxonomy_of
from kg2tax.export.minting import class_for
from kg2tax.grouping import with_groups, with_named_groups
from kg2tax.model import Tag, Taxonomy, Term
from kg2tax.pipeline.dataset import Dataset
from kg2tax.pipeline.naming import Naming
from kg2tax.pipeline.scoring import observations_of
from kg2tax.pipeline.settings import Settings
from kg2tax.rdf.terms import literal


@dataclass(frozen=True)
class ExtendedTaxonomy:
    taxonomy: Taxonomy
    naming: Naming  # the dataset's classes, and then the new ones
    minted: dict[Term, Term]  # each invented class: kg2tax's IRI for it, and the one to write


def with_new_classes(
    dataset: Dataset,
    taxonomy: Taxonomy,
    settings: Settings,
    chains: Mapping[int, Sequence[str]] | None,
) -> ExtendedTaxonomy:
    """`chains` are a model's."""
    naming, real = dataset.naming, replace(taxonomy, size=len(dataset.real_classes))
    if not (settings.new_classes and settings.has_probabilities):
        return ExtendedTaxonomy(taxonomy, naming, {})
    if chains is not None:
        grouped, labels = with_named_groups(naming.names, real, chains)
    else:
        english = settings.scorer.model.english
        grouped, labels = with_groups(
            observations_of(dataset), real, dataset.property_names, english
        )
    names = dict(zip(naming.terms, naming.names, strict=True))
    terms = [class_for(Tag("", literal(label))) for label in labels]
    names |= dict(zip(terms, labels, strict=True))
    number = dict(zip(names, range(len(names)), strict=True))
    place = np.array([*range(real.size), *map(number.__getitem__, terms)], dtype=np.int64)
    child, parent = place[grouped.child], place[grouped.parent]
    columns = (
        column[child != parent] for column in (child, parent, grouped.support, grouped.basis)
    )
    return ExtendedTaxonomy(
        taxonomy_of(len(names), *columns, unordered=grouped.unordered),
        replace(naming, terms=list(names), names=list(names.values())),
        dict(zip(terms, terms, strict=True)),
    )
