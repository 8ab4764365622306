"""The probability of each axiom, the suggestions, and the table of candidates."""

import csv

import pytest
from rdflib import Namespace

import kg2tax
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.rdf.vocabulary import PREFIXES
from tests.support.graphs import (
    EXAMPLE,
    EXAMPLE_ONTOLOGY,
    KITCHEN,
    random_sizes,
    run,
    typed,
    written,
)

BOTH_PARTS = [EXAMPLE, ONTOLOGIES / "example-studio.ttl"]


def pairs(axioms):
    return {(axiom.child, axiom.parent) for axiom in axioms}


def test_the_table_has_five_other_parents_at_most_and_every_written_axiom(tmp_path):
    run("induce", *BOTH_PARTS, "--ontology", EXAMPLE_ONTOLOGY, "--table", tmp_path / "a.tsv")
    with (tmp_path / "a.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    result = kg2tax.induce(BOTH_PARTS, ontology=EXAMPLE_ONTOLOGY)
    in_table = {(row["child"], row["parent"]) for row in rows if row["outcome"] == "written"}
    assert in_table == pairs(result.axioms)
    assert {"implied", "withheld"} < {row["outcome"] for row in rows}
    for child in result.classes:
        own = [row for row in rows if row["child"] == child]
        direct = [float(row["direct"]) for row in own if row["outcome"] != "withheld"]
        assert sum(row["outcome"] != "written" for row in own) <= 5
        assert direct == sorted(direct, reverse=True)


def test_explain_and_the_table_give_the_same_reasons():
    table = kg2tax.induce(BOTH_PARTS).candidates().filter(child_label="Song")
    explained = kg2tax.explain(BOTH_PARTS, "Song")
    told = {(c.iri, c.probability, c.reason) for c in (*explained.parents, *explained.runners_up)}
    assert len(table) > 1
    assert set(table.select("parent", "probability", "reason").rows()) <= told


def test_the_probability_is_in_the_rdf_except_under_smict():
    probability = Namespace(PREFIXES["kg2tax"]).probability
    result = kg2tax.induce(EXAMPLE)
    found = sorted(float(value) for value in result.to_rdflib().objects(None, probability))
    assert found == pytest.approx(sorted(axiom.probability for axiom in result.axioms), abs=0.0051)
    assert (None, probability, None) not in kg2tax.induce(EXAMPLE, method="smict").to_rdflib()


def test_the_axioms_as_frames_and_in_a_notebook(tmp_path):
    text = typed({"Apple Fruit": 20, "Plum Fruit": 20, "Saw": 20}) + ':Saw rdfs:label "<b>" .'
    result = kg2tax.induce(written(tmp_path / "a.ttl", text))
    expected = [("Apple", "Fruit", 20), ("Plum", "Fruit", 20)]
    assert result.to_frame().select("child_label", "parent_label", "support").rows() == expected
    assert result.to_pandas()["child_label"].tolist() == ["Apple", "Plum"]
    assert "&lt;b&gt; (20)" in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--min-probability", "80"], "--min-probability must be between 0 and 1"),
        (["--min-probability", "nan"], "--min-probability must be between 0 and 1"),
        (["--method", "smict", "--new-classes"], "belong to the auto method"),
        (["--method", "auto", "--alpha", "0.5"], "--alpha belongs to the smict method"),
        (
            ["--ontology", EXAMPLE_ONTOLOGY, "--ignore-ontology"],
            "cannot be combined with --ontology",
        ),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) and isinstance(value[-1], str) else "",
)
def test_induce_and_explain_refuse_the_same_settings(arguments, message):
    for command in (["induce"], ["explain", "--tag", "Song"]):
        assert message in run(*command, EXAMPLE, *arguments, status=2).stderr


@pytest.mark.parametrize("seed", range(2))
def test_only_what_is_likely_enough_is_written_and_the_summary_adds_up(tmp_path, seed):
    data = written(tmp_path / "a.nt", typed(random_sizes(seed)))
    for threshold in (0.5, 0.8, 0.99):
        result = kg2tax.induce(data, min_probability=threshold)
        summary, chances = result.summary(), [axiom.probability for axiom in result.axioms]
        assert min(chances, default=1) >= threshold
        assert summary["expected_wrong"] == pytest.approx(len(chances) - sum(chances), abs=0.051)
        waiting = result.candidates().filter("suggested")
        assert (waiting["probability"] >= 0.2).all()
        assert ((waiting["probability"] >= threshold) == (waiting["outcome"] == "abstained")).all()
        assert summary["suggestions"] == result._tables.candidates["suggested"].sum()
    assert result.suggestions


def test_a_class_gets_a_further_suggestion_from_a_probability_of_a_half():
    table = kg2tax.induce(BOTH_PARTS, min_probability=1).candidates().filter(outcome="too_weak")
    likely = table.filter(table["probability"] >= 0.5)
    assert likely["child"].is_duplicated().any()
    assert likely["suggested"].all()


def test_the_summary_tells_the_two_kinds_of_graph_apart():
    stating, bare = (run("induce", part).stdout for part in BOTH_PARTS)
    assert "mostly carry their broader tags" in stating
    assert "seldom carry their broader tags" in bare
    assert "broader tags" not in run("induce", EXAMPLE, "--method", "smict").stdout


def test_a_class_without_subjects_can_be_a_parent_unless_deprecated(tmp_path):
    data = written(tmp_path / "a.nt", typed({"JazzFestival": 9, "FolkFestival": 9, "Concert": 9}))
    axioms = ":Festival rdfs:subClassOf :Event . :Concert rdfs:subClassOf :Event ."
    axioms += ":FolkFestival rdfs:subClassOf :Festival ."

    def parents(text):
        table = kg2tax.induce(data, ontology=written(tmp_path / "o.ttl", text)).candidates()
        return table.filter(child_label="JazzFestival")["parent_label"].to_list()

    assert parents(axioms)[0] == "Festival"
    assert "Festival" not in parents(axioms + ":Festival owl:deprecated true .")


def test_a_name_alone_gives_no_second_parent_to_a_class_that_the_ontology_has_placed(tmp_path):
    kinds = ["Microphone", "RibbonMicrophone", "CondenserMicrophone", "Relic", "Tool", "Saw"]
    data = written(tmp_path / "a.nt", typed(dict.fromkeys(kinds, 9)))
    axioms = ":RibbonMicrophone rdfs:subClassOf :Relic . :Saw rdfs:subClassOf :Tool ."
    table = kg2tax.induce(data, ontology=written(tmp_path / "o.ttl", axioms)).candidates()
    outcomes = dict(table.filter(parent_label="Microphone").select("child_label", "outcome").rows())
    assert outcomes["CondenserMicrophone"] == "written"
    assert outcomes["RibbonMicrophone"] == "abstained"


def test_the_table_has_every_written_axiom_however_many_parents_a_class_has(tmp_path):
    parents = "".join(f":Apple rdfs:subClassOf :Kind{number} ." for number in range(9))
    result = kg2tax.induce(written(tmp_path / "data.ttl", typed(KITCHEN) + parents))
    listed = result.candidates().filter(outcome="written").select("child", "parent").rows()
    assert len(listed) > 9
    assert set(listed) == {(axiom.child, axiom.parent) for axiom in result.axioms}
