from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from kg2tax.relation_discovery.clustering import SAMPLE_LIMITS, discover
from kg2tax.relation_discovery.clustering.graph_method import graph_space
from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.gold import score
from kg2tax.relation_discovery.text import text_space

pytestmark = pytest.mark.filterwarnings("error")

KINDS, NODES = 8, 30


def clusters(contexts, published=False, limit=None):
    make_space, default = contexts
    method = "elongated" if published else default
    return discover(make_space(limit or SAMPLE_LIMITS[method]), method).of_pair


def sizes_of(of_pair):
    return np.bincount(of_pair[of_pair != UNASSIGNED]).tolist()


def graph_of(ends, matrices):
    return partial(graph_space, list(ends), *matrices), "graph"


def planted_graph(rng, sizes):
    """Each kind of node has a class, three subclasses and three properties, which it may lack."""
    kind = np.repeat(np.arange(KINDS), NODES)
    types = np.hstack(
        [np.eye(KINDS)[kind], np.eye(3 * KINDS)[3 * kind + rng.integers(3, size=len(kind))]]
    )
    properties = np.repeat(np.eye(KINDS), 3, axis=1)[kind] * (
        rng.random((len(kind), 3 * KINDS)) < 0.6
    )
    relations = np.repeat(np.arange(len(sizes)), sizes)
    kinds = rng.integers(KINDS, size=len(sizes)), rng.permutation(KINDS)
    ends = (of[relations] * NODES + rng.integers(NODES, size=len(relations)) for of in kinds)
    matrices = (csr_array(ones.astype(np.int64)) for ones in (types, properties))
    return graph_of(ends, matrices), relations


def text_of(rows):
    table = pl.DataFrame({"feature": rows}, {"feature": pl.List(pl.String)})

    def describe(at):
        return {"words": table[at].lazy().with_row_index("row").explode("feature")}

    return partial(text_space, describe, len(rows), {"words": 1}), "text"


def planted_text(rng, sizes):
    """Five words from the relation's own twelve, and three that any sentence may have."""
    relations = np.repeat(np.arange(len(sizes)), sizes)
    rows = [
        [*(f"{own}-{n}" for n in rng.integers(12, size=5)), *map(str, rng.integers(40, size=3))]
        for own in relations
    ]
    return text_of(rows), relations


@pytest.mark.parametrize("planted", [planted_graph, planted_text])
@pytest.mark.parametrize("count", [1, 2, 4, 7])
def test_finds_how_many_relations_there_are(planted, count):
    rng = np.random.default_rng(count)
    contexts, relations = planted(rng, rng.integers(80, 300, count))
    found = clusters(contexts)
    assert len(sizes_of(found)) == count
    assert sizes_of(found) == sorted(sizes_of(found), reverse=True)
    assert score(found, relations).f1 > 0.98


def test_a_rare_relation_survives_beside_a_common_one():
    contexts, relations = planted_graph(np.random.default_rng(0), [2000, 40])
    assert score(clusters(contexts), relations).f1 == 1


@pytest.mark.parametrize("planted", [planted_graph, planted_text])
@pytest.mark.parametrize("published", [False, True])
def test_pairs_outside_the_sample_join_their_relation(planted, published):
    contexts, relations = planted(np.random.default_rng(1), [900, 700, 500])
    found = clusters(contexts, published, limit=100)
    assert (found != UNASSIGNED).all()
    assert score(found, relations).b_cubed_precision > 0.95


@pytest.mark.parametrize("limit", [50, 1000])
def test_pairs_with_nothing_shared_stay_unassigned(limit):
    rows = [[["a", "b"], ["c", "d"], [], [f"once-{row}"]][row % 4] for row in range(200)]
    found = clusters(text_of(rows), limit=limit).reshape(-1, 4)
    assert (found[:, 2:] == UNASSIGNED).all()
    assert sorted(map(set, found[:, :2].T), key=min) == [{0}, {1}]


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_any_tiny_input_gives_clusters_without_gaps(seed, published):
    rng = np.random.default_rng(seed)
    size, nodes, features = rng.integers(1, [14, 6, 5])
    matrices = (csr_array((rng.random((nodes, features - 1)) < 0.4).astype(int)) for _ in "tp")
    graph = graph_of(rng.integers(nodes, size=(2, size)), matrices)
    text = text_of(
        [list(map(str, rng.integers(features**2, size=rng.integers(3)))) for _ in range(size)]
    )
    for contexts in (graph, text):
        found = clusters(contexts, published)
        assert len(found) == size
        assert all(sizes_of(found))
        assert np.array_equal(found, clusters(contexts, published))


@pytest.mark.parametrize("size", [2, 3, 40, 700])
def test_identical_contexts_are_one_relation(size):
    assert sizes_of(clusters(text_of([["a", "b"]] * size))) == [size]
