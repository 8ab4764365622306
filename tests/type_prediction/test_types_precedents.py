"""`types` writes a type only where the graph shows that such a subject has it."""

import numpy as np
import pytest

import kg2tax
from kg2tax.type_prediction.self_test import fitted
from tests.support.graphs import EX, run, written
from tests.support.subjects import written_types
from tests.support.tiers import slow


def each(pattern, count=40):
    return "".join(pattern.format(n=n, a=n % 4) + "\n" for n in range(count))


HARBOUR = each(":boat{n} a :Boat ; :berth :pier{a} ; :length {n} ; :owner :sailor{n} .") + each(
    ":sailor{n} a :Sailor ; :licence {n} ."
)
SPICES = "".join(
    each(f":{word}{{n}} a :Spice ; rdfs:label '{word} no. {{n}}' ; :aisle :{word}Aisle .")
    for word in ("pepper", "clove")
)


@pytest.fixture
def types(tmp_path):
    return lambda text, **options: kg2tax.types(written(tmp_path / "a.ttl", text), **options)


@pytest.mark.parametrize("count", [5, *slow(8)])
def test_a_subject_gets_no_class_that_never_goes_with_its_own(types, count):
    text = each(":boat{n} a :Boat ; :owner :sailor{n} . :sailor{n} a :Sailor ; :age {n} .", count)
    assert set(types(text).candidates()["outcome"]) <= {"too_weak"}


def test_nor_does_it_get_one_from_a_range(types):
    text = HARBOUR + ":owner rdfs:range :Sailor . :boat0 :owner :boat1, :newcomer ."
    assert written_types(types(text)) == {("newcomer", "Sailor")}


def test_one_class_alone_teaches_nothing(tmp_path):
    text = each(":boat{n} a :Boat ; :registered {n} .") + each(":flag{n} :registered {n} .")
    printed = run("types", written(tmp_path / "a.ttl", text)).stdout
    assert "0 types for" in printed and "have the same types" in printed


@pytest.mark.parametrize("label", ["rdfs:label", *slow(":caption")])
def test_a_name_alone_gives_no_class(types, label):
    text = each(":a{n} a :Lake ; NAME 'Lake {n}' . :b{n} a :Hill ; NAME 'Hill {n}' .")
    text += ":hotel NAME 'Lake View' . :caption rdfs:subPropertyOf rdfs:label ."
    result = types(text.replace("NAME", label))
    assert set(result.candidates().filter(subject=EX + "hotel")["subject_label"]) == {"Lake View"}
    assert not written_types(result) and result.summary()["unprecedented"] == 1
    assert "only its name" in result.candidates().filter(subject=EX + "hotel")["reasons"][0]


def test_the_last_letters_of_a_name_give_no_class(types):
    text = each(":a{n} a :Enzyme ; :mass 1 ; rdfs:label 'x{n}ase' .")
    text += each(":b{n} a :Sugar ; :mass 1 ; rdfs:label 'y{n}ose' .")
    result = types(text + ":c :mass 1 ; rdfs:label 'suitcase' .")
    assert not written_types(result)
    assert result.candidates().filter(subject=EX + "c")["type_label"][0] == "Enzyme"


def test_a_class_whose_subjects_never_have_the_predicate_gets_no_tag(types):
    text = SPICES + ":cook a :Cook ; rdfs:label 'pepper no. 1' ."
    text += ":jar a :Spice ; rdfs:label 'pepper no. 2' ."
    assert written_types(types(text, predicates=EX + "aisle")) == {("jar", "pepperAisle")}


def test_the_domain_outweighs_a_stray_example(types):
    text = SPICES + each(
        ":cook{n} a :Cook ; rdfs:label 'pepper no. {n}' ; :aisle :pepperAisle .", 9
    )
    text += (
        ":cook a :Cook ; rdfs:label 'pepper no. 1' . :jar a :Spice ; rdfs:label 'pepper no. 2' ."
    )
    assert ("cook", "pepperAisle") in written_types(types(text, predicates=EX + "aisle"))
    text += ":aisle rdfs:domain :Food . :Spice rdfs:subClassOf :Food ."
    assert written_types(types(text, predicates=EX + "aisle")) == {("jar", "pepperAisle")}


@pytest.mark.parametrize("buoys", [8, *slow(30, 300)])
def test_subjects_of_an_unknown_class_are_told_from_those_that_only_lack_a_type(types, buoys):
    text = HARBOUR + each(":new{n} :berth :pier{a} ; :length {n} ; :owner :sailor{n} .", 10)
    text += each(":buoy{n} :berth :pier{a} ; :length {n} ; :owner :sailor{a} ; :lamp {a} .", buoys)
    assert written_types(types(text)) == {(f"new{n}", "Boat") for n in range(10)}


def test_most_subjects_may_lack_a_type(types):
    text = HARBOUR + each(":new{n} :berth :pier{a} ; :length {n} ; :owner :sailor{a} .", 200)
    text += each(":boat{n} :owner :sailor{a} .")
    assert written_types(types(text)) == {(f"new{n}", "Boat") for n in range(200)}


def test_calibration_learns_that_extreme_odds_were_wrong():
    measures = np.tile([1, 9.2, 9.2], (10, 1))
    weights = fitted(measures, np.zeros(10, bool), np.ones(10), np.array([-1, 0.7, 0]))
    assert measures[0] @ weights < -3


@pytest.mark.parametrize(("name", "seed"), [("cbm", 2), ("music", 1), ("notaires", 0)])
def test_the_expected_errors_hold_where_whole_classes_lack_their_types(shared_data, name, seed):
    from benchmarks.types import without_classes

    found = without_classes(shared_data / "kinds" / f"{name}.nt.gz", seed)
    assert found["Wrong"] <= found["Expected wrong"] + 0.01 * found["Written"]
    assert found["Other subjects typed"] > 0.8
