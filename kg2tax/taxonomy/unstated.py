"""Scores the parents of tags whose subjects do not carry their ancestors.

Overlap then means no more than that two tags are related, and a parent need not meet its child.
Names say the most. Where some axioms are known, a second network looks at where those put similar
classes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from kg2tax.model import Floats, Ints, Mask
from kg2tax.tag_sets import widened
from kg2tax.taxonomy.estimates import NEGLIGIBLE, Estimates, Measured, joined
from kg2tax.taxonomy.evidence.context import Context
from kg2tax.taxonomy.evidence.hypernyms import Hypernyms
from kg2tax.taxonomy.evidence.meaning import Meaning, MeaningSearch
from kg2tax.taxonomy.evidence.overlap import Overlap
from kg2tax.taxonomy.evidence.structure import Likeness, Structure
from kg2tax.taxonomy.evidence.wording import Wording
from kg2tax.taxonomy.habits import NEARLY_ALL
from kg2tax.taxonomy.network import Network, probability_of
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.pairs import (
    Edges,
    Features,
    edges_of,
    every_pair,
    in_parts,
    ranks,
    strongest,
    union,
    weighted,
)
from kg2tax.taxonomy.weights import English, Trained
from kg2tax.taxonomy.words import phrases_of
from kg2tax.threads import on_threads

# Of the tags that have their parents from the counts, only the largest are offered to the others.
_LARGEST = 500
_LARGEST_FOR_ALL = 6
# The candidates of each child that are kept, as likely ancestors and as likely parents.
_ANCESTORS, _PARENTS = 6, 10
_SHOWN = 5
# The share of the classes with a known parent, from which on those are trusted in full.
_ENOUGH_PLACED = 0.3
_DOUBT_OF_WORDS, _DOUBT_OF_OVERLAP = 0.1, 0.4


class Unstated:
    """Numbers the classes that take part on their own, as they may be few of a large graph's."""

    def __init__(
        self, observed: Observations, overlap: Overlap, english: English | None, asking: Mask
    ) -> None:
        largest = np.argsort(-overlap.counts, kind="stable")
        taking_part = asking | (overlap.counts == 0)
        taking_part[largest[:_LARGEST]] = True
        taking_part[observed.known.ravel()] = taking_part[observed.accepted.ravel()] = True
        self.classes = np.flatnonzero(taking_part)
        self._place = np.where(taking_part, np.cumsum(taking_part) - 1, -1)
        self._children, self._asking = asking, self._place[asking]
        self._largest = self._place[largest[:_LARGEST_FOR_ALL]]
        self._overlap = overlap

        names = [observed.names[number] for number in self.classes.tolist()]
        phrases = phrases_of(names)
        self._wording = Wording(names, phrases)
        use = observed.properties
        self._by_properties = bool(use and use.links)
        contexts = use.subjects if use and use.links else overlap.shared
        contexts = widened(contexts, contexts.shape[1], overlap.size)
        self._context = Context(contexts[self.classes], self._asking)
        self._likenesses = {"context": Likeness(self._context.vectors, self._context.alike)}
        self._english: tuple[Meaning, MeaningSearch, Hypernyms] | None = None
        if english:
            meaning, hypernyms = Meaning(phrases, english), Hypernyms(phrases, english)
            search = MeaningSearch(meaning, self._asking, hypernyms.breadth)
            self._english = meaning, search, hypernyms
            self._likenesses["name"] = Likeness(meaning.vectors, search.alike)

    def measure(self) -> Iterator[Measured]:
        overlap = self._overlap
        counted = [
            *overlap.proposals(),
            overlap.holders(self.classes[self._asking], 8, size_weight=-0.4),
        ]
        described = self._wording.named | self._by_properties
        proposals = [
            *((self._place[child], self._place[parent]) for child, parent in counted),
            *self._wording.proposals(),
            edges_of(strongest(self._context.alike, 4)),
            every_pair(self._asking[described[self._asking]], self._largest),
        ]
        if self._english:
            _, search, hypernyms = self._english
            proposals += [*search.proposals(), *hypernyms.proposals(self._asking)]
        return (self._measured(*pairs) for pairs in self._in_parts(proposals, self._children))

    def estimate(self, network: Network) -> Estimates:
        return joined(list(on_threads(partial(self._estimated, network=network), self.measure())))

    def measure_placing(
        self, first: Estimates, network: Network, known: Ints, children: Mask
    ) -> Iterator[Measured]:
        """With the known axioms as evidence. The `network` made the `first` estimates."""
        ends, size = (self._place[first.child], self._place[first.parent]), len(self.classes)
        structure = Structure(
            weighted(*ends, first.direct, size),
            weighted(*ends, first.probability, size),
            weighted(self._place[known[:, 0]], self._place[known[:, 1]], 1, size).sign(),
            self._wording,
            self._likenesses,
        )
        for child, parent in self._in_parts([ends, *structure.proposals(self._asking)], children):
            measured = self._measured(child, parent)
            true, direct = network.log_odds(network.inputs(measured.features)).clip(-7, 7).T
            groups = {"first": {"odds of truth": true, "odds of directness": direct}}
            groups["ontology"] = structure.features(child, parent)
            yield replace(measured, groups=measured.groups | groups)

    def place(self, first: Estimates, known: Ints, trained: Trained) -> Estimates:
        """The `first` estimates, refined as far as there are axioms enough to learn from."""
        weight = min(len(np.unique(known[:, 0])) / (_ENOUGH_PLACED * len(self._asking)), 1)
        parts = self.measure_placing(first, trained.unstated, known, self._children)
        estimated = partial(
            self._estimated, network=trained.unstated, placing=trained.placing, weight=weight
        )
        return joined(list(on_threads(estimated, parts)))

    def _in_parts(self, proposals: Iterable[Edges], children: Mask) -> Iterator[Edges]:
        """The distinct candidates, in parts that never split a child's."""
        # A class that takes no part has the place -1.
        asking = np.append(children[self.classes], False)
        allowed = (
            (child[kept], parent[kept])
            for child, parent in proposals
            for kept in [asking[child] & (parent >= 0)]
        )
        return in_parts(*union(allowed, len(self.classes)))

    def _measured(self, child: Ints, parent: Ints) -> Measured:
        ends = self.classes[child], self.classes[parent]
        counts = self._overlap.features(*ends) | self._overlap.of_model(*ends)
        names = self._wording.features(child, parent)
        if self._english:
            meaning, search, hypernyms = self._english
            names |= search.features(child, parent)
            names |= hypernyms.further_features(child, parent, meaning.vectors)
        context = self._context.features(child, parent)
        if not self._by_properties:
            return Measured(*ends, {"counts": counts | context, "names": names, "properties": {}})
        return Measured(*ends, {"counts": counts, "names": names, "properties": context})

    def _estimated(
        self,
        measured: Measured,
        network: Network,
        placing: Network | None = None,
        weight: float = 0,
    ) -> Estimates:
        child, features = measured.child, measured.features
        inputs = network.inputs(features)
        first = network.log_odds(inputs)
        final = (
            first + weight * (placing.log_odds(placing.inputs(features)) - first)
            if placing
            else first
        )
        probability = probability_of(final[:, 0])
        direct = probability * probability_of(final[:, 1])
        probability, direct = _without_meaning(features, probability, direct, 1 - weight)
        kept = (ranks(child, probability) < _ANCESTORS) | (ranks(child, direct) < _PARENTS)
        kept &= probability >= NEGLIGIBLE
        if weight == 1:
            # The far ancestors in an ontology are safe for any class, and tell its owner nothing.
            kept = (kept & (direct >= NEGLIGIBLE)) | (ranks(child, direct) < _SHOWN)
        inputs = inputs[kept]
        evidence = [
            network.added_by(measured.groups[kind], inputs, first[kept])
            for kind in ("counts", "names", "properties")
        ]
        evidence.append((final - first)[kept, 0])
        return Estimates(
            child[kept],
            measured.parent[kept],
            probability[kept],
            direct[kept],
            np.column_stack(evidence),
        )


def _without_meaning(
    features: Features, probability: Floats, direct: Floats, share: float
) -> tuple[Floats, Floats]:
    """Corrects, by this share, the candidates whose names kg2tax does not understand.

    Overlap alone may only mean that two tags are related, so it is left for review, unless the
    parent is a root. Shared words may mislead where the head noun does not come last. The
    likelihood model still makes the best guess for a tag that has no name.
    """
    is_root = features["parent's share of all"] ** 2 >= NEARLY_ALL
    settled = features.get("understood", False) | (is_root & (features["confidence"] >= NEARLY_ALL))
    worded = features["has its words"] | features["glued ending"]
    doubt = ~settled * np.where(worded, _DOUBT_OF_WORDS, _DOUBT_OF_OVERLAP)
    to_guess = share * ~features["named"] * (features["guessed"] - direct) / 2
    return probability * (1 - share * doubt), direct + to_guess
