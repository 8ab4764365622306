"""Each quick way gives what the plain way does."""

from dataclasses import fields

import numpy as np
from scipy.sparse import csr_array

from kg2tax.core import arrays
from tests.taxonomy.graphs import observations_of, random_subjects, random_tree, score


def test_the_strongest_entries_are_the_highest_and_then_the_first():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table = rng.integers(-1, 9, (12, 30)) * (rng.random((12, 30)) < rng.random((12, 1))) / 4
        count, expected = rng.integers(1, 6), np.zeros_like(table)
        for row, kept in zip(table, expected, strict=True):
            best = np.argsort(-row, kind="stable")[:count]
            kept[best] = np.maximum(row[best], 0)
        assert arrays.strongest(csr_array(table), count).toarray().tolist() == expected.tolist()


def test_the_number_of_cores_changes_no_score(monkeypatch):
    rng = np.random.default_rng(0)
    subjects = random_subjects(rng, random_tree(rng, 80), 80, 500, topics=2)
    monkeypatch.setattr(arrays, "_PART", 10)
    results = []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        results.append(score(observations_of(subjects)))
    assert len(results[0].child) > 80
    for field in fields(results[0]):
        np.testing.assert_equal(*(getattr(result, field.name) for result in results))
