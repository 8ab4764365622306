"""The parent classes that kg2tax invents, as far as the user has asked for or accepted them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.dag import taxonomy_of
from kg2tax.decisions import InventionDecision
from kg2tax.export.minting import MINTED_CLASS, class_for
from kg2tax.grouping import with_groups, with_named_groups
from kg2tax.model import TOP, Tag, Taxonomy, Term
from kg2tax.pipeline.naming import Naming
from kg2tax.pipeline.reading import Dataset
from kg2tax.pipeline.scoring import observations_of
from kg2tax.pipeline.settings import Settings
from kg2tax.rdf.terms import literal, local_name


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
    """The children of a class that is not wanted go to its parent. `chains` are a model's."""
    naming, verdicts = dataset.naming, dataset.decisions.classes
    in_axioms = {
        term
        for made in dataset.decisions.axioms
        for term in (made.child, made.parent)
        if made.accept and term.startswith(MINTED_CLASS)
    }
    if not (settings.new_classes or verdicts or in_axioms):
        return ExtendedTaxonomy(taxonomy, naming, {})
    grouped, labels = taxonomy, tuple[str, ...]()
    real = replace(taxonomy, size=len(dataset.real_classes))
    if chains is not None:
        grouped, labels = with_named_groups(naming.names, real, chains)
    elif settings.has_probabilities:
        english = settings.scorer.model.english
        grouped, labels = with_groups(
            observations_of(dataset), real, dataset.property_names, english
        )

    number = {term: index for index, term in enumerate(naming.terms)}
    names, minted, real_count = dict(enumerate(naming.names)), {}, len(dataset.real_classes)

    def enter(term: Term, label: str) -> int:
        verdict = verdicts.get(term, InventionDecision())
        minted[term] = verdict.iri or term
        index = number.setdefault(minted[term], len(number))
        if index >= real_count:
            names[index] = verdict.name or label
        return index

    # An accepted axiom keeps its class, even if the data no longer suggests that.
    for term in sorted(in_axioms.difference(dataset.real_classes)):
        enter(term, local_name(term).rpartition("_")[0].replace("_", " ") or local_name(term))
    place, wanted = np.arange(grouped.size), np.ones(grouped.size, dtype=np.bool_)
    for group, label in enumerate(labels, start=grouped.size - len(labels)):
        term = class_for(Tag("", literal(label)))
        place[group] = enter(term, label)
        wanted[group] = verdicts[term].accept if term in verdicts else settings.new_classes

    parent, above = grouped.parent, np.append(grouped.strongest_parent, TOP)
    unwanted = np.append(~wanted, False)
    while unwanted[parent].any():
        parent = np.where(unwanted[parent], above[parent], parent)
    kept = wanted[grouped.child] & (parent != TOP) & (place[grouped.child] != place[parent])
    ends = place[grouped.child[kept]], place[parent[kept]]
    support = grouped.support[kept] * (np.maximum(*ends) < dataset.tag_count)
    return ExtendedTaxonomy(
        taxonomy_of(len(number), *ends, support, grouped.basis[kept], unordered=grouped.unordered),
        replace(naming, terms=list(number), names=list(names.values())),
        minted,
    )
