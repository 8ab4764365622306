"""What names say about which of two tags is the more general."""

import string
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import count
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import numbered, place_in_run, probability_of, scrambled
from kg2tax.core.datatypes import Floats, Ints, Mask
from kg2tax.taxonomy.scoring.language.words import extends, words_of


def accelerated_descent(scaled_gradient: Callable[[Any], Any], start: Any, steps: int) -> Any:
    """Minimises a smooth convex function by Nesterov's method.

    The gradient must be divided by a bound on the curvature. scipy.optimize would take longer to
    import than this takes to run.
    """
    solution = ahead = start
    for step in range(steps):
        previous, solution = solution, ahead - scaled_gradient(ahead)
        ahead = solution + step / (step + 3) * (solution - previous)
    return solution


# The log odds that a name which extends another names something narrower.
EXTENSION_ODDS = 3.0
_MOST_EXAMPLES = 4000
_FEWEST_EXAMPLES = 20
_ENDINGS = range(1, 7)
_LENGTH_STEPS = 7
_RIDGE = 0.3
_STEPS = 60


class Names:
    """The names of the tags, split into words on first use: most are never needed."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._words = cache(lambda tag: words_of(names[tag]))

    def extends(self, narrow: Ints, broad: Ints) -> Mask:
        """Whether each first name extends the second."""
        if not len(narrow):
            return np.zeros(0, dtype=np.bool_)
        found: Mask = self._spelling[broad] & ~self._spelling[narrow] == 0
        found &= self._spelling[broad] != 0
        # Many names differ only in their numbers, and are compared once for all.
        size, first_alike = len(self._names), self._first_alike
        keys, place = np.unique(
            first_alike[narrow[found]] * size + first_alike[broad[found]], return_inverse=True
        )
        pairs = (divmod(key, size) for key in keys.tolist())
        extending = [extends(*map(self._words, pair)) for pair in pairs]
        found[found] = np.array(extending, dtype=np.bool_)[place]
        return found

    def extension(self, child: Ints, parent: Ints) -> Floats:
        """1 where the child's name extends the parent's, -1 for the reverse, otherwise 0."""
        return self.extends(child, parent).astype(np.float64) - self.extends(parent, child)

    def breadth(self, tags: Ints, child: Ints, parent: Ints) -> Floats:
        """Scores for `tags` whose differences are the log odds of being the more general.

        They come from a logistic model of words and endings, which learns from the given edges.
        A third of those are held back to scale it, so names that tell nothing score about 0.
        """
        if len(child) < _FEWEST_EXAMPLES or not len(tags):
            return np.zeros(len(tags))
        # Parents take turns, or the few with the most children would fill the sample.
        order = np.lexsort((scrambled(len(child)), parent))
        sample = order[np.argsort(place_in_run(parent[order]), kind="stable")[:_MOST_EXAMPLES]]
        child, parent = child[sample], parent[sample]
        needed, row = np.unique(np.concatenate([tags, child, parent]), return_inverse=True)
        features = self._features(needed)
        of_tags, of_child, of_parent = np.split(row, [len(tags), len(tags) + len(child)])
        contrasts = features[of_parent] - features[of_child]
        # Split by parent, or the model would pass the test by remembering the parents' names.
        held = scrambled(len(needed))[of_parent] % 3 == 0
        margins = np.asarray(contrasts[held] @ _fit(contrasts[~held]))
        trust = _fit(csr_array(margins[:, np.newaxis]))[0]
        # `trust` is 1 if the held-back edges bear the model out in full. Its standard error is
        # taken off, with each parent counted as one example however many children it has.
        information = np.square(margins).sum() / 4 * len(set(of_parent[held])) / max(held.sum(), 1)
        trust -= 1 / np.sqrt(information + _RIDGE)
        return np.asarray(features[of_tags] @ (_fit(contrasts) * np.clip(trust, 0, 1)))

    @cached_property
    def _first_alike(self) -> Ints:
        """For each tag, the first one whose name differs only in its last digits."""
        first: dict[str, int] = {}
        stems = (name.rstrip(string.digits) for name in self._names)
        return np.fromiter(map(first.setdefault, stems, count()), dtype=np.int64)

    @cached_property
    def _spelling(self) -> Ints:
        """For each name, a bit for each letter that it has.

        A name can extend another only if it has all its letters, which rules out most pairs
        quickly.
        """
        firsts = np.flatnonzero(self._first_alike == np.arange(len(self._names)))
        names = [self._names[tag].lower() for tag in firsts.tolist()]
        text = "\n".join([*names, ""]).encode("utf-32-le", "surrogatepass")
        letters = np.frombuffer(text, dtype="<u4")
        alphabet = np.flatnonzero(np.bincount(letters))
        bits = np.zeros(alphabet[-1] + 1, dtype=np.int64)
        bits[alphabet] = [chr(code).isalpha() << code % 63 for code in alphabet.tolist()]
        lengths = np.fromiter(map(len, names), dtype=np.int64, count=len(names)) + 1
        spelling = np.zeros(len(self._names), dtype=np.int64)
        spelling[firsts] = np.bitwise_or.reduceat(bits[letters], np.cumsum(lengths) - lengths)
        return spelling[self._first_alike]

    def _features(self, tags: Ints) -> "csr_array[np.float64]":
        """The words, the last word's endings, steps up to its length, and the initial's case."""
        words = list(map(self._words, tags.tolist()))
        heads = [name[-1] if name else "" for name in words]
        marks = [(row, ("word", word)) for row, name in enumerate(words) for word in name]
        for row, (tag, head) in enumerate(zip(tags.tolist(), heads, strict=True)):
            marks += [
                (row, ("length", str(step)))
                for step in range(min((len(head) + 1) // 2, _LENGTH_STEPS))
            ]
            marks += [(row, (f"ending {length}", head[-length:])) for length in _ENDINGS]
            marks.append((row, ("lower case", str(self._names[tag][:1].islower()))))
        rows, features = zip(*marks, strict=True)
        return csr_array((np.ones(len(rows)), (np.array(rows), numbered(features)[1])))


def _fit(contrasts: "csr_array[np.float64]") -> Floats:
    """Ridge logistic regression in which every row is a positive example."""
    transposed = contrasts.T.tocsr()
    # A bound on the curvature gives each weight a safe step.
    curvature = np.asarray(abs(transposed) @ abs(contrasts).sum(axis=1)) / 4 + _RIDGE

    def scaled_gradient(weights: Floats) -> Floats:
        error = probability_of(-np.asarray(contrasts @ weights))
        return np.asarray((_RIDGE * weights - transposed @ error) / curvature)

    return np.asarray(accelerated_descent(scaled_gradient, np.zeros(len(curvature)), _STEPS))
