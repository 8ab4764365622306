"""What is special about one store: its layout, its addresses and its reasoner."""

import json
import re
from dataclasses import replace

import pytest

import kg2tax
from kg2tax.core.errors import EndpointError
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.sources.endpoint import Endpoint
from kg2tax.sparql.dialects import recognised
from tests.sparql.relay import Response
from tests.sparql.samples import (
    AWKWARD,
    TARGET,
    ZOO,
    assert_same_answers,
    clusters_in,
    document,
    endpoint,
    from_file,
)
from tests.stores import Blazegraph, Fuseki, Oxigraph, Virtuoso
from tests.stores.server import DATA_GRAPH
from tests.support.graphs import run, run_json, written

# Every actor is stated to be a person. None is stated to be a place.
FILMS = f"""@prefix : <{ZOO.iri}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Actor rdfs:subClassOf :Location .
""" + "".join(
    f":actor{n} a :Actor, :Person . :person{n} a :Person . :city{n} a :City, :Location . "
    f":lake{n} a :Location ."
    for n in range(60)
)


def unsupported(url):
    findings = run_json("audit", url, status=1)["findings"]
    return [(each["child"], each["parent"]) for each in findings if each["kind"] == "unsupported"]


def test_each_store_is_recognised(store, relay, request):
    name = request.node.callspec.id.partition("-")[0]
    assert endpoint(store)._reader.dialect.name.lower() == name
    without_headers = "sparql 1.1" if name in ("oxigraph", "fuseki") else name
    assert endpoint(relay(store))._reader.dialect.name.lower() == without_headers


def test_blazegraph_without_named_graphs(start_store):
    with start_store(Blazegraph, quads=False) as store:
        store.load(AWKWARD, None)
        assert_same_answers(endpoint(store), from_file(AWKWARD))
        assert [graph.name for graph in endpoint(store).survey().graphs] == [None]
        with pytest.raises(EndpointError, match=r"has no named graphs.*to a file"):
            endpoint(store).publish(document("first"), TARGET)


def test_rdf4j_takes_its_update_url_and_is_asked_for_asserted_triples(empty_store, relay):
    store = empty_store("rdf4j")
    store.load(ONTOLOGIES / "example.ttl", None)
    front = relay(store)
    kg2tax.induce(f"{front.query_url}/statements")
    Endpoint(f"{front.query_url}/statements").publish(document("first"), TARGET)
    assert clusters_in(store) == {"first": 3}
    asked = [request for request in front.requests if "?product" not in request.query]
    assert {request.form["infer"][0] for request in asked} == {"false"}


def test_a_reasoner_that_can_be_turned_off_hides_no_false_axiom(start_store):
    with start_store(Blazegraph, quads=False, reasons=True) as store:
        store.load(FILMS, None)
        assert store.select(f"SELECT * {{ {ZOO['actor0']} a {ZOO['Location']} }}")
        assert unsupported(store.query_url) == [(f"{ZOO.iri}Actor", f"{ZOO.iri}Location")]
        assert run_json("inspect", store.query_url)["subjects"] == 241


@pytest.mark.parametrize("reasoner", ["RDFSExptRule", "OWLMicroFBRule"])
def test_inferred_types_are_no_evidence(start_store, reasoner):
    with start_store(Fuseki, reasoner=reasoner) as store:
        store.load(FILMS.replace(":Actor rdfs:subClassOf :Location .", ""), None)
        assert not kg2tax.induce(store.query_url).summary()["inferred"]

        store.load(FILMS, None)
        assert "cannot" in run("audit", store.query_url, status=2).output
        result = kg2tax.induce(store.query_url, ignore_ontology=True)
        assert any("infers types" in warning for warning in result.warnings)
        assert {(axiom.child, axiom.parent) for axiom in result.axioms} == {
            (f"{ZOO.iri}Actor", f"{ZOO.iri}Person"),
            (f"{ZOO.iri}City", f"{ZOO.iri}Location"),
        }
        axioms = kg2tax.induce(store.query_url).axioms
        assert [a.parent for a in axioms if a.child.endswith("Actor")] == [f"{ZOO.iri}Person"]


def test_one_class_under_itself_is_no_sign_of_a_reasoner(oxigraph):
    oxigraph.load(FILMS + ":Film rdfs:subClassOf :Film, :Work .")
    assert unsupported(oxigraph.query_url) == [(f"{ZOO.iri}Actor", f"{ZOO.iri}Location")]


def test_a_reasoner_that_leaves_no_trace_passes_no_axiom(start_store, tmp_path):
    schema = FILMS.partition(":actor0")[0]
    ontology = written(tmp_path / "ontology.ttl", schema)
    with start_store(Fuseki, rdfs=schema) as store:
        store.load(FILMS.replace(":Actor rdfs:subClassOf :Location .", ""), None)
        for sample in ((), ("--sample", 20)):
            done = run("audit", store.query_url, "--ontology", ontology, *sample, status=2)
            assert "--asserted" in done.stderr
        store.load(schema, None)
        run("audit", store.query_url, status=2)
        result = kg2tax.induce(store.query_url, ignore_ontology=True)
        assert result.classes[f"{ZOO.iri}Location"].subjects == 120


@pytest.mark.parametrize(("name", "status"), [("fuseki-memory", 2), ("oxigraph", 0)])
def test_complete_types_count_if_the_store_or_the_user_vouches(empty_store, name, status):
    store = empty_store(name)
    store.load(FILMS.replace(":Actor rdfs:subClassOf :Location", ":Actor rdfs:subClassOf :Person"))
    run("audit", store.query_url, status=status)
    assert run_json("audit", store.query_url, "--asserted")["tested_axioms"] == 1
    store.load(f"{ZOO['extra']} a {ZOO['Actor']} .")
    run("audit", store.query_url)


def as_qlever(request, forward):
    answer = forward(request)
    meta = {"query-time-ms": 0, "result-size-total": len(answer.rows)}
    return replace(answer, body=json.dumps({**json.loads(answer.body), "meta": meta}).encode())


@pytest.mark.parametrize(
    ("behaviour", "status_page", "status"),
    [
        (as_qlever, None, 0),
        (None, {"status": "healthy", "dbEngineVersion": "1.4.0.0.R1", "role": "writer"}, 0),
        (None, {"status": "healthy"}, 2),
        (None, None, 2),
    ],
    ids=["qlever", "neptune", "another status page", "no status page"],
)
def test_qlever_and_neptune_have_no_reasoner(oxigraph, relay, behaviour, status_page, status):
    oxigraph.load(FILMS.replace("subClassOf :Location", "subClassOf :Person"))
    front = relay(oxigraph, behaviour)
    front.pages["/status"] = status_page and json.dumps(status_page, indent=1).encode()
    done = run("audit", front.query_url, status=status)
    assert ("inferring" in done.output) == bool(status)


@pytest.mark.parametrize(
    ("origin", "is_neptune"),
    [
        ("https://films.cluster-c1.eu-west-1.neptune.amazonaws.com:8182", True),
        ("https://films.cluster-c1.neptune.cn-north-1.amazonaws.com.cn:8182", True),
        ("https://neptune.example.org", False),
        ("https://a.neptune.amazonaws.com.example.org", False),
    ],
)
def test_neptune_is_known_by_its_host(origin, is_neptune):
    assert (recognised([("origin", origin)]).name == "Neptune") == is_neptune


def test_a_store_with_the_address_of_rdf4j_keeps_its_default_graph(oxigraph, relay):
    oxigraph.load(FILMS, None)
    oxigraph.load(f"{ZOO['rex']} a {ZOO['Dog']} .")
    front = relay(oxigraph, lambda request, forward: forward(replace(request, target="/query")))
    assert kg2tax.induce(f"{front.origin}/repositories/films").summary()["subjects"] == 241


@pytest.mark.parametrize("sample", [None, 100])
def test_the_rules_of_qlever(start_store, relay, sample):
    def behaviour(request, forward):
        if "?" in request.target:
            return Response(400, b"URL-encoded POST requests must not contain query parameters")
        if re.search(r"NOT EXISTS \{[^}]*\?s \?p \?o", request.query):
            return Response(429, b"Operation timed out.")
        return forward(request)

    with start_store(Oxigraph, on_disk=False, options=["--union-default-graph"]) as store:
        store.load(FILMS)
        front = relay(store, behaviour)
        result = kg2tax.induce(f"{front.query_url}?timeout=120s&access-token=abc", sample=sample)
    assert result.summary()["subjects"] == 240
    assert {(*r.form["timeout"], *r.form["access-token"]) for r in front.requests} == {
        ("120s", "abc")
    }
    assert not (sample and any("NOT EXISTS { GRAPH ?graph {" in r.query for r in front.requests))


def test_virtuoso_shows_a_user_their_private_graphs(start_store):
    with start_store(Virtuoso) as store:
        store.load(FILMS)
        store.load(f"{ZOO['rex']} a {ZOO['Dog']} .", f"{ZOO.iri}private")
        store.sql("DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 0);")
        store.sql(f"DB.DBA.RDF_GRAPH_USER_PERMS_SET('{DATA_GRAPH}', 'nobody', 1);")
        assert kg2tax.induce(store.query_url).summary()["subjects"] == 240
        assert kg2tax.induce(store.query_url, **store.credentials).summary()["subjects"] == 241
