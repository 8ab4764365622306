from pathlib import Path

import pytest
import rdflib

import kg2tax
from kg2tax.sources.opening import open_documents, open_source
from tests.support.graphs import EX, HEADER, KITCHEN, outcome, typed, written
from tests.support.tiers import slow

FORMATS = Path(__file__).parent.parent / "formats"
OWN_AXIOMS = ":Apple rdfs:subClassOf :Fruit . :Fork owl:disjointWith :Knife . :Fork a owl:Class ."
DATA = typed(KITCHEN) + typed(KITCHEN, "dct:subject") + OWN_AXIOMS


def graph_of(text):
    return rdflib.Graph().parse(data=HEADER + text, format="turtle")


@pytest.mark.parametrize(
    "first",
    [
        {},
        {"axioms_only": True},
        {"type_memberships": True},
        {"predicates": "dct:subject", "skos": True},
        {"tags": "pairs"},
    ],
    ids=str,
)
@pytest.mark.parametrize("second", [{}, {"tags": "pairs"}, *slow({"tags": "predicates"})], ids=str)
def test_a_result_merged_into_a_graph_changes_nothing(first, second):
    graph = graph_of(DATA)
    expected = kg2tax.induce(graph, method="smict", **second)
    graph += kg2tax.induce(graph, method="smict", **first).to_rdflib()
    assert outcome(kg2tax.induce(graph, method="smict", **second)) == outcome(expected)


def test_the_users_axioms_stay_and_the_guesses_go():
    graph = graph_of(DATA)
    before = open_source(graph, {}).schema()
    for _ in range(2):
        graph += kg2tax.induce(graph, method="smict").to_rdflib()
    after = open_source(graph, {}).schema()
    # The result declares Apple too, and it is not known whose declaration that is.
    assert set(after.rows()) - set(before.rows()) == {
        (f"<{EX}Apple>", f"<{rdflib.RDF.type}>", f"<{rdflib.OWL.Class}>")
    }
    assert set(before.rows()) <= set(after.rows())


def test_an_axiom_that_a_file_states_beside_the_result_is_the_users(tmp_path):
    kg2tax.induce(graph_of(typed(KITCHEN)), method="smict").save(tmp_path / "result.ttl")
    text = (tmp_path / "result.ttl").read_text() + typed(KITCHEN) + ":Plum rdfs:subClassOf :Fruit ."
    result = kg2tax.induce(written(tmp_path / "merged.ttl", text), method="smict")
    assert [axiom.child for axiom in result.axioms if axiom.status != "new"] == [f"{EX}Plum"]


@pytest.mark.parametrize("name", ["taxonomy-1.ttl", "graph-1.ttl", "relations-1.ttl"])
@pytest.mark.parametrize("tags", ["values", "predicates"])
def test_results_of_format_1(name, tags):
    graph = rdflib.Graph().parse(FORMATS / "data.ttl")
    expected = kg2tax.induce(graph, method="smict", tags=tags)
    graph.parse(FORMATS / name)
    assert outcome(kg2tax.induce(graph, method="smict", tags=tags)) == outcome(expected)


def test_a_result_as_an_ontology_is_known_and_has_no_provenance(tmp_path):
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    kg2tax.induce(data, method="smict").save(tmp_path / "result.owl")
    again = kg2tax.induce(data, method="smict", ontology=tmp_path / "result.owl")
    assert {axiom.status for axiom in again.axioms} == {"known"}
    subjects = open_documents(tmp_path / "result.owl", {}).schema()["s"]
    assert not subjects.str.contains("prov#").any()
    assert kg2tax.audit(data, ontology=tmp_path / "result.owl").findings == ()
