import numpy as np
import pytest

from kg2tax.core.dag import ancestors, depths, transitive_reduction
from kg2tax.core.datatypes import Taxonomy
from tests.taxonomy.graphs import arrays_of, random_edges, reachable


@pytest.mark.parametrize("cycles", [False, True])
def test_ancestors_are_the_other_tags_within_reach(cycles):
    for seed in range(40):
        edges = random_edges(np.random.default_rng(seed), 12, seed, cycles=cycles)
        expected = [
            [int(other != tag and other in reachable(edges, tag)) for other in range(12)]
            for tag in range(12)
        ]
        found = ancestors(12, *arrays_of(edges))
        assert found.toarray().tolist() == expected
        assert found.nnz == np.sum(expected)


def test_reduction_keeps_the_edges_that_no_other_path_implies():
    for seed in range(40):
        edges = random_edges(np.random.default_rng(seed), 10, seed)
        expected = [edge[1] not in reachable(edges - {edge}, edge[0]) for edge in sorted(edges)]
        assert transitive_reduction(10, *arrays_of(edges)).tolist() == expected


def test_depth_follows_the_longest_path_and_marks_cycles():
    edges = {(1, 0), (2, 1), (2, 0), (3, 4), (4, 3), (5, 4)}
    assert depths(7, *arrays_of(edges)).tolist() == [0, 1, 2, -1, -1, -1, 0]


def test_a_chain_may_be_deeper_than_the_call_stack():
    child = np.arange(1, 1500)
    assert np.diff(ancestors(1500, child, child - 1).indptr).tolist() == list(range(1500))


def test_the_strongest_parent_comes_first():
    child, parent, support = np.array([[3, 2, 3], [1, 0, 0], [30, 20, 10]])
    taxonomy = Taxonomy(4, child, parent, support, child * 0).sorted()
    assert taxonomy.strongest_parent.tolist() == [-1, -1, 0, 1]
    assert taxonomy.support.tolist() == [20, 30, 10]
