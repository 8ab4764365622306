"""What `induce` does with a decisions file, beside accepting and rejecting."""

import random
from graphlib import TopologicalSorter
from itertools import combinations

import pytest

import kg2tax
from tests.support.graphs import EX, KITCHEN, edges, random_sizes, run, short, typed, written

FOOD = {"Apple Fruit Food": 19, "Plum Fruit Food": 18, "Rye Grain Food": 17, "Oat Grain Food": 17}
FOOD |= {"Saw": 19}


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
        ("accept class urn:kg2tax:class#Gone_1", "This run does not invent the class"),
    ],
)
def test_a_decision_that_matches_nothing_is_reported_with_its_line(tmp_path, method, line, why):
    data, file = written(tmp_path / "a.nt", typed(FOOD)), decisions(tmp_path, f"# one\n{line}")
    for command in (["induce"], ["explain", "--tag", "Oat"]):
        printed = run(*command, data, "--decisions", file, "--method", method).stderr
        assert f"d.txt, line 2: this decision matches nothing. {why}" in printed


@pytest.mark.parametrize("method", ["auto", "smict"])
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


def test_an_asserted_axiom_can_be_reversed(tmp_path):
    data = written(tmp_path / "a.ttl", typed(KITCHEN) + ":Fruit rdfs:subClassOf :Apple .")
    file = decisions(tmp_path, "reject :Fruit :Apple\naccept :Apple :Fruit")
    assert ("Apple", "Fruit") in edges(kg2tax.induce(data, decisions=file))


@pytest.fixture
def two_groups(tmp_path):
    """Each subject has one type, and the types fall in two groups by their properties."""
    uses = dict.fromkeys(["Violin", "Cello", "Trumpet"], ":pitch 1 ; :maker 2")
    uses |= dict.fromkeys(["Lake", "River", "Ocean"], ":depth 1 ; :area 2")
    text = "".join(
        f":{kind}{n} a :{kind} ; {use} .\n" for kind, use in uses.items() for n in range(12)
    )
    data = written(tmp_path / "a.ttl", text)

    def induce(lines="", **options):
        return kg2tax.induce(data, decisions=decisions(tmp_path, lines), **options)

    return induce


def children(result, parent):
    return {short(axiom.child) for axiom in result.axioms if axiom.parent == parent}


def test_a_class_is_invented_only_if_asked_or_accepted(two_groups):
    assert two_groups().summary()["invented_classes"] == 0
    asked = two_groups(new_classes=True)
    (instruments,), (waters,) = (asked.classes[EX + name].parents for name in ("Violin", "Lake"))
    assert children(asked, instruments) == {"Violin", "Cello", "Trumpet"}
    assert (asked.classes[instruments].subjects, asked.axioms[0].probability) == (36, None)

    accepted = two_groups(f"accept class {instruments}")
    assert children(accepted, instruments) == children(asked, instruments)
    assert waters not in accepted.classes
    rejected = two_groups(f"reject class {instruments}", new_classes=True)
    assert instruments not in rejected.classes
    assert children(rejected, waters) == children(asked, waters)
    assert accepted.warnings == rejected.warnings == ()


def test_an_invented_class_takes_the_users_name_and_iri(two_groups):
    (instruments,) = two_groups(new_classes=True).classes[f"{EX}Violin"].parents
    result = two_groups(
        f'rename class {instruments} "Gear"\nidentify class {instruments} :Gear\n'
        f"reject :Violin {instruments}\naccept :Ocean {instruments}"
    )
    assert result.classes[f"{EX}Gear"].label == "Gear"
    assert children(result, f"{EX}Gear") == {"Cello", "Trumpet", "Ocean"}
    assert instruments not in result.to_rdflib().serialize(format="nt")
    assert result.warnings == ()


def test_accepting_one_axiom_brings_its_invented_class_with_its_label(two_groups):
    asked = two_groups(new_classes=True)
    (instruments,) = asked.classes[f"{EX}Violin"].parents
    result = two_groups(f"accept :Violin {instruments}")
    assert children(result, instruments) == {"Violin"}
    assert result.classes[instruments].label == asked.classes[instruments].label


def test_an_accepted_class_outlives_the_data_that_suggested_it(tmp_path):
    gone = "urn:kg2tax:class#Stone_fruit_0123456789abcdef"
    data, line = written(tmp_path / "a.nt", typed(KITCHEN)), f"accept :Plum {gone}\n"
    for more, label in (("", "Stone fruit"), (f'rename class {gone} "Drupe"', "Drupe")):
        result = kg2tax.induce(data, decisions=decisions(tmp_path, line + more))
        assert (result.classes[gone].label, result.warnings) == (label, ())


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 30))]
)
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
