import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from kg2tax.relation_discovery.clustering import discover, elongated, graph_method, text_method
from kg2tax.relation_discovery.clustering.graph_method import GraphContexts
from kg2tax.relation_discovery.clustering.space import UNASSIGNED
from kg2tax.relation_discovery.gold import score
from kg2tax.relation_discovery.text.contexts import contexts_from

pytestmark = pytest.mark.filterwarnings("error")

KINDS, NODES = 8, 30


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
    return GraphContexts(*ends, *matrices), relations


def text_of(rows):
    table = pl.DataFrame({"feature": rows}, {"feature": pl.List(pl.String)})

    def describe(at):
        return {"words": table[at].lazy().with_row_index("row").explode("feature")}

    return contexts_from(describe, len(rows), {"words": 1})


def planted_text(rng, sizes):
    """Five words from the relation's own twelve, and three that any sentence may have."""
    relations = np.repeat(np.arange(len(sizes)), sizes)
    rows = [
        [*(f"{own}-{n}" for n in rng.integers(12, size=5)), *map(str, rng.integers(40, size=3))]
        for own in relations
    ]
    return text_of(rows), relations


@pytest.mark.parametrize("planted", [planted_graph, planted_text])
@pytest.mark.parametrize("count", range(1, 8))
def test_finds_how_many_relations_there_are(planted, count):
    rng = np.random.default_rng(count)
    contexts, relations = planted(rng, rng.integers(80, 300, count))
    found = discover(contexts)
    assert len(found.sizes) == count
    assert list(found.sizes) == sorted(found.sizes, reverse=True)
    assert score(found.of_pair, relations).f1 > 0.98


def test_a_rare_relation_survives_beside_a_common_one():
    contexts, relations = planted_graph(np.random.default_rng(0), [2000, 40])
    assert score(discover(contexts).of_pair, relations).f1 == 1


@pytest.mark.parametrize("planted", [planted_graph, planted_text])
@pytest.mark.parametrize("method", ["auto", "elongated"])
def test_pairs_outside_the_sample_join_their_relation(planted, method, monkeypatch):
    for module in (elongated, graph_method, text_method):
        monkeypatch.setattr(module, "SAMPLE_LIMIT", 200)
    contexts, relations = planted(np.random.default_rng(1), [900, 700, 500])
    found = discover(contexts, method).of_pair
    assert (found != UNASSIGNED).all()
    assert score(found, relations).b_cubed_precision > 0.95


@pytest.mark.parametrize("limit", [50, 1000])
def test_pairs_with_nothing_shared_stay_unassigned(limit, monkeypatch):
    monkeypatch.setattr(text_method, "SAMPLE_LIMIT", limit)
    rows = [[["a", "b"], ["c", "d"], [], [f"once-{row}"]][row % 4] for row in range(200)]
    found = discover(text_of(rows)).of_pair.reshape(-1, 4)
    assert (found[:, 2:] == UNASSIGNED).all()
    assert sorted(map(set, found[:, :2].T), key=min) == [{0}, {1}]


@pytest.mark.parametrize("method", ["auto", "elongated"])
@pytest.mark.parametrize("seed", range(60))
def test_any_tiny_input_gives_clusters_without_gaps(seed, method):
    rng = np.random.default_rng(seed)
    size, nodes, features = rng.integers(1, [14, 6, 5])
    matrices = (csr_array((rng.random((nodes, features - 1)) < 0.4).astype(int)) for _ in "tp")
    graph = GraphContexts(*rng.integers(nodes, size=(2, size)), *matrices)
    text = text_of(
        [list(map(str, rng.integers(features**2, size=rng.integers(3)))) for _ in range(size)]
    )
    for contexts in (graph, text):
        found = discover(contexts, method)
        assert len(found.of_pair) == size
        assert (found.sizes > 0).all()
        assert np.array_equal(found.of_pair, discover(contexts, method).of_pair)


@pytest.mark.parametrize("size", [2, 3, 40, 700])
def test_identical_contexts_are_one_relation(size):
    assert list(discover(text_of([["a", "b"]] * size)).sizes) == [size]
