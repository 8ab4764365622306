"""What becomes of a model's answers."""

import json
import math
import random

import polars as pl
import pytest

import kg2tax
from tests.chat.conftest import HEADS, HIDDEN, OBVIOUS
from tests.support.graphs import (
    EX,
    EXAMPLE,
    KITCHEN,
    KITCHEN_EDGES,
    edges,
    run,
    short,
    typed,
    written,
)


def test_a_good_model_places_what_nothing_else_does(shop, chat):
    assert ("Zorp", "Lamp") not in edges(kg2tax.induce(shop))
    result = kg2tax.induce(shop, **chat.options)
    assert edges(result) == set((OBVIOUS | HIDDEN).items())
    assert result.model.agreed >= 0.9 * result.model.tested > 10
    explained = kg2tax.explain(shop, "Zorp", **chat.options)
    (parent,) = explained.parents
    assert explained.answer == "It is under Lamp (sure)."
    assert parent.evidence["model"] > 2
    assert parent.probability == pytest.approx(
        1 / (1 + math.exp(-sum(parent.evidence.values()))), abs=1e-3
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_model_that_is_sure_of_nonsense_changes_nothing(shop, chat, seed):
    chat.parents = {
        name: random.Random(f"{seed}{name}").choice(sorted(chat.parents)) for name in chat.parents
    }
    assert kg2tax.induce(shop, **chat.options).axioms == kg2tax.induce(shop).axioms
    assert "those were left out" in run("induce", shop, *chat.flags).stdout


def test_a_model_that_overrules_misleading_names_is_trusted(chat, tmp_path):
    looks = ("Horse", "Lion", "Dog", "Tiger", "Bear", "Camel")
    chat.parents = {
        f"{stuff}{animal}": "Ornament" for animal in looks for stuff in ("Stone", "Glass")
    }
    chat.parents |= {f"Plush{animal}": "Toy" for animal in looks} | dict.fromkeys(looks, "Mammal")
    classes = [*chat.parents, "Ornament", "Toy", "Mammal"]
    data = written(tmp_path / "a.ttl", typed(dict.fromkeys(classes, 5)))
    assert ("StoneHorse", "Horse") in edges(kg2tax.induce(data))
    assert edges(kg2tax.induce(data, **chat.options)) == set(chat.parents.items())


def test_a_model_that_gets_only_the_obvious_classes_right_adds_nothing(chat, tmp_path):
    kinds = {
        "Bird": "Sparrow Eagle Parrot Pigeon Falcon Swan",
        "Fish": "Salmon Trout Tuna Herring Cod Carp",
        "Tree": "Oak Elm Birch Maple Willow Beech",
        "Fruit": "Apple Pear Plum Peach Mango Cherry",
        "Vehicle": "Truck Bicycle Bus Tractor Van Tram",
    }
    words = " ".join(kinds.values()).split()
    chat.parents = OBVIOUS | {word: HEADS[at % len(HEADS)] for at, word in enumerate(words)}
    classes = [*chat.parents, *HEADS, *kinds]
    data = written(tmp_path / "a.ttl", typed(dict.fromkeys(classes, 5)))
    result = kg2tax.induce(data, **chat.options)
    assert not edges(result) - edges(kg2tax.induce(data))


def test_a_guess_of_a_good_model_is_only_a_suggestion(shop, chat):
    usual = chat.answer
    chat.answer = lambda asked: (
        usual(asked) | {"sureness": "guess" if asked["name"] == "Zorp" else "sure"}
    )
    assert edges(kg2tax.induce(shop, **chat.options)) == set((OBVIOUS | HIDDEN).items()) - {
        ("Zorp", "Lamp")
    }


def test_counts_are_not_overruled(chat, tmp_path):
    chat.parents = {**dict(KITCHEN_EDGES), "Plum": "Tool", "Tool": "Fruit"}
    sizes = KITCHEN | {f"Sort{name} Fruit": 5 for name in "abcdefghijkl"}
    chat.parents |= {f"Sort{name}": "Fruit" for name in "abcdefghijkl"}
    data = written(tmp_path / "a.nt", typed(sizes))
    result = kg2tax.induce(data, min_probability=0, **chat.options)
    assert result.model.trust > 0.5
    assert edges(result) == edges(kg2tax.induce(data, min_probability=0))


def test_a_class_that_the_ontology_has_placed_is_not_moved(shop, chat, tmp_path):
    axioms = ":Zorp rdfs:subClassOf :Valve . :Blick rdfs:subClassOf :Chair ."
    result = kg2tax.induce(shop, ontology=written(tmp_path / "o.ttl", axioms), **chat.options)
    assert "Zorp" in {each["name"] for each in chat.questions}
    assert {("Zorp", "Valve"), ("Quux", "Pump")} <= edges(result)
    assert ("Zorp", "Lamp") not in edges(result)


def test_conflicts_get_a_second_look_and_never_prevail(shop, chat, tmp_path):
    ontology = written(tmp_path / "o.ttl", ":Zorp owl:disjointWith :Lamp .")
    decisions = tmp_path / "d.txt"
    decisions.write_text(f"reject <{EX}Blick> <{EX}Chair>\n")
    chat.parents |= {"Pump": "Quux", "Furniture": "Lamp, garden"}
    result = kg2tax.induce(shop, ontology=ontology, decisions=decisions, **chat.options)
    notes = {each["name"]: each["note"] for each in chat.questions if "note" in each}
    assert notes.keys() == {"Zorp", "Blick", "Pump", "Quux", "Furniture"}
    assert ("cycle" in notes["Pump"], "rejected" in notes["Blick"]) == (True, True)
    assert not edges(result) & {("Zorp", "Lamp"), ("Blick", "Chair")}
    assert len(edges(result) & {("Pump", "Quux"), ("Quux", "Pump")}) == 1


def test_decisions_narrow_what_is_asked_and_prevail_over_the_answers(shop, chat, tmp_path):
    lines = "accept :Zorp :Valve\nreject :Blick :Chair\ndrop tag :Quux\nmerge tag :SteelPump :Pump"
    decisions = written(tmp_path / "d.txt", lines.replace(" :", f" {EX}"))
    result = kg2tax.induce(shop, decisions=decisions, **chat.options)
    asked = {each["name"]: each for each in chat.questions}
    assert "Zorp" not in asked
    assert asked["Blick"]["not"] == ["Chair"]
    sent = json.dumps(chat.requests)
    assert ("Quux" in sent, "SteelPump" in sent, "SteelLamp" in sent) == (False, False, True)
    assert {edge for edge in edges(result) if edge[0] in ("Zorp", "Blick")} == {("Zorp", "Valve")}
    explained = kg2tax.explain(shop, "Table", decisions=decisions, **chat.options)
    assert explained.answer == "It is under Furniture (sure)."


def test_own_words_are_matched_to_labels_and_other_names(shop, chat):
    shop.write_text(shop.read_text() + ':Chair skos:altLabel "Seat" .')
    chat.parents |= {"Zorp": "Reading light|office lamps|Lamp", "Blick": "seats"}
    assert {("Zorp", "OfficeLamp"), ("Blick", "Chair")} <= edges(
        kg2tax.induce(shop, **chat.options)
    )


def test_a_part_or_the_same_class_is_no_subclass(shop, chat):
    usual, said = chat.answer, {"SteelPump": {"part_of": "Pump"}, "GardenLamp": {"same": "Lamp"}}
    chat.answer = lambda asked: (
        usual(asked) | (said[asked["name"]] | {"parents": []} if asked["name"] in said else {})
    )
    result = kg2tax.induce(shop, **chat.options)
    assert edges(kg2tax.induce(shop)) - edges(result) == {
        ("SteelPump", "Pump"),
        ("GardenLamp", "Lamp"),
    }
    assert result.model.same == ((f"{EX}GardenLamp", f"{EX}Lamp"),)


def test_it_names_the_missing_classes(shop, chat, tmp_path):
    usual = chat.content
    missing = {
        "Pump": ["Fluid device", "Device"],
        "Valve": ["fluid devices", "Device"],
        "Sensor": ["Probe", "Device"],
    }

    def content(request):
        if "are missing" not in request["messages"][0]["content"].replace("\n", " "):
            return usual(request)
        asked = json.loads(request["messages"][1]["content"])["questions"]
        return json.dumps(
            {
                k: {"parents": missing.get(v["name"], []), "sureness": "sure"}
                for k, v in asked.items()
            }
        )

    chat.content, answers = content, tmp_path / "a.tsv"
    result = kg2tax.induce(shop, answers=answers, **chat.options)
    invented = result.to_frame().filter(pl.col("probability").is_null())
    assert set(invented.select("child_label", "parent_label").rows()) == {
        ("Pump", "Fluid device"),
        ("Valve", "Fluid device"),
        ("Fluid device", "Device"),
        ("Sensor", "Device"),
    }
    assert kg2tax.induce(shop, answers=answers).axioms == result.axioms
    assert not kg2tax.induce(shop, answers=answers, new_classes=False).summary()["invented_classes"]


def test_the_audit_warns_of_axioms_that_the_model_does_not_confirm(shop, chat, tmp_path):
    axioms = [*(OBVIOUS | HIDDEN | {"Zorp": "Valve"}).items(), ("Blick", "Sensor")]
    ontology = written(
        tmp_path / "o.ttl", "".join(f":{a} rdfs:subClassOf :{b} ." for a, b in axioms)
    )
    audit = kg2tax.audit(shop, ontology=ontology, **chat.options)
    doubted = {
        (short(each.child), short(each.parent)): each
        for each in audit.findings
        if each.kind == "doubted"
    }
    assert doubted.keys() == {("Zorp", "Valve"), ("Blick", "Sensor")}
    assert (doubted["Zorp", "Valve"].proposed_parent, audit.counts["error"]) == (f"{EX}Lamp", 0)


def test_relations_get_names_and_keep_their_iris(chat):
    chat.answer = lambda asked: {
        "name": f"has {next(iter(asked['Object types']))}",
        "sureness": "sure",
    }
    plain = kg2tax.relations(EXAMPLE, predicate="dct:relation")
    named = kg2tax.relations(EXAMPLE, predicate="dct:relation", **chat.options)
    assert [each.iri for each in named.properties] == [each.iri for each in plain.properties]
    assert all(each.label.startswith("has ") for each in named.properties)
    assert "/item/" not in json.dumps(chat.requests)


@pytest.mark.parametrize(("name", "least"), [("biotools", 0.7), ("wd-occupations", 0.5)])
def test_a_chat_models_answers_on_public_graphs(shared_data, tmp_path, name, least):
    graph, gold = (shared_data / "taxonomy" / f"{name}{end}.nt.gz" for end in ("", ".gold"))
    answers = shared_data / "answers" / f"{name}.tsv"
    found = kg2tax.evaluate(graph, gold, answers=answers)
    assert found.hie_f1 >= least
    assert found.share_right >= 0.85
    rows = pl.read_csv(answers, separator="\t")
    rows = rows.with_columns(pl.col("parent").shuffle(0), sureness=pl.lit("sure"))
    rows.write_csv(tmp_path / "a.tsv", separator="\t")
    assert kg2tax.induce(graph, answers=tmp_path / "a.tsv").axioms == kg2tax.induce(graph).axioms
