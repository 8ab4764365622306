"""The classes of subjects that only their properties tell apart."""

import random

import pytest

import kg2tax
from tests.support.graphs import EX, outcome, run, run_json, written
from tests.support.kinds import CAMPUS, campus, defined, members, tree, valued
from tests.support.tiers import slow

FOUND = {"Member": 52, "Member that takes course": 40, "Teacher": 12, "Course": 24}


@pytest.fixture
def induce(tmp_path):
    def induce(text, lines="", **options):
        file = written(tmp_path / "d.txt", lines)
        return kg2tax.induce(written(tmp_path / "g.ttl", text), decisions=file, **options)

    return induce


def test_a_graph_without_types_gets_a_hierarchy_of_defined_classes(induce):
    result = induce(CAMPUS, add_types=True)
    assert defined(result) == FOUND
    assert tree(result) == {("Member that takes course", "Member"), ("Teacher", "Member")}
    (teacher,) = (each for each in result.classes.values() if each.label == "Teacher")
    assert teacher.definition == "('member of' some Thing) and ('teacher of' some Thing)"
    assert members(result)[teacher.iri] == {f"{EX}t{n}" for n in range(12)}
    assert result.memberships()[f"{EX}t0"].endswith(teacher.iri)
    assert result.summary()["subjects"] == len(result.memberships()) == 52 + 24


def test_a_typed_header_and_an_ontology_do_not_make_a_graph_typed(induce):
    schema = "".join(f':K{n} a owl:Class ; :note "n" ; :added "d" .' for n in range(30))
    assert defined(induce(CAMPUS + schema + ":set a :Dataset .")) == FOUND


def test_inspect_and_explain_know_them(tmp_path):
    data = written(tmp_path / "g.ttl", CAMPUS)
    assert f"  kg2tax induce {data}\n" in run("inspect", data).stdout
    assert run_json("explain", data, "--tag", "Teacher")["path"] == ["Member", "Teacher"]


@pytest.mark.parametrize("seed", [0, *slow(1, 2, 3)])
def test_optional_properties_give_no_class(induce, seed):
    rng, share = random.Random(seed), [0.5, 0.2, 0.1, 0.8][seed]
    some = [[p for p in range(12) if rng.random() < share] for _ in range(1500)]
    some = [rng.sample(range(12), 3) for _ in some] if seed == 2 else some
    text = "".join(f':s{n} :name "n" . :s{n} :p{p} "v" .' for n, ps in enumerate(some) for p in ps)
    placed = "".join(f':s{n} :name "n" ; :lat 1 ; :long 2 .' for n in range(0, 1500, 3))
    with pytest.raises(kg2tax.InputError, match="has no tags"):
        induce(text + placed)


@pytest.mark.parametrize("link", ["wdt:P31", *slow(":type")])
def test_a_property_that_plainly_gives_the_types_is_named_and_nothing_is_invented(induce, link):
    with pytest.raises(kg2tax.InputError, match=link):
        induce(campus(f"{link} :Person ;", f"{link} :Course ;"))


def test_on_request_a_class_is_split_and_the_untyped_are_grouped(induce):
    text = campus("a :Person ;") + valued(link=":type {0} ; {0}Size 1 ; {0}Maker 2")
    usual, result = induce(text), induce(text, new_classes=True)
    assert set(defined(usual)) == {"Print", "Painting", "Bust"}
    assert tree(result) - tree(usual) == {
        ("Person that takes course", "Person"),
        ("Teacher", "Person"),
    }
    assert defined(result)["Course"] == 24


def test_a_small_class_leaves_a_large_one_beside_it(induce):
    many = "".join(f":u{n} a :Person ; :memberOf :school ; :takesCourse :c1 ." for n in range(200))
    found = defined(induce(campus("a :Person ;") + many, new_classes=True))
    assert (found["Teacher"], found["Person that takes course"]) == (12, 240)


def test_a_class_of_the_graph_loses_no_splinter(induce):
    others = "".join(f":u{n} a :Person ; :memberOf :school ." for n in range(200))
    assert set(defined(induce(campus("a :Person ;") + others, new_classes=True))) == {"Course"}


def test_a_subclass_that_the_graph_has_is_not_found_again(induce):
    typed = "".join(f":t{n} a :Lecturer ." for n in range(12))
    assert "Teacher" not in defined(induce(campus("a :Person ;") + typed, new_classes=True))


def test_decisions_hold_and_an_accepted_class_outlives_its_shape(induce):
    iris = {each.label: each.iri for each in induce(CAMPUS).classes.values()}
    lines = f'rename class {iris["Teacher"]} "Lecturer"\nreject class {iris["Member"]}'
    result = induce(CAMPUS, lines)
    assert defined(result) == {"Member that takes course": 40, "Lecturer": 12, "Course": 24}
    later = induce(":t0 a :Person ; :memberOf :school ; :teacherOf :c0 . :c1 :credits 1 .", lines)
    assert defined(later) == {"Lecturer": 1}


def test_a_model_names_them_by_their_properties_alone(induce, chat):
    def answer(question):
        if "property" in question:
            is_kind = question["property"] in ("body style", "instrument family", "species")
            return {"verdict": "kind" if is_kind else "attribute", "sureness": "sure"}
        is_student = question["members have"].endswith("that takes course")
        return {"name": "student" if is_student else question["draft"], "sureness": "sure"}

    chat.answer = answer
    assert defined(induce(CAMPUS, **chat.options))["Student"] == 40
    assert "school" not in str(chat.requests)


def test_a_store_gives_the_same(any_store, tmp_path):
    data = written(tmp_path / "g.ttl", CAMPUS + '[] :memberOf [] ; :takesCourse :c1, "c2" .')
    any_store.load(data)
    result = kg2tax.induce(any_store.query_url, **any_store.credentials)
    assert outcome(result) == outcome(kg2tax.induce(data))
    typed = written(tmp_path / "typed.ttl", campus("a :Person ;"))
    any_store.load(typed)
    options = {"new_classes": True, **any_store.credentials}
    result = kg2tax.induce(any_store.query_url, **options)
    assert outcome(result) == outcome(kg2tax.induce([data, typed], new_classes=True))
    assert defined(kg2tax.induce(any_store.query_url, sample=60, **options))["Teacher"] == 12
