"""Finds the classes that the values of a path split, before anyone asks whether into kinds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core.arrays import edges_of, row_of
from kg2tax.core.datatypes import Counts, Ints, Tag, Term
from kg2tax.core.regime import NEARLY_ALL, WELL_ATTESTED
from kg2tax.taxonomy.defined import Division
from kg2tax.taxonomy.defined.values import Values

# A smaller class is quicker to look through than to split.
LARGE = 20


@dataclass(frozen=True)
class Counting:
    values: Values
    preferred: Sequence[int]  # the bases, those first that should get a split which others share
    no_kinds: Collection[Tag]  # such as "unknown"

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(self.values.types.T @ self.values.read.weights)

    @cached_property
    def _weighted(self) -> Counts:
        """From each base to its rows, with their weights."""
        return csr_array(self.values.types.multiply(self.values.read.weights[:, None]).T)

    @cached_property
    def _by_path(self) -> dict[Term, dict[int, dict[int, int]]]:
        """For each path and base, how many members have each key, unless all of them do."""
        counts, keys = csr_array(self._weighted @ self.values.holders), self.values.keys
        found: dict[Term, dict[int, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
        for base, key, count in np.column_stack([*edges_of(counts), counts.data]).tolist():
            if count < self.sizes[base] and keys[key] not in self.no_kinds:
                found[keys[key].predicate][base][key] = count
        return found

    def divisions(self, path: Term, least: int, *, is_asked: bool) -> Iterator[Division]:
        """A value goes to the narrowest class that holds nearly all who have it.

        So the genus Quercus splits Organism, and not Living specimen, which has only some of the
        oaks. Nor does it split Resource, whose other members have no genus.
        """
        of_base, rank = self._by_path[path], {base: at for at, base in enumerate(self.preferred)}
        bases = [at for at in of_base if at in rank and (is_asked or self.sizes[at] >= LARGE)]
        bases.sort(key=lambda at: (self.sizes[at], rank[at]))
        chosen = np.array(bases, dtype=np.int64)
        shared = (self._weighted[chosen] @ self.values.types[:, chosen]).tocoo()
        is_within = (shared.data >= NEARLY_ALL * self.sizes[chosen[shared.row]]) & (
            shared.row < shared.col
        )
        wider = defaultdict(list)
        for low, high in zip(shared.row[is_within], shared.col[is_within], strict=True):
            wider[bases[low]].append(bases[high])
        given: set[tuple[int, int]] = set()
        for base in bases:
            large = {key: count for key, count in of_base[base].items() if count >= least}
            counts = {
                key: count
                for key, count in large.items()
                if (base, key) not in given
                and all(count >= NEARLY_ALL * of_base[high].get(key, 0) for high in wider[base])
            }
            is_own = 2 * sum(counts.values()) > sum(large.values()) or not wider[base]
            division = self._division(base, path, counts)
            if is_own and len(division.classes) >= (1 if is_asked else 2):
                given.update((high, key) for high in wider[base] for key in counts)
                yield division

    def division(self, base: int, path: Term) -> Division:
        """The one that a decision accepts. If no two values are common, the rare ones will do."""
        counts = self._by_path[path][base]
        large = {key: count for key, count in counts.items() if count >= WELL_ATTESTED}
        return self._division(base, path, large if len(large) > 1 else counts)

    def _division(self, base: int, path: Term, counts: dict[int, int]) -> Division:
        values, term = self.values, self.values.bases[base]
        size = {values.keys[at]: count for at, count in counts.items()}
        keys = sorted(_worth_a_class(size, values), key=lambda key: (-size[key], key))
        made = {key: values.defined(term, (key,), subjects=size[key]) for key in keys}
        classes = []
        for key in keys:
            # Two values that are each broader than the other are left side by side.
            higher = (up for up in values.above[key] if up in made and key not in values.above[up])
            parents = (made[up].term for up in sorted(higher, key=lambda up: (size[up], up)))
            classes.append(replace(made[key], parents=tuple(parents)))
        is_kept = np.zeros(len(values.keys), dtype=np.int64)
        is_kept[[at for at in counts if values.keys[at] in made]] = 1
        rows = row_of(self._weighted, base)
        subjects = values.read.weights[rows][np.asarray(values.holders[rows] @ is_kept) > 0].sum()
        return Division(term, path, tuple(classes), int(subjects))


def _worth_a_class(keys: Collection[Tag], values: Values) -> list[Tag]:
    """A value that subjects have, or a broader one that is the narrowest to join some of those."""
    used = [key for key in keys if key in values.spellings]
    joins = defaultdict(list)
    for key in used:
        for higher in values.above[key]:
            joins[higher].append(key)
    taken = {frozenset([key, *joins[key]]) for key in used} | {frozenset(used)}
    for key in sorted(set(keys).difference(used), key=lambda key: (-len(values.above[key]), key)):
        if len(joins[key]) > 1 and frozenset(joins[key]) not in taken:
            taken.add(frozenset(joins[key]))
            used.append(key)
    return used
