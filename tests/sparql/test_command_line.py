"""From an endpoint to a named graph, through the command line, on every store."""

import json

import pyoxigraph
import pytest

from kg2tax.core.resources import ONTOLOGIES
from kg2tax.rdf.terms import text_of
from kg2tax.rdf.vocabulary import KG2TAX, SUBCLASS_OF
from tests.sparql.samples import TARGET, TARGET_IRI, working_graphs
from tests.stores.server import DATA_GRAPH, PASSWORD, USER
from tests.support.graphs import run, run_json
from tests.support.owl_checks import profiles

EXAMPLE = ONTOLOGIES / "example.ttl"
FINDINGS = (text_of(SUBCLASS_OF), text_of(KG2TAX["inCluster"]))


@pytest.fixture
def url(store, monkeypatch):
    """The arguments that name a store holding the example."""
    store.load(EXAMPLE)
    monkeypatch.setenv("KG2TAX_PASSWORD", PASSWORD)
    return [store.query_url, *(["--user", USER] if store.user else [])]


def findings_in(triples):
    found = {triple for triple in triples if triple[1] in FINDINGS}
    assert {triple[1] for triple in found} == set(FINDINGS)
    return found


def read(path):
    quads = pyoxigraph.parse(path=path)
    return {(quad.subject.value, quad.predicate.value, quad.object.value) for quad in quads}


@pytest.mark.parametrize("options", [[], ["--type-memberships"]], ids=["plain", "typed"])
def test_a_graph_gets_what_a_file_gets_twice_in_a_row(store, url, tmp_path, options):
    run("induce", EXAMPLE, "-o", tmp_path / "expected.nt", *options)
    source = store.triples(DATA_GRAPH), store.sizes()[DATA_GRAPH]
    for _ in range(2):
        run("induce", *url, "--to-graph", TARGET_IRI, *options)
        assert findings_in(store.triples(TARGET_IRI)) == findings_in(read(tmp_path / "expected.nt"))
        assert set(store.sizes()) == {DATA_GRAPH, TARGET_IRI}
    assert (store.triples(DATA_GRAPH), store.sizes()[DATA_GRAPH]) == source


def test_dry_run_inspect_and_remove(store, url):
    before = store.sizes()
    assert "Would write" in run("induce", *url, "--to-graph", TARGET_IRI, "--dry-run").stdout
    assert store.sizes() == before

    run("induce", *url, "--to-graph", TARGET_IRI)
    size = store.sizes()[TARGET_IRI]
    survey = run_json("inspect", *url)
    of_store, of_file = (
        [{**candidate, "name": None} for candidate in found["candidates"]]  # a file has prefixes
        for found in (survey, run_json("inspect", EXAMPLE))
    )
    assert of_store == of_file
    assert TARGET_IRI in json.dumps(survey["graphs"], ensure_ascii=False)

    assert "did not publish" in run("remove", *url, "--graph", DATA_GRAPH, status=1).stderr
    assert "did not publish" in run("induce", *url, "--to-graph", DATA_GRAPH, status=1).stderr
    assert run_json("remove", *url, "--graph", TARGET_IRI, "--dry-run")["triples"] == size
    assert run_json("remove", *url, "--graph", TARGET_IRI)["triples"] == size
    assert store.sizes() == before


def test_audit_finds_what_it_finds_in_the_file(store, url):
    ontology = ["--ontology", ONTOLOGIES / "example-ontology.ttl"]
    expected = run_json("audit", EXAMPLE, *ontology, status=1)["findings"]
    assert expected
    assert run_json("audit", *url, *ontology, status=1)["findings"] == expected


def test_a_file_can_be_published(store, url):
    run(
        "induce", EXAMPLE, "--update-endpoint", store.update_url, *url[1:], "--to-graph", TARGET_IRI
    )
    assert findings_in(store.triples(TARGET_IRI))
    assert working_graphs(store) == []


def test_a_download_is_owl_2_dl_and_known_as_a_result(oxigraph, tmp_path):
    oxigraph.load(EXAMPLE)
    run("induce", oxigraph.query_url, "--to-graph", TARGET_IRI)
    download = tmp_path / "download.ttl"
    download.write_bytes(
        oxigraph.construct(f"CONSTRUCT {{ ?s ?p ?o }} {{ GRAPH {TARGET} {{ ?s ?p ?o }} }}")
    )
    assert text_of(KG2TAX["checksum"]) in {triple[1] for triple in read(download)}
    assert profiles(download)[0].problem == []
    assert "only a result" in run("induce", download, status=1).stderr


def test_a_password_in_the_url_is_written_nowhere(empty_store, tmp_path):
    store = empty_store("fuseki-tdb2-password")
    store.load(EXAMPLE)
    url = store.query_url.replace("//", f"//{USER}:{PASSWORD}@") + f"?key={PASSWORD}"
    outputs = ["-o", tmp_path / "out.ttl", "--report", tmp_path / "out.html"]
    shown = [
        run("induce", url, *outputs, "--to-graph", TARGET_IRI).output,
        run("induce", url, "--json").output,
        run("inspect", url).output,
        run("inspect", url, "--json").output,
        run("induce", url, "--predicate", "dct:absent", status=1).output,
        str(store.triples(TARGET_IRI)),
        *(path.read_text() for path in tmp_path.iterdir()),
    ]
    assert store.query_url in "".join(shown)
    assert not any(PASSWORD in text for text in shown)
