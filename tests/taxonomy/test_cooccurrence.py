import numpy as np
import pytest

from kg2tax.errors import LimitError
from kg2tax.taxonomy import cooccurrence as module
from kg2tax.taxonomy.cooccurrence import cooccurrence
from tests.taxonomy.graphs import messy_subjects, tag_sets_of


@pytest.mark.parametrize("repeats", [0, 10**9], ids=["shared prefixes", "plain product"])
def test_counts_the_subjects_with_both_tags(repeats, monkeypatch):
    monkeypatch.setattr(module, "_REPEATS_WORTH_SHARING", repeats)
    for seed in range(30):
        subjects = [*messy_subjects(seed), set()]
        tag_sets, names = tag_sets_of(subjects)
        expected = [[sum({a, b} <= tags for tags in subjects) for b in names] for a in names]
        together = cooccurrence(tag_sets)
        assert together.dtype == np.int64
        assert together.toarray().tolist() == expected
        assert together.nnz == np.count_nonzero(expected)


def test_refuses_a_job_that_cannot_fit_and_names_the_remedy():
    tag_sets, _ = tag_sets_of([range(start, start + 20_000) for start in (0, 10_000)])
    with pytest.raises(LimitError, match=r"About (69|70)\d,\d{3},\d{3} pairs .* `min_support`"):
        cooccurrence(tag_sets)


def test_accepts_a_job_that_only_the_loose_bound_would_refuse(monkeypatch):
    # Twenty sets repeat the same pairs in each of ten separate blocks of twenty tags.
    tag_sets, _ = tag_sets_of(
        [
            {block * 20 + tag for tag in range(20) if tag != absent}
            for block in range(10)
            for absent in range(20)
        ]
    )
    monkeypatch.setattr(module, "MAX_PAIRS", 5000)
    assert cooccurrence(tag_sets).nnz == 4000
