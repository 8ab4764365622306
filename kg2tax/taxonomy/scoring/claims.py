"""What the graph says outright about a class's parent, short of an axiom.

The public graphs have too little of it for a network to learn from, and how far it holds depends
on the publisher. So each kind is tested on the graph itself, and then raises its candidates.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from kg2tax.core import arrays
from kg2tax.core.arrays import at, edges_of, logit, probability_of, weighted
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import PRIOR, Basis, Floats, Ints
from kg2tax.core.regime import LEAST_RATIO
from kg2tax.taxonomy.scoring.adjustments import placed_by
from kg2tax.taxonomy.scoring.candidates import NEGLIGIBLE, Candidates, concatenated
from kg2tax.taxonomy.scoring.graph import Graph
from kg2tax.taxonomy.scoring.language.matches import ngram_counts
from kg2tax.taxonomy.scoring.language.words import words_of
from kg2tax.taxonomy.scoring.trust import Checks

# What is expected of a kind of claim counts as much as this many tests of it.
_PRIOR_TESTS = 4


class Claim(NamedTuple):
    basis: Basis
    child: Ints
    parent: Ints
    probability: Floats  # that each holds, going by this kind of claim alone


def tested(
    basis: Basis, edges: Ints, expected: float, graph: Graph, factor: Floats | float = 1
) -> Claim | None:
    """Claims that hold as often as is `expected` of their kind, corrected by the known axioms.

    If the ontology judges n of them and bears out k, the rate is (k + 4 · expected) / (n + 4).
    """
    if not len(edges):
        return None
    observed, size, (child, parent) = graph.observed, graph.size, edges.T
    above = ancestors(size, *observed.known.T)
    true = has_pairs(above, child, parent)
    judged = true | np.isin(child, placed_by(observed.known))
    holds = (true.sum() + expected * _PRIOR_TESTS) / (judged.sum() + _PRIOR_TESTS)
    return Claim(basis, child, parent, np.full(len(edges), holds) * factor)


# A tag with n subjects that all lie inside another is a kind of it with the chance n / (n + this).
_MANY = 30


def by_mappings(found: Candidates, graph: Graph) -> Claim | None:
    return tested(Basis.MAPPINGS, graph.observed.mapped, 0.95, graph)


def by_domains(found: Candidates, graph: Graph) -> Claim | None:
    """A class whose subjects use a property with a domain. A few may all do that by chance."""
    edges = graph.observed.in_domain
    subjects = graph.counts[edges[:, 0]]
    return tested(Basis.PROPERTIES, edges, 0.92, graph, subjects / (subjects + 0.5))


def by_containment(found: Candidates, graph: Graph) -> Claim | None:
    """Hundreds of subjects without an exception show a parent, even where few tags have one."""
    child, parent = edges_of(graph.guessed)
    subjects = graph.counts[child]
    whole = graph.confidence(child, parent) >= 0.99
    whole &= graph.counts[parent] >= LEAST_RATIO * subjects
    whole &= ~graph.stated[child] & ~graph.universal[parent] & (graph.nesting.rivals[child] == 0)
    edges = np.column_stack([child, parent])[whole & (not graph.regime.pasted)]
    subjects = graph.counts[edges[:, 0]]
    return tested(Basis.COUNTS, edges, 0.97, graph, subjects / (subjects + _MANY))


_MOST_TESTED, _CONTROLS = 1000, 7
# The log odds that codes nest, going by their form alone.
_REGULAR = 2
_LONGEST = 200


def by_codes(found: Candidates, graph: Graph) -> Claim | None:
    """Codes that nest, as 51.2 does in 51: the notations, or else the paths of the IRIs."""
    table = graph.observed.classes
    claims = [_claim(codes, found, graph) for codes in (table.codes, table.paths) if any(codes)]
    return max(filter(None, claims), key=lambda claim: claim.probability.sum(), default=None)


def _claim(codes: Sequence[str], found: Candidates, graph: Graph) -> Claim | None:
    """Some schemes number their concepts in any order, and 512 then has nothing to do with 51.

    So each class is compared with the one that its code extends, and with seven controls. It *wins*
    if it is most like the first, which would happen one time in eight by chance.
    """
    edges = nested(codes)
    if not len(edges):
        return None
    child, parent = edges[arrays.scrambled(len(edges))[:_MOST_TESTED]].T
    shifts = range(min(_CONTROLS + 1, len(child)))
    parents = np.array([np.roll(parent, shift) for shift in shifts])
    alike = _likeness(np.tile(child, len(parents)), parents.ravel(), found, graph)
    alike = alike.reshape(parents.shape) * (parents != child)
    chance = 1 / (1 + np.count_nonzero(np.diff(np.sort(parents, axis=0), axis=0), axis=0))
    telling = (alike.max(axis=0) > 0) & (chance < 1)
    wins, chance = (alike[0] > (alike * (parents != parent)).max(axis=0))[telling], chance[telling]
    by_share = Checks(wins, chance.sum() / max(len(chance), 1), np.array([0.9, 0.9])).likelihoods
    # Random identifiers seldom extend each other, and serial numbers leave few gaps.
    is_regular = 2 * len(edges) >= sum(map(bool, codes)) and not _is_serial(codes)
    # Where codes nest, the likeness shows it for a third of the classes at least.
    log_odds = np.log(by_share[len(by_share) // 3 :].mean() / by_share[0])
    nests = probability_of(log_odds + (_REGULAR if is_regular else -_REGULAR))
    return tested(Basis.CODES, edges, 0.97, graph, nests)


def nested(codes: Sequence[str]) -> Ints:
    """Rows of a code and the longest other that it starts with, as their places.

    >>> nested(["500", "510", "512", "600"]).tolist()
    [[1, 0], [2, 1]]
    >>> nested(["1", "1.1", "1.1.4", "1.2", "1.12", "car", "cart"]).tolist()
    [[1, 0], [2, 1], [3, 0], [4, 0]]
    """
    given = list(filter(None, codes))
    if len({len(code.rpartition("/")[2].partition(".")[0]) for code in given}) == 1:
        # Codes of one width are filled up with zeros.
        codes = [code if "." in code[-4:] else code.rstrip("0") for code in codes]
    number: dict[str, int] = {}
    for place, code in enumerate(codes):
        # A code that two classes have says nothing.
        number[code] = -1 if code in number else place
    # In "1.12", the last part is one number if other codes go on after a second point.
    is_dotted = any(re.search(r"\d\.\d+\.\d", code) for code in given)
    inside = re.compile(r"[^\W\d][a-z]|\d\d" if is_dotted else r"[^\W\d][a-z]")
    edges = []
    for place, code in enumerate(codes):
        for end in range(min(len(code), _LONGEST) - 1, 0, -1):
            if code[:end] in number and not inside.match(code, end - 1):
                edges.append((place, number[code[:end]]))
                break
    return np.array([edge for edge in edges if edge[1] >= 0], dtype=np.int64).reshape(-1, 2)


def _is_serial(codes: Sequence[str]) -> bool:
    numbers = [re.fullmatch(r"(?:.*[/#:])?[^\d.]*(\d+)", code) for code in codes if code]
    return all(numbers) and 4 * len(numbers) > np.ptp([float(each[1]) for each in numbers if each])


def _likeness(child: Ints, parent: Ints, found: Candidates, graph: Graph) -> Floats:
    """By the words of their texts, by their subjects and by all that the networks saw."""
    table = graph.observed.classes
    classes, places = np.unique([child, parent], return_inverse=True)
    # Labels often start with their codes, which must not vouch for themselves.
    definitions = table.definitions or [""] * len(table.names)
    texts = [" ".join(words_of(f"{table.names[at]} {definitions[at]}")) for at in classes.tolist()]
    ngrams = arrays.unit_rows(ngram_counts(texts))
    scored = weighted(found.child, found.parent, found.probability, graph.size)
    in_words = arrays.dots(ngrams, ngrams, *places.reshape(2, -1))
    return np.round(in_words + graph.confidence(child, parent) + at(scored, child, parent), 2)


KindOfClaim: TypeAlias = Callable[[Candidates, Graph], Claim | None]
CLAIMS: tuple[KindOfClaim, ...] = (
    by_containment,
    by_domains,
    by_codes,
    by_mappings,
)
# Under this probability, a claim is no better than chance, and is left out.
_OF_USE = 0.4


def with_claims(found: Candidates, graph: Graph, kinds: Sequence[KindOfClaim]) -> Candidates:
    for claim in filter(None, [kind(found, graph) for kind in kinds]):
        kept = (claim.probability >= _OF_USE) & (claim.child < graph.tags)
        if kept.any():
            rows = claim.child[kept], claim.parent[kept], claim.probability[kept]
            found = _raised(found, Claim(claim.basis, *rows), graph)
    return found


def _raised(found: Candidates, claim: Claim, graph: Graph) -> Candidates:
    """A claim that holds with the probability c raises its candidate from p to c + (1 - c) · p."""
    is_new = ~np.isin(claim.child * graph.size + claim.parent, found.keys(graph.size))
    ends, nothing = (claim.child[is_new], claim.parent[is_new]), np.zeros(is_new.sum())
    prior = {PRIOR: nothing + logit(NEGLIGIBLE / 2)}
    features = {"confidence": graph.confidence(*ends)}
    found = concatenated([found, Candidates(*ends, prior, nothing, nothing > 0, features)])
    claimed = weighted(claim.child, claim.parent, claim.probability, graph.size)
    holds, before = at(claimed, found.child, found.parent), found.probability
    gain = logit(holds + (1 - holds) * before) - logit(before)
    others = 1 - claimed.max(axis=1).toarray()[found.child]
    return replace(
        found.plus(claim.basis.part, gain * (holds > 0)),
        direct=holds + others * found.direct,
        features=found.features | {"claimed": np.maximum(found.features["claimed"], holds)},
    )
