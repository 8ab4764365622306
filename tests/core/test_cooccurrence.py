import numpy as np
import pytest

from kg2tax.core import cooccurrence as module
from kg2tax.core.cooccurrence import Cooccurrence
from kg2tax.core.errors import LimitError
from kg2tax.taxonomy.scoring.counts import fit_counts
from tests.taxonomy.graphs import (
    messy_subjects,
    named_edges,
    random_subjects,
    random_tree,
    tag_sets_of,
)


@pytest.mark.parametrize("repeats", [0, 10**9], ids=["shared prefixes", "plain product"])
def test_counts_the_subjects_with_both_tags(repeats, monkeypatch):
    monkeypatch.setattr(module, "_REPEATS_WORTH_SHARING", repeats)
    for seed in range(30):
        subjects = [*messy_subjects(seed), set()]
        tag_sets, names = tag_sets_of(subjects)
        expected = [[sum({a, b} <= tags for tags in subjects) for b in names] for a in names]
        together = Cooccurrence(tag_sets).whole
        assert together.dtype == np.int64
        assert together.toarray().tolist() == expected
        assert together.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize("cells", [0, 10**9], ids=["sparse", "full table"])
def test_leaving_out_faint_pairs_changes_no_support_and_no_parent(cells, monkeypatch):
    left_out = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        subjects = random_subjects(rng, random_tree(rng, 40), 40, 600, topics=2)
        tag_sets, names = tag_sets_of(subjects)
        whole = Cooccurrence(tag_sets)
        with monkeypatch.context() as patched:
            patched.setattr(module, "_many_pairs", lambda tags: 0)
            patched.setattr(module, "_CELLS_PER_PAIR", cells)
            patched.setattr(module, "_STEPS_AT_ONCE", 3000)
            thinned = Cooccurrence(tag_sets)
            left_out -= thinned.matrix.nnz
        left_out += whole.matrix.nnz

        # With one class that is no tag.
        expected = np.pad(whole.matrix.toarray(), (0, 1))
        child, parent = np.indices(expected.shape).reshape(2, -1)
        assert thinned.supports(child, parent).tolist() == expected.ravel().tolist()
        assert thinned.partners.tolist() == whole.partners.tolist()
        assert (thinned.whole != whole.matrix).nnz == 0
        first, second = (fit_counts(tag_sets, each, names) for each in (whole, thinned))
        assert named_edges(first.taxonomy, names) == named_edges(second.taxonomy, names)
        assert first.ordering.crossed.tolist() == second.ordering.crossed.tolist()
    assert left_out > 1000


def test_refuses_a_job_that_cannot_fit_and_names_the_remedy():
    tag_sets, _ = tag_sets_of([range(start, start + 20_000) for start in (0, 10_000)])
    with pytest.raises(LimitError, match=r"About (69|70)\d,\d{3},\d{3} pairs .* `min_support`"):
        Cooccurrence(tag_sets)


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
    assert Cooccurrence(tag_sets).whole.nnz == 4000
