"""What `induce` does with a decisions file, beside accepting and rejecting."""

import random
import re
from graphlib import TopologicalSorter
from itertools import combinations
from unittest.mock import Mock

import pytest

import kg2tax
from kg2tax.taxonomy import selection
from tests.support.graphs import EX, KITCHEN, edges, random_sizes, run, short, typed, written
from tests.support.tiers import slow

FOOD = {"Apple Fruit Food": 19, "Plum Fruit Food": 18, "Rye Grain Food": 17, "Oat Grain Food": 17}
FOOD |= {"Saw": 19}
PUMPS = {"OilPump", "HeatPump", "AirPump"}
# A class that an earlier release invented, and this one does not.
GONE = "urn:kg2tax:class#Oat_Rye_or_Saw_0123456789abcdef"


def decisions(tmp_path, text):
    return written(tmp_path / "d.txt", text.replace(" :", f" {EX}"))


@pytest.mark.parametrize("method", ["auto", "smict"])
@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("reject :Fruit :Apple", "Apple is under Fruit. Are the two swapped?"),
        ("reject :Food :Apple", "Apple is under Food. Are the two swapped?"),
        ("reject :Aple :Fruit", f"{EX}Aple is in neither data nor ontology."),
        ("reject :Apple :Food", "Other axioms still put Apple under Food."),
        ("accept class :Saw", "This run does not invent the class"),
    ],
)
def test_a_decision_that_matches_nothing_is_reported_with_its_line(tmp_path, method, line, why):
    data, file = written(tmp_path / "a.nt", typed(FOOD)), decisions(tmp_path, f"# one\n{line}")
    command = ["induce"] if method == "auto" else ["explain", "--tag", "Oat"]
    printed = run(*command, data, "--decisions", file, "--method", method).stderr
    assert f"d.txt, line 2: this decision matches nothing. {why}" in printed


@pytest.mark.parametrize("method", ["auto", *slow("smict")])
@pytest.mark.parametrize(
    "lines",
    [
        "reject :Apple :Fruit",
        "reject :Apple :Fruit\nreject :Apple :Food",
        "reject :Apple :Fruit\naccept :Fruit :Apple",
        "reject :Apple :Fruit\naccept :Apple :Plum",
        "reject :Saw :Fruit",
        "waive unused :Saw",
    ],
)
def test_a_decision_that_has_an_effect_is_not_reported(tmp_path, method, lines):
    data = written(tmp_path / "a.ttl", typed(FOOD) + ":Saw rdfs:subClassOf :Fruit .")
    assert kg2tax.induce(data, decisions=decisions(tmp_path, lines), method=method).warnings == ()


@pytest.mark.parametrize(
    ("lines", "parents", "withheld"),
    [
        ("reject :Apple :Fruit", {"Food"}, []),
        ("reject :Apple :Fruit\naccept :Apple :Saw", {"Saw"}, []),
        ("accept :Fruit :Apple", {"Food"}, ["Apple under Fruit would close a cycle"]),
    ],
)
def test_a_class_moves_up_only_if_it_is_left_without_a_parent(tmp_path, lines, parents, withheld):
    data = written(tmp_path / "a.nt", typed(FOOD))
    result = kg2tax.induce(data, decisions=decisions(tmp_path, lines))
    assert {parent for child, parent in edges(result) if child == "Apple"} == parents
    assert [each.message for each in result.withheld] == withheld


def test_an_asserted_axiom_can_be_reversed(tmp_path):
    data = written(tmp_path / "a.ttl", typed(KITCHEN) + ":Fruit rdfs:subClassOf :Apple .")
    file = decisions(tmp_path, "reject :Fruit :Apple\naccept :Apple :Fruit")
    assert ("Apple", "Fruit") in edges(kg2tax.induce(data, decisions=file))


@pytest.fixture
def two_groups(tmp_path):
    """Each subject has one type, and the types fall in two groups by their names."""
    kinds = [*PUMPS, "GateValve", "BallValve", "CheckValve"]
    data = written(tmp_path / "a.ttl", typed(dict.fromkeys(kinds, 12)))

    def induce(lines="", **options):
        return kg2tax.induce(data, decisions=decisions(tmp_path, lines), **options)

    return induce


def children(result, parent):
    return {short(axiom.child) for axiom in result.axioms if axiom.parent == parent}


def test_a_class_is_invented_only_if_asked_or_accepted(two_groups):
    assert two_groups().summary()["invented_classes"] == 0
    asked = two_groups(new_classes=True)
    (pumps,), (valves,) = (asked.classes[EX + name].parents for name in ("OilPump", "GateValve"))
    assert children(asked, pumps) == PUMPS
    assert (asked.classes[pumps].subjects, asked.axioms[0].probability) == (36, None)

    accepted = two_groups(f"accept class {pumps}")
    assert children(accepted, pumps) == PUMPS
    assert valves not in accepted.classes
    rejected = two_groups(f"reject class {pumps}", new_classes=True)
    assert pumps not in rejected.classes
    assert children(rejected, valves) == children(asked, valves)
    assert accepted.warnings == rejected.warnings == ()

    one_axiom = two_groups(f"accept :OilPump {pumps}")
    assert (children(one_axiom, pumps), one_axiom.classes[pumps].label) == ({"OilPump"}, "Pump")


def test_an_invented_class_takes_the_users_name_and_iri(two_groups):
    (pumps,) = two_groups(new_classes=True).classes[f"{EX}OilPump"].parents
    result = two_groups(
        f'rename class {pumps} "Gear"\nidentify class {pumps} :Gear\n'
        f"reject :OilPump {pumps}\naccept :BallValve {pumps}"
    )
    assert result.classes[f"{EX}Gear"].label == "Gear"
    assert children(result, f"{EX}Gear") == {"HeatPump", "AirPump", "BallValve"}
    assert pumps not in result.to_rdflib().serialize(format="nt")
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("stored", "iri", "label"),
    [
        (f"accept class {GONE}", GONE, "Oat Rye or Saw"),
        (f"reject class {GONE}", GONE, "Oat Rye or Saw"),
        (f'rename class {GONE} "Oat, Rye or Saw"', GONE, "Oat, Rye or Saw"),
        (f"identify class {GONE} :Stock", f"{EX}Stock", "Oat Rye or Saw"),
        (f"identify class {GONE} :Grain", f"{EX}Grain", "Grain"),
        (f"accept {GONE} :Food", GONE, "Oat Rye or Saw"),
        (f"reject :Plum {GONE}", GONE, "Oat Rye or Saw"),
        # The reviewer had added one class to those that kg2tax put there.
        (f"accept class {GONE}\naccept :Saw {GONE}", GONE, "Oat Rye or Saw"),
    ],
)
def test_the_warning_about_a_lost_class_has_a_step_that_brings_it_back(
    tmp_path, stored, iri, label
):
    data, members = written(tmp_path / "a.nt", typed(FOOD)), {"Oat", "Rye", "Saw"}
    (warning,) = kg2tax.induce(data, decisions=decisions(tmp_path, stored)).warnings
    assert warning.startswith("d.txt, line 1: ")
    to_add, *to_remove = re.findall("`(.*?)`", warning)
    lines = [line for line in stored.splitlines() if not line.startswith(tuple(to_remove))]
    lines += [to_add.replace("CHILD", EX + member) for member in members]
    result = kg2tax.induce(data, decisions=decisions(tmp_path, "\n".join(lines)))
    assert (children(result, iri), result.classes[iri].label) == (members, label)
    assert result.warnings == ()


def test_decisions_change_no_probability_and_cause_no_second_scoring(tmp_path, monkeypatch):
    data = written(tmp_path / "a.nt", typed(FOOD))
    before = kg2tax.induce(data).candidates().filter(child_label="Apple")
    monkeypatch.setattr(selection, "score", scoring := Mock(wraps=selection.score))
    lines = "accept :Saw :Food\nreject :Oat :Grain\ndrop tag :Plum\nmerge tag :Rye :Oat"
    after = kg2tax.induce(data, decisions=decisions(tmp_path, lines)).candidates()
    assert scoring.call_count == 1
    shown = "parent", "probability", "outcome"
    assert after.filter(child_label="Apple").select(shown).rows() == before.select(shown).rows()


def test_an_axiom_under_two_merged_tags_has_the_higher_of_its_probabilities(tmp_path):
    data = written(tmp_path / "a.nt", typed(FOOD))
    before = kg2tax.induce(data).candidates().filter(child_label="Oat", outcome="written")
    other = kg2tax.explain(data, "Oat", parent="Food").asked
    result = kg2tax.induce(data, decisions=decisions(tmp_path, "merge tag :Grain :Food"))
    (oat,) = (each for each in result.axioms if short(each.child) == "Oat")
    assert (short(oat.parent), oat.support) == ("Food", 17)
    lower, higher = sorted([before["probability"].item(), other.probability])
    assert lower < oat.probability == higher


@pytest.mark.parametrize("seed", [*range(4), *slow(*range(4, 30))])
def test_decisions_are_honoured_and_the_table_agrees_whatever_the_settings(tmp_path, seed):
    rng, names = random.Random(seed), [f"C{number}" for number in range(17)]
    # Axioms that all point one way can neither close a cycle nor contradict each other.
    chosen = rng.sample([(low, high) for high, low in combinations(names, 2)], 12)
    asserted, accepted, rejected = chosen[:6], set(chosen[6:9]), {*chosen[9:], chosen[0]}
    ontology = "".join(f":{low} rdfs:subClassOf :{high} .\n" for low, high in asserted)
    data = written(tmp_path / "a.ttl", typed(random_sizes(seed)) + ontology)
    rejected |= set(sorted(edges(kg2tax.induce(data)) - accepted)[:3])
    lines = [f"accept :{low} :{high}" for low, high in accepted]
    lines += [f"reject :{low} :{high}" for low, high in rejected]
    settings = [{"method": "smict"}, {"min_probability": 0}, {"new_classes": True}, {}][seed % 4]
    result = kg2tax.induce(
        data,
        decisions=decisions(tmp_path, "\n".join(lines)),
        strict_tree=rng.random() < 0.3,
        min_confidence=rng.choice([0, 0.9]),
        **settings,
    )
    assert accepted <= edges(result)
    assert edges(result).isdisjoint(rejected)
    assert list(
        TopologicalSorter({c.iri: c.parents for c in result.classes.values()}).static_order()
    )
    table = result.candidates().filter(outcome="written")
    assert {(short(a), short(b)) for a, b in table.select("child", "parent").rows()} == edges(
        result
    )
    result.report(tmp_path / "page.html")
