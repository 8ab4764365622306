"""A store's copy of a result is never read as data, wherever it has ended up."""

import pytest

import kg2tax
from kg2tax.core.errors import InputError
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.rdf.vocabulary import FORMAT_VERSION
from kg2tax.sources.endpoint import catalogue
from tests.sparql.samples import (
    AWKWARD,
    TARGET,
    TARGET_IRI,
    assert_same_answers,
    document,
    endpoint,
    from_file,
)
from tests.stores import Oxigraph
from tests.stores.server import DATA_GRAPH

EXAMPLE = ONTOLOGIES / "example.ttl"
WAYS = [{}, {"tags": "predicates"}, {"tags": "pairs"}]


def findings(source, **options):
    result = kg2tax.induce(source, method="smict", **options)
    axioms = {(axiom.child, axiom.parent, axiom.status, axiom.support) for axiom in result.axioms}
    return axioms, result.summary()["classes"], result.summary()["subjects"]


@pytest.fixture(scope="module")
def expected():
    return [findings(EXAMPLE, **way) for way in WAYS]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    kg2tax.induce(EXAMPLE, method="smict").save(folder / "owl.nt")
    kg2tax.induce(EXAMPLE, method="smict", skos=True).save(folder / "skos.nt")
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def union_store(start_store):
    with start_store(Oxigraph, on_disk=False, options=["--union-default-graph"]) as store:
        yield store


@pytest.mark.parametrize("graph", [DATA_GRAPH, None], ids=["named", "default"])
def test_results_that_were_merged_into_the_data_change_nothing(store, exports, expected, graph):
    for path in (EXAMPLE, *exports):
        store.load(path, graph if store.has_default_graph else DATA_GRAPH)
    assert [findings(store.query_url, **store.credentials, **way) for way in WAYS] == expected
    store.clear()
    assert not store.select("SELECT * { ?s <urn:kg2tax:vocabulary#confidence> ?o }")


@pytest.mark.parametrize("name", ["union", "rdf4j", "blazegraph"])
def test_data_in_a_default_graph_that_shows_the_result_too(
    empty_store, union_store, expected, name
):
    store = union_store if name == "union" else empty_store(name)
    store.clear()
    store.load(EXAMPLE, None)
    for skos in (False, True):
        kg2tax.induce(store.query_url, method="smict", skos=skos).publish(TARGET_IRI)
        assert [findings(store.query_url, **way) for way in WAYS] == expected


def test_added_types_in_a_union_are_left_out_or_refused(union_store, expected):
    union_store.clear()
    union_store.load(EXAMPLE, None)
    kg2tax.induce(union_store.query_url, add_types=True).publish(TARGET_IRI)
    assert findings(union_store.query_url) == expected[0]
    now, old = (f"{{ GRAPH {TARGET} {{ ?header {FORMAT_VERSION} {n} }} }}" for n in ("?now", 2))
    union_store.update(f"DELETE {now} INSERT {old} WHERE {now}")
    with pytest.raises(InputError, match="cannot be told from data"):
        kg2tax.induce(union_store.query_url)


@pytest.mark.parametrize("probed", [5, 10_000], ids=["large", "small"])
def test_a_default_graph_that_is_only_the_union_of_all(union_store, monkeypatch, probed):
    monkeypatch.setattr(catalogue, "_PROBED_TRIPLES", probed)
    union_store.clear()
    union_store.load(AWKWARD)
    endpoint(union_store).publish(document("first"), TARGET)
    assert_same_answers(endpoint(union_store), from_file(AWKWARD))
