"""Each quick way gives what the plain way does."""

from dataclasses import fields

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from kg2tax.core import sparse as pairs
from kg2tax.taxonomy.scoring import Scorer
from kg2tax.taxonomy.scoring.network import forward
from tests.taxonomy.graphs import observations_of, random_subjects, random_tree, score


def test_the_strongest_entries_are_the_highest_and_then_the_first():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table = rng.integers(-1, 9, (12, 30)) * (rng.random((12, 30)) < rng.random((12, 1))) / 4
        count, expected = rng.integers(1, 6), np.zeros_like(table)
        for row, kept in zip(table, expected, strict=True):
            best = np.argsort(-row, kind="stable")[:count]
            kept[best] = np.maximum(row[best], 0)
        assert pairs.strongest(csr_array(table), count).toarray().tolist() == expected.tolist()


def test_stacked_members_change_no_odds():
    network, rng = Scorer().model.networks["stated"], np.random.default_rng(0)
    kinds = np.eye(len(network.typical))
    inputs = kinds[rng.integers(len(kinds), size=3000)]
    plain = [(block_diag(*w) if w.ndim == 3 else w, bias) for w, bias in network.layers]
    assert network.log_odds(inputs) == pytest.approx(forward(plain, inputs), abs=1e-9)


def test_the_number_of_cores_changes_no_score(monkeypatch):
    rng = np.random.default_rng(0)
    subjects = random_subjects(rng, random_tree(rng, 80), 80, 500, topics=2)
    monkeypatch.setattr(pairs, "_PART", 10)
    results = []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        results.append(score(observations_of(subjects)))
    assert len(results[0].child) > 80
    for field in fields(results[0]):
        np.testing.assert_equal(*(getattr(result, field.name) for result in results))
