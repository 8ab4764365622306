"""What the subjects that two tags share say about them."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kg2tax.dag import ancestors
from kg2tax.model import TOP, Basis, Floats, Ints, Mask, TagSets
from kg2tax.segments import row_blocks
from kg2tax.tag_sets import widened
from kg2tax.taxonomy.counts import fit_counts
from kg2tax.taxonomy.counts.ordering import LONGEST_CHAIN
from kg2tax.taxonomy.habits import NEARLY_ALL, WELL_ATTESTED, habits_of
from kg2tax.taxonomy.observations import Observations
from kg2tax.taxonomy.pairs import (
    Edges,
    Features,
    at,
    behind,
    dots,
    edges_of,
    logit,
    strongest,
    weighted,
)

# Comparing a tag's containers with each other is quadratic, so beyond these they are only counted.
_MOST_CONTAINERS = 200


class Overlap:
    """Arrays have an entry for every class. Those that are no tag have no subjects.

    Its matrices are sorted from the start, so that threads can share them.
    """

    def __init__(self, observed: Observations) -> None:
        tag_sets, self.size = observed.tag_sets, len(observed.names)
        self.tags, self._subjects = len(tag_sets.tags), tag_sets.subject_count
        self.counts = self._padded(tag_sets.counts)
        self.model = fit_counts(tag_sets, observed.cooccurrence, observed.names[: self.tags])
        self._seen = self.counts if observed.seen is None else self._padded(observed.seen)
        both = observed.cooccurrence.main_overlaps().sorted_indices()
        habits = habits_of(tag_sets, both)
        self.ancestors_stated, self._holds = habits.ancestors_stated, self._padded(habits.holds)
        self.stated = self._padded(habits.stated) > 0
        self.shared = widened(both, self.size, self.size)
        per_set = np.diff(tag_sets.sets.indptr)
        self._alone, self._company = (
            self._mean(tag_sets, values)
            for values in (per_set == 1, np.log(np.maximum(per_set, 1)))
        )

        beliefs, guess = self.model.beliefs, self.model.taxonomy
        real = beliefs.pairs.parent < self.tags
        pairs = beliefs.pairs[real]
        self.belief = weighted(pairs.child, pairs.parent, beliefs.belief[real], self.size)
        self.best_belief = self.belief.max(axis=1).toarray()
        self.guessed = weighted(guess.child, guess.parent, 1, self.size)
        self.guessed_above = ancestors(self.size, guess.child, guess.parent)
        named = guess.basis == Basis.NAMES
        self.guessed_by_name = weighted(guess.child[named], guess.parent[named], 1, self.size)
        self._belief_below = self.belief + self.belief @ self.guessed_above
        self._belief_below.sort_indices()
        self._believed_children = self.belief.sum(axis=0)
        self._first_guess = np.pad(
            guess.strongest_parent, (0, self.size - self.tags), constant_values=TOP
        )
        self._breadth = self._padded(self.model.ordering.breadth)
        self._usual_size = np.log(tag_sets.counts).mean()
        groups = self.model.ordering.twin_group
        self._twin_group = np.append(groups, np.arange(self.tags, self.size))
        self.twins = np.bincount(self._twin_group)[self._twin_group]
        self.universal = self.counts >= NEARLY_ALL * self._subjects
        # A subject's topics are its tags that stand above none of its others. With one topic each,
        # lying inside a tag means being a kind of it. With many, it may mean being related.
        sets = tag_sets.sets
        implied = (sets @ self.guessed[: self.tags, : self.tags]).multiply(sets)
        topics = np.log(np.maximum(per_set - np.diff(implied.indptr), 1))
        self._topics = self._mean(tag_sets, topics)
        self._usual_topics = topics @ tag_sets.weights / self._subjects
        attested = tag_sets.counts[guess.child] >= WELL_ATTESTED
        missing = attested & (guess.support < tag_sets.counts[guess.child])
        self._usual_misses = missing.sum() / (attested.sum() + 2)
        self._count_neighbours()

    def _padded(self, of_tags: Floats | Ints | Mask) -> Floats:
        return np.pad(of_tags, (0, self.size - self.tags)).astype(np.float64)

    def _mean(self, tag_sets: TagSets, of_sets: Floats) -> Floats:
        """Over each tag's subjects."""
        return self._padded(
            np.asarray(tag_sets.sets.T @ (tag_sets.weights * of_sets)) / tag_sets.counts
        )

    def _count_neighbours(self) -> None:
        """One pass over the pairs of tags that meet."""
        counts, size = self.counts, self.size
        containers, near_misses = [], []
        self._generality, self._crossed, self.rivals = np.zeros((3, size))
        for start, stop in row_blocks(self.shared, max(size, 1 << 18)):
            block = self.shared[start:stop]
            child, parent = edges_of(block)
            child += start
            of_child = counts[child]
            whole = block.data == of_child
            sure = block.data / (of_child + 2)
            self._generality += np.bincount(parent, sure * sure * (child != parent), size)
            self._crossed += np.bincount(child, ~whole & (block.data < counts[parent]), size)
            near = ~whole & (block.data >= NEARLY_ALL * of_child)
            near_misses.append((child[near], parent[near]))
            whole &= child != parent
            child, parent = child[whole], parent[whole]
            few = (np.bincount(child - start) <= _MOST_CONTAINERS)[child - start]
            containers.append((child[few], parent[few]))
            # A rival holds all the subjects of a tag, yet was not put above it.
            self.rivals += np.bincount(child, 1 - at(self.guessed_above, child, parent), size)
        child, parent = map(np.concatenate, zip(*containers, strict=True))
        self._containers = weighted(child, parent, 1, size)
        child, parent = map(np.concatenate, zip(*near_misses, strict=True))
        # From each tag to the smallest that hold nearly all of it. Users ask why those lost.
        self.near_misses = strongest(weighted(child, parent, 1 / counts[parent], size), 4)
        self._partners = np.diff(self.shared.indptr)
        self._crossed /= np.maximum(self._partners, 1)
        octave = np.log2(np.maximum(counts, 1)).astype(np.int64)
        self._usual_rivals = (
            np.bincount(octave, self.rivals > 0) / np.maximum(np.bincount(octave), 1)
        )[octave]

    def are_in_one_crowd(self, child: Ints, parent: Ints) -> Mask:
        """Very many tags on the very same subjects are those subjects' tags, and no hierarchy."""
        same = self._twin_group[child] == self._twin_group[parent]
        return np.asarray(same & (self.twins[child] > LONGEST_CHAIN))

    def holders(self, asking: Ints, count: int, *, size_weight: float) -> Edges:
        """The tags that hold most of each one's subjects, for their size to the given power."""
        rows = self.shared[asking]
        row, parent = edges_of(rows)
        rows = csr_array(
            (
                rows.data
                / (self.counts[asking[row]] + 2)
                * (np.maximum(self.counts, 1) ** size_weight)[parent]
                * (asking[row] != parent),
                rows.indices,
                rows.indptr,
            ),
            rows.shape,
        )
        row, parent = edges_of(strongest(rows, count))
        return asking[row], parent

    def proposals(self) -> Iterator[Edges]:
        """What the likelihood model weighed, and the parents of its choices."""
        yield edges_of(self.guessed)
        yield edges_of(strongest(self.belief, 8))
        yield edges_of(strongest(self.guessed @ self.guessed, 2))

    def _alternatives(self, child: Ints, parent: Ints) -> Floats:
        """How many tags hold the whole child, and are neither inside nor around the parent."""
        containers, rows = self._containers, np.flatnonzero(self.rivals[child] > 0)
        child, parent, found = child[rows], parent[rows], np.zeros(len(child))
        around = dots(containers, containers, child, parent)
        children, row = np.unique(child, return_inverse=True)
        inside = at(containers[children] @ containers, row, parent)
        listed = containers.indptr[child + 1] - containers.indptr[child]
        others = listed - at(containers, child, parent)
        found[rows] = np.where(listed, np.maximum(others - around - inside, 0), self.rivals[child])
        return found

    def of_model(self, child: Ints, parent: Ints) -> Features:
        """What the likelihood model makes of each pair."""
        belief, below = at(self.belief, child, parent), at(self._belief_below, child, parent)
        twins = self._twin_group[child] == self._twin_group[parent]
        breadth = self._breadth
        return {
            "belief": belief,
            "odds of belief": logit(belief),
            "belief in or below it": np.minimum(below, 1),
            "odds in or below it": logit(below),
            "best belief": self.best_belief[child],
            "believed siblings": _log(np.maximum(self._believed_children[parent] - belief, 0), 5),
            "guessed": at(self.guessed, child, parent),
            "first guess": self._first_guess[child] == parent,
            "guessed above": at(self.guessed_above, child, parent),
            "guessed below": at(self.guessed_above, parent, child),
            "breadth between twins": twins * np.clip(breadth[parent] - breadth[child], -6, 6),
        }

    def features(self, child: Ints, parent: Ints) -> Features:
        """Sizes and shares. Of a sample, only the subjects that were seen count as evidence."""
        low, high = np.maximum(self.counts[child], 1), np.maximum(self.counts[parent], 1)
        estimated = at(self.shared, child, parent)
        confidence, seen = estimated / low, self._seen[child]
        shared, used = confidence * seen, self.counts[parent] > 0
        sure = shared / (seen + 2)
        above = self._first_guess[parent]
        around = np.where(above == TOP, self._subjects, self.counts[above])
        of_parent = {
            "parent is a tag": 1.0,
            "parent's subjects": np.minimum(np.log(high), 7),
            "parent's size among the tags": np.clip(np.log(high) - self._usual_size, -4, 6),
            "parent's share of all": np.sqrt(high / self._subjects),
            "size ratio": np.clip(np.log(high / low), -5, 7),
            "parent's partners": _log(self._partners[parent] / np.sqrt(high), 3),
        }
        return {
            **{name: values * used for name, values in of_parent.items()},
            "parent stands alone": self._alone[parent],
            "child's subjects": _log(seen, 6),
            "child has one subject": seen == 1,
            "they meet": shared > 0,
            "support": _log(shared, 5),
            "confidence": confidence,
            "sure confidence": sure,
            "confidence behind the best": behind(child, sure),
            "wholly inside": (confidence == 1) * _log(seen, 4),
            "misses": _log(seen - shared, 4),
            "reverse confidence": estimated / (high + 1),
            "lift": np.clip(np.log((shared + 0.5) / (seen * high / self._subjects + 0.5)), -3, 5),
            "surprise within its parent": _log(shared * np.maximum(np.log(around / high), 0), 4),
            "tags inside parent": _log(self._holds[parent], 3),
            "parent's generality": _log(self._generality[parent], 5),
            "child's generality": _log(self._generality[child], 5),
            "twins": self._twin_group[child] == self._twin_group[parent],
            "child's twins": _log(self.twins[child] - 1, 2.5),
            "parent's twins": _log(self.twins[parent] - 1, 2.5),
            "rivals": _log(self.rivals[child], 4),
            "no rival": self.rivals[child] == 0,
        }

    def habit_features(self, child: Ints, parent: Ints) -> Features:
        """How a pair compares with the rest of its graph, where that states ancestors.

        On other graphs, a network would use these to recognise the families that it has seen.
        """
        confidence = at(self.shared, child, parent) / self.counts[child]
        alternatives, topics = self._alternatives(child, parent), min(self._usual_topics, 1.5)
        return {
            "chance": np.full(len(child), self.model.beliefs.chance),
            "usual topics": np.full(len(child), topics),
            "usual rivals": self._usual_rivals[child],
            "rivals among topics": _log(self.rivals[child], 3) * topics,
            "any rival among topics": (self.rivals[child] > 0) * topics,
            "misses among topics": (confidence < 1) * topics,
            "misses as usual": (confidence < 1) * confidence * min(self._usual_misses, 0.5),
            "alternatives among topics": _log(alternatives, 4) * topics,
            "an alternative among topics": (alternatives > 0) * topics,
            "child's topics": np.minimum(self._topics[child], 2),
            "child's company": np.minimum(self._company[child], 3),
            "parent's company": np.minimum(self._company[parent], 3),
            "child is crossed": self._crossed[child],
            "parent is crossed": self._crossed[parent],
            "child stands alone": self._alone[child],
            "ancestors stated": np.full(len(child), self.ancestors_stated),
            "alternatives": _log(alternatives, 4),
            "an alternative": alternatives > 0,
        }


def _log(values: Floats | Ints, most: float) -> Floats:
    """Bounded, so that no graph takes a network far beyond what it was trained on."""
    return np.minimum(np.log1p(values), most)
