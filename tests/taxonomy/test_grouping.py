"""The parents that `new_classes` invents."""

import random

import pytest

import kg2tax
from kg2tax.taxonomy.new_classes import join_chains
from tests.support.graphs import EX, written
from tests.taxonomy.graphs import reachable


def invented(subjects, **options):
    """The axioms that have an invented class, by their labels. Each subject is a list of tags."""
    pairs = [
        (f"{EX}s{number}", EX + tag) for number, tags in enumerate(subjects * 9) for tag in tags
    ]
    axioms = kg2tax.induce(pairs, new_classes=True, **options).to_frame()
    new = axioms.filter(axioms["probability"].is_null())
    return set(new.select("child_label", "parent_label").rows())


def alone(*names):
    return [[name] for name in names]


def test_names_that_end_alike_get_a_class_of_that_name():
    names = "Air_Temperature_Sensor", "WaterTemperatureSensor", "FlowSensor", "FakeSensor", "Fan"
    assert invented(alone(*names)) == {
        ("Air_Temperature_Sensor", "Temperature sensor"),
        ("WaterTemperatureSensor", "Temperature sensor"),
        ("Temperature sensor", "Sensor"),
        ("FlowSensor", "Sensor"),
    }


def test_no_class_is_invented_twice():
    assert not invented(alone("Sensor", "FlowSensor", "LightSensor"))


def test_a_group_stands_under_the_parent_of_its_members():
    professors = "FullProfessor", "AssociateProfessor"
    subjects = [[name, "Faculty"] for name in (*professors, "Dean")]
    subjects += [[name, "Building"] for name in ("Library", "Hall", "Tower")]
    assert invented(subjects * 3) == {
        *((name, "Professor") for name in professors),
        ("Professor", "Faculty"),
    }


def test_a_group_does_not_take_a_parent_that_only_some_members_have():
    # To be under Entity is to be at the top, so the two sensors are siblings.
    others = [[name, "Entity"] for name in ("Hall", "Tower", "Fan")] + alone("Lake", "Road")
    found = invented([["FlowSensor", "Entity"], ["LightSensor"], *others] * 3)
    assert found == {("FlowSensor", "Sensor"), ("LightSensor", "Sensor")}


def test_classes_that_an_ontology_has_placed_stay(tmp_path):
    subjects = alone("FlowSensor", "LightSensor", "Fan")
    axioms = ":FlowSensor rdfs:subClassOf :Point . :LightSensor rdfs:subClassOf :Point ."
    assert invented(subjects)
    assert not invented(subjects, ontology=written(tmp_path / "o.ttl", axioms))


def test_a_chain_ends_at_a_class_that_exists_and_a_group_needs_two_members():
    names = ["Violin", "Viola", "Flute", "Oak", "Elm", "Plant"]
    chains = {
        0: ["Bowed instrument", "String instrument", "Instrument"],
        1: ["bowed instruments", "String instrument", "Instrument"],
        2: ["Woodwind", "Instrument", "Artefact"],
        3: ["Plants", "Organism"],
        4: ["Plants", "Organism"],
    }
    assert {member: label for member, label in join_chains(names, chains).items() if label} == {
        0: "Bowed instrument",
        1: "Bowed instrument",
        2: "Instrument",
        "Bowed instrument": "Instrument",
    }


@pytest.mark.parametrize("seed", range(10))
def test_any_chains_give_a_tree_in_which_each_group_has_two_members(seed):
    rng, words = random.Random(seed), ["door", "wheel", "engine", "river", "school", "lamp"]
    chains = {child: rng.sample(words, rng.randint(1, 3)) for child in range(12)}
    parent = join_chains([f"C{child}" for child in chains], chains)
    labels = {member for member in parent if isinstance(member, str)}
    assert labels == set(parent.values()) - {""} != set()
    for label in labels:
        assert label not in reachable(parent.items(), label)
        assert list(parent.values()).count(label) >= 2
