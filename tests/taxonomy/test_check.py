import pytest

import kg2tax
from kg2tax.taxonomy import check as hermit
from tests.support.graphs import EX, KITCHEN, typed, written
from tests.support.owl_checks import need_java

pytestmark = pytest.mark.slow

CLASH = """
    :part a owl:ObjectProperty .
    :Pêche rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :part ; owl:minCardinality 2 ] .
    :Fruit rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :part ; owl:maxCardinality 1 ] .
"""


@pytest.fixture
def check(tmp_path):
    need_java()
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    return lambda text: kg2tax.induce(data, ontology=written(tmp_path / "o.ttl", text), check=True)


def test_the_verdict_says_whose_fault_it_is(check):
    with pytest.raises(kg2tax.InconsistentError, match="the result inconsistent") as error:
        check(CLASH)
    assert error.value.classes == (f"{EX}Pêche",)
    with pytest.raises(kg2tax.InconsistentError, match="even without the result"):
        check(CLASH + ":x a :Pêche, :Fruit .")


def test_cycles_and_classes_that_are_also_instances_get_a_verdict(check):
    text = ":A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :Fruit a owl:Class, :Apple, :Fruit ."
    assert check(text).summary()["checked"]


def test_an_ontology_outside_owl_2_dl_is_a_clean_error(check):
    with pytest.raises(kg2tax.InputError, match="cannot reason over this ontology: Non-simple"):
        check(CLASH + ":part a owl:TransitiveProperty .")


def test_the_reasoner_is_stopped_at_the_limit(check, monkeypatch):
    monkeypatch.setattr(hermit, "TIME_LIMIT", 0)
    with pytest.raises(kg2tax.LimitError, match="no verdict"):
        check(CLASH)


@pytest.mark.parametrize(
    ("data", "ontology"),
    [
        ("rice_brick.ttl.gz", "Brick-1.4.ttl.gz"),
        ("schemaorg-examples.nt.gz", "schemaorg-current-https.ttl.gz"),
    ],
)
def test_published_ontologies_get_a_verdict(shared_data, data, ontology):
    need_java()
    folder = shared_data / "published"
    result = kg2tax.induce(folder / data, ontology=folder / ontology, check=True)
    assert result.summary()["checked"]
