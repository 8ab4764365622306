"""What the numbers of subjects say about a pair of tags.

In the formulas, a is the child and b the parent. N(a) counts the subjects of a, N(a,b) those that
have both tags, and N all subjects.
"""

from collections.abc import Iterator

import numpy as np

from kg2tax.core.arrays import at, behind, dots, edges_of, logit, strongest
from kg2tax.core.datatypes import TOP, Basis, Edges, Features, Ints
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, Pool, capped_log


class Overlap(Evidence):
    """The sizes of the two tags, and the subjects that they share."""

    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        graph, observed, tag_sets = self.graph, self.graph.observed, self.graph.observed.tag_sets
        # Counts from a sample are estimates, and are only as sure as the subjects that were seen.
        self._seen = graph.counts if observed.seen is None else graph.padded(observed.seen)
        alone = tag_sets.weights * (np.diff(tag_sets.sets.indptr) == 1)
        self._alone = graph.padded(np.asarray(tag_sets.sets.T @ alone) / tag_sets.counts)
        self._holds, self._partners = graph.padded(graph.regime.holds), np.diff(graph.shared.indptr)
        self._usual_size = np.log(tag_sets.counts).mean()

    def measure(self, child: Ints, parent: Ints) -> Features:
        graph, child, parent = self.graph, self.pool.classes[child], self.pool.classes[parent]
        counts, nesting = graph.counts, graph.nesting
        everyone = graph.observed.tag_sets.subject_count
        low, high = np.maximum(counts[child], 1), np.maximum(counts[parent], 1)
        estimated = at(graph.shared, child, parent)
        confidence, seen = estimated / low, self._seen[child]
        shared = confidence * seen
        # N(a,b) / (N(a) + 2), which keeps a tag with few subjects from looking certain.
        sure = shared / (seen + 2)
        above = graph.first_guess[parent]
        around = np.where(above == TOP, everyone, counts[above])
        # N(a,b) · log(N(parent of b) / N(b)) says how unlikely it is that a's subjects fall into b,
        # when they could lie anywhere in b's own parent.
        information = shared * np.maximum(np.log(around / high), 0)
        # All of these are 0 for a class of the ontology that has no subjects.
        of_parent = {
            "parent is a tag": 1.0,
            "parent's subjects": np.minimum(np.log(high), 7),
            "parent's size among the tags": np.clip(np.log(high) - self._usual_size, -4, 6),
            "parent's share of all": np.sqrt(high / everyone),
            "size ratio": np.clip(np.log(high / low), -5, 7),
            "parent's partners": capped_log(self._partners[parent] / np.sqrt(high), 3),
        }
        return {
            **{name: values * (counts[parent] > 0) for name, values in of_parent.items()},
            # The share of b's subjects that have no other tag.
            "parent stands alone": self._alone[parent],
            "child's subjects": capped_log(seen, 6),
            "child has one subject": seen == 1,
            "they meet": shared > 0,
            "support": capped_log(shared, 5),
            "confidence": confidence,
            "sure confidence": sure,
            "confidence behind the best": behind(child, sure),
            "wholly inside": (confidence == 1) * capped_log(seen, 4),
            "misses": capped_log(seen - shared, 4),
            "reverse confidence": estimated / (high + 1),
            # The pointwise mutual information, log(N(a,b) · N / (N(a) · N(b))), smoothed.
            "lift": np.clip(np.log((shared + 0.5) / (seen * high / everyone + 0.5)), -3, 5),
            "information within its parent": capped_log(information, 4),
            "tags inside parent": capped_log(self._holds[parent], 3),
            "parent's generality": capped_log(nesting.generality[parent], 5),
            "child's generality": capped_log(nesting.generality[child], 5),
            # Coextensive tags have exactly the same subjects.
            "coextensive": graph.extension[child] == graph.extension[parent],
            "coextensive with child": capped_log(graph.coextensive[child] - 1, 2.5),
            "coextensive with parent": capped_log(graph.coextensive[parent] - 1, 2.5),
            "rivals": capped_log(nesting.rivals[child], 4),
            "no rival": nesting.rivals[child] == 0,
        }


class Likelihood(Evidence):
    """What the likelihood model of `scoring.counts` makes of the pair.

    Its *belief* is the posterior probability that b is a's direct parent, and its *guess* is the
    taxonomy that it would choose.
    """

    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        belief = self.graph.belief
        self._below = (belief + belief @ self.graph.guessed_above).sorted_indices()
        self._is_parent = (self.graph.guessed.sum(axis=0) > 0) & ~self.graph.universal
        self._children = belief.sum(axis=0)
        self._breadth = self.graph.padded(self.graph.likelihood.ordering.breadth)

    def propose(self) -> Iterator[Edges]:
        guessed = self.graph.guessed
        for matrix in (guessed, strongest(self.graph.belief, 8), strongest(guessed @ guessed, 2)):
            yield self.pool.from_graph(edges_of(matrix))

    def measure(self, child: Ints, parent: Ints) -> Features:
        graph, child, parent = self.graph, self.pool.classes[child], self.pool.classes[parent]
        belief, below = at(graph.belief, child, parent), at(self._below, child, parent)
        above = at(graph.guessed_above, child, parent)
        is_coextensive = graph.extension[child] == graph.extension[parent]
        broader = np.clip(self._breadth[parent] - self._breadth[child], -6, 6)
        return {
            "belief": belief,
            "odds of belief": logit(belief),
            # The belief that a's direct parent is b, or a tag that the guess puts below b.
            "belief in or below it": np.minimum(below, 1),
            "odds in or below it": logit(below),
            "best belief": graph.best_belief[child],
            "believed siblings": capped_log(np.maximum(self._children[parent] - belief, 0), 5),
            "guessed": at(graph.guessed, child, parent),
            "first guess": graph.first_guess[child] == parent,
            "guessed above": above,
            "guessed below": at(graph.guessed_above, parent, child),
            # Other subjects carry b as an ancestor, and a's carry their ancestors but not b.
            "omitted": graph.stated[child] & self._is_parent[parent] & (above == 0),
            # The log odds, going by the names, that b is the broader of two coextensive tags.
            "breadth if coextensive": is_coextensive * broader,
        }


class Rivalry(Evidence):
    """Whether lying inside a tag means being a kind of it, in a graph that states ancestors.

    A subject's *leaf tags* stand above none of its other tags. A violin has one, Violin. A picture
    may have many, such as Paris, Bridge and Night, and then Paris lies inside France as neatly as
    inside Town. France is an *alternative* to Town there: it holds all of the child, and is neither
    inside nor around the parent.
    """

    basis = Basis.COUNTS

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        graph, tag_sets = self.graph, self.graph.observed.tag_sets
        sets = tag_sets.sets
        ancestors = (sets @ graph.guessed[: graph.tags, : graph.tags]).multiply(sets)
        leaves = np.log(np.maximum(np.diff(sets.indptr) - np.diff(ancestors.indptr), 1))
        self._leaves = min(leaves @ tag_sets.weights / tag_sets.subject_count, 1.5)

    def propose(self) -> Iterator[Edges]:
        """Users ask why a tag lost that holds nearly all of the child, so it gets a row."""
        yield edges_of(self.graph.nesting.near_misses)

    def measure(self, child: Ints, parent: Ints) -> Features:
        containers = self.graph.nesting.containers
        rows = np.flatnonzero(self.graph.nesting.rivals[child] > 0)
        has_alternative, child, parent = np.zeros(len(child)), child[rows], parent[rows]
        children, row = np.unique(child, return_inverse=True)
        around = dots(containers, containers, child, parent)
        inside = at(containers[children] @ containers, row, parent)
        listed = np.diff(containers.indptr)[child]
        # A tag with too many containers has none listed, and surely has an alternative.
        has_alternative[rows] = (listed == 0) | (
            listed > at(containers, child, parent) + around + inside
        )
        return {"leaf tags": self._leaves, "an alternative": has_alternative}
