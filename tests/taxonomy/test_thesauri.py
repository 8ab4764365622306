"""What results keep of a thesaurus, and what an audit finds in one."""

import pytest
from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace
from rdflib.collection import Collection

import kg2tax
from tests.support.graphs import EX, edges, short, typed, written
from tests.support.owl_checks import hermit_accepts, profiles

V = Namespace(EX)
PREFIXES = """
@prefix iso: <http://purl.org/iso25964/skos-thes#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""


@pytest.fixture
def turtle(tmp_path):
    return lambda text, name="a.ttl": written(tmp_path / name, PREFIXES + text)


def topics(sizes):
    return typed(sizes, "dct:subject")


def named_edges(result):
    return {(row["child_label"], row["parent_label"]) for row in result.to_frame().to_dicts()}


def found(path, **options):
    findings = kg2tax.audit(path, **options).findings
    return {(f.kind, short(f.child), f.parent and short(f.parent)) for f in findings}


@pytest.mark.parametrize(
    "link",
    [
        ":Spout iso:broaderPartitive :Kettle .",
        ":Kettle iso:narrowerInstantial :Spout .",
        ":Spout iso:broaderPartitive :Kettle ; skos:broader :Kettle ; a skos:Concept .",
        ":Spout iso:broaderPartitive :Kettle ; skos:broaderTransitive :Kettle, :Vessel ."
        ":Kettle iso:broaderGeneric :Vessel .",
    ],
)
def test_a_part_is_a_narrower_concept_but_no_subclass(turtle, link):
    sizes = {"Spout Kettle Vessel": 12, "Kettle Vessel": 14, "Jug Vessel": 15, "Oven": 20}
    path = turtle(topics(sizes) + link)
    classes = named_edges(kg2tax.induce(path, predicates="dct:subject"))
    assert classes == {("Kettle", "Vessel"), ("Jug", "Vessel")}
    assert ("Spout", "Kettle") in edges(kg2tax.induce(path, predicates="dct:subject", skos=True))


def test_a_whole_is_no_subclass_of_its_part(turtle):
    text = topics({"Kettle Lid": 12, "Lid": 20, "Oven": 20}) + ":Lid iso:broaderPartitive :Kettle ."
    assert not kg2tax.induce(turtle(text), predicates="dct:subject").axioms


PANTRY = (
    topics({"rye grain": 9, "secale grain": 4, "oat grain": 8, "rice grain": 7})
    + """
:grain skos:prefLabel "grain"@en .
:rye skos:prefLabel "rye"@en ; skos:notation "G1"^^:shelf ; skos:hiddenLabel "ryes"@en .
:secale skos:prefLabel "secale"@en ; skos:notation "G9" ;
  skos:altLabel "rye"@en, "Roggen"@de ; skos:hiddenLabel "sekale"@en .
:oat rdfs:label "oat"@en ; skos:altLabel "oat"@en, "avena"@en ; skos:hiddenLabel "avena"@en .
:rice xl:prefLabel [ xl:literalForm "rice"@en ] ; xl:altLabel [ xl:literalForm "paddy"@en ] ;
  xl:hiddenLabel :misspelt . :misspelt xl:literalForm "rise"@en .
:byPrice a skos:OrderedCollection ; rdfs:label "by price"@en ;
  skos:memberList ( :rice :unused :secale :oat ) .
:lists skos:member :byPrice, :empty . :empty skos:member :unused .
"""
)


@pytest.fixture
def pantry(turtle, tmp_path):
    decisions = written(tmp_path / "d.txt", f"merge tag {EX}secale {EX}rye")

    def induced(source=None, **options):
        source = source or turtle(PANTRY)
        options |= {"predicates": "dct:subject", "skos": True, "decisions": decisions}
        return kg2tax.induce(source, **options)

    return induced


def names(graph, concept):
    kinds = SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel, SKOS.notation
    return [sorted(map(str, graph.objects(concept, kind))) for kind in kinds]


def assert_keeps_the_pantry(graph):
    assert names(graph, V.oat) == [["oat"], ["avena"], [], []]
    assert names(graph, V.rice) == [["rice"], ["paddy"], ["rise"], []]
    assert names(graph, V.rye) == [["rye"], ["Roggen", "secale"], ["ryes", "sekale"], ["G1", "G9"]]
    assert graph.value(V.secale, SKOS.exactMatch) == V.rye
    order = Collection(graph, graph.value(V.byPrice, SKOS.memberList))
    assert list(order) == [V.rice, V.rye, V.oat]
    assert (V.byPrice, RDF.type, SKOS.OrderedCollection) in graph
    assert (V.byPrice, None, Literal("by price", "en")) in graph
    assert list(graph.objects(V.lists, SKOS.member)) == [V.byPrice]
    assert list(graph.objects(SKOS.notation, RDF.type)) == [OWL.DatatypeProperty]


@pytest.mark.parametrize("name", ["out.ttl", "out.rdf", "out.jsonld"])
def test_an_export_keeps_names_collections_and_merged_concepts(pantry, tmp_path, name):
    pantry().save(tmp_path / name)
    assert_keeps_the_pantry(Graph().parse(tmp_path / name))


def test_a_merged_concept_of_the_hierarchy_loses_nothing(pantry, turtle):
    links = ":secale skos:broader :grain . :rye skos:broader :grain ."
    assert_keeps_the_pantry(pantry(turtle(PANTRY + links)).to_rdflib())


def test_a_store_gives_the_same_thesaurus(pantry, turtle, usual_store):
    usual_store.load(turtle(PANTRY))
    assert_keeps_the_pantry(pantry(usual_store.query_url, **usual_store.credentials).to_rdflib())


def test_additions_give_no_second_role_to_a_label(pantry):
    graph = pantry(axioms_only=True, only_new=True).to_rdflib()
    assert names(graph, V.oat) == [[], [], [], []]
    assert names(graph, V.rye) == [["rye"], ["Roggen", "secale"], ["sekale"], ["G9"]]


@pytest.mark.slow
def test_a_thesaurus_is_owl_2_dl(pantry, turtle, tmp_path):
    pantry(turtle(PANTRY.replace("^^:shelf", ""))).save(path := tmp_path / "out.owl")
    assert profiles(path)[0].problem == []
    assert hermit_accepts(path)


def test_a_property_of_skos_has_its_own_kind_unless_the_ontology_gives_another(pantry, turtle):
    path = turtle(typed({"rye grain": 9, "grain": 9}, "skos:closeMatch"))
    graph = kg2tax.induce(path, predicates="skos:closeMatch", skos=True, add_types=True).to_rdflib()
    assert OWL.AnnotationProperty not in set(graph.objects(SKOS.closeMatch, RDF.type))
    graph = pantry(turtle(PANTRY + "skos:notation a owl:AnnotationProperty .")).to_rdflib()
    assert list(graph.objects(SKOS.notation, RDF.type)) == [OWL.AnnotationProperty]


THEMES = f"""
:title rdfs:subPropertyOf :name . :name rdfs:subPropertyOf :term .
:term rdfs:subPropertyOf rdfs:label, :title .
:nickname rdfs:subPropertyOf skos:altLabel . skos:altLabel rdfs:subPropertyOf rdfs:label .
:t1 :title "Bread" ; :nickname "A loaf" . <urn:t:2> :title "Soup" .
:a dcat:theme :t1, <urn:t:2> .
:b dcat:theme "{EX}t1"^^xsd:anyURI, "urn:t:2"^^xsd:anyURI .
:c dcat:theme "{EX}t1"^^xsd:anyURI, :t1 .
"""


def themes(source, **options):
    result = kg2tax.induce(source, predicates="dcat:theme", **options)
    return {iri: (each.label, each.subjects) for iri, each in result.classes.items()}


def test_labels_by_several_steps_and_iris_in_literals(turtle):
    assert themes(turtle(THEMES)) == {f"{EX}t1": ("Bread", 3), "urn:t:2": ("Soup", 2)}


def test_a_store_gives_the_same_labels_and_iris(turtle, usual_store):
    usual_store.load(path := turtle(THEMES))
    assert themes(usual_store.query_url, **usual_store.credentials) == themes(path)


def test_a_literal_that_holds_no_iri_of_a_class_stays_a_literal(turtle):
    text = f':a dcat:theme "not one"^^xsd:anyURI, "{OWL.Class}"^^xsd:anyURI .'
    assert [iri[:11] for iri in themes(turtle(text))] == ["urn:kg2tax:"] * 2


FAULTY = """
:herb a skos:Concept ; skos:prefLabel "herbs"@en-GB, "herbs"@en-US ; skos:narrower :lost .
:dill skos:broader :herb, :dill ; skos:prefLabel "dill"@en ; skos:altLabel "dill"@de .
:mint skos:broader :herb ; skos:prefLabel "mint"@en ; xl:hiddenLabel [ xl:literalForm "mint"@en ] .
:sage skos:broader :hreb ; skos:prefLabel "sage"@en .
:alone a skos:Concept ; skos:prefLabel "chives"@en, "cress"@en .
:bare a skos:Concept ; skos:broader :herb .
:old a skos:Concept ; skos:broader :herb ; owl:deprecated true .
"""
FAULTS = {
    ("cycle", "dill", None),
    ("overlapping_labels", "mint", None),
    ("several_labels", "alone", None),
    ("unlabelled", "bare", None),
    ("dangling", "sage", "hreb"),
    ("dangling", "herb", "lost"),
}


def test_the_rules_of_skos(turtle, tmp_path):
    assert found(path := turtle(FAULTY)) == FAULTS
    data = turtle(topics({"mint herb": 6, "herb": 6}), "data.ttl")
    assert found(data, ontology=path, predicates="dct:subject") >= FAULTS
    waivers = f"waive cycle {EX}dill\nwaive unlabelled {EX}bare"
    assert len(found(path, decisions=written(tmp_path / "d.txt", waivers))) == len(FAULTS) - 2


def test_a_store_breaks_the_same_rules(turtle, oxigraph):
    oxigraph.load(turtle(FAULTY))
    assert found(oxigraph.query_url) == FAULTS


def test_a_list_of_concepts_without_links_is_checked(turtle):
    text = ":a a skos:Concept ; skos:prefLabel 'salt', 'soda' . :b a skos:Concept ."
    assert found(turtle(text)) == {("several_labels", "a", None), ("unlabelled", "b", None)}


def test_a_class_may_be_its_own_subclass(turtle):
    assert not found(turtle(":A rdfs:subClassOf :A, :B ."))


def test_equal_labels_clash_within_a_scheme_and_the_message_has_the_label(turtle):
    text = """
    :foods skos:hasTopConcept :fruit . :hue skos:topConceptOf :colours .
    :fruit skos:prefLabel "fruit"@en . :hue skos:prefLabel "hue"@en .
    :a skos:broader :hue ; skos:prefLabel "lime green"@en, "limette"@fr .
    :b skos:broader :fruit ; skos:prefLabel "lime"@en, "limette"@fr .
    :c skos:broader :fruit ; skos:inScheme :foods ; skos:prefLabel "key lime"@en, "limette"@fr .
    """
    (finding,) = kg2tax.audit(turtle(text)).findings
    assert (finding.kind, finding.child, finding.parent) == ("same_label", f"{EX}c", f"{EX}b")
    assert '"limette"@fr' in finding.message


@pytest.mark.parametrize(
    ("marker", "axioms", "severity"),
    [
        ("foaf:Document", "", "warning"),
        ("foaf:Document", ":Menu rdfs:subClassOf foaf:Document .", "warning"),
        (":Entry", "", "warning"),
        (":Entry", ":Menu rdfs:subClassOf :Entry .", "error"),
    ],
)
def test_a_class_that_only_marks_a_part_of_the_graph_refutes_no_axiom(
    turtle, marker, axioms, severity
):
    text = typed({"Text": 20} | {f"Low{n} High{n}": 20 for n in range(8)})
    text += typed({f"High{n}": 20 for n in range(8)})
    text += "".join(f":Low{n} rdfs:subClassOf :High{n} ." for n in range(8))
    for kind in ("Recipe", "Menu", "Bill"):
        text += "".join(f":{kind}{n} a :{kind}, {marker} ." for n in range(20))
    findings = kg2tax.audit(turtle(text + axioms + ":Recipe rdfs:subClassOf :Text .")).findings
    assert [f.severity for f in findings if f.kind == "unsupported"] == [severity]


SPOONS = """
:Spork rdfs:subClassOf :Spoon, :Fork . :Spoon owl:disjointWith :Fork .
:Ladle rdfs:subClassOf :Spoon . :Size a owl:Class .
"""
SIZES = " ".join(f":size{n}" for n in range(9))
NINE_SIZES = "".join(f"{size} a :Size ." for size in SIZES.split())


@pytest.mark.parametrize(
    "values",
    [
        ":small a :Size . :large a :Size .",
        f":Size owl:equivalentClass [ owl:oneOf ({SIZES}) ] . {NINE_SIZES}",
    ],
)
def test_an_ontologys_own_values_are_no_data(turtle, values):
    findings = kg2tax.audit(turtle(SPOONS + values)).findings
    assert [(f.kind, f.severity) for f in findings] == [("unsatisfiable", "error")]


def test_its_values_can_still_clash_and_more_subjects_are_data(turtle):
    assert "disjoint" in {kind for kind, *_ in found(turtle(SPOONS + ":it a :Spoon, :Fork ."))}
    assert ("unused", "Ladle", None) in found(turtle(SPOONS + NINE_SIZES))
