"""The forms in which people keep a hierarchy."""

import pytest
from rdflib import OWL, RDFS, SKOS, Literal, URIRef

import kg2tax
from tests.auditing.test_audit import hierarchy
from tests.support.graphs import EX, KITCHEN, KITCHEN_EDGES, edges, short, typed, written

TOPICS = {"predicates": "dct:subject", "method": "smict"}


def statuses(result):
    return {short(axiom.child): axiom.status for axiom in result.axioms if axiom.status != "new"}


def withheld(result):
    return [(short(axiom.child), axiom.reason) for axiom in result.withheld]


@pytest.fixture
def data(tmp_path):
    return written(tmp_path / "data.nt", typed(KITCHEN))


@pytest.fixture
def topics(tmp_path):
    def induce(extra, **options):
        path = written(tmp_path / "topics.ttl", typed(KITCHEN, "dct:subject") + extra)
        return kg2tax.induce(path, **TOPICS | options)

    return induce


@pytest.mark.parametrize(
    ("axioms", "skos"),
    [
        (":Apple skos:broader :Fruit .", False),
        (":Fruit skos:narrower :Apple .", True),
        (":Apple wdt:P279 :Fruit .", False),
    ],
)
def test_other_hierarchies_are_known_by_default(topics, axioms, skos):
    result = topics(axioms + ":Apple a skos:Concept . :Fruit a skos:Concept .", skos=skos)
    (known,) = (axiom for axiom in result.axioms if axiom.status == "known")
    assert result.classes[known.child].label == "Apple"


def test_a_hierarchy_predicate_is_read_and_written(topics):
    result = topics(
        ":Apple :under :Fruit . :Fruit :under :Plum .", hierarchy_predicate=f"{EX}under"
    )
    assert statuses(result)["Apple"] == "known"
    assert withheld(result) == [("Plum", "cycle")]
    assert edges(result) == KITCHEN_EDGES - {("Plum", "Fruit")}
    graph = result.to_rdflib()
    assert (URIRef(f"{EX}Pêche"), URIRef(f"{EX}under"), URIRef(f"{EX}Fruit")) in graph
    assert RDFS.subClassOf not in set(graph.predicates())


def test_an_axiom_that_the_data_reverses_stays_out_of_the_tree(topics):
    result = topics(":Fruit skos:broader :Plum .", method="auto", skos=True)
    assert withheld(result) == [("Plum", "cycle")]
    assert ("Fruit", "Plum") not in edges(result)


def test_a_cycle_in_the_hierarchy_does_not_stop_a_run(topics):
    result = topics(hierarchy("Apple Fruit, Fruit A, A B, B Fruit, B B", "skos:broader"))
    assert statuses(result)["Apple"] == "known"


def test_a_hierarchy_that_holds_no_tag_is_left_aside(tmp_path):
    text = typed(KITCHEN) + hierarchy("Apple Fruit") + hierarchy("Jazz Music", "skos:broader")
    findings = kg2tax.audit(written(tmp_path / "a.ttl", text)).findings
    assert {short(finding.child) for finding in findings}.isdisjoint({"Jazz", "Music"})


@pytest.mark.parametrize(
    "axioms", [":Fruit skos:related :Apple .", ":Gala skos:broader :Apple ; skos:related :Fruit ."]
)
def test_no_broader_link_joins_related_concepts(topics, axioms):
    result = topics(axioms, skos=True)
    assert edges(result) == KITCHEN_EDGES - {("Apple", "Fruit")}
    assert withheld(result) == [("Apple", "related")]


def test_a_concept_has_one_preferred_label_in_each_language(topics):
    labels = """
        :Apple rdfs:label "apple"@en, "eating apple"@en .
        :Fruit rdfs:label "a fruit"@en ; skos:prefLabel "fruit"@en .
    """
    graph = topics(labels, skos=True).to_rdflib()
    preferred = sorted((short(s), o) for s, o in graph.subject_objects(SKOS.prefLabel) if EX in s)
    assert [name for name, _ in preferred] == sorted({n for edge in KITCHEN_EDGES for n in edge})
    assert ("Fruit", Literal("fruit", "en")) in preferred


@pytest.mark.parametrize(
    ("mark", "options"),
    [
        ("owl:deprecated true", {"min_probability": 0}),
        ("a owl:DeprecatedClass", {"method": "smict"}),
        ("schema:supersededBy :Produce", {"method": "smict"}),
    ],
)
def test_a_deprecated_class_is_never_a_new_parent(data, tmp_path, mark, options):
    ontology = written(tmp_path / "o.ttl", f":Fruit {mark} .")
    result = kg2tax.induce(data, ontology=ontology, **options)
    assert {parent for _, parent in edges(result)} & {"Fruit", "Tool"} == {"Tool"}


def test_schema_org_is_one_vocabulary(tmp_path):
    data = written(tmp_path / "a.nt", typed(KITCHEN).replace(EX, "https://schema.org/"))
    ontology = written(tmp_path / "o.ttl", "schema:Apple rdfs:subClassOf schema:Fruit .")
    assert statuses(kg2tax.induce(data, ontology=ontology)) == {"Apple": "known"}


def test_an_ontology_that_names_no_tag_is_an_error(data, tmp_path):
    with pytest.raises(kg2tax.InputError, match=r"o\.ttl names none of the tags.*#Animal.*#Apple"):
        kg2tax.induce(data, ontology=written(tmp_path / "o.ttl", hierarchy("Cat Animal")))


def test_imports_are_followed_through_a_catalog(data, tmp_path):
    (tmp_path / "my parts").mkdir()
    main = written(tmp_path / "main.ttl", ":main a owl:Ontology ; owl:imports :one .")
    written(
        tmp_path / "my parts/1.ttl", ":x owl:imports :two, :main . :Apple rdfs:subClassOf :Fruit ."
    )
    two = written(
        tmp_path / "my parts/2.ttl", ":y owl:imports :one . :Fork rdfs:subClassOf :Tool ."
    )
    written(
        tmp_path / "catalog-v001.xml",
        f"""<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
          <uri name="{EX}one" uri="my%20parts/1.ttl"/>
          <group xml:base="my%20parts/"><uri name="{EX}two" uri="2.ttl"/></group>
        </catalog>""",
    )
    result = kg2tax.induce(data, ontology=main)
    assert (statuses(result), result.warnings) == ({"Apple": "known", "Fork": "known"}, ())
    with pytest.raises(kg2tax.OutputError, match="is an input"):
        result.save(two, force=True)


def test_an_import_is_found_among_the_files_given_or_named(data, tmp_path):
    imports = ":core, :core-1, <file:///home/ann/core.ttl>"
    main = written(tmp_path / "main.ttl", f":main owl:imports {imports} . :Plum a owl:Class .")
    core = written(tmp_path / "core.ttl", ":core a owl:Ontology ; owl:versionIRI :core-1 .")
    assert kg2tax.audit(data, ontology=[main, core]).complete
    assert kg2tax.audit(data, ontology=main).counts["error"] == 3
    result = kg2tax.induce(data, ontology=main)
    (warning,) = result.warnings
    assert "core" in warning
    assert "ann" not in warning
    assert OWL.imports not in set(result.to_rdflib().predicates())


def test_a_stated_axiom_can_be_reversed(data, tmp_path):
    ontology = written(tmp_path / "o.ttl", hierarchy("Fruit Apple"))
    decisions = written(
        tmp_path / "d.txt", f"reject {EX}Fruit {EX}Apple\naccept {EX}Apple {EX}Fruit"
    )
    assert edges(kg2tax.induce(data, ontology=ontology, decisions=decisions)) == KITCHEN_EDGES
