"""The parent classes that kg2tax invents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg2tax.core.dag import ancestors, taxonomy_of, transitive_reduction
from kg2tax.core.datatypes import TOP, Basis, Counts, Ints, PropertyUse, Tag, Taxonomy, Term
from kg2tax.core.regime import NEARLY_ALL, WELL_ATTESTED
from kg2tax.core.segments import incidence
from kg2tax.export.minting import class_for
from kg2tax.rdf.terms import literal
from kg2tax.taxonomy.dataset import Dataset
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.new_classes.groups import gather_endings, join_chains
from kg2tax.taxonomy.new_classes.labels import named_groups
from kg2tax.taxonomy.new_classes.likeness import distances, nearest, nest, profiles, strengths
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.senses import Embedding, Senses
from kg2tax.taxonomy.scoring.language.words import phrases_of
from kg2tax.taxonomy.scoring.observations import Observations
from kg2tax.taxonomy.selection import observations_of
from kg2tax.taxonomy.settings import Settings

# MERGED: Invents parent classes, for classes that belong together under no class of the graph.
#
# `endings` gathers the siblings whose names end alike. Where the subjects' properties were read,
# `likeness` then compares what is left at the top, `nesting` turns that into a tree of few levels,
# and `labels` keeps the groups for which the dictionary has a name. `chains` takes the place of
# all that where a language model has named the missing parents.

# The tree is built from the well attested classes, within these bounds on their number.
# Smaller classes show too few of their properties, so they only join the groups afterwards.
_FEWEST_ANCHORS, _MOST_ANCHORS = 30, 1000


def with_groups(
    observed: Observations, taxonomy: Taxonomy, link_names: Sequence[str], english: English | None
) -> tuple[Taxonomy, tuple[str, ...]]:
    """The taxonomy with new classes after its own, and their labels.

    A tag that has a known parent stays where it is.
    """
    english = english if english and english.understands(observed.classes.names) else None
    names, size = list(observed.classes.names[: taxonomy.size]), taxonomy.size
    counts = np.pad(observed.tag_sets.counts, (0, size - len(observed.tag_sets.tags)))
    movable = counts > 0
    placed = np.append(observed.known[:, 0], observed.accepted[:, 0])
    movable[placed[placed < size]] = False
    # A class above everything is no company for the others, which count as top classes.
    is_root = counts >= NEARLY_ALL * observed.tag_sets.subject_count
    if english:
        is_root |= Senses(phrases_of(names), english).is_everything
    movable &= ~is_root
    above = taxonomy.strongest_parent.copy()
    above[is_root[above]] = TOP

    parent = np.full(size, TOP, dtype=np.int64)
    if english:
        parent, labels = gather_endings(names, above, movable, english)
        names += labels
    by_name = len(parent)
    if english and observed.properties and observed.properties.links:
        below = _below(taxonomy, parent)[:, : len(observed.tag_sets.tags)]
        at_top = np.append(movable & (above == TOP), _at_top(parent, above)) & (parent == TOP)
        subjects = np.asarray(below @ observed.tag_sets.counts)
        use = PropertyUse(observed.properties.links, below @ observed.properties.subjects)
        parent = _by_likeness(
            parent, np.flatnonzero(at_top), subjects, use, names, link_names, english
        )
        parent, labels = named_groups(parent, names, english)
        names += labels
    return _joined(taxonomy, parent, by_name), tuple(names[size:])


def with_named_groups(
    names: Sequence[str], taxonomy: Taxonomy, chains: Mapping[int, Sequence[str]]
) -> tuple[Taxonomy, tuple[str, ...]]:
    """The same, from the missing parents that a language model has named."""
    parent, labels = join_chains(names[: taxonomy.size], chains)
    return _joined(taxonomy, parent, len(parent), Basis.MODEL), tuple(labels)


def _edges(parent: Ints) -> tuple[Ints, Ints]:
    child = np.flatnonzero(parent != TOP)
    return child, parent[child]


def _below(taxonomy: Taxonomy, parent: Ints) -> Counts:
    """Ones from each class to itself and to those below it."""
    each = np.arange(len(parent))
    ends = map(np.append, (taxonomy.child, taxonomy.parent), _edges(parent))
    return (ancestors(len(parent), *ends) + incidence(each, each, (len(each),) * 2)).T.tocsr()


def _at_top(parent: Ints, above: Ints) -> Ints:
    """Per group, whether its members are top classes."""
    members = ancestors(len(parent), *_edges(parent))[: len(above), len(above) :]
    return np.asarray((above != TOP) @ members == 0)


def _by_likeness(
    parent: Ints,
    loose: Ints,
    subjects: Ints,
    use: PropertyUse,
    names: Sequence[str],
    link_names: Sequence[str],
    english: English,
) -> Ints:
    """With groups of the `loose` classes added. One that resembles no other stays where it is."""
    loose = loose[np.diff(use.subjects.indptr)[loose] > 0]
    loose = loose[np.argsort(-subjects[loose], kind="stable")]
    count = int(np.clip((subjects[loose] >= WELL_ATTESTED).sum(), _FEWEST_ANCHORS, _MOST_ANCHORS))
    anchors, rest = np.split(loose, [count])
    if len(anchors) < 3:
        return parent
    profile = profiles(subjects[loose], PropertyUse(use.links, use.subjects[loose]), link_names)
    phrases = phrases_of([names[number] for number in anchors])
    meanings = [Embedding(phrases, english).as_child, Senses(phrases, english).profiles()]
    tree = nest(
        distances(profile[:count], meanings), strengths(subjects[anchors], use.subjects[anchors])
    )
    renumbered = np.where(tree == TOP, TOP, tree - len(anchors) + len(parent))
    parent = np.append(parent, renumbered[len(anchors) :])
    parent[anchors] = renumbered[: len(anchors)]
    anchor, alike = nearest(profile[count:], profile[:count])
    parent[rest[alike]] = parent[anchors[anchor[alike]]]
    return parent


def _joined(taxonomy: Taxonomy, parent: Ints, by_name: int, named: Basis = Basis.NAMES) -> Taxonomy:
    """A group goes under each class that is a parent of all its members."""
    old, size = taxonomy.size, len(parent)
    child, group = _edges(parent)
    members = ancestors(size, child, group)[:old, old:].T.tocsr()
    tally = (members @ incidence(taxonomy.child, taxonomy.parent, (old, old))).tocoo()
    common = tally.data == np.diff(members.indptr)[tally.row]
    child, group = np.append(child, tally.row[common] + old), np.append(group, tally.col[common])
    basis = np.where(np.maximum(child, group) < by_name, named, Basis.PROPERTIES)
    columns = [
        np.append(new, given)
        for new, given in (
            (child, taxonomy.child),
            (group, taxonomy.parent),
            (np.zeros_like(child), taxonomy.support),
            (basis, taxonomy.basis),
        )
    ]
    kept = transitive_reduction(size, columns[0], columns[1])
    child, group, support, basis = (column[kept] for column in columns)
    return taxonomy_of(size, child, group, support, basis, unordered=taxonomy.unordered)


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
