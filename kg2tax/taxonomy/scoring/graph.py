"""A graph with its counts analysed: what every kind of evidence may build on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import at, edges_of, entry_blocks, strongest, weighted, widened
from kg2tax.core.dag import ancestors
from kg2tax.core.datatypes import TOP, Edges, Floats, Ints, Mask, Sparse
from kg2tax.core.regime import NEARLY_ALL, Regime, regime_of
from kg2tax.taxonomy.scoring.counts import CountModel, fit_counts
from kg2tax.taxonomy.scoring.language.english import English
from kg2tax.taxonomy.scoring.language.grammar import ENGLISH
from kg2tax.taxonomy.scoring.observations import Observations

# Comparing a tag's containers with each other is quadratic, so beyond these they are only counted.
_MOST_CONTAINERS = 200


class Nesting(NamedTuple):
    """How each tag lies among those that it meets. A *container* holds all of a tag's subjects."""

    containers: Sparse  # ones, from each tag to its containers
    near_misses: Sparse  # from each tag to the smallest that hold nearly all of it
    rivals: Floats  # how many of its containers the likelihood model did not put above it
    generality: Floats  # Σ (N(a,b) / (N(b) + 2))² over the other tags b


@dataclass(frozen=True)
class Graph:
    """Arrays have an entry for every class. The classes after the tags have no subjects.

    Matrices have sorted indices from the start. scipy would otherwise sort them in place at the
    first look-up, which is not safe while threads share them.
    """

    observed: Observations
    english: English | None  # None unless the names are English
    likelihood: CountModel
    regime: Regime
    shared: Sparse  # the subjects that two tags share

    @property
    def size(self) -> int:
        return len(self.observed.classes)

    @property
    def tags(self) -> int:
        return len(self.observed.tag_sets.tags)

    @cached_property
    def counts(self) -> Floats:
        return self.padded(self.observed.tag_sets.counts)

    @cached_property
    def universal(self) -> Mask:
        """The tags that nearly all subjects have."""
        return self.counts >= NEARLY_ALL * self.observed.tag_sets.subject_count

    @cached_property
    def stated(self) -> Mask:
        """The tags whose subjects can be expected to carry their ancestors."""
        return self.padded(self.regime.stated) > 0

    @cached_property
    def unplaced(self) -> Mask:
        """The tags that the counts give no parent, or only one that nearly all subjects have."""
        placed = self.stated & (self.guessed @ ~self.universal > 0)
        return np.asarray((self.counts > 0) & ~placed & ~(self.universal & self.stated))

    @cached_property
    def belief(self) -> Sparse:
        """The likelihood model's posterior for each candidate parent."""
        beliefs = self.likelihood.beliefs
        real = beliefs.pairs.parent < self.tags
        pairs = beliefs.pairs[real]
        return weighted(pairs.child, pairs.parent, beliefs.belief[real], self.size)

    @cached_property
    def best_belief(self) -> Floats:
        return np.asarray(self.belief.max(axis=1).toarray())

    @cached_property
    def guessed(self) -> Sparse:
        """Ones at the edges that the likelihood model chose."""
        guess = self.likelihood.taxonomy
        return weighted(guess.child, guess.parent, 1, self.size)

    @cached_property
    def guessed_above(self) -> Sparse:
        return ancestors(self.size, *edges_of(self.guessed))

    @cached_property
    def first_guess(self) -> Ints:
        parents = self.likelihood.taxonomy.strongest_parent
        return np.pad(parents, (0, self.size - self.tags), constant_values=TOP)

    @cached_property
    def extension(self) -> Ints:
        """A number that is equal for coextensive tags: those on exactly the same subjects."""
        return np.append(self.likelihood.ordering.extension, np.arange(self.tags, self.size))

    @cached_property
    def coextensive(self) -> Ints:
        """How many tags have each one's subjects, itself included."""
        return np.bincount(self.extension)[self.extension]

    @cached_property
    def nesting(self) -> Nesting:
        counts, size = self.counts, self.size
        containers, near_misses = [], []
        generality, rivals = np.zeros((2, size))
        for child, parent, shared in entry_blocks(self.shared, max(size, 1 << 18)):
            of_child = counts[child]
            whole = shared == of_child
            sure = shared / (of_child + 2)
            generality += np.bincount(parent, sure * sure * (child != parent), size)
            near = ~whole & (shared >= NEARLY_ALL * of_child)
            near_misses.append((child[near], parent[near]))
            whole &= child != parent
            child, parent = child[whole], parent[whole]
            few = (np.bincount(child) <= _MOST_CONTAINERS)[child]
            containers.append((child[few], parent[few]))
            rivals += np.bincount(child, 1 - at(self.guessed_above, child, parent), size)
        inner, outer = map(np.concatenate, zip(*containers, strict=True))
        child, parent = map(np.concatenate, zip(*near_misses, strict=True))
        return Nesting(
            weighted(inner, outer, 1, size),
            strongest(weighted(child, parent, 1 / counts[parent], size), 4),
            rivals,
            generality,
        )

    def padded(self, of_tags: Floats | Ints | Mask) -> Floats:
        """With zeros for the classes that are no tag."""
        return np.pad(of_tags, (0, self.size - self.tags)).astype(np.float64)

    def confidence(self, child: Ints, parent: Ints) -> Floats:
        """The share of each child's subjects that have the parent too."""
        return at(self.shared, child, parent) / np.maximum(self.counts[child], 1)

    def holders(self, tags: Ints, count: int, *, size_power: float) -> Edges:
        """For each of these tags a, the other tags b with the highest N(a,b) · N(b) ^ `size_power`.

        These hold most of a. A negative power leans to the smaller among them.
        """
        rows = self.shared[tags]
        row, parent = edges_of(rows)
        worth = rows.data / (self.counts[tags[row]] + 2) * (tags[row] != parent)
        worth *= (np.maximum(self.counts, 1) ** size_power)[parent]
        best = strongest(csr_array((worth, rows.indices, rows.indptr), rows.shape), count)
        row, parent = edges_of(best)
        return tags[row], parent


def analyse(observed: Observations, english: English | None) -> Graph:
    tag_sets, names = observed.tag_sets, observed.classes.names
    likelihood = fit_counts(tag_sets, observed.cooccurrence, names[: len(tag_sets.tags)])
    shared = observed.cooccurrence.main_overlaps().sorted_indices()
    language = observed.classes.language
    is_english = language in ("", ENGLISH) and english is not None and english.understands(names)
    if is_english:
        classes = replace(observed.classes, language=ENGLISH, english=english)
        observed = replace(observed, classes=classes)
    return Graph(
        observed,
        observed.classes.english,
        likelihood,
        regime_of(tag_sets, shared),
        widened(shared, len(names), len(names)),
    )
