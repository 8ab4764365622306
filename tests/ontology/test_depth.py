"""A deep hierarchy is read, or refused at a stated limit."""

import numpy as np
import pytest

import kg2tax
from kg2tax.core import dag
from kg2tax.core.arrays import incidence
from kg2tax.ontology.indexed import MAX_DEPTH
from tests.auditing.test_audit import hierarchy
from tests.support.graphs import KITCHEN, typed, written
from tests.taxonomy.graphs import arrays_of, random_edges, reachable


def chain(length):
    return hierarchy("Fruit C0," + ",".join(f"C{n} C{n + 1}" for n in range(length)))


def ring(length):
    return chain(length) + hierarchy(f"C{length} C0")


def nested(length):
    return ":Fruit owl:equivalentClass _:e0 ." + "".join(
        f"_:e{n} owl:intersectionOf (:C{n} _:e{n + 1}) .\n" for n in range(length)
    )


@pytest.mark.slow
@pytest.mark.parametrize("shape", [chain, ring, nested])
def test_depth(tmp_path, shape):
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    result = kg2tax.induce(data, ontology=written(tmp_path / "o.ttl", shape(1000)), method="smict")
    assert result.summary()["new"] == len(KITCHEN)
    with pytest.raises(kg2tax.LimitError, match="the limit") as refusal:
        kg2tax.audit(data, ontology=written(tmp_path / "o.ttl", shape(20_000)))
    assert refusal.value.limit == (dag.MAX_ANCESTOR_PAIRS if shape is ring else MAX_DEPTH)


@pytest.mark.parametrize("cycles", [False, True])
def test_closure_adds_all_that_a_row_reaches(cycles, monkeypatch):
    monkeypatch.setattr(dag, "MAX_ENTAILED_TAGS", 120)  # so that rows are taken in several parts
    for seed in range(12):
        rng = np.random.default_rng(seed)
        edges = random_edges(rng, 12, seed, cycles=cycles)
        sets = incidence(rng.integers(9, size=14), rng.integers(12, size=14), (9, 12))
        closed = dag.closure(sets, *arrays_of(edges)).toarray()
        for before, after in zip(sets.toarray(), closed, strict=True):
            tags = np.flatnonzero(before).tolist()
            expected = set(tags).union(*(reachable(edges, tag) for tag in tags))
            assert after.tolist() == [int(tag in expected) for tag in range(12)]


def test_closure_has_a_limit(monkeypatch):
    monkeypatch.setattr(dag, "MAX_ENTAILED_TAGS", 100)
    classes = np.arange(30)
    with pytest.raises(kg2tax.LimitError, match="adds over 100"):
        dag.closure(incidence(classes, classes, (30, 30)), classes[1:], classes[:-1])
