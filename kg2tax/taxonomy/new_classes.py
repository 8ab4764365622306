"""Invents parents, for classes that belong together under no class of the graph.

Siblings whose names end alike get a parent of that name. Where a language model has named the
missing parents, those are used instead.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import mode
from typing import TypeAlias

import numpy as np

from kg2tax.core.arrays import ends, incidence, pairs_of
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import TOP, Basis, Tag
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.rdf.terms import literal
from kg2tax.taxonomy.dataset.naming import class_for
from kg2tax.taxonomy.reconcile import draft_of, tidied
from kg2tax.taxonomy.reconciled import ReconciledTaxonomy
from kg2tax.taxonomy.scoring.language.grammar import with_commands
from kg2tax.taxonomy.scoring.language.senses import Senses
from kg2tax.taxonomy.scoring.language.words import Phrase, ending_as_spelt, phrase_of, phrases_of

Words: TypeAlias = tuple[str, ...]
# The label of the new parent, or "" for none. A key is a class's number, or a new class's label.
Groups: TypeAlias = dict[int | str, str]


def with_new_classes(result: ReconciledTaxonomy) -> ReconciledTaxonomy:
    """The new classes come after the dataset's. Each goes under the parents of all its members."""
    dataset, old, chains = result.dataset, result.taxonomy, result.advice.new_parents
    real = len(dataset.real_classes)
    if chains is None:
        groups, basis = _gather_endings(result), Basis.NAMES
    else:
        groups, basis = join_chains(dataset.naming.names[:real], chains), Basis.MODEL
    terms = {key: class_for(Tag("", literal(key))) for key in groups if isinstance(key, str)}
    naming = dataset.naming.of(dataset.naming.name_of | {terms[label]: label for label in terms})
    number = {key: naming.number[terms[key]] if isinstance(key, str) else key for key in groups}
    edges = [(number[key], number[label]) for key, label in groups.items() if label]
    size = len(naming.terms)
    held = ancestors(size, *ends(edges))[:real].T.tocsr()
    # For each group and each old parent, how many of the group's classes stand under that.
    tally = (held @ incidence(old.child, old.parent, (real, size))).tocoo()
    is_common = (tally.data == np.diff(held.indptr)[tally.row]) & (tally.row != tally.col)
    edges += pairs_of(tally.row[is_common], tally.col[is_common])
    draft = dict.fromkeys(edges, basis) | draft_of(old)
    taxonomy = tidied(draft, size, old.unordered, dataset.cooccurrence, result.rules)
    minted = {term: term for term in terms.values()}
    return replace(result, naming=naming, minted=minted, taxonomy=taxonomy)


def _gather_endings(result: ReconciledTaxonomy) -> Groups:
    """Flow sensor and Light sensor get the parent Sensor, unless a class has that name already.

    Only English names are gathered, and a tag that the ontology has placed stays where it is.
    """
    dataset, english = result.dataset, result.settings.scorer.model.english
    names = dataset.classes.names
    if not (english and english.understands(names)):
        return {}
    phrases = with_commands(phrases_of(names), english)
    counts = dataset.cooccurrence.subjects(np.arange(len(names)))
    # To be under a class of nearly all subjects, or under one such as Entity, is to be at the top.
    is_root = counts >= NEARLY_ALL * dataset.tag_sets.subject_count
    is_root |= Senses(phrases_of(names), english).is_everything
    is_movable = (counts > 0) & ~is_root
    is_movable[dataset.asserted.edges_between(len(names))[0]] = False
    siblings = defaultdict(list)
    for at in np.flatnonzero(is_movable).tolist():
        # "Cats and dogs" is no kind of dog, nor "Non-metal" of metal, nor "Close door" of door.
        if not (phrases[at].alternatives or phrases[at].is_denial or phrases[at].is_command):
            above = result.taxonomy.strongest_parent[at]
            siblings[TOP if above == TOP or is_root[above] else above].append(at)

    taken = {phrase.words for phrase in phrases}
    parent: Groups = {}
    # Each entry has the label of a group or none, its classes, and how many last words they share.
    waiting = [("", members, 0) for _, members in sorted(siblings.items(), reverse=True)]
    while waiting:
        outer, members, length = waiting.pop()
        for ending, alike in _by_ending(phrases, members, length + 1):
            label = outer
            # An ending of one or two letters, as in "Vitamin A", is no name for a class.
            if ending not in taken and len(ending[-1]) > 2:
                taken.add(ending)
                label = ending_as_spelt(names[alike[0]], len(ending))
                parent[label] = outer
                parent.update(dict.fromkeys(alike, label))
            waiting.append((label, alike, len(ending)))
    return parent


def _by_ending(
    phrases: Sequence[Phrase], members: list[int], length: int
) -> Iterator[tuple[Words, list[int]]]:
    """Two or more members whose last `length` words agree, with all the last words that do."""
    found = defaultdict(list)
    for member in members:
        if len(phrases[member].core) >= length:
            found[phrases[member].core[-length:]].append(member)
    for _, alike in sorted(found.items()):
        if len(alike) > 1:
            backwards = zip(*(phrases[member].core[::-1] for member in alike), strict=False)
            shared = takewhile(lambda words: len(set(words)) == 1, backwards)
            yield tuple(words[0] for words in shared)[::-1], alike


def join_chains(names: Sequence[str], chains: Mapping[int, Sequence[str]]) -> Groups:
    """Joins the chains that a model has named, such as Violin, Bowed instrument, Instrument.

    A chain ends before the first name that a class has already. Names that differ only in case or
    number are one group, which takes their commonest spelling.
    """
    taken = {(), *(phrase.words for phrase in phrases_of(names))}
    paths: dict[int, list[Words]] = {}
    spellings = defaultdict(list)
    for child, chain in chains.items():
        keys = {phrase_of(name).words: name for name in chain}
        paths[child] = list(takewhile(lambda key: key not in taken, keys))
        for key in paths[child]:
            spellings[key].append(keys[key])
    size = {key: len(spelt) for key, spelt in sorted(spellings.items()) if len(spelt) > 1}
    label = {key: mode(spellings[key]) for key in size}

    # A class goes under the first group on its path. A group goes under the next larger one, on
    # most of the paths through it, so no cycle can arise.
    members: list[int | str] = [*paths, *label.values()]
    votes: dict[int | str, list[str]] = {member: [] for member in members}
    for child, path in paths.items():
        groups = [key for key in path if key in size]
        votes[child] += [label[key] for key in groups[:1]]
        for at, key in enumerate(groups):
            votes[label[key]] += [label[up] for up in groups[at:] if size[up] > size[key]][:1]
    parent = {member: mode(labels or [""]) for member, labels in votes.items()}
    # A group with fewer than two members adds nothing, so its parent takes them over.
    for key in sorted(size, key=size.__getitem__):
        members = [member for member, above in parent.items() if above == label[key]]
        if len(members) < 2:
            parent |= dict.fromkeys(members, parent.pop(label[key]))
    return parent
