"""What is special about one store: its layout, its addresses and its reasoner."""

import pytest

import kg2tax
from kg2tax.errors import EndpointError
from kg2tax.resources import ONTOLOGIES
from kg2tax.sources.endpoint import Endpoint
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
from tests.stores import Blazegraph, Fuseki
from tests.support.graphs import run, run_json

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
