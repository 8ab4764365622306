from dataclasses import replace

import numpy as np
import pytest

from kg2tax.core.datatypes import Outcome, ScoredEdges
from kg2tax.taxonomy.metrics import calibration
from kg2tax.taxonomy.scoring.decode import select
from tests.taxonomy.graphs import arrays_of, random_edges, reachable


def table(size, rows, barred=()):
    """Rows of a child, a parent, the probability, and that of being direct."""
    rows = sorted(rows, key=lambda row: (row[0], -row[3]))
    child, parent, probability, direct = map(np.array, zip(*rows, strict=True))
    outcome = np.array(
        [Outcome.REJECTED if row[:2] in barred else Outcome.TOO_WEAK for row in rows]
    )
    none = child * 0
    return ScoredEdges(
        size, child, parent, none, probability, direct, {}, none, none, ("",), outcome, 1.0
    )


def outcomes(scored, least=0.8, strict_tree=False):
    chosen = select(scored, least, strict_tree=strict_tree)
    pairs = zip(chosen.child.tolist(), chosen.parent.tolist(), strict=True)
    return dict(zip(pairs, chosen.outcome.tolist(), strict=True))


def test_a_doubtful_parent_gives_way_to_a_safe_ancestor():
    scored = table(3, [(2, 1, 0.6, 0.6), (2, 0, 0.95, 0.3), (1, 0, 0.9, 0.9)])
    assert outcomes(scored) == {
        (1, 0): Outcome.WRITTEN,
        (2, 1): Outcome.TOO_WEAK,
        (2, 0): Outcome.WRITTEN,
    }
    assert outcomes(scored, 0) == {
        (1, 0): Outcome.WRITTEN,
        (2, 1): Outcome.WRITTEN,
        (2, 0): Outcome.IMPLIED,
    }


def test_a_rejected_parent_gives_way_too():
    scored = table(3, [(2, 1, 0.9, 0.9), (2, 0, 0.95, 0.1), (1, 0, 0.9, 0.9)], barred={(2, 1)})
    found = outcomes(scored)
    assert (found[2, 1], found[2, 0]) == (Outcome.REJECTED, Outcome.WRITTEN)


def test_an_abstention_keeps_its_probability_and_does_not_bind_the_best_guess():
    scored = replace(table(2, [(1, 0, 0.95, 0.9)]), abstention=np.array([1]))
    assert outcomes(scored) == {(1, 0): Outcome.ABSTAINED}
    assert select(scored, 0.8, strict_tree=False).probability.tolist() == [0.95]
    assert outcomes(scored, 0) == {(1, 0): Outcome.WRITTEN}


def test_the_likelier_direction_wins():
    found = outcomes(table(2, [(0, 1, 0.85, 0.85), (1, 0, 0.9, 0.9)]))
    assert found == {(0, 1): Outcome.REVERSED, (1, 0): Outcome.WRITTEN}


@pytest.mark.parametrize("least", [0, 0.5, 0.8])
@pytest.mark.parametrize("strict_tree", [False, True])
def test_what_is_written_is_likely_and_has_no_cycle_or_redundancy(least, strict_tree):
    total = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        pairs = [(a, b) for a, b in random_edges(rng, 12, 50, cycles=True) if a != b]
        likely = dict(zip(pairs, rng.random(len(pairs)), strict=True))
        rows = [(*pair, value, value * rng.random()) for pair, value in likely.items()]
        found = outcomes(table(12, rows), least, strict_tree)
        edges = {pair for pair, outcome in found.items() if outcome == Outcome.WRITTEN}
        total += len(edges)
        for child, parent in edges:
            assert likely[child, parent] >= least
            assert child not in reachable(edges, child)
            assert parent not in reachable(edges - {(child, parent)}, child)
        assert not strict_tree or len(dict(edges)) == len(edges)
        for (child, parent), outcome in found.items():
            entailed = outcome in (Outcome.WRITTEN, Outcome.IMPLIED)
            assert entailed == (parent in reachable(edges, child))
    assert total > 100


def test_calibration_compares_first_candidates_with_what_the_gold_entails():
    rows = [(1, 0, 0.9, 0.9), (2, 0, 0.9, 0.5), (2, 1, 0.1, 0.1), (3, 2, 0.3, 0.3)]
    bins, error = calibration(table(4, rows), *arrays_of({(1, 0), (2, 1)}), 4)
    assert [each.candidates for each in bins] == [0, 1, 0, 0, 2]
    assert (bins[4].probability, bins[4].right, bins[1].right) == (0.9, 1, 0)
    assert error == pytest.approx((0.2 + 0.3) / 3)


def test_a_less_likely_parent_does_not_displace_the_one_above_it():
    scored = table(3, [(2, 0, 0.9, 0.6), (2, 1, 0.4, 0.39), (1, 0, 0.9, 0.7)])
    found = outcomes(scored, 0)
    assert (found[2, 0], found[2, 1]) == (Outcome.WRITTEN, Outcome.OUTRANKED)
