"""With the data, HermiT finds the members that kg2tax counts, and no further property value."""

import io

import owlready2
import pytest
from rdflib import OWL, RDF, BNode, Graph, Literal, URIRef

import kg2tax
from tests.support.graphs import EX, written
from tests.support.kinds import MUSEUM, campus, iri_of, members, valued
from tests.support.owl_checks import need_java, profiles

pytestmark = pytest.mark.slow

AWKWARD = (
    valued({":king": 9, ":ruler": 6, ":poet": 7, ":emperor": 1}, ":role {}", "Person")
    + ":king skos:broader :ruler . :emperor skos:broader :ruler . :role a owl:FunctionalProperty ."
    + ":Heir rdfs:subClassOf :Person . :heir a :Heir ; :role :king . :bard a :Bard ."
    + valued({'"Oil"@en': 9, '"oil"@en': 2, '"oil sketch"@en': 6, '"ink"': 8, ":odd": 1})
    + ":Person0 :made :Work0, :Work1 . :Person20 :made :Work2 ."
)


def assert_that_hermit_agrees(data, result):
    need_java()
    assert members(result)
    export, graph = result.to_rdflib(), Graph().parse(data)
    # HermiT is to find the memberships, so it is not told of them.
    for subject, added in export.subject_objects(URIRef("urn:kg2tax:vocabulary#addedTag")):
        export.remove((subject, None, added))
    used = set(export.objects(None, OWL.onProperty)) | set(export.objects(None, OWL.inverseOf))
    used = {each for each in used if not isinstance(each, BNode)}
    # A value of the wrong kind makes the data itself no OWL.
    for each in used:
        is_text = (each, RDF.type, OWL.DatatypeProperty) in export
        for s, o in list(graph.subject_objects(each)):
            if isinstance(o, Literal) != is_text:
                graph.remove((s, each, o))
    named = graph.skolemize()
    for subject in set(named.subjects(RDF.type)) - set(export.subjects(RDF.type, OWL.Class)) - used:
        named.add((subject, RDF.type, OWL.NamedIndividual))
    world, text = owlready2.World(), (named + export).serialize(format="xml", encoding="utf-8")
    world.get_ontology("urn:test").load(fileobj=io.BytesIO(text), format="rdfxml")
    owlready2.sync_reasoner_hermit(world, infer_property_values=True, debug=0)
    found = {iri: {each.iri for each in world[iri].instances(world)} for iri in members(result)}
    assert found == members(result)
    after = world.as_rdflib_graph()
    for each in used:
        assert len(set(after.subject_objects(each))) == len(set(named.subject_objects(each)))


def test_the_museum(tmp_path):
    result = kg2tax.induce(MUSEUM, add_types=True, new_namespace="https://example.org/ours#")
    assert_that_hermit_agrees(MUSEUM, result)
    paths = [result.save(tmp_path / name).target for name in ("m.owl", "m.ttl")]
    assert [each.problem for each in profiles(*paths)] == [[], []]


def test_hierarchies_spellings_inverse_steps_and_decisions(tmp_path):
    data = written(tmp_path / "g.ttl", AWKWARD)
    options = {"kinds_by": "^:made/:role", "add_types": True}
    poet = min(c.iri for s in kg2tax.induce(data).splits for c in s.classes if c.label == "Poet")
    decisions = written(tmp_path / "d.txt", f"accept {EX}Bard {poet}")
    result = kg2tax.induce(data, decisions=decisions, **options)
    assert f"{EX}bard" in members(result)[poet]
    assert len(members(result)[iri_of(result, "Ruler")]) == 9 + 6 + 1 + 1
    assert_that_hermit_agrees(data, result)
    assert profiles(result.save(tmp_path / "r.owl").target)[0].problem == []


@pytest.mark.parametrize("options", [{"tags": "pairs"}, {"predicates": ":type"}])
def test_keywords(tmp_path, options):
    sizes = {'"Oil", "paint"': 9, '"oil"': 1, '"ink", "paint"': 8, '"paint"': 5, '"stone"': 9}
    data = written(tmp_path / "g.ttl", valued(sizes))
    result = kg2tax.induce(data, add_types=True, min_probability=0, **options)
    assert_that_hermit_agrees(data, result)
    assert profiles(result.save(tmp_path / "r.owl").target)[0].problem == []


@pytest.mark.parametrize("person", ["", "a :Person ;"])
def test_shapes(tmp_path, person):
    data = written(
        tmp_path / "g.ttl", campus(person) + ":t1 :teacherOf :new . :x :takesCourse :y ."
    )
    result = kg2tax.induce(data, add_types=True, new_classes=True)
    assert_that_hermit_agrees(data, result)
    assert profiles(result.save(tmp_path / "r.owl").target)[0].problem == []
