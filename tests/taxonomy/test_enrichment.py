import gzip
import random
from itertools import pairwise

import pytest
from rdflib import RDFS, Graph

import kg2tax
from tests.support.graphs import (
    EX,
    KITCHEN,
    KITCHEN_EDGES,
    edges,
    random_sizes,
    run,
    short,
    typed,
    written,
)
from tests.support.owl_checks import need_java
from tests.support.tiers import slow

FOOD = {
    "Apple Fruit Food": 9,
    "Plum Fruit Food": 8,
    "Rye Grain Food": 7,
    "Oat Grain Food": 7,
    "Saw": 9,
}


@pytest.fixture
def enrich(tmp_path):
    def induce(ontology="", decisions="", sizes=KITCHEN, **options):
        return kg2tax.induce(
            written(tmp_path / "data.nt", typed(sizes)),
            ontology=written(tmp_path / "ontology.ttl", ontology) if ontology else None,
            decisions=written(tmp_path / "decisions.txt", decisions.replace(" :", f" {EX}")),
            **options,
        )

    return induce


def test_known_entailed_and_new(enrich):
    ontology = (
        ":Apple rdfs:subClassOf :Fruit . :Plum rdfs:subClassOf [ owl:intersectionOf (:Fruit :X) ] ."
    )
    statuses = {short(axiom.child): axiom.status for axiom in enrich(ontology).axioms}
    assert statuses == {
        "Apple": "known",
        "Plum": "entailed",
        "Pêche": "new",
        "Fork": "new",
        "Knife": "new",
    }
    additions = enrich(ontology, only_new=True).to_rdflib()
    assert set(map(short, additions.subjects(RDFS.subClassOf))) == {"Pêche", "Fork", "Knife"}


def test_axioms_in_the_source_count_unless_ignored(tmp_path):
    path = written(tmp_path / "a.ttl", typed(KITCHEN) + ":Fruit rdfs:subClassOf :Apple .")
    (withheld,) = kg2tax.induce(path).withheld
    assert (short(withheld.child), withheld.reason) == ("Apple", "cycle")
    assert ("Apple", "Fruit") not in edges(kg2tax.induce(path))
    assert edges(kg2tax.induce(path, ignore_ontology=True)) == KITCHEN_EDGES


@pytest.mark.parametrize(
    "ontology",
    [
        ":Apple owl:disjointWith :Fruit .",
        ":Apple rdfs:subClassOf :Firm . "
        "[] a owl:AllDisjointClasses ; owl:members (:Firm :X :Fruit) .",
        ":Unused rdfs:subClassOf :Apple, [ owl:complementOf :Fruit ] .",
    ],
)
def test_an_axiom_against_a_disjointness_is_withheld(enrich, ontology):
    result = enrich(ontology)
    assert edges(result) - {("Apple", "Firm")} == KITCHEN_EDGES - {("Apple", "Fruit")}
    assert [(short(w.child), w.reason) for w in result.withheld] == [("Apple", "disjoint")]


def test_an_axiom_that_would_make_a_subject_inconsistent_is_withheld(enrich):
    sizes = {**KITCHEN, "Apple Fruit": 60, "Apple Tool": 1}
    assert ("Apple", "Fruit") in edges(enrich(sizes=sizes))
    assert ("Apple", "Fruit") not in edges(enrich(":Fruit owl:disjointWith :Tool .", sizes=sizes))


def test_the_ontology_orders_twins_and_equivalence_makes_no_cycle(enrich):
    sizes = {**FOOD, "Xa Xb Food": 6}
    for low, high in (("Xa", "Xb"), ("Xb", "Xa")):
        result = enrich(f":{low} rdfs:subClassOf :{high} .", sizes=sizes)
        assert {edge for edge in edges(result) if edge[0][0] == "X"} == {
            (low, high),
            (high, "Food"),
        }
        assert result.unordered == ()
    both = {("Xa", "Xb"), ("Xb", "Xa")}
    assert not both <= edges(enrich(":Xa owl:equivalentClass :Xb .", sizes=sizes))


def test_a_store_of_most_specific_types_gets_the_ontologys_tree(enrich):
    ontology = """
        :Gala rdfs:subClassOf :Apple . :Apple rdfs:subClassOf :Pome . :Pome rdfs:subClassOf :Fruit .
        :Fruit rdfs:subClassOf :Food . :Food owl:equivalentClass :Nourishment ; rdfs:label "food" .
        :Nourishment rdfs:subClassOf :Good . :Unused rdfs:subClassOf :Good .
    """
    result = enrich(ontology, sizes=dict.fromkeys(["Gala", "Apple", "Pome", "Fruit"], 5))
    chain = ["Gala", "Apple", "Pome", "Fruit", "Food", "Good"]
    assert edges(result) == set(pairwise(chain))
    assert (result.classes[f"{EX}Food"].label, result.classes[f"{EX}Good"].subjects) == ("food", 20)
    assert result.memberships()[f"{EX}Gala-0"].endswith("#Gala")
    assert result.new_type_facts == result.summary()["new"] == 0


def closure(pairs, start):
    found = set(start)
    while more := {high for low, high in pairs if low in found} - found:
        found |= more
    return found


@pytest.mark.parametrize("seed", [*range(6), *slow(*range(6, 25))])
def test_no_ontology_is_ever_contradicted(enrich, seed):
    rng, sizes = random.Random(seed), random_sizes(seed)
    names = [f"C{number}" for number in range(16)]
    asserted = {tuple(rng.sample(names, 2)) for _ in range(5)}
    disjoint = [set(rng.sample(names, 2)) for _ in range(3)]
    ontology = "".join(f":{low} rdfs:subClassOf :{high} .\n" for low, high in asserted)
    ontology += "".join(":{} owl:disjointWith :{} .\n".format(*pair) for pair in disjoint)
    result = enrich(ontology, sizes=sizes)
    merged = asserted | edges(result)
    for axiom in result.axioms:
        low, high = short(axiom.child), short(axiom.parent)
        assert low not in closure(edges(result), [high])
        assert (axiom.status == "new") == (high not in closure(asserted, [low]))
        assert axiom.status != "new" or low not in closure(merged, [high])
    for types in [*names, *sizes]:
        before, after = closure(asserted, types.split()), closure(merged, types.split())
        assert all(pair <= before for pair in disjoint if pair <= after)
    assert result.new_type_facts == sum(
        size * len(closure(merged, types.split()) - closure(asserted, types.split()))
        for types, size in sizes.items()
    )


def test_decisions(enrich):
    decisions = (
        "\ufeff# kept in git\r\n\r\nREJECT :Apple :Fruit  # too bold\r\n"
        f"accept\t<{EX}Saw> :Tool\naccept :Grain :Rye\nreject :Gone :Food\n"
    )
    result = enrich(":Tool a owl:Class . :Saw a owl:Class .", decisions, FOOD)
    assert edges(result) >= {("Apple", "Food"), ("Saw", "Tool"), ("Grain", "Rye"), ("Rye", "Food")}
    assert edges(result).isdisjoint({("Apple", "Fruit"), ("Rye", "Grain")})
    assert {a.decided_by for a in result.axioms if short(a.child) == "Saw"} == {"decision"}
    assert len(result.warnings) == 1


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ("\nacept :Apple :Fruit", "line 2: expected"),
        ("accept Apple Fruit", "line 1: 'Apple' is not an absolute IRI"),
        ("accept :Apple :Fruit\nreject :Apple :Fruit", "line 2 contradicts"),
        ("accept :Apple :Plum\naccept :Plum :Apple", "line 2: .* cycle"),
        ("accept :Apple :Tool", "line 1: .* disjoint"),
        ("accept :Apple :Apple", "same class"),
    ],
)
def test_bad_decisions(enrich, decisions, message):
    with pytest.raises(kg2tax.InputError, match=message):
        enrich(":Fruit owl:disjointWith :Tool .", decisions)


def test_min_confidence(enrich):
    sizes = {**FOOD, "Apple Fruit Food": 40, "Apple Food": 1}
    assert ("Apple", "Fruit") in edges(enrich(sizes=sizes))
    certain = enrich(sizes=sizes, min_confidence=1)
    assert ("Apple", "Food") in edges(certain)
    assert certain.new_type_facts == 0


@pytest.mark.slow
def test_check_lets_nothing_inconsistent_be_written(tmp_path):
    need_java()
    data, output = written(tmp_path / "data.nt", typed(KITCHEN)), tmp_path / "out.owl"
    restrictions = """
        :part a owl:ObjectProperty . :o owl:imports <http://127.0.0.1:9/never> .
        :Apple rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :part ; owl:minCardinality 2 ] .
        :Fruit rdfs:subClassOf
            [ a owl:Restriction ; owl:onProperty :part ; owl:maxCardinality {} ] .
    """

    def check(text, status):
        ontology = written(tmp_path / "ontology.ttl", text)
        return run("induce", data, "--ontology", ontology, "--check", "-o", output, status=status)

    assert f"{EX}Apple" in check(restrictions.format(1), 1).stderr
    assert "inconsistent" in check(restrictions.format(1) + ":x a :Apple .", 1).stderr
    assert not output.exists()
    assert "consistent" in check(restrictions.format(3), 0).stdout
    assert output.exists()


def test_a_rerun_says_what_changed_and_a_dry_run_changes_nothing(enrich, tmp_path):
    path = tmp_path / "out.owl"
    assert not enrich().save(path).replaces_result
    before = path.read_bytes()
    change = enrich(decisions="reject :Apple :Fruit\naccept :Apple :Tool").save(path, dry_run=True)
    assert change.added == ((f"{EX}Apple", f"{EX}Tool"),)
    assert change.removed == ((f"{EX}Apple", f"{EX}Fruit"),)
    assert path.read_bytes() == before


def test_classes_taken_out_of_a_published_ontology_find_their_places(shared_data):
    published = shared_data / "published"
    text = gzip.decompress((published / "univ-bench.owl.gz").read_bytes())
    ontology = Graph().parse(data=text, format="xml")
    parents = {"AssociateProfessor": "Professor", "GraduateCourse": "Course", "Lecturer": "Faculty"}
    for subject in [each for each in ontology.subjects() if short(each) in parents]:
        ontology.remove((subject, None, None))
    result = kg2tax.induce(published / "university0-0.owl.gz", ontology=ontology)
    candidates = result.candidates().select("child", "parent").rows()
    assert set(parents.items()) <= {(short(child), short(parent)) for child, parent in candidates}
    first = {short(child): short(parent) for child, parent in reversed(candidates)}
    assert (first["AssociateProfessor"], first["GraduateCourse"]) == ("Professor", "Course")
    assert result.classes[next(iri for iri in result.classes if short(iri) == "Lecturer")].parents
