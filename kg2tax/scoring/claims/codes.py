"""Codes that nest, as 51.2 does in 51, and IRIs whose paths do.

Other schemes number their concepts in any order, and 512 then has nothing to do with 51. So a
class must resemble the one that its code extends more than those that other codes extend.
"""

import re
from collections.abc import Sequence

import numpy as np

from kg2tax.model import Basis, Floats, Ints
from kg2tax.scoring.candidates import Candidates
from kg2tax.scoring.claims.claim import Claim, tested
from kg2tax.scoring.graph import Graph
from kg2tax.scoring.language.ngrams import ngram_counts
from kg2tax.scoring.language.words import words_of
from kg2tax.scoring.network import probability_of
from kg2tax.scoring.pairs import at, dots, weighted
from kg2tax.scoring.trust import Checks
from kg2tax.segments import scrambled, unit_rows

_MOST_TESTED, _CONTROLS = 1000, 7
# The log odds that codes nest, going by their form alone.
_REGULAR = 2
_LONGEST = 200


def by_codes(found: Candidates, graph: Graph) -> Claim | None:
    """The notations if they nest, and else the IRIs."""
    table = graph.observed.classes
    claims = [_claim(codes, found, graph) for codes in (table.codes, table.paths) if any(codes)]
    return max(filter(None, claims), key=lambda claim: claim.probability.sum(), default=None)


def _claim(codes: Sequence[str], found: Candidates, graph: Graph) -> Claim | None:
    edges = nested(codes)
    if not len(edges):
        return None
    child, parent = edges[scrambled(len(edges))[:_MOST_TESTED]].T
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
    texts = [
        " ".join(
            words_of(f"{table.names[at]} {table.definitions[at] if table.definitions else ''}")
        )
        for at in classes.tolist()
    ]
    ngrams = unit_rows(ngram_counts(texts))
    scored = weighted(found.child, found.parent, found.probability, graph.size)
    in_words = dots(ngrams, ngrams, *places.reshape(2, -1))
    return np.asarray(in_words + graph.confidence(child, parent) + at(scored, child, parent)).round(
        2
    )
