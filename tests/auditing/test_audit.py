import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import kg2tax
from benchmarks.auditing import sharpness
from kg2tax.auditing.checks import CHECKS, check
from tests.support.graphs import EX, KITCHEN, run, run_json, short, typed, written

PANTRY = {
    "Apple Fruit Food": 12,
    "Plum Fruit Food": 9,
    "Rye Grain Food": 8,
    "Oat Grain Food": 8,
    "Saw Tool": 9,
    "Axe Tool": 9,
}
SOUND = "Apple Fruit, Plum Fruit, Fruit Food, Rye Grain, Oat Grain, Grain Food, Saw Tool, Axe Tool"


def hierarchy(pairs, predicate="rdfs:subClassOf"):
    return "".join(
        f":{low} {predicate} :{high} .\n" for low, high in map(str.split, pairs.split(","))
    )


@pytest.fixture
def audit(tmp_path):
    def audit(ontology, sizes=PANTRY, decisions=None, **options):
        return kg2tax.audit(
            written(tmp_path / "data.nt", typed(sizes)),
            ontology=written(tmp_path / "ontology.ttl", ontology),
            decisions=decisions and written(tmp_path / "d.txt", decisions.replace(" :", f" {EX}")),
            **options,
        )

    return audit


def found(result, *kinds):
    return {
        (short(f.child), f.parent and short(f.parent)): f
        for f in result.findings
        if f.kind in kinds
    }


def kinds(result):
    return sorted(f"{finding.severity} {finding.kind}" for finding in result.findings)


def test_a_sound_ontology_has_no_findings(audit):
    result = audit(hierarchy(SOUND))
    assert result.findings == ()
    assert "severity" in result._repr_html_()


def test_a_misplaced_class_is_an_error_with_a_fix(audit):
    result = audit(hierarchy(SOUND.replace("Apple Fruit", "Apple Tool")))
    apple = found(result, "unsupported")["Apple", "Tool"]
    assert kinds(result) == ["error unsupported", "warning missing"]
    assert (apple.child_subjects, apple.shared_subjects, apple.offenders) == (12, 0, 12)
    assert apple.examples[:3] == tuple(f"{EX}Apple-Fruit-Food-{number}" for number in (0, 10, 11))
    move = apple.fixes[0]
    assert (move.accept, move.reject) == (
        ((apple.child, f"{EX}Fruit"),),
        ((apple.child, apple.parent),),
    )


@pytest.mark.parametrize("root", ["", " Item"])
def test_a_store_of_most_specific_types_contradicts_nothing(audit, root):
    sizes = {name + root: 9 for name in ("Apple", "Plum", "Fruit", "Fork", "Tool")}
    result = audit(hierarchy("Apple Fruit, Plum Fruit, Fork Tool, Fruit Item, Tool Item"), sizes)
    assert result.findings == ()
    assert "seldom states" in result.warnings[0]


def test_a_few_subjects_without_a_type_are_an_omission(audit):
    sizes = {name + " Thing": 20 * size for name, size in PANTRY.items()}
    sizes |= {"Jazz Genre Thing": 15, "Jazz Thing": 3, "Colour": 4, "Colour Thing": 1}
    result = audit(
        hierarchy(f"{SOUND}, Food Thing, Tool Thing, Jazz Genre, Genre Thing, Colour Thing"), sizes
    )
    assert kinds(result) == ["info missing_type"] * 2
    assert found(result, "missing_type")["Jazz", "Genre"].offenders == 3


def test_a_clash_names_the_type_that_causes_it(audit):
    ontology = hierarchy("Apple Fruit, Fruit Food") + ":Food owl:disjointWith :Tool ."
    sizes = {**KITCHEN, "Apple Tool": 1, "Apple Fruit Tool": 1, "Fruit Tool": 1}
    (clash,) = found(audit(ontology, sizes), "disjoint").values()
    assert clash.shared_subjects == 3
    assert set(clash.example_labels) == {"Apple-Tool-0", "Apple-Fruit-Tool-0", "Fruit-Tool-0"}
    assert set(clash.cause_labels) == {"Apple", "Fruit", "Tool"}
    assert "in Food by their type Fruit or Apple." in clash.message


def test_a_notebook_shows_the_findings_as_text(audit):
    shown = audit(hierarchy("Apple Tool") + ':Apple rdfs:label "<b>" .')._repr_html_()
    assert "&lt;b&gt; is asserted under Tool" in shown


def test_a_clash_with_a_complement(audit):
    ontology = ":Apple rdfs:subClassOf [ owl:complementOf :Tool ] ."
    (pair,) = found(audit(ontology, {**KITCHEN, "Apple Tool": 1}), "disjoint")
    assert set(pair) == {"Apple", "Tool"}


def test_undeclared_deprecated_unused_and_circular_classes(audit):
    ontology = (
        hierarchy(SOUND.replace(", Axe Tool", "") + ", Food Good, Good Ware, Ware Good")
        + """
        :Saw owl:deprecated true ; dct:isReplacedBy :Blade .
        :Dodo a owl:Class ; owl:deprecated true .
        :Fig a owl:Class . :Plum owl:deprecated false .
    """
    )
    result = audit(ontology)
    assert found(result, "undeclared")["Axe", None].proposed_parent == f"{EX}Tool"
    assert f"replaced by {EX}Blade" in found(result, "deprecated")["Saw", None].message
    assert set(found(result, "undeclared", "deprecated", "unused", "cycle")) == {
        *((name, None) for name in ("Axe", "Saw", "Fig")),
        *(("Good", "Ware"), ("Ware", "Good")),
    }


def test_equivalent_classes_are_no_cycle_and_may_share_a_label(tmp_path):
    ontology = """
        :Auto owl:equivalentClass :Car ; rdfs:subClassOf :Car, :Vehicle ; rdfs:label "car" .
        :Car rdfs:label "car" . :Wagon rdfs:subClassOf :Vehicle ; rdfs:label "Car" .
    """
    (finding,) = kg2tax.audit(written(tmp_path / "o.ttl", ontology)).findings
    assert (finding.kind, short(finding.child)) == ("same_label", "Wagon")


def test_a_new_check_is_one_record(audit, monkeypatch):
    monkeypatch.setitem(CHECKS, "small", None)  # so that it is taken out again

    @check("A class is small.", "{child} has only {child.subjects} subjects.", "Merge {child}.")
    def small(case):
        for spot in case.spots(np.flatnonzero(case.dataset.tag_sets.counts < 9), severity="info"):
            yield replace(spot, sets=case.sets_of(spot.child))

    result = audit(hierarchy(SOUND), decisions="waive small :Oat")
    assert [(f.message, f.fix) for f in result.findings] == [
        ("Rye has only 8 subjects.", "Merge Rye.")
    ]
    assert result.table()["kind"].to_list() == ["small"] * 8
    assert result.to_dict()["kinds"]["small"] == "A class is small."


def test_a_result_as_the_ontology_brings_no_classes_of_its_own(tmp_path):
    data = written(tmp_path / "data.nt", typed(KITCHEN))
    for style in ({}, {"skos": True}):
        kg2tax.induce(data, **style).save(tmp_path / "result.ttl")
        assert kg2tax.audit(data, ontology=tmp_path / "result.ttl").findings == ()


def test_decisions_waive_findings_and_silence_suggestions(audit):
    ontology = (
        hierarchy(SOUND.replace("Apple Fruit", "Apple Tool")) + ":Saw owl:disjointWith :Tool ."
    )
    decisions = (
        "accept :Apple :Tool\nreject :Apple :Fruit\nreject :Apple :Food\nwaive disjoint :Tool :Saw"
    )
    result = audit(ontology, decisions=decisions)
    assert (result.findings, result.added, result.removed) == ((), (), ())
    assert [(f.kind, f.proposed_parent) for f in result.waived] == [
        ("unsupported", None),
        ("disjoint", None),
    ]


def test_a_decision_that_matches_nothing_is_reported(audit):
    reasons = {
        "waive unused :Apple": "no unused finding",
        "reject :Fruit :Apple": "swapped",
        "reject :Apple :Food": "Other axioms do",
        "reject :Gone :Food": "neither data nor ontology",
    }
    warnings = audit(hierarchy(SOUND), decisions="\n".join(reasons)).warnings
    for line, (warning, why) in enumerate(zip(warnings, reasons.values(), strict=True), 1):
        assert f"line {line}" in warning
        assert why in warning


def test_an_accepted_axiom_must_fit_what_is_left_of_the_ontology(audit):
    with pytest.raises(kg2tax.InputError, match=r"line 1: .* cycle"):
        audit(hierarchy(SOUND), decisions="accept :Fruit :Apple")


def test_the_table_lists_every_offender(tmp_path):
    data = written(
        tmp_path / "a.ttl", typed(PANTRY) + hierarchy(SOUND.replace("e Fruit", "e Tool"))
    )
    run("audit", data, "--table", tmp_path / "a.tsv", status=1)
    rows = list(csv.DictReader((tmp_path / "a.tsv").read_text().splitlines(), delimiter="\t"))
    assert {(row["kind"], row["child"], row["parent"]) for row in rows} == {
        ("unsupported", f"{EX}Apple", f"{EX}Tool")
    }
    assert sorted(row["subject"] for row in rows) == sorted(
        f"{EX}Apple-Fruit-Food-{n}" for n in range(12)
    )


def test_the_exit_status_tells_errors_from_no_verdict(tmp_path):
    data = written(tmp_path / "data.nt", typed(PANTRY))

    def outcome(ontology, status, *more):
        path = written(tmp_path / "ontology.ttl", ontology) if ontology else tmp_path / "none.ttl"
        return run_json("audit", data, "--ontology", path, *more, status=status)

    assert outcome(hierarchy(SOUND), 0)["findings"] == []
    assert outcome(hierarchy("Apple Tool"), 1)["counts"]["error"] == 1
    assert "none.ttl" in json.dumps(outcome(None, 2)["error"])
    assert "none of the tags" in json.dumps(outcome(hierarchy("Cat Animal"), 2)["error"])
    importing = hierarchy(SOUND) + ":o owl:imports :core ."
    assert [f["child"] for f in outcome(importing, 2)["findings"]] == [f"{EX}core"]
    waiver = written(tmp_path / "d.txt", f"waive missing_import {EX}core")
    assert outcome(importing, 0, "--decisions", waiver)["complete"]


def test_axioms_in_the_source_that_name_no_tag_give_no_verdict(tmp_path):
    with pytest.raises(kg2tax.InputError, match="none of the tags"):
        kg2tax.audit(written(tmp_path / "a.ttl", typed(PANTRY) + hierarchy("Cat Animal")))


def test_moved_leaves_are_caught(shared_data):
    folder = shared_data / "taxonomy"
    result = sharpness(folder / "dbpedia.nt.gz", folder / "dbpedia.gold.nt.gz", seed=1)
    assert result.caught == 20
    assert min(result.as_errors, result.true_parent) >= 17
    assert result.other_errors <= 2


@pytest.mark.parametrize("name", ["audioset", "wd-kacc", "biocviews"])
def test_a_published_hierarchy_is_no_error(shared_data, name):
    graph, gold = (shared_data / "taxonomy" / f"{name}{part}.nt.gz" for part in ("", ".gold"))
    assert kg2tax.audit(graph, ontology=gold).counts["error"] == 0


def test_every_audit_says_how_many_axioms_the_data_could_test(audit, tmp_path):
    result = audit(hierarchy(SOUND + ", Nail Tool"))
    assert (result.tested_axioms, result.axioms) == (8, 9)
    leaves = audit(hierarchy("Apple Tool, Saw Fruit"), {"Apple": 9, "Saw": 9})
    assert any("cannot test 2 of the 2 axioms" in warning for warning in leaves.warnings)
    printed = run("audit", tmp_path / "data.nt", "--ontology", tmp_path / "ontology.ttl").stdout
    assert "could test 0 of 2 axioms" in printed
