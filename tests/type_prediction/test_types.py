import random

import numpy as np
import polars as pl
import pytest

import kg2tax
from kg2tax.type_prediction.self_test import SelfTest, TypeCase
from tests.support.graphs import EX, run, run_json, short, written
from tests.support.subjects import ONTOLOGY, people_and_films, written_types
from tests.support.tiers import slow


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return written(tmp_path_factory.mktemp("types") / "data.ttl", people_and_films())


@pytest.fixture(scope="module")
def result(data):
    return kg2tax.types(data)


def test_untyped_subjects_get_the_type_of_those_like_them(result):
    found = written_types(result)
    assert {("film0", "Film"), ("musician0", "Musician"), ("musician0", "Person")} <= found
    # It only ever stands as an object.
    assert ("city0", "City") in found
    assert all(name.startswith(kind.lower()) or kind == "Person" for name, kind in found)
    assert result.summary()["self_test"]["right"] > 0.95


def test_a_vague_type_is_narrowed(result):
    assert ("musician1", "Musician") in written_types(result)


def test_subjects_unlike_all_typed_ones_get_nothing_but_their_range(data, result, tmp_path):
    assert not any(name.startswith("image") for name, _ in written_types(result))
    assert result.summary()["unfamiliar"] == 60
    informed = kg2tax.types(data, ontology=written(tmp_path / "onto.ttl", ONTOLOGY))
    images = informed.candidates().filter(type_label="Image", outcome="written")
    assert len(images) == 60 and set(images["reasons"]) == {
        "it is a value of “poster”, whose range is this type"
    }


@pytest.mark.parametrize("least", [*slow(0.8), 0.1])
def test_rival_classes_give_way_to_their_safe_ancestor(tmp_path, least):
    rng = random.Random(0)
    text = "".join(f":a{n} a :{rng.choice(['Cat', 'Dog', 'Fox'])} ; :legs 4 ." for n in range(200))
    text += "".join(f":b{n} a :Lake ; :depth 4 ." for n in range(100)) + ":a999 :legs 4 ."
    text += "".join(f":{kind} rdfs:subClassOf :Animal ." for kind in ("Cat", "Dog", "Fox"))
    result = kg2tax.types(written(tmp_path / "a.ttl", text), min_probability=least)
    assert written_types(result) == {("a999", "Animal")}


BY_RANGE = """
:a a :Boat . :b a :Pier . :moors rdfs:range :Boat . :berth rdfs:range :Pier .
:c :moors :x ; :berth :x .
"""


@pytest.mark.parametrize(
    ("axiom", "expected"),
    [
        ("", {"Boat", "Pier"}),
        (":Boat owl:disjointWith :Pier .", {"Boat"}),
        (":Boat owl:deprecated true .", {"Pier"}),
    ],
)
def test_ranges_give_no_deprecated_type_and_no_two_disjoint_ones(tmp_path, axiom, expected):
    result = kg2tax.types(written(tmp_path / "a.ttl", BY_RANGE + axiom))
    assert written_types(result) == {("x", kind) for kind in expected}


def test_a_decision_cannot_break_a_disjointness(tmp_path):
    data = written(tmp_path / "a.ttl", BY_RANGE + ":Boat owl:disjointWith :Pier .")
    decisions = written(tmp_path / "d.txt", f"accept type {EX}Boat {EX}b")
    with pytest.raises(kg2tax.InputError, match="b cannot have the type Boat"):
        kg2tax.types(data, decisions=decisions)


def test_no_type_breaks_a_disjointness(data, tmp_path):
    extra = ":film2 :poster :city3 . :Image owl:disjointWith :City . :Film owl:disjointWith :City ."
    ontology = written(tmp_path / "onto.ttl", ONTOLOGY + extra)
    result = kg2tax.types([data, ontology], min_probability=0)
    assert ("city3", "Image") not in written_types(result)
    row = result.candidates().filter(subject=EX + "city3", type=EX + "Image")
    assert row["outcome"].to_list() == ["withheld"]


def test_types_that_nothing_foretells_are_not_written(tmp_path):
    rng = random.Random(0)
    text = "".join(f":s{n} :p{rng.randrange(9)} :s{rng.randrange(400)} ." for n in range(400))
    text += "".join(f":s{n} a :C{rng.randrange(4)} ." for n in range(300))
    # A subject's link to itself must not show the self-test its hidden type.
    text += "".join(f":s{n} :same :s{n} ." for n in range(400))
    printed = run("types", written(tmp_path / "a.ttl", text)).stdout
    assert "0 types for" in printed and "say little about types" in printed


def test_a_further_type_that_is_nearly_always_stated_is_seldom_just_missing():
    """Half of such subjects have the type, and nine in ten true types are stated."""
    cases = [TypeCase.UNTYPED, TypeCase.NARROWER, TypeCase.FURTHER]
    offers = pl.DataFrame({"case": np.array(cases), "measures": np.zeros((3, 6))})
    test = SelfTest(None, None, None, weights=np.ones((3, 6)), stated_share=0.9)
    assert test.rated(offers)["probability"].to_list() == pytest.approx([0.5, 0.5, 1 / 9])


def test_too_few_typed_subjects_are_reported(tmp_path):
    data = written(tmp_path / "a.ttl", ":a a :C ; :p 1 . :b :p 1 .")
    assert "too few to learn from" in run("types", data, "--table", tmp_path / "t.tsv").stdout


def test_the_table_gives_reasons_and_the_stated_types_that_look_wrong(result, tmp_path):
    result.save_table(tmp_path / "t.tsv")
    table = pl.read_csv(tmp_path / "t.tsv", separator="\t", quote_char=None)
    first = table.filter(subject=EX + "musician0", type=EX + "Musician").row(0, named=True)
    assert "it has the property “plays”" in first["reasons"]
    doubtful = table.filter(outcome="doubtful")
    assert [tuple(map(short, row)) for row in doubtful.select("subject", "type").rows()] == [
        ("film1", "City")
    ]
    assert (
        table.filter(pl.col("outcome") != "doubtful")["subject"].value_counts()["count"].max() <= 5
    )


def test_decisions_on_a_subject_go_before_those_on_its_class(data, result, tmp_path):
    lines = f"reject type {EX}Film\naccept type {EX}Film {EX}film0\naccept type {EX}Film {EX}gone"
    decided = kg2tax.types(data, decisions=written(tmp_path / "d.txt", lines))
    lost = written_types(result) - written_types(decided)
    assert lost == {pair for pair in written_types(result) if pair[1] == "Film"} - {
        ("film0", "Film")
    }
    assert lost and "line 3" in decided.warnings[0]


@pytest.mark.slow
def test_saved_predictions_beside_the_data_are_no_evidence(data, result, tmp_path):
    result.save(tmp_path / "types.ttl")
    assert kg2tax.types([data, tmp_path / "types.ttl"]).to_frame().equals(result.to_frame())


def test_merged_predictions_are_no_evidence(data, result, tmp_path):
    result.save(tmp_path / "types.ttl")
    merged = tmp_path / "merged.ttl"
    merged.write_text(data.read_text() + (tmp_path / "types.ttl").read_text())
    assert kg2tax.types(merged).to_frame().equals(result.to_frame())


def test_the_order_of_the_triples_changes_nothing(result, tmp_path):
    lines = people_and_films().splitlines()
    random.Random(0).shuffle(lines)
    shuffled = kg2tax.types(written(tmp_path / "a.ttl", "\n".join(lines)))
    assert shuffled.candidates().equals(result.candidates())


def test_keywords_are_written_as_literals(tmp_path):
    text = "".join(
        f':{word}{n} dct:title "On {word} {n}" .' + f':{word}{n} dcat:keyword "{word}" .' * bool(n)
        for word in ("soil", "rain")
        for n in range(40)
    )
    out = tmp_path / "out.nt"
    run("types", written(tmp_path / "a.ttl", text), "--predicate", "dcat:keyword", "-o", out)
    assert f'<{EX}soil0> <http://www.w3.org/ns/dcat#keyword> "soil" .' in out.read_text()


@pytest.mark.slow
def test_the_command_that_inspect_advises_writes_types(data):
    assert f"kg2tax types {data}" in run("inspect", data).stdout
    assert run_json("types", data)["classes"][0]["written"] > 0


def test_it_beats_the_baseline_on_a_public_graph(shared_data):
    from benchmarks.types import figures

    found = figures(shared_data / "types", "types-dbpedia")
    assert found["Hits@1"] > found["SDType"] + 0.05
    assert found["Right"] == pytest.approx(found["Expected right"], abs=0.05)
