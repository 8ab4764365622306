"""The module of what a user has accepted, and what a later run says has changed."""

import difflib

import pytest
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, URIRef
from rdflib.compare import isomorphic

import kg2tax
from tests.support.graphs import EX, KITCHEN, run, run_json, typed, written
from tests.support.kinds import MUSEUM, M, iri_of
from tests.support.owl_checks import need_java, profiles

NEW = "https://example.org/new#"
SPLIT = f"accept split <{M}Artwork> <{M}objectType>\n"


@pytest.fixture
def module(tmp_path):
    def module(source, lines, name="module.ttl", **options):
        decisions = written(tmp_path / "d.txt", lines)
        result = kg2tax.induce(source, decisions=decisions, only_accepted=True, **options)
        result.save(tmp_path / name)
        return tmp_path / name

    return module


def axioms(path, link=RDFS.subClassOf):
    pairs = Graph().parse(path).subject_objects(link)
    return {tuple(end.rpartition("#")[2].removeprefix(EX) for end in pair) for pair in pairs}


def test_one_more_axiom_changes_a_line_or_two_and_new_counts_change_none(module, tmp_path):
    sizes = {"Apple Fruit Food": 9, "Pear Fruit Food": 9, "Fork Tool": 9, "Knife Tool": 9}
    data = written(tmp_path / "a.nt", typed(sizes))
    lines = f"accept {EX}Apple {EX}Fruit\naccept {EX}Food {EX}Goods\n"
    before = module(data, lines).read_text()
    assert axioms(tmp_path / "module.ttl") == {("Apple", "Fruit"), ("Food", "Goods")}
    written(data, typed(sizes | {"Apple Fruit Food": 90, "Plum Fruit Food": 9}))
    assert module(data, lines).read_text() == before
    after = module(data, f"{lines}accept {EX}Fruit {EX}Food\n").read_text()
    changed = difflib.ndiff(before.splitlines()[:-1], after.splitlines()[:-1])
    assert 1 <= sum(line[0] == "+" for line in changed) <= 2
    labels = Graph().parse(data=after).subject_objects(RDFS.label)
    assert [str(label) for term, label in labels if term.startswith(EX)] == ["Goods"]


def test_an_accepted_split_brings_its_classes_with_their_definitions(module):
    path = module(MUSEUM, SPLIT, new_namespace=NEW)
    graph, found = Graph().parse(path), axioms(path)
    assert {("Etching", "Print"), ("Print", "Artwork"), ("Painting", "Artwork")} <= found
    assert ("Etching", "Artwork") not in found
    assert len(set(graph.subjects(OWL.equivalentClass))) == len(found) == 9
    assert (URIRef(f"{NEW}Painting"), RDFS.label, None) in graph
    assert not any(word in path.read_text() for word in ("Curator", "Count", "probability"))


def test_a_class_brings_no_other_that_is_not_accepted(module):
    etching = iri_of(kg2tax.induce(MUSEUM), "Etching")
    path = module(MUSEUM, f"accept class <{etching}>", new_namespace=NEW)
    assert (axioms(path), "Print" in path.read_text()) == ({("Etching", "Artwork")}, False)


def test_an_invented_parent_brings_its_children(module, tmp_path):
    data = written(tmp_path / "a.nt", typed({"FlowSensor": 1, "SmokeSensor": 1, "HeatSensor": 1}))
    (made,) = (iri for iri in kg2tax.induce(data, new_classes=True).classes if EX not in iri)
    path = module(data, f"identify class <{made}> <{NEW}Sensor>")
    assert axioms(path) == {(f"{each}Sensor", "Sensor") for each in ("Flow", "Smoke", "Heat")}
    assert (URIRef(f"{NEW}Sensor"), RDFS.label, Literal("Sensor")) in Graph().parse(path)


def test_a_module_of_concepts(module, tmp_path):
    data = written(tmp_path / "a.nt", typed(KITCHEN))
    path = module(data, f"accept {EX}Apple {EX}Fruit", skos=True)
    assert axioms(path, SKOS.broader) == {("Apple", "Fruit")}
    assert len(set(Graph().parse(path).subjects(RDF.type, SKOS.Concept))) == 2
    assert axioms(module(data, "")) == set()


@pytest.mark.slow
def test_a_module_is_owl_2_dl_and_serves_as_an_ontology(module):
    need_java()
    path = module(MUSEUM, SPLIT, "module.owl", new_namespace=NEW)
    assert profiles(str(path))[0].problem == []
    again = module(MUSEUM, SPLIT, "again.owl", new_namespace=NEW, ontology=path)
    assert isomorphic(Graph().parse(path), Graph().parse(again))


def test_options_that_do_not_fit_are_refused(tmp_path):
    decided = "--decisions", written(tmp_path / "d.txt", SPLIT)
    for flags in ((), (*decided, "--add-types"), (*decided, "-o", tmp_path / "a.csv")):
        assert (
            "--only-accepted" in run("induce", MUSEUM, "--only-accepted", *flags, status=2).stderr
        )


@pytest.mark.parametrize("in_store", [False, True])
def test_a_later_run_says_what_has_changed(tmp_path, quick_store, in_store):
    sizes = {"Apple Fruit": 20, "Pear Fruit": 20, "Fork Tool": 20, "Knife Tool": 20, "Quince": 6}
    lines = f"accept {EX}Pear {EX}Fruit\naccept {EX}Fork {EX}Tool\naccept {EX}Quince {EX}Fruit"
    data, where = tmp_path / "a.nt", ["-o", tmp_path / "out.ttl"]
    if in_store:
        where = ["--to-graph", f"{EX}result", "--update-endpoint", quick_store.update_url]
    command = "induce", data, "--decisions", written(tmp_path / "d.txt", lines), *where
    written(data, typed({**sizes, "Ladle Tool": 6}))
    run(*command)
    del sizes["Quince"]
    written(data, typed(sizes | {"Pear Fruit": 2, "Pear": 18, "Fork Tool": 60, "Plum Fruit": 20}))
    said = run_json(*command, "--dry-run")
    (change,) = said["written"]
    assert (change["classes_added"], change["classes_removed"]) == ([f"{EX}Plum"], [f"{EX}Ladle"])
    assert [each[0].removeprefix(EX) for each in change["resized"]] == ["Fork", "Quince", "Tool"]
    assert [each["child_label"] for each in said["unsupported"]] == ["Pear", "Quince"]
    shown = run(*command).stdout
    assert all(text in shown for text in ("Fork (20 to 60)", "Pear under Fruit: 2 of 20", "Ladle."))


def test_a_module_can_be_published_and_replaced(tmp_path, any_store):
    any_store.load(MUSEUM)
    for lines, added in ((SPLIT, 0), (f"{SPLIT}accept <{M}Person> <{NEW}Agent>", 1)):
        options = {"decisions": written(tmp_path / "d.txt", lines), "only_accepted": True}
        change = kg2tax.induce(any_store.query_url, **options, **any_store.credentials).publish(
            f"{EX}module"
        )
        assert len(change.added) == added


def test_a_patch_declares_and_labels_its_new_classes(tmp_path):
    ontology = written(tmp_path / "o.ttl", ":Apple rdfs:subClassOf :Fruit .")
    made, name = "urn:kg2tax:class#Food", 'Food" } ; DROP ALL #'
    lines = f"accept <{EX}Fruit> <{made}>\nidentify class <{made}> <{NEW}Food>\n"
    lines += f'rename class <{made}> "Food\\" }} ; DROP ALL #"'
    data, decisions = written(tmp_path / "a.nt", typed(KITCHEN)), written(tmp_path / "d.txt", lines)
    graph = Graph().parse(ontology)
    graph.update(kg2tax.audit(data, ontology=ontology, decisions=decisions).patch())
    assert set(graph.predicate_objects(URIRef(f"{NEW}Food"))) == {
        (RDF.type, OWL.Class),
        (RDFS.label, Literal(name)),
    }
    assert len(graph) == 4
