"""Synonyms, thesauri, and the habits of the tools in which people keep them."""

import pronto
import pytest
import skosify
from rdflib import OWL, RDF, SKOS, Graph, Literal, URIRef

import kg2tax
from tests.support.graphs import EX, EXAMPLE, edges, run, run_json, typed, written


def keywords(**sizes):
    return "".join(
        f':{key}{n} dcat:keyword "{word}"@en .\n'
        for key, size in sizes.items()
        for n in range(size)
        for word in key.split("_")
    )


def subjects_of(result):
    return {each.label: each.subjects for each in result.classes.values()}


@pytest.mark.parametrize(
    ("one", "other", "evidence"),
    [
        ("sol", "Sols", "a plural"),
        ("city buses", "city bus", "a plural"),
        ("colour centre", "color center", "a spelling"),
        ("e-mail", "email", "a spelling"),
        ("énergie", "energie", "a spelling"),
        ("archaeology", "archaeolgy", "one letter differs"),
        ("physics", "physic", None),
        ("news", "new", None),
        ("C++", "C", None),
        ("cranes (birds)", "cranes (machines)", None),
        ("1.10", "11.0", None),
    ],
)
def test_synonyms_are_proposed_with_their_evidence(one, other, evidence):
    result = kg2tax.induce([(n, one) for n in range(9)] + [(n, other) for n in range(2)])
    found = [(each.tag_label, each.into_label, each.evidence) for each in result.synonyms]
    assert found == ([(other, one, evidence)] if evidence else [])


def test_likely_synonyms_are_named_and_get_no_axiom(tmp_path):
    text = (
        typed({"Agent Party Fruit": 9, "Party Fruit": 9, "Fruit": 9}) + ":Agent owl:sameAs :Party ."
    )
    data = written(tmp_path / "a.ttl", text)
    assert ("Agent", "Party") not in edges(kg2tax.induce(data))
    assert "Agent and Party (owl:sameAs)" in run("induce", data).stdout
    # The page shows no new axiom when the two are kept apart, so the run must write none.
    kept = kg2tax.induce(data, decisions=written(tmp_path / "d.txt", f"keep tag {EX}Agent"))
    assert (kept.synonyms, edges(kept)) == ((), edges(kg2tax.induce(data)))


def test_decisions_merge_and_drop_tags(tmp_path):
    data = written(tmp_path / "a.ttl", keywords(water_rivers=12, water_river=4, water_misc=5))
    plain = kg2tax.induce(data, predicates="dcat:keyword")
    iri = {each.label: name for name, each in plain.classes.items()}
    lines = f"merge tag {iri['river']} {iri['rivers']}\ndrop tag {iri['misc']}\ndrop tag {EX}No"
    options = {"predicates": "dcat:keyword", "decisions": written(tmp_path / "d.txt", lines)}
    result = kg2tax.induce(data, **options)
    assert subjects_of(result) == {"water": 21, "rivers": 16}
    assert len(result.warnings) == 1 and "line 3" in result.warnings[0]
    assert (URIRef(iri["river"]), OWL.equivalentClass, URIRef(iri["rivers"])) in result.to_rdflib()
    concepts = kg2tax.induce(data, skos=True, **options).to_rdflib()
    assert concepts.value(URIRef(iri["rivers"]), SKOS.altLabel) == Literal("river", "en")
    assert (URIRef(iri["river"]), None, None) not in concepts


THESAURUS = """
:v skos:prefLabel "vehicles"@en .
:c skos:prefLabel "cars"@en ; skos:altLabel "autos"@en ; skos:broader :v .
:b skos:prefLabel "coaches"@en ; skos:altLabel "carriages"@en ;
  skos:broader :v ; skos:notation "7" .
:t skos:prefLabel "wagons"@en ; skos:altLabel "carriages"@en ; skos:broader :v .
:road a skos:Collection ; skos:prefLabel "by road"@en ; skos:member :b, :c .
"""


@pytest.fixture
def indexed(tmp_path):
    text = keywords(vehicles_Cars=8, vehicles_autos=6, vehicles_carriages=5, vehicles_coaches=5)
    data, thesaurus = written(tmp_path / "a.ttl", text), written(tmp_path / "t.ttl", THESAURUS)
    return kg2tax.induce(data, ontology=thesaurus, predicates="dcat:keyword", skos=True)


def test_a_keyword_is_the_one_concept_that_has_it_as_a_label(indexed):
    assert indexed.classes[EX + "c"].subjects == 14
    (carriages,) = (each for each in indexed.classes.values() if each.label == "carriages")
    assert carriages.iri.startswith("urn:kg2tax:") and carriages.parents == (EX + "v",)


def test_skosify_finds_nothing_to_mend_and_the_thesaurus_keeps_its_parts(indexed, tmp_path, caplog):
    indexed.save(tmp_path / "out.ttl")
    graph = skosify.skosify(str(tmp_path / "out.ttl"))
    assert not [each for each in caplog.records if each.levelname != "INFO"]
    assert graph.value(URIRef(EX + "b"), SKOS.notation) == Literal("7")
    assert set(graph.objects(URIRef(EX + "road"), SKOS.member)) == {
        URIRef(EX + "b"),
        URIRef(EX + "c"),
    }
    assert (URIRef(EX + "road"), RDF.type, SKOS.Concept) not in graph


def test_pronto_opens_the_owl_file(tmp_path):
    result = kg2tax.induce(EXAMPLE, subjects=True)
    result.save(tmp_path / "out.owl")
    terms = {term.name: term for term in pronto.Ontology(str(tmp_path / "out.owl")).terms()}
    assert "Bowed instrument" in {each.name for each in terms["Violin"].superclasses()}
    assert len(Graph().parse(tmp_path / "out.owl")) == len(result.to_rdflib())


def test_a_thesaurus_alone_is_audited(tmp_path):
    text = """
    :a skos:broader :b . :b skos:broader :a .
    :oak skos:broader :tree, :plant ; skos:related :tree ; skos:prefLabel "Oak"@en .
    :tree skos:broader :plant ; skos:topConceptOf :scheme . :plant a skos:Concept .
    :cork skos:broader :plant ; skos:prefLabel "oak"@en .
    :elm skos:broader :plant ; skos:prefLabel "Oak"@de .
    """
    path = written(tmp_path / "t.ttl", text)
    found = {(f["kind"], f["child"][len(EX) :]) for f in run_json("audit", path)["findings"]}
    kinds = {"redundant": "oak", "related": "oak", "top_concept": "tree", "same_label": "oak"}
    assert found == {("cycle", "a"), ("cycle", "b"), *kinds.items()}
    printed = run("inspect", path).stdout
    assert "Hierarchy: 7 links" in printed and "kg2tax audit" in printed
    # Items that are indexed with it need their predicate, and must not pass for none.
    run("audit", written(tmp_path / "u.ttl", text + ":book dct:subject :oak ."), status=2)


def test_an_ontology_alone_fails_on_a_class_that_can_have_no_subjects(tmp_path):
    text = ":A owl:disjointWith :B . :C rdfs:subClassOf :A, :B . :D rdfs:subClassOf :C ."
    (finding,) = run_json("audit", written(tmp_path / "o.ttl", text), status=1)["findings"]
    assert (finding["kind"], finding["child_label"]) == ("unsatisfiable", "C")


def test_inspect_suggests_skos_for_keywords(tmp_path):
    data = written(tmp_path / "a.ttl", keywords(science_cancer=9, science_physics=9))
    assert "--skos" in run_json("inspect", data)["next_command"]


def test_marks_of_direction_and_iris_in_strings_make_no_other_tag():
    pairs = [(1, "שירה"), (2, "\u202bשירה\u200f"), (3, URIRef(EX + "A")), (4, Literal(EX + "A"))]
    assert subjects_of(kg2tax.induce(pairs)) == {"שירה": 2, "A": 2}


def test_a_graphs_own_kinds_of_label_and_of_link_are_read(tmp_path):
    text = (
        typed({"C11 C12": 9, "C12": 9})
        + """
    :name rdfs:subPropertyOf rdfs:label . :C11 :name "Saw" .
    :C12 <http://purl.org/iso25964/skos-thes#narrowerGeneric> :C11 .
    """
    )
    (axiom,) = kg2tax.induce(written(tmp_path / "a.ttl", text)).to_frame().iter_rows(named=True)
    assert (axiom["child_label"], axiom["status"]) == ("Saw", "known")


def test_a_huge_geometry_does_not_stop_a_run(tmp_path):
    text = (
        typed({"Wood Parcel": 9, "Parcel": 9}) + f':a :wkt "POLYGON(({"1.5 2.5, " * 2_500_000}))" .'
    )
    assert edges(kg2tax.induce(written(tmp_path / "a.ttl", text))) == {("Wood", "Parcel")}


def test_a_wikibase_dump(shared_inputs):
    path = shared_inputs / "vocabularies" / "wikibase.ttl"
    assert "wdt:P31" in run_json("inspect", path)["next_command"]
    assert not any("genid" in iri for iri in kg2tax.induce(path, predicates="wdt:P31").classes)


def test_a_keyword_matches_a_label_of_the_thesaurus_own_kind(tmp_path):
    data = written(tmp_path / "a.ttl", keywords(vehicles_motors=8, vehicles=5))
    own = ':slang rdfs:subPropertyOf skos:altLabel . :c :slang "motors"@en .'
    thesaurus = written(tmp_path / "t.ttl", THESAURUS + own)
    result = kg2tax.induce(data, ontology=thesaurus, predicates="dcat:keyword", skos=True)
    assert result.classes[EX + "c"].subjects == 8
